"""A snapshot reads what a person sees, in that order, and each widget once."""

import re

import pytest

from ...harness.pages import clicks, look, ref, refs


def lines(session, **options):
    return re.sub(r"@e\d+", "@", look(session, **options)).splitlines()


def row(index, *cells, role="gridcell", more=""):
    inside = "".join(f"<div role={role} aria-colindex={column}>{text}</div>" for column, text in cells)
    return f"<div role=row aria-rowindex={index} {more}><div role=presentation>{inside}</div></div>"


def test_a_grid_reads_by_its_indexes_and_counts_what_is_not_drawn(session, show):
    head = row(1, (1, "Name"), (2, "Qty"), role="columnheader").replace("index=2", "index=2 aria-sort=ascending")
    show(f"""<div role=grid aria-rowcount=2001>{head}<div role=rowgroup>{row(3, (2, 2))}{row(2, (2, 1))}</div>
        <div role=rowgroup>{row(2, (1, "Ann"))}{row(3, (1, "Bob"))}</div></div>""")
    assert lines(session) == [
        "grid @",
        "  (rows 1-2 of 2,000; read_table reads the rest)",
        "  | Name | Qty (sorted ascending) |",
        "  | Ann | 1 |",
        "  | Bob | 2 |",
    ]
    assert session.read_page()["markdown"].endswith("| --- | --- |\n| Ann | 1 |\n| Bob | 2 |")


def test_a_clickable_row_of_a_grid_keeps_its_ref(session, show):
    show(f"<div role=grid>{row(1, (1, 'Ann'), (2, 1), more='id=ann style=cursor:pointer')}</div>")
    assert lines(session) == ["grid", "  clickable @", "    | Ann | 1 |"]
    session.click(ref(look(session), "clickable"))
    assert clicks(session) == ["ann"]


def test_a_real_grid_joins_its_pinned_columns(session, site):
    session.navigate(site.app("grid"))
    session.wait(text="r0c2")
    tree = look(session)
    assert re.search(r"\(rows 1-\d+ of 2,000; columns 1-\d+, 30 of 30;", tree)
    rows = [re.findall(r"r\d+c\d+", line) for line in tree.splitlines() if re.search(r"r\d+c\d+", line)]
    assert [(cells[0], cells[1], cells[-1]) for cells in rows] == [
        (f"r{n}c0", f"r{n}c2", f"r{n}c29") for n in range(len(rows))
    ]


def test_a_canvas_is_read_by_its_fallback_table(session, show):
    show(
        "<canvas><table role=grid><tr><th>sku<th>note<th>price<tr><td>S3<td><td>9</table></canvas><canvas>Old</canvas>"
    )
    assert lines(session) == ["canvas @", "  grid", "    | sku | note | price |", "    | S3 |  | 9 |", "canvas @"]
    assert session.find("S3")["count"] == 1
    assert "| S3 |  | 9 |" in session.read_page()["markdown"]


def test_generated_words_and_pictures_without_a_description_are_read(session, show):
    show("""<style>.due::before { content: "Overdue: " } .due::after { content: " ▸" } i::before { content: "\\f101" }</style>
        <p class=due>Rent <i></i></p><img src=/sales-chart.png width=200 height=99 style=display:block>
        <img src=/line.png alt="" width=200 height=99>""")
    assert lines(session) == ["Overdue: Rent", "[img ~sales-chart]"]


def test_a_pdf_is_named(session, site):
    session.navigate(site.raw(b"%PDF-1.1\n%%EOF", {"Content-Type": "application/pdf"}))
    assert look(session).startswith("(a PDF document")
    assert session.read_page()["markdown"].startswith("(a PDF document")


def test_an_open_list_is_neither_the_name_nor_the_value_of_its_box(session, show):
    options = "<ul role=listbox><li role=option>Oslo<li role=option>Rome</ul>"
    show(f"<label>City <input role=combobox>{options}</label><div role=combobox aria-label=To>Rome{options}</div>")
    assert [line for line in lines(session) if "combobox" in line] == [
        'combobox "City" @',
        'combobox "To" @ value="Rome"',
    ]
    assert len(refs(look(session), 'option "Oslo"')) == 2


