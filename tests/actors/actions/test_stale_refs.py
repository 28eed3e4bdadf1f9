"""A ref goes stale when its element comes to mean something else, and only then."""

import pytest
from tabwarden.protocol import faults

from ...harness.pages import clicks, look, ref, refs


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


CELLS = """<div><div class=cell><span id=mark>[ ]:</span><div id=code role=textbox contenteditable>x = 1</div></div>
    <div class=cell><span>[2]:</span><div role=textbox contenteditable>y = 2</div></div></div>"""


def test_an_editor_outlasts_the_status_beside_it(session, show):
    show(CELLS)
    editor = refs(look(session), "textbox")[0]
    session.evaluate("mark.textContent = '[*]:'")
    assert session.get(editor, "value")["value"] == "x = 1"
    assert refs(look(session), "textbox")[0] == editor
    session.fill(editor, "x = 5")
    session.evaluate("mark.textContent = '[3]:'")
    assert session.get(editor, "value")["value"] == "x = 5"


def test_an_editor_that_is_recycled_is_stale(session, show):
    show(CELLS)
    editor = refs(look(session), "textbox")[0]
    session.evaluate("mark.textContent = '[7]:'; code.textContent = 'z = 9'")
    with pytest.raises(faults.StaleRef):
        session.fill(editor, "x = 5")


def test_a_named_row_outlasts_its_status_mark(session, show):
    show("<li><i id=mark>○</i> Alice <button id=a>Go</button><li><i>✓</i> Bob <button>Go</button>")
    first = refs(look(session), 'button "Go"')[0]
    session.evaluate("mark.textContent = '●'")
    session.click(first)
    assert clicks(session) == ["a"]


def test_a_ref_outlasts_a_try_while_its_menu_was_closed(session, show):
    show("<div id=menu><button id=go><em>Publish</em></button></div>")
    publish = ref(look(session), 'button "Publish"')
    session.evaluate("menu.style.visibility = 'hidden'")
    with pytest.raises(faults.ElementHidden):
        session.click(publish, timeout_ms=300)
    session.evaluate("menu.style.visibility = ''")
    assert session.click(publish)["hit"]["ref"] == publish
