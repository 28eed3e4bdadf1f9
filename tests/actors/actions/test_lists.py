"""`select_option` chooses from lists that pages make themselves, as the application's own state shows."""

import time

import pytest
from tabwarden.protocol import faults

OPEN_LISTS = "document.querySelectorAll('[role=combobox][aria-expanded=true]').length"
# A long deadline, and the time within which a certain failure must come all the same.
DEADLINE_MS, SOON_S = 20_000, 4

TWIN = """<input id=c role=combobox aria-controls=l aria-expanded=false readonly>
<div id=d hidden style="position:absolute">
  <div id=l role=listbox style="height:0;width:0;overflow:hidden"><div role=option aria-label=Apple>a</div></div>
  <div id=v style="width:150px"><div>Apple</div><div>Cherry</div></div></div>
<script>const open = (on) => { d.hidden = !on; c.ariaExpanded = on };
c.onclick = () => open(d.hidden); v.onclick = (e) => { c.value = e.target.textContent; open(false) }</script>"""

LINKS = """<div id=c role=combobox tabindex=0 aria-controls=l aria-expanded=false
  onclick="l.hidden = false; this.ariaExpanded = true">Labels<div id=l role=listbox hidden>
  <a href=#><svg id=tick width=12 height=12 style="visibility:hidden"></svg>bug</a><br><a href=#>question</a></div></div>
<script>l.onclick = (e) => { e.preventDefault(); const { style } = e.target.closest("a").firstChild;
  style.visibility = style.visibility === "hidden" ? "visible" : "hidden" }</script>"""

NO_ROLES = """<button onclick="window.wrong = true">Plum</button><div id=c style="width:99px">Choose</div>
<ul id=l hidden style="position:absolute"><li>Plum jam<li><b>Pl</b>um</ul>
<script>c.onmousedown = () => { l.hidden = !l.hidden };
l.onclick = (e) => { l.hidden = true; c.textContent = window.picked = e.target.closest("li").textContent }</script>"""

SUGGESTIONS = """<input id=c readonly onfocus="this.readOnly = false"><ul id=l></ul>
<script>c.onkeyup = () => { l.innerHTML = ["Bern", "Berne Park"]
  .filter((name) => c.value && name.startsWith(c.value)).map((name) => `<li>${name}`).join("") };
l.onclick = (e) => { c.value = window.picked = e.target.textContent; l.innerHTML = "" }</script>"""


@pytest.fixture
def app(session, site):
    session.navigate(site.app("antd"))
    session.wait(selector="#plain")
    return lambda name: session.evaluate(f"state.{name} ?? null")


@pytest.mark.parametrize("selector", ["#{}", "#{}-field"])
@pytest.mark.parametrize(
    ("name", "choices"),
    [
        ("plain", [("Apple", "apple"), ("Cherry", "cherry"), ("Cherry", "cherry")]),
        ("search", [("Item 900", "item-900"), ("Item 90", "item-90")]),
        ("byValue", [("Plum", 3)]),
        ("long", [("Item 900", "item-900"), ("Item 2", "item-2")]),
        ("remote", [("Plum", "plum")]),
        ("muiPlain", [("Apple", "Apple"), ("Plum", "Plum"), ("Plum", "Plum")]),
        ("muiAuto", [("Apple", "Apple"), ("Plum", "Plum"), ("Plum", "Plum")]),
    ],
)
def test_an_option_is_chosen_through_the_control_or_its_wrapper(session, app, selector, name, choices):
    for label, value in choices:
        result = session.select_option(selector.format(name), label, timeout_ms=DEADLINE_MS)
        assert (result["labels"], result["shown"], app(name)) == ([label], label, value)
        assert session.evaluate(OPEN_LISTS) == 0


def test_a_suggestion_is_pressed_and_not_only_typed(session, app):
    assert session.select_option("#suggest", "Apple")["labels"] == ["Apple"]
    assert app("suggested") == "Apple"


@pytest.mark.parametrize("name", ["many", "muiMany", "muiTags"])
def test_a_multi_select_gains_options_and_keeps_those_it_had(session, app, name):
    assert session.select_option(f"#{name}", ["Apple", "Pear", "Plum"])["labels"] == ["Apple", "Pear", "Plum"]
    assert [value.lower() for value in app(name)] == ["pear", "apple", "plum"]
    assert session.evaluate(OPEN_LISTS) == 0


def test_a_multi_select_is_searched_for_each_option(session, app):
    session.select_option("#manyLong", ["Item 900", "Item 500", "Item 3"])
    assert (app("manyLong"), session.evaluate("manyLong.value")) == (["item-500", "item-900", "item-3"], "")


def test_a_multi_select_that_shows_only_a_count_keeps_its_option(session, app):
    session.select_option("#folded", ["Pear", "Plum"])
    assert app("folded") == ["pear", "plum"]


