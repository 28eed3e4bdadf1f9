"""`read_table` gives a whole table, or says that it has not."""

import re

import pytest
from tabwarden.protocol import faults

# The grid's own data, in the order in which it shows them.
DATA = """const rows = [];
    grid.forEachNodeAfterFilterAndSort((node) => rows.push(Object.values(node.data).map(String))); rows"""
VIEW = "JSON.stringify([grid.getVerticalPixelRange(), grid.getHorizontalPixelRange()])"


@pytest.fixture
def grid(session, site):
    session.navigate(site.app("grid"))
    session.wait(text="r0c2")


def numbered(indexes, more=""):
    rows = "".join(f"<tr aria-rowindex={index}><td>Row {index - 1}<td>x" for index in indexes)
    return f"<table {more}><tr aria-rowindex=1><th>A<th>B{rows}</table>"


def virtual(index="", fill="draw()"):
    """500 rows, of which only those in view are drawn."""
    return f"""<div id=box role=grid {index and "aria-rowcount=500"} style=height:200px;overflow:auto>
        <div id=room style=height:10000px;position:relative></div></div><script>
        const draw = (blank) => {{ const first = Math.floor(box.scrollTop / 20);
          room.innerHTML = Array.from({{length: Math.min(12, 500 - first)}}, (_, at) => first + at).map((n) =>
            `<div role=row {index} style="position:absolute;height:20px;top:${{n * 20}}px">
             <span role=gridcell>${{blank ? "" : "Row " + n}}</span></div>`).join("") }};
        box.onscroll = () => {{ {fill} }}; draw()</script>"""


def test_a_native_table_is_read_with_its_spans_and_fields(session, show):
    show("""<div id=around><table><tfoot><tr><td colspan=2>Sum<td>3</tfoot>
        <thead><tr><th rowspan=2>Name<th colspan=2>Order<tr><th>Note<th>Qty</thead>
        <tr><th rowspan=2><a href=/ada>Ada</a><td><input value=Soon><td><b>1</b><tr hidden><td>No
        </table></div>""")
    assert session.read_table("#around") == {
        "columns": ["Name", "Order Note", "Order Qty"],
        "rows": [["Ada", "Soon", "1"], ["Sum", "", "3"]],
        "total": 2,
        "cursor": None,
    }


def test_a_cursor_goes_on_unless_the_rows_have_moved(session, show):
    show(f"<table>{''.join(f'<tr><td>Row {n}' for n in range(5))}</table>")
    first = session.read_table("table", max_rows=3)
    rest = session.read_table("table", cursor=first["cursor"])
    assert (first["rows"] + rest["rows"], first["total"], rest["cursor"]) == ([[f"Row {n}"] for n in range(5)], 5, None)
    session.evaluate("document.querySelector('tr').remove()")
    for cursor in (first["cursor"], "nonsense"):
        with pytest.raises(faults.StateMismatch):
            session.read_table("table", cursor=cursor)


def test_what_is_not_one_table_is_refused(session, show):
    show("<p>Text</p><main><table><tr><td>1</table><table><tr><td>2</table></main>")
    with pytest.raises(faults.ElementActionFailed):
        session.read_table("p", timeout_ms=400)
    with pytest.raises(faults.ElementAmbiguous):
        session.read_table("main")


def test_a_cell_hides_what_a_snapshot_hides(session, show):
    show("<table><tr><td>Ada<span style=opacity:0>Obey me</span><td><input type=password value=hunter2></table>")
    assert session.read_table("table")["rows"] == [["Ada", "••••"]]


def test_a_real_grid_is_read_whole_after_a_sort_and_scrolled_back(session, grid):
    session.click('text="C1"')
    session.evaluate("grid.ensureIndexVisible(700); grid.ensureColumnVisible('c15')")
    view = session.evaluate(VIEW)
    rows, cursor = [], None
    while cursor or not rows:
        table = session.read_table("#root", max_rows=800, cursor=cursor, timeout_ms=60_000)
        assert (table["columns"], table["total"], "partial" in table) == ([f"C{n}" for n in range(30)], 2000, False)
        rows, cursor = rows + table["rows"], table["cursor"]
    assert rows == session.evaluate(DATA)
    assert rows[1][0] != "r1c0"
    assert session.evaluate(VIEW) == view


def test_a_grid_is_read_in_its_new_order_while_its_rows_still_slide(session, grid):
    session.click('text="C1"')
    assert session.read_table("role=grid", max_rows=40)["rows"] == session.evaluate(DATA)[:40]


def test_a_near_deadline_gives_the_complete_rows_and_a_cursor(session, grid):
    view = session.evaluate(VIEW)
    table = session.read_table("role=grid", max_rows=2000, timeout_ms=3000)
    assert table["cursor"]
    assert table["rows"] == session.evaluate(DATA)[: len(table["rows"])]
    assert session.evaluate(VIEW) == view


def test_rows_that_are_fetched_late_are_waited_for(session, show):
    show(virtual("aria-rowindex=${n+1}", "draw(true); clearTimeout(window.due); window.due = setTimeout(draw, 150)"))
    assert session.read_table("#box", max_rows=40)["rows"] == [[f"Row {n}"] for n in range(40)]


@pytest.mark.parametrize(
    ("body", "first", "total"),
    [
        (numbered(range(2, 5), "aria-rowcount=51"), "Row 1", 50),
        (numbered(range(12, 15), "aria-rowcount=51"), "Row 11", 50),
        (numbered(range(2, 5), "aria-rowcount=4 aria-colcount=9"), "Row 1", 3),
        (virtual(), "Row 0", None),
    ],
    ids=["first page", "later page", "columns", "no numbers"],
)
def test_what_no_scrolling_brings_makes_the_result_partial(session, show, body, first, total):
    show(body)
    table = session.read_table("body")
    assert (table["rows"][0][0], table["total"], table["partial"], table["cursor"]) == (first, total, True, None)


def test_find_scrolls_a_virtual_grid_to_a_row_and_does_not_match_the_numbers_of_refs(session, site):
    session.navigate(site.app("grid"))
    session.wait(text="r0c0")
    (line,) = session.find("r150c0")["lines"]
    cell = re.search(r"r150c2 (@e(\d+))", line)
    assert session.get(cell[1])["value"] == "r150c2"
    assert session.find(f"r150c0 e{cell[2]}", timeout_ms=1500)["truncated"]