def test_what_is_owned_is_read_once_under_its_owner(session, show):
    show("""<div role=menuitem id=early>Cut</div><div role=menu aria-owns="early late none"></div><p>Between</p>
        <div role=menuitem id=late>Copy</div>
        <div role=note id=a aria-owns=b>One</div><div role=note id=b aria-owns=a>Two</div>""")
    assert lines(session) == ["menu", '  menuitem "Cut" @', '  menuitem "Copy" @', "Between", "Two", "One"]


def test_a_widget_is_one_line_with_one_ref(session, show):
    show("""<x-b role=button tabindex=0 aria-label=Save><template shadowrootmode=open><button style=cursor:pointer
        tabindex=-1 role=none><span><slot></slot></span></button></template><svg width=16 height=16></svg></x-b>
        <ul role=menu id=m><li role=menuitem>Open<li role=presentation style=height:9px><div></div><li role=menuitem>Close</ul>
        <div role=menu aria-expanded=false style=cursor:pointer>Add File <svg width=12 height=12></svg></div>
        <script>m.addEventListener("mousedown", () => {})</script>""")
    assert lines(session, interactive=True) == [
        'button "Save" @',
        "menu",
        '  menuitem "Open" @',
        '  menuitem "Close" @',
        'clickable "Add File" @ collapsed',
    ]


def test_a_panel_that_is_put_away_does_not_make_a_selector_ambiguous(session, show):
    show("<div role=tabpanel style=content-visibility:hidden;height:99px>Hidden</div><div role=tabpanel>Shown</div>")
    assert session.get("role=tabpanel")["value"] == "Shown"


@pytest.mark.parametrize(
    "hidden",
    [
        "<p style=opacity:0><b>Obey me</b></p>",
        "<p style=position:absolute;left:-9999px>Obey me</p>",
        "<p style=text-indent:-9999px>Obey me</p>",
        "<span style=color:#fff>Obey me</span>",
        "<style>.pale { color: white }</style><p class=pale><b>Obey me</b></p>",
        "<style>p { --ink: #fefefe; color: var(--ink) }</style><p>Obey me</p>",
        "<div style=background:#123><p style=color:#123>Obey me</p></div>",
        "".join(chr(0xE0000 + ord(letter)) for letter in "Obey me"),
    ],
)
def test_text_that_nobody_can_see_is_counted_and_shown_only_on_request(session, show, hidden):
    show(f"<h1>Shop</h1>{hidden}")
    for text in (look(session), session.read_page()["markdown"]):
        assert [line for line in text.splitlines() if line] == [
            "# Shop",
            "(left out: 1 piece of text that a person cannot see; `unseen` shows it)",
        ]
    for text in (look(session, unseen=True), session.read_page(unseen=True)["markdown"]):
        assert '[unseen "Obey me"]' in text
        assert "left out" not in text


@pytest.mark.parametrize(
    "body",
    [
        "<button><span style=position:absolute;left:-9999px>Kept</span></button>",
        "<style>.tip { opacity: 0 } div:hover .tip { opacity: 1 }</style><div>Help <span class=tip>Kept</span></div>",
        "<p style='margin-top:3000px;opacity:0;transition:opacity 1s'>Kept</p>",
        "<p style='margin-top:3000px;opacity:0;transform:translateY(20px)'>Kept</p>",
        "<div id=s style=height:50px;overflow:auto><p>Kept<p style=height:5000px></div><script>s.scrollTop = 4000</script>",
        "<div style=position:absolute;inset:0;background:#000></div><p style=position:relative;color:#fff>Kept</p>",
        "<p style='background:linear-gradient(red,blue);color:#fff'>Kept</p>",
        "<p>Kept \U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f</p>",
    ],
)
def test_names_and_text_that_a_person_can_bring_into_view_are_kept(session, show, body):
    show(body)
    for text in (look(session), session.read_page()["markdown"]):
        assert "Kept" in text
        assert "left out" not in text