def test_the_buttons_of_a_dialog_are_not_taken_for_options(session, app):
    with pytest.raises(faults.ElementActionFailed, match="shows no list"):
        session.select_option("#ask", "Cancel")


def test_several_options_in_a_list_that_takes_one_are_a_fault(session, app):
    with pytest.raises(faults.StateMismatch, match='did not keep "Pear"'):
        session.select_option("#plain", ["Pear", "Plum"])


def test_a_path_goes_down_a_cascade(session, app):
    lyon, kyoto = ["Europe", "France", "Lyon"], ["Asia", "Japan", "Kyoto"]
    for path in (lyon, lyon, ["Europe", "Luxembourg", "Luxembourg"], kyoto):
        assert session.select_option("#place", path=path)["labels"] == path
        assert app("place") == [label.lower() for label in path]
    with pytest.raises(faults.ElementActionFailed, match=r'no option "Asia".*"France", "Luxembourg"'):
        session.select_option("#place", path=["Europe", "Asia"])
    with pytest.raises(faults.StateMismatch):
        session.select_option("#place", path=["Asia", "Japan"])
    assert (app("place"), session.evaluate(OPEN_LISTS)) == (["asia", "japan", "kyoto"], 0)


@pytest.mark.parametrize(
    ("name", "had", "wanted", "evidence"),
    [
        ("plain", "Pear", "App", '"Apple pie", "Apple"'),
        ("plain", "Pear", "Quince", "disabled"),
        ("search", "Item 1", "Item 1001", '"Item 1", "Item 2"'),
        ("many", "Plum", "Che", '"Cherry"'),
        ("muiPlain", "Pear", "App", '"Apple pie", "Apple"'),
        ("muiAuto", "Pear", "App", '"Apple pie", "Apple"'),
        ("muiTags", "Plum", "App", '"Apple pie", "Apple"'),
    ],
)
def test_a_wrong_option_fails_soon_and_leaves_all_as_it_was(session, app, name, had, wanted, evidence):
    session.select_option(f"#{name}", had)
    look = f"[state.{name}, document.getElementById('{name}').value ?? null, {OPEN_LISTS}]"
    before, began = session.evaluate(look), time.monotonic()
    with pytest.raises(faults.ElementActionFailed, match=evidence):
        session.select_option(f"#{name}", wanted, timeout_ms=DEADLINE_MS)
    assert time.monotonic() - began < SOON_S
    assert session.evaluate(look) == before


def test_closing_a_list_leaves_the_dialog_around_it_open(session, app):
    session.click("#ask")
    with pytest.raises(faults.ElementActionFailed, match="no option"):
        session.select_option("#inModal", "Fig")
    assert session.evaluate(OPEN_LISTS) == 0
    session.select_option("#inModal", "Plum")
    assert app("inModal") == "plum"


def test_the_list_that_is_drawn_goes_before_its_hidden_twin(session, show):
    show(TWIN)
    for label in ("Cherry", "Apple"):
        assert session.select_option("#c", label)["labels"] == [session.evaluate("c.value")] == [label]
    with pytest.raises(faults.ElementActionFailed, match='"Apple", "Cherry"'):
        session.select_option("#c", "Fig")
    assert session.evaluate("d.hidden")


def test_a_link_that_shows_only_a_tick_ends_up_ticked(session, show):
    show(LINKS)
    for _ in range(2):
        assert session.select_option("#c", "bug")["labels"] == ["bug"]
        assert session.evaluate("tick.style.visibility") == "visible"


def test_a_list_without_roles_is_what_appears_beside_the_control(session, show):
    show(NO_ROLES)
    assert session.select_option("#c", "Plum")["labels"] == ["Plum"]
    assert session.evaluate("[picked, 'wrong' in window]") == ["Plum", False]


def test_suggestions_that_need_a_press_and_keyup(session, show):
    show(SUGGESTIONS)
    with pytest.raises(faults.ElementActionFailed, match='"Bern", "Berne Park"'):
        session.select_option("#c", "Ber")
    assert session.evaluate("[c.value, l.innerHTML]") == ["", ""]
    assert session.select_option("#c", "Bern")["labels"] == [session.evaluate("picked")] == ["Bern"]


@pytest.mark.parametrize(
    ("page", "label", "handler"),
    [
        (SUGGESTIONS, "Bern", "l.onclick = null"),
        (NO_ROLES, "Plum", "l.onclick = () => { l.hidden = true }"),
        (NO_ROLES, "Plum", "l.onclick = () => { l.hidden = true; c.textContent = 'Plum jam' }"),
    ],
    ids=["only typed", "ignored", "another option"],
)
def test_a_press_that_does_not_choose_the_option_is_a_fault(session, show, page, label, handler):
    show(f"{page}<script>{handler}</script>")
    with pytest.raises(faults.StateMismatch):
        session.select_option("#c", label)


