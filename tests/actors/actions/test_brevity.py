"""A widget is one line with one ref, whatever it is built from, and what is only a part says so."""

import re

import pytest
from tabwarden.protocol import faults

from ...harness.pages import clicks, look, ref
from .test_reading_order import lines, row

ARROW = "<svg width=12 height=12 aria-hidden=true></svg>"
BOX = "display:flex;width:200px;border:1px solid;cursor:pointer"
BARE = "border:0;width:90px"


def cell_ref(tree, text):
    return re.search(rf"\| {text} (@e\d+)", tree)[1]


def test_a_field_and_its_box_are_one_line(session, show):
    show(f"""<div style={BOX!r}><span>Oslo</span><input role=combobox aria-label=City style={BARE}>{ARROW}</div>
        <div style={BOX!r}><input role=combobox aria-label=Land style={BARE}><button tabindex=-1>Clear</button>
          <button tabindex=-1 aria-haspopup=listbox aria-label=Show></button></div>
        <div style={BOX!r}><input aria-label=From style={BARE}><i role=img aria-label=to>→</i><input aria-label=To style={BARE}></div>
        <div style={BOX!r}><input type=number aria-label=Count min=-9007199254740991 max=9 style={BARE}>
          <button tabindex=-1>+</button><button tabindex=-1>-</button></div>
        <p>Level</p><div role=group aria-label=Level><input type=range aria-label=Level value=3 max=8><p style=margin:0>8</div>""")
    assert lines(session) == [
        'combobox "City" @ text="Oslo"',
        'combobox "Land" @',
        'button "Clear" @',
        'textbox "From" @',
        'textbox "To" @',
        'spinbutton "Count" @ max=9',
        'slider "Level" @ value="3" max=8',
    ]


def test_a_row_that_holds_a_field_keeps_its_own_controls(session, show):
    show(
        f"<div style={BOX!r}>Milk <select aria-label=Size style=border:0><option>S</select><svg class=trash width=12 height=12></svg></div>"
    )
    assert [line.split()[0] for line in lines(session)] == ["clickable", "Milk", "combobox", "icon"]
    assert lines(session, interactive=True)[1] == "  Milk"


def test_a_box_that_is_named_by_its_value_keeps_its_name_and_its_ref(session, show):
    show("<label id=l for=c>Role</label><div id=c role=combobox aria-labelledby='l c'>Viewer</div>")
    before = look(session)
    assert lines(session) == ['combobox "Role" @ value="Viewer"']
    session.evaluate("c.textContent = 'Editor'")
    assert look(session) == before.replace("Viewer", "Editor")


def test_cells_that_can_be_used_are_their_text_and_a_ref(session, show):
    box = "<td><input type=checkbox aria-label='Select this one for an action - {0}'><td>{0}"
    show(f"""<table role=grid><tr><td role=gridcell id=day aria-label="May 4, 2030">4<td role=gridcell tabindex=-1>79</table>
        <table><tr id=ann>{box.format("Ann")}<tr>{box.format("Bob")}<tr>{box.format("Cy").replace("action", "export")}</table>
        <script>ann.onclick = () => {{}}</script>""")
    tree = look(session)
    assert lines(session)[1] == "  | May 4, 2030 @ | 79 @ |"
    assert lines(session)[4:] == [
        "  | [checkbox @ unchecked] | Bob |",
        '  | [checkbox "Select this one for an export - Cy" @ unchecked] | Cy |',
    ]
    session.click(cell_ref(tree, "May 4, 2030"))
    assert clicks(session) == ["day"]


def test_the_cells_of_a_list_that_listens_by_row_share_one_ref(session, show):
    show(
        "<table><tr id=r><td class=c>Ann<td class=c>7<td class=c>Oslo</table><script>r.onclick = () => r.remove()</script>"
    )
    assert lines(session) == ["table", "  | Ann @ | 7 | Oslo |"]
    session.click(cell_ref(look(session), "Ann"))
    assert "Ann" not in look(session)


def test_a_header_is_one_control_whose_ref_outlasts_sorting(session, show):
    show("""<table><thead><tr><th id=h aria-sort=none style=padding:20px><div id=t style=cursor:pointer
        onclick="h.ariaSort = 'ascending'; rank.textContent = ' ▲ 1'"><span id=n>Total</span><b id=rank></b></div>
        <div style=height:4px;cursor:col-resize></div><th>Note</table>""")
    assert lines(session) == ["table", "  | Total @ | Note |"]
    header = cell_ref(look(session), "Total")
    session.click(header)
    assert f"| Total ▲ 1 {header} (sorted ascending) |" in look(session)
    session.evaluate("n.textContent = 'Price'")
    with pytest.raises(faults.StaleRef):
        session.click(header)


