"""Fields hold what a result says they hold, in the application's own state."""

import json

import pytest
from tabwarden.protocol import faults

from ...harness.pages import clicks, look, ref

SCRIPTS = "한글 漢字 👩‍👩‍👧‍👦 é"


@pytest.fixture
def app(session, site):
    def open_app(name):
        session.navigate(site.app(name))
        session.wait(selector="input")
        return look(session)

    return open_app


@pytest.mark.parametrize("field", ["controlled", "quill", "prosemirror"])
def test_fill_then_clear_reaches_the_applications_state_once(session, app, field):
    target = ref(app("editors"), f'textbox "{field}"')
    for text in ("New text", SCRIPTS, ""):
        result = session.fill(target, text)
        assert (result["value"], result["exact"], session.evaluate(f"state.{field}")) == (text, True, text)
    assert session.key_type("ab", target)["value"] == session.key_type("", target)["value"] == "ab"
    assert session.evaluate(f"state.{field}") == "ab"


def test_a_react_application_that_reformats_or_refuses_is_reported_truly(session, app):
    tree = app("editors")
    for _ in range(2):
        result = session.fill("label=phone", "5551234567")
        assert (result["value"], result["exact"]) == ("(555) 123-4567", False)
    with pytest.raises(faults.ElementActionFailed, match="discarded") as caught:
        session.fill("label=frozen", "Other")
    assert caught.value.details["value"] == "Fixed"
    session.fill("label=day", "2027-03-04")
    assert session.select_option("label=size", "Large")["values"] == ["l"]
    with pytest.raises(faults.StateMismatch, match="Large"):
        session.select_option("label=size", "xl")
    assert session.check("label=agreed")["changed"]
    session.click(ref(tree, 'clickable "Tap me"'))
    assert session.evaluate("[state.day, state.size, state.agreed, state.tapped]") == ["2027-03-04", "l", True, True]


def test_a_react_component_library_can_be_used(session, app):
    tree = app("material")
    assert session.select_option("role=combobox >>nth=0", "Plum")["labels"] == ["Plum"]
    session.check(ref(tree, 'checkbox "Agree"'))
    session.click(ref(tree, 'tab "PEAR"'))
    assert 'dialog "Really?" modal' in session.click(ref(tree, 'button "OPEN DIALOG"'), observe=True)["diff"]
    assert "OPEN DIALOG" not in look(session)
    session.click("text=Confirm")
    assert session.evaluate("state") == {"fruit": "Plum", "open": False, "tab": 1}


def test_a_web_component_library_can_be_used(session, app):
    tree = app("shoelace")
    session.fill("#who", "Grace")
    session.check(ref(tree, 'checkbox "Agree"'))
    session.select_option("#fruit", "Pear")
    assert session.evaluate("[who.value, agree.checked, fruit.value]") == ["Grace", True, "Pear"]


@pytest.mark.parametrize(
    ("kind", "good", "bad", "format_"),
    [
        ("date", "2027-01-31", "tomorrow", "YYYY-MM-DD"),
        ("time", "13:45", "1pm", "HH:MM"),
        ("datetime-local", "2027-01-31T13:45", "2027-02-30T00:00", "YYYY-MM-DDTHH:MM"),
        ("range", "70", "170", "from 0 to 100"),
        ("color", "#ff8800", "orange", "#rrggbb"),
        ("number", "-1.5", "many", "a number"),
    ],
)
def test_special_inputs_take_their_format_and_a_fault_gives_it(session, show, kind, good, bad, format_):
    show(f"<input id=field type={kind}>")
    assert session.fill("#field", good)["value"] == good
    with pytest.raises(faults.ElementActionFailed, match=format_):
        session.fill("#field", bad)
    session.evaluate("field.blur()")
    assert session.evaluate("[field.value, got.map((e) => e.type)]") == [good, ["input", "change"]]