def test_a_list_that_never_loads_is_closed_before_the_deadline(session, show):
    show(NO_ROLES + "<script>l.innerHTML = '<li>Loading…'</script>")
    with pytest.raises(faults.ElementActionFailed, match="still loading"):
        session.select_option("#c", "Plum", timeout_ms=3000)
    assert session.evaluate("l.hidden")


def test_a_dialog_that_the_choice_opens_is_reported_and_nothing_is_claimed(session, show):
    show(NO_ROLES + "<script>l.onclick = () => confirm('Sure?')</script>")
    result = session.select_option("#c", "Plum")
    session.dialog(False)
    assert (result["dialog"]["message"], "labels" in result) == ("Sure?", False)


def test_a_native_select_waits_for_a_request_but_not_for_the_deadline(session, show):
    show("<select id=s><option>One</select>")
    session.evaluate("void fetch('/ok?delay=1500').then(() => s.add(new Option('Two')))")
    assert session.select_option("#s", "Two")["labels"] == ["Two"]
    began = time.monotonic()
    with pytest.raises(faults.ElementActionFailed, match='"One", "Two"'):
        session.select_option("#s", "Three", timeout_ms=DEADLINE_MS)
    assert time.monotonic() - began < SOON_S


@pytest.mark.parametrize("name", ["many", "muiMany", "muiTags"])
def test_a_list_of_options_replaces_those_that_a_multi_select_had(session, app, name):
    for wanted in (["Apple", "Plum"], ["Plum"], []):
        session.select_option(f"#{name}", wanted)
        assert [value.title() for value in app(name)] == wanted
    session.select_option(f"#{name}", "Cherry")
    session.select_option(f"#{name}", "Pear")
    assert [value.title() for value in app(name)] == ["Cherry", "Pear"]


def test_a_form_takes_a_radio_group_by_its_label_and_free_text_in_a_field_that_suggests(session, show):
    show("""<fieldset id=pay><label><input type=radio name=p value=m checked>Monthly</label>
        <label><input type=radio name=p value=y>Yearly</label></fieldset>
        <form role=search><input id=q role=combobox></form><input id=free name=town role=combobox>
        <input id=strict name=land role=combobox onblur="this.value = ''">""")
    values = {"#pay": "Yearly", "#q": "any words", "#free": "Nowhere"}
    session.fill_form([{"selector": selector, "value": value} for selector, value in values.items()])
    held = "[document.querySelector(':checked').value, q.value, free.value]"
    assert session.evaluate(held) == ["y", "any words", "Nowhere"]
    with pytest.raises(faults.StateMismatch, match="#strict"):
        session.fill_form([{"selector": "#strict", "value": "Atlantis"}])
    with pytest.raises(faults.ElementActionFailed, match='"Monthly", "Yearly"'):
        session.select_option("#pay", "Weekly")


def test_an_option_that_is_chosen_as_the_mouse_comes_down_counts(session, show):
    show("""<input id=c role=combobox aria-controls=l aria-expanded=false onfocus="l.hidden = l.inert = false; ariaExpanded = true">
        <ul id=l role=listbox hidden><li role=option>small<li role=option>large</ul><script>
        l.onmousedown = (e) => { e.preventDefault(); c.value = window.picked = e.target.textContent; c.blur();
          l.inert = true; c.ariaExpanded = false; l.style.marginTop = "20px"; setTimeout(() => l.hidden = true, 200) }</script>""")
    assert (session.select_option("#c", "large")["labels"], session.evaluate("picked")) == (["large"], "large")


def test_the_one_earlier_choice_of_a_multi_select_that_shows_it_in_an_input_is_replaced(session, show):
    show("""<input id=c readonly value=Go role=combobox aria-controls=l aria-expanded=false
        onclick="l.hidden = !l.hidden; ariaExpanded = !l.hidden"><ul id=l role=listbox aria-multiselectable=true hidden>
        <li role=option aria-selected=true>Go<li role=option aria-selected=false>Rust</ul><script>
        l.onclick = ({target}) => { target.ariaSelected = target.ariaSelected !== "true";
          c.value = [...l.querySelectorAll("[aria-selected=true]")].map((li) => li.textContent).join(", ") }</script>""")
    session.select_option("#c", ["Rust"])
    assert session.evaluate("c.value") == "Rust"


def test_a_list_that_is_slow_to_close_does_not_hide_why_the_choice_failed(session, show):
    slow = "for (const until = Date.now() + 2000; Date.now() < until;);"
    show(
        f"<div id=box role=combobox aria-expanded=true>a</div><p role=option>b<script>onkeydown = () => {{ {slow} }}</script>"
    )
    with pytest.raises(faults.StateMismatch):
        session.select_option("#box", "b", timeout_ms=1500)