def test_a_grid_has_one_ref_to_read_and_scroll_it_and_says_what_is_left_out(session, show):
    rows = "".join(row(n + 2, (1, f"r{n}"), (2, "<button>Go</button>" * (n == 1))) for n in range(4))
    head = row(1, (1, "Name"), (2, "Act"), role="columnheader")
    show(f"<div role=grid aria-rowcount=91>{head}<div id=s style=height:40px;overflow:auto>{rows}</div></div>")
    assert lines(session, interactive=True) == [
        "grid @",
        "  (rows 1-4 of 90; read_table reads the rest)",
        "  | Name | Act |",
        '  | r1 | [button "Go" @] |',
        "  (and 3 rows without controls)",
    ]
    grid = ref(look(session), "grid")
    session.scroll(selector=grid, direction="down", amount=30)
    assert session.evaluate("s.scrollTop") == 30
    assert session.read_table(grid, max_rows=1)["rows"] == [["r0", ""]]


def divs(texts):
    return "".join(f"<div>{text}</div>" for text in texts)


CATCHER = "<textarea aria-label=Code style=position:absolute;width:1px;height:1px;padding:0></textarea>"
CODE = [f"line_{n} = {n}" for n in range(30)]


@pytest.mark.parametrize(
    "field", [f"<div contenteditable aria-label=Code>{divs(CODE)}</div>", f"{CATCHER}<div>{divs(CODE)}</div>"]
)
def test_a_code_editor_is_one_line_with_the_start_of_its_text(session, show, field):
    gutter = f"<div aria-hidden=true>{divs(range(1, 31))}</div>"
    show(
        f"<div style='display:flex;height:99px;overflow:auto;font:12px monospace'>{gutter}{field}<canvas></canvas></div>"
    )
    [line] = lines(session)
    assert line.startswith(r'textbox "Code" @ value="line_0 = 0\nline_1 = 1\n')
    assert line.endswith('…" (a part; get its value for all)')
    assert session.find("line_29")["count"] == 1


def test_a_terminal_keeps_its_screen_and_says_that_there_is_more(session, show):
    show(f"""<main><div style='position:relative;font:12px monospace'><div>{CATCHER}{divs(["$ ls", "42"])}</div>
        <div id=s style=position:absolute;inset:0;overflow:auto><div style=height:900px></div></div></div><p>Below</main>
        <script>s.scrollTop = 900</script>""")
    field = ['  textbox "Code" @', "    (one screen; there is more above: get its value, or scroll it)"]
    assert lines(session) == ["main", *field, "    $ ls", "    42", "  Below"]
    assert lines(session, interactive=True) == ["main", *field]
    session.scroll(selector=ref(look(session), 'textbox "Code"'), direction="up", amount=50)
    assert "more above and below" in look(session)


def test_the_parts_of_a_control_are_not_controls(session, show):
    show("""<div role=button aria-label=Run style=width:40px;padding:9px><span id=face style=display:block;height:20px></span></div>
        <button title=Back>\ue900</button><ul role=menu><li aria-haspopup=true>Split</ul>
        <div style=cursor:pointer><i role=img aria-label=left>x</i></div><script>face.onclick = () => {}</script>""")
    assert lines(session) == ['button "Run" @', 'button "Back" @', "menu", '  menuitem "Split" @', 'icon "left" @']
    session.click(ref(look(session), 'button "Run"'))
    assert clicks(session) == ["face"]


def test_the_words_of_an_icon_font_are_pictures(session, show):
    show("""<style>@font-face { font-family: "Some Icons"; src: url(/ok) } i { font-family: "Some Icons" }</style>
        <p><i aria-hidden=true>smart_toy</i> Hello <i>done</i></p>
        <button aria-label=Hide><i aria-hidden=true>arrow_left</i></button><i style=cursor:pointer>edit</i>""")
    assert lines(session) == ["Hello [img ~done]", 'button "Hide" @', "icon ~edit @"]


@pytest.mark.parametrize(
    ("classes", "hint"),
    [
        ("zq zq-gear", "gear"),
        ("zqs zq-gear", "gear"),
        ("xyz xyz-gear", "gear"),
        ("add-row", "add-row"),
        ("up-vote", "up-vote"),
    ],
)
def test_a_hint_has_no_prefix_of_a_library(session, show, classes, hint):
    show(f"<button><i class='{classes}'></i></button>")
    assert lines(session) == [f"button ~{hint} @"]


def test_copies_that_a_page_keeps_only_to_measure_them_are_left_out(session, show):
    speck = "position:absolute;width:1px;height:1px;overflow:hidden"
    show(f"<div aria-hidden=true style={speck}><button>Order</button></div><button role=tab>Order</button>")
    assert look(session) == 'tab "Order" @e1'