@pytest.mark.parametrize(
    "body",
    [
        "<input id=field value=Old readonly>",
        "<input id=field value=Old disabled>",
        "<input id=field type=checkbox value=Old>",
        "<input id=field value=Old onfocus=other.focus()><input id=other>",
    ],
)
def test_a_field_that_cannot_take_text_is_untouched(session, show, body):
    show(body)
    with pytest.raises(faults.ElementActionFailed):
        session.fill("#field", "New", timeout_ms=300)
    assert session.evaluate("[field.value, got]") == ["Old", []]


def test_the_result_gives_the_value_that_stuck(session, show):
    show("<input id=short maxlength=3><textarea id=area></textarea><input id=deaf onkeydown='return false'>")
    for _ in range(2):
        assert session.fill("#short", "abcdef") | {"element": 0} == {"element": 0, "value": "abc", "exact": False}
    assert session.fill("#area", "one\r\ntwo") | {"element": 0} == {"element": 0, "value": "one\ntwo", "exact": True}
    assert session.evaluate("got.every((e) => e.trusted)")
    with pytest.raises(faults.ElementActionFailed, match="none of the keys"):
        session.key_type("abc", "#deaf")


def test_keys_type_any_script_and_shortcuts_work(session, show, site):
    log = "<script>var keys = []; onkeydown = (e) => keys.push((e.ctrlKey ? '^' : '') + e.key)</script>"
    show(
        f"<input id=field type=email value=a@b>{log}<iframe src={site.cross_site('<textarea id=field></textarea>' + log)}></iframe>"
    )
    assert session.key_type(".c", "#field")["value"] == "a@b.c"
    far = ref(look(session, selector="iframe"), "textbox")
    assert session.key_type(SCRIPTS, far)["value"] == session.evaluate("el.value", far) == SCRIPTS
    assert session.send_keys("Control+A")["element"]["ref"] == far
    assert session.evaluate("[el.selectionStart, el.selectionEnd === el.value.length, keys.at(-1)]", far) == [
        0,
        True,
        "^a",
    ]
    assert session.send_keys("Delete Shift+x + Enter y")["value"] == "X+\ny"
    session.keyboard("down", "Shift")
    session.send_keys("ArrowLeft")
    session.keyboard("up", "Shift")
    assert session.keyboard("insertText", text="🙂")["value"] == "X+\n🙂"
    with pytest.raises(faults.InvalidArgs, match="did you mean `Enter`"):
        session.send_keys("Control+Entr")


def test_enter_submits_a_form_and_the_navigation_is_reported(session, show, site):
    show("<form action=/ok><input name=q></form>")
    session.fill("input", "a b")
    assert session.send_keys("Enter")["navigation"]["url"] == site.url("/ok?q=a+b")


def test_an_abort_stops_the_typing(session, show):
    show("<textarea id=field></textarea>")
    # Playwright must be running, or the deadline would come before the first key.
    session.key_type("x", "#field")
    with pytest.raises(faults.OutcomeUnknown):
        session.key_type("x" * 5000, "#field", timeout_ms=300)
    lengths = "const pause = () => new Promise((go) => setTimeout(go, 300)); await pause(); const n = field.value.length; await pause(); field.value.length - n"
    assert session.evaluate(lengths) == 0


def test_check_and_uncheck(session, show):
    show("""<label><input id=tiny type=checkbox style='width:0;height:0;opacity:0;position:absolute'> Tiny</label>
        <label><input id=gone type=checkbox hidden> Gone</label><input id=radio type=radio checked><div id=plain>Div</div>
        <div id=switch role=switch aria-checked=true onclick="this.ariaChecked = 'false'">Switch</div>
        <input id=stubborn type=checkbox onclick='return false'>""")
    tree = look(session)
    for box in ("Tiny", "Gone"):
        assert [session.check(ref(tree, f'checkbox "{box}"'))["changed"] for _ in range(2)] == [True, False]
    session.uncheck("#switch")
    for action, selector in (("uncheck", "#radio"), ("check", "#plain")):
        with pytest.raises(faults.ElementActionFailed):
            session.call(action, {"selector": selector})
    with pytest.raises(faults.StateMismatch):
        session.check("#stubborn", timeout_ms=500)
    assert session.evaluate(
        "[tiny.checked, gone.checked, radio.checked, document.getElementById('switch').ariaChecked]"
    ) == [True, True, True, "false"]


