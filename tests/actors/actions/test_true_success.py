"""Pages on which an action can seem to have worked, or a look can miss something."""

import pytest
from tabwarden.protocol import faults

from ...harness.pages import clicks, look, ref, refs


def test_a_chord_that_a_dialog_cuts_short_leaves_no_key_down(session, show):
    show("<textarea id=i onkeydown=\"if (event.key == 'Enter') confirm('Send?')\"></textarea>")
    assert session.send_keys("Control+Enter", selector="#i")["dialog"]
    session.dialog(True)
    show("<input id=i value=keep>")
    assert session.key_type("ax", selector="#i")["value"] == "keepax"


def test_a_dialog_between_press_and_release_is_no_click_and_leaves_no_button_down(session, show):
    show("<input id=i onchange=alert(1)><button id=b onmousemove='window.held = event.buttons'>B</button>")
    session.fill("#i", "x")
    with pytest.raises(faults.DialogOpen, match="no click"):
        session.click("#b")
    session.dialog(True)
    session.hover("#b")
    assert session.evaluate("held") == 0
    assert "b" not in clicks(session)


def test_a_press_without_a_click_is_told(session, show):
    show(
        "<input id=i onchange='b.disabled = true'><button id=b>B</button><p id=w><button id=c onmousedown='w.innerHTML += ``'>C</button>"
    )
    session.fill("#i", "x")
    with pytest.raises(faults.ElementActionFailed, match="no click"):
        session.click("#b")
    assert session.click("#c")["pressedOnly"]
    assert "pressedOnly" not in session.click("#i")


def test_a_click_names_the_control_that_fills_its_target(session, show):
    show("<div id=card style='width:80px'><button style='width:100%;display:block'>Delete</button></div>")
    assert session.click("#card")["hit"]["name"] == "Delete"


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


@pytest.mark.parametrize(
    ("row", "values", "change"),
    [
        ("<input value={}>", ("Alice", "Eve"), "document.querySelector('input').value = 'Bob'"),
        ("<span>{}</span>", ("09:00", "10:00"), "document.querySelector('span').textContent = '14:00'"),
        (
            "<b>{0[0]}</b><span>Order {0[1]}</span>",
            (("Al", 1001), ("Bo", 1002)),
            "document.querySelector(`span`).textContent = `Order 2077`",
        ),
        ("<img alt={}>", ("cat", "dog"), "document.images[0].alt = 'bird'"),
    ],
)
def test_a_recycled_row_is_stale(session, show, row, values, change):
    show("".join(f"<li>{row.format(value)}<button>Go</button>" for value in values))
    first = refs(look(session), 'button "Go"')[0]
    session.evaluate(change)
    with pytest.raises(faults.StaleRef):
        session.click(first)


def test_a_new_amount_in_a_name_is_a_new_meaning(session, show):
    show("<button id=b>Pay $10</button>")
    pay = ref(look(session), 'button "Pay $10"')
    session.evaluate("b.textContent = 'Pay $9,999'")
    with pytest.raises(faults.StaleRef):
        session.click(pay)


def test_the_effects_of_our_own_input_do_not_make_refs_stale(session, show):
    show("""<label>Email <input oninput="err.textContent = 'Invalid'"><span id=err></span></label><ul>
        <li>Alice <i id=state>Pending</i> <button onclick="state.textContent = 'Done'">Run</button> <button id=a>Delete</button>
        <li>Bob <i>Failed</i> <button>Run</button> <button>Delete</button></ul>""")
    tree = look(session)
    for text in ("a", "ab"):
        session.fill(ref(tree, 'textbox "Email"'), text)
    session.click(refs(tree, 'button "Run"')[0])
    session.click(refs(tree, 'button "Delete"')[0])
    assert clicks(session)[-1] == "a"


@pytest.mark.parametrize(
    "body",
    [
        "<dialog id=b>{}</dialog><dialog id=a>Edit</dialog><script>a.showModal(); b.showModal()</script>",
        "<div style=overflow:hidden><div style=position:absolute>{}</div></div>",
        "<div style=overflow-x:clip><div style=float:left>{}</div></div>",
        "<p id=p>{}</p><script>document.documentElement.append(p)</script>",
        "<div role=progressbar>Uploading {}</div>",
        "<div role=img aria-label=Chart>{}</div>",
    ],
)
def test_a_button_that_can_be_clicked_is_in_the_snapshot(session, show, body):
    show(body.format("<button id=it>It</button>"))
    session.click(ref(look(session), 'button "It"'))
    assert clicks(session) == ["it"]


def test_text_in_a_hidden_frame_is_not_visible(session, show, site):
    show(f"<iframe style=visibility:hidden src={site.page('Paid')}></iframe>")
    session.wait(text="Paid", state="attached")
    with pytest.raises(faults.WaitTimeout):
        session.wait(text="Paid", timeout_ms=400)


def test_shadow_roots_are_read_as_they_are_drawn(session, show):
    show("""<p id=a>5</p><p id=b></p><script>a.attachShadow({mode: "open"}).innerHTML = "Total: <slot></slot> USD";
        b.attachShadow({mode: "closed"}).innerHTML = "<button id=z>Ready</button>"</script>""")
    assert session.get(selector="#a")["value"] == "Total: 5 USD"
    with pytest.raises(faults.WaitTimeout):
        session.wait(selector="#z", state="hidden", timeout_ms=400)


def test_a_password_that_is_sent_as_keys_is_masked(session, show):
    show("<input id=p type=password onchange='location.hash = `pw=` + value'>")
    assert "hunter2" not in str(session.send_keys("h u n t e r 2 Tab", selector="#p")) + str(session.list_tabs())
    assert session.evaluate("location.hash") == "#pw=hunter2"


def test_a_password_is_masked_in_a_header_and_in_a_field_that_replaces_its_own(session, show):
    show("<p id=w><input id=p type=password></p>")
    session.network("start")
    session.fill("#p", "hunter2secret")
    session.evaluate("await fetch('/ok', {headers: {'X-Pw': p.value}}); w.innerHTML = `<input value=${p.value}>`; 0")
    request = session.network(filter="/ok")["requests"][-1]
    detail = str(session.network("detail", request_id=request["requestId"]))
    assert "x-pw" in detail.lower()
    assert "hunter2secret" not in detail + look(session)
