"""Sliders, cells, split codes, paced keys and whole forms reach what the application saves."""

import pytest
from tabwarden.protocol import faults

BOXES = """<div id=code>{}</div><script>
const boxes = [...code.children];
boxes.forEach((box, n) => box.oninput = () => box.value && setTimeout(() => boxes[n + 1]?.focus(), 10));
</script>""".format("<input maxlength=1>" * 6)
FORM = """<form id=form onsubmit='event.preventDefault(); sent = Object.fromEntries(new FormData(form))'>
<input name=who aria-label=Who><input name=key type=password><input name=age type=number><input name=day type=date>
<input name=agree type=checkbox><input name=town><input name=level type=range>
<select name=land onchange='town.value = ``'><option>Peru<option>Chad</select><button name=send>Send</button></form>
<script>var sent = null</script>"""


@pytest.fixture
def widgets(session, site):
    session.navigate(site.app("widgets"))
    session.wait(text="Bolt")


def test_a_slider_is_let_go_so_that_the_page_saves(session, show):
    for event in ("pointerup", "mouseup", "keyup", "change"):
        show(f"<input id=field type=range value=10 on{event}='saved = value'><script>var saved</script>")
        session.fill("#field", "65")
        assert session.evaluate("saved") == "65"


def test_a_slider_that_keeps_its_own_value_and_saves_only_at_a_key(session, show):
    show(
        "<input id=field type=range max=100000 value=10><script>var own = 10, saved = 10;"
        "field.oninput = () => { own = +field.value };"
        "field.onkeydown = (e) => { e.preventDefault(); field.value = saved = own += e.key == 'ArrowUp' ? 1 : -1 }</script>"
    )
    for value in (65_432, 0):
        session.fill("#field", str(value))
        assert session.evaluate("saved") == value


@pytest.mark.parametrize("name", ["ant", "material"])
def test_a_librarys_slider_saves_the_value(session, widgets, name):
    for value in (65, 100, 5):
        assert session.fill(f"#{name}", str(value))["value"] == str(value)
        assert session.evaluate(f"state.{name}") == value
    with pytest.raises(faults.ElementActionFailed, match="from 0 to 100"):
        session.fill(f"#{name}", "101")
    assert session.evaluate(f"state.{name}") == 5


def test_a_value_between_a_sliders_steps_is_a_fault_that_says_where_it_is(session, widgets):
    with pytest.raises(faults.ElementActionFailed, match="no step at 62") as caught:
        session.fill("#ant", "62")
    assert session.evaluate("state.ant") == int(caught.value.details["value"])


def test_a_grid_cell_is_opened_filled_and_committed(session, widgets):
    cell = "[role=gridcell][col-id={}]".format
    assert session.fill(cell("name"), "Nut")["exact"]
    assert session.fill(cell("price"), "4.5")["value"] == "$4.50"
    with pytest.raises(faults.ElementActionFailed, match="no editor"):
        session.fill(cell("stock"), "1")
    assert session.evaluate("state.rows") == [{"name": "Nut", "price": 4.5, "stock": 7}]


def test_a_code_is_spread_over_its_boxes(session, widgets):
    for code in ("480715", "113355"):
        assert session.fill("#code", code)["value"] == session.evaluate("state.code") == code
    with pytest.raises(faults.ElementActionFailed, match="takes 6"):
        session.fill("#code", "1234567")


@pytest.mark.parametrize("action", ["fill", "key_type"])
def test_no_digit_is_lost_when_a_timer_moves_the_focus(session, show, action):
    show(BOXES)
    session.call(action, {"selector": "#code :first-child", "value" if action == "fill" else "text": "480715"})
    assert session.evaluate("boxes.map((box) => box.value).join('')") == "480715"


def test_enter_does_not_outrun_state_that_is_set_in_the_next_frame(session, show):
    show(
        "<input id=field><script>var state = '', saved = [];"
        "field.oninput = () => requestAnimationFrame(() => state = field.value);"
        "field.onkeydown = (e) => { if (e.key == 'Enter') { saved.push(state); field.value = '' } }</script>"
    )
    session.key_type("999\n" * 5, "#field")
    assert session.evaluate("saved") == ["999"] * 5