def test_select_option_takes_values_or_labels_and_lists_what_there_is(session, show):
    show(
        "<select id=one><option value=1>One<option value=2>Two<option disabled>Three</select><select id=many multiple><option>A<option>B<option>C</select>"
    )
    assert session.select_option("#one", "two")["values"] == ["2"]
    assert session.select_option("#many", ["C", "A"])["labels"] == ["A", "C"]
    for value, evidence in (("Four", '"One", "Two"'), ("Three", "disabled"), (["1", "2"], "exactly one")):
        with pytest.raises(faults.ElementActionFailed, match=evidence):
            session.select_option("#one", value, timeout_ms=300)
    assert session.evaluate("[one.value, got.map((e) => e.type + e.id)]") == [
        "2",
        ["inputone", "changeone", "inputmany", "changemany"],
    ]


def test_get_and_is_read_single_facts(session, show):
    show(
        "<title>T</title><p id=p data-n=1>Hi <b>you</b></p><input id=i value=v disabled><input id=c type=checkbox checked><i hidden>x</i>"
    )
    facts = [("#p", "text"), ("#p", "html"), ("#i", "value"), ("input", "count"), (None, "title")]
    assert [session.get(*fact)["value"] for fact in facts] == ["Hi you", "Hi <b>you</b>", "v", 2, "T"]
    assert [session.get("#p", attribute=name)["value"] for name in ("data-n", "none")] == ["1", None]
    assert session.get("#p", "box")["value"]["x"] == 8
    session.focus("#c")
    states = [
        ("#p", "visible"),
        ("i", "hidden"),
        ("#none", "hidden"),
        ("#i", "disabled"),
        ("#c", "checked"),
        ("#c", "focused"),
    ]
    assert all(session.is_(*state)["value"] for state in states)
    assert not any(session.is_(*state)["value"] for state in [("i", "visible"), ("#i", "editable"), ("#i", "enabled")])


def test_a_password_is_in_no_result_or_fault(session, show, site):
    secret = "p@ss word/9"
    show("""<form action=/ok><label>Label <input id=given type=password value=preset-secret></label><input id=pass name=pass type=password>
        <input id=code type=password maxlength=2 onbeforeinput='return false'><button type=button id=eye onclick="pass.type = 'text'; console.log(pass.value);
        fetch('/ok', {method: 'POST', body: JSON.stringify([pass.value]), headers: {Authorization: 'Basic x'}}); alert(pass.value)">Show</button></form>""")
    session.network("start")
    seen = [session.fill("#pass", secret), session.click("#eye"), session.dialog(True)]
    with pytest.raises(faults.ElementActionFailed) as caught:
        session.fill("#code", secret)
    seen += [caught.value.to_wire(), session.send_keys("End", "#pass"), session.key_type("", "#given")]
    seen += [
        session.snapshot(),
        session.snapshot(source="ax"),
        session.read_page(),
        session.find("textbox"),
        session.console(),
    ]
    seen += [session.get("form", "html"), session.get("#pass", "value"), session.get("#given", attribute="value")]
    seen += [session.network("detail", request_id=session.network(filter="/ok")["requests"][0]["requestId"])]
    session.evaluate("document.forms[0].submit()")
    seen += [
        session.wait(url="pass="),
        session.snapshot(),
        session.list_tabs(),
        session.history(),
        session.network(),
        session.get(property="url"),
    ]
    assert site.asked_for("pass=p%40ss+word%2F9")
    assert [
        text
        for text in map(json.dumps, seen)
        if "word" in text.replace("password", "") or "preset-secret" in text or '"Basic' in text
    ] == []