def test_every_letter_has_a_key_event(session, show):
    show("<input id=field><script>var keys = ''; onkeydown = (e) => { keys += e.key }</script>")
    session.key_type("bløt", "#field")
    assert session.send_keys("ж")["value"] == session.evaluate("keys") == "bløtж"


def test_a_field_that_is_read_only_until_it_has_the_focus_takes_text(session, show):
    show("<input id=one readonly onfocus='readOnly = false'><input id=two readonly onfocus='readOnly = false'>")
    session.key_type("abc", "#one")
    session.fill("#two", "def")
    assert session.evaluate("one.value + two.value") == "abcdef"


def fields(**values):
    return [{"selector": f"[name={name}]", "value": value} for name, value in values.items()]


def test_a_form_is_set_by_the_kind_of_each_field_and_then_submitted(session, show):
    show(FORM)
    given = {"who": "Ada", "key": "hunter2!x", "age": 36, "day": "2027-03-04", "land": "Chad", "town": "Abéché"}
    result = session.fill_form(fields(**given, agree=True, level=7.0), "button")
    assert session.evaluate("sent") == given | {"age": "36", "agree": "on", "level": "7"}
    assert result["submitted"]["name"] == "Send"
    assert "hunter2" not in str(result)


@pytest.mark.parametrize(
    ("values", "fault", "field", "done"),
    [
        ({"town": "Lima", "land": "Chad"}, faults.StateMismatch, "town", 2),
        ({"who": "Ada", "day": "soon", "age": 1}, faults.ElementActionFailed, "day", 1),
        ({"agree": "yes"}, faults.ElementActionFailed, "agree", 0),
        ({"send": "now"}, faults.ElementActionFailed, "send", 0),
    ],
)
def test_a_form_with_a_field_that_did_not_hold_is_not_submitted(session, show, values, fault, field, done):
    show(FORM)
    with pytest.raises(fault) as caught:
        session.fill_form(fields(**values), "button")
    assert (caught.value.details["field"], len(caught.value.details["set"])) == (f"[name={field}]", done)
    assert session.evaluate("sent") is None


def test_a_form_whose_button_fails_tells_that_its_fields_are_set(session, show):
    show(FORM)
    with pytest.raises(faults.StaleRef) as caught:
        session.fill_form(fields(who="Ada"), "@e99999")
    assert caught.value.details["set"] == ["[name=who]"]
    assert session.evaluate("[document.querySelector('[name=who]').value, sent]") == ["Ada", None]


def test_a_form_of_library_widgets_is_set_in_one_call(session, widgets):
    values = {"amount": 12.5, "ant": 40, "code": "480715", "material": 3}
    session.fill_form([{"selector": f"#{name}", "value": value} for name, value in values.items()])
    assert session.evaluate("({...state, rows: 0})") == values | {"rows": 0}


def test_a_slider_whose_value_comes_back_late_ends_at_the_value(session, show):
    show("""<div id=s role=slider tabindex=0 aria-valuemin=0 aria-valuemax=10 aria-valuenow=2>Level</div><script>
        var held = 2; const by = {ArrowRight: 1, ArrowLeft: -1, PageUp: 10, PageDown: -10};
        s.onkeydown = (e) => { const next = held = Math.max(0, Math.min(10, +s.ariaValueNow + (by[e.key] ?? 0)));
          setTimeout(() => s.ariaValueNow = next, 70) }</script>""")
    for value in (7, 3):
        assert (session.fill("#s", str(value))["value"], session.evaluate("held")) == (str(value), value)


def test_a_slider_refuses_a_number_that_is_not_decimal(session, show):
    show("<div id=s role=slider tabindex=0 aria-valuenow=2>Level</div>")
    with pytest.raises(faults.ElementActionFailed, match="decimal number"):
        session.fill("#s", "0x10")