def test_a_chord_that_a_dialog_cuts_short_leaves_no_key_down(session, show):
    show("<textarea id=i onkeydown=\"if (event.key == 'Enter') confirm('Send?')\"></textarea>")
    assert session.send_keys("Control+Enter", selector="#i")["dialog"]
    session.dialog(True)
    show("<input id=i value=keep>")
    assert session.key_type("ax", selector="#i")["value"] == "keepax"


def test_a_label_goes_before_another_options_value(session, show):
    show("<select id=s><option value=0>1<option value=1>2<option value=2>3</select>")
    session.select_option("#s", "2")
    assert session.evaluate("s.selectedOptions[0].label") == "2"


def test_a_rebuilt_field_is_read_back_from_the_live_one(session, show):
    show("<div id=w oninput='w.innerHTML = `<input id=i>`'><input id=i></div>")
    with pytest.raises(faults.ElementActionFailed, match="discarded"):
        session.fill("#i", "hello")


def test_a_state_that_was_not_read_is_not_claimed(session, show):
    show(
        "<input id=c type=checkbox onclick='return confirm(1)'><div id=box role=combobox aria-expanded=true>a</div><p role=option>b"
    )
    assert "checked" not in session.check("#c")
    session.dialog(False)
    with pytest.raises(faults.StateMismatch):
        session.select_option("#box", "b", timeout_ms=600)


def test_input_does_not_reach_what_is_inert_or_takes_no_text(session, show, site):
    show(
        f"<select id=s><option>a<option>b</select><iframe src={site.page('<input aria-label=In>')}></iframe><dialog id=d><button id=b>B</button></dialog>"
    )
    inner = ref(look(session), 'textbox "In"')
    session.evaluate("d.showModal()")
    for act in (
        lambda: session.select_option("#s", "b", timeout_ms=400),
        lambda: session.fill(inner, "x", timeout_ms=400),
    ):
        with pytest.raises(faults.ElementCovered):
            act()
    with pytest.raises(faults.ElementActionFailed, match="takes no text"):
        session.key_type("a b", selector="#b")
    assert session.evaluate("[s.value, got.length]") == ["a", 0]


def test_a_field_with_listeners_in_a_frame_that_script_wrote(session, show):
    show("""<iframe id=f></iframe><script>const d = f.contentDocument; d.open(); d.write("<textarea aria-label=Body></textarea>");
        d.close(); d.querySelector("textarea").addEventListener("click", () => {})</script>""")
    assert session.fill(ref(look(session), 'textbox "Body"'), "text")["value"] == "text"


@pytest.mark.parametrize("listener", ["city", "document.body", "document", "window"])
@pytest.mark.parametrize("by_ref", [False, True])
def test_a_field_is_pressed_before_it_gets_text_if_its_listeners_would_hear(session, show, listener, by_ref):
    show(f"""<input id=city><input id=more value=Lon onclick=0>
        <div style=position:relative><input id=under><p style="position:absolute;inset:0;margin:0"></div>
        <script>{listener}.addEventListener("mousedown", (event) => window.opened = event.isTrusted)</script>""")
    session.fill(ref(look(session), "textbox ~city") if by_ref else "#city", "Oslo")
    session.fill("#city", "Bergen")
    session.key_type("don", "#more")
    session.fill("#under", "Rome")
    assert session.evaluate("[opened, city.value, more.value, under.value]") == [True, "Bergen", "London", "Rome"]
    assert clicks(session) == ["city", "more"]


def test_an_amount_that_gets_a_digit_in_front_is_no_success(session, show):
    show("<input id=amount oninput=\"value = '1' + value\">")
    with pytest.raises(faults.ElementActionFailed):
        session.fill("#amount", "5")
    assert session.evaluate("amount.value") != "5"
