"""`scroll` finds the box that is meant, and moves it also when only a wheel can."""

import pytest

TALL = "<div style=height:5000px></div>"
ROWS = "".join(f"<div style=height:20px>Row {number}</div>" for number in range(100))
WHEEL_LISTS = {
    "by its scroll position": ("box.scrollTop += event.deltaY", "box.scrollTop"),
    "by a transform": ("rows.style.translate = `0 ${-(at += event.deltaY)}px`", "at"),
    "by new text": ("at += event.deltaY; [...rows.children].forEach((row, n) => row.textContent = at + n)", "at"),
}


@pytest.mark.parametrize("below", ["", TALL], ids=["alone", "in a long page"])
@pytest.mark.parametrize("kind", WHEEL_LISTS)
def test_scroll_moves_a_list_that_only_listens_to_the_wheel(session, show, kind, below):
    handler, position = WHEEL_LISTS[kind]
    show(f"""<div id=box style=height:100px;overflow:hidden onwheel="event.preventDefault(); {handler}">
        <div id=rows>{ROWS}</div></div>{below}<script>var at = 0</script>""")
    assert session.scroll('text="Row 1"', "down", 400)["moved"]
    assert session.evaluate(f"[{position}, scrollY]") == [400, 0]
    assert session.scroll(direction="up", amount=100, x=50, y=50)["moved"]
    assert session.evaluate(position) == 300


def test_a_box_that_only_clips_does_not_move_and_the_page_around_it_does(session, show):
    box = f"<div id=box style=height:100px;overflow:hidden><p id=clock></p>{ROWS}</div><script>setInterval(() => clock.textContent = Date.now(), 20)</script>"
    show(box)
    assert session.scroll("#box", "down", 200)["moved"] is False
    show(box + TALL)
    assert session.scroll("#box", "down", 200)["y"] == 200
    assert session.evaluate("[box.scrollTop, scrollY]") == [0, 200]


def test_scroll_finds_the_main_pane_beside_the_middle_and_any_pane_by_a_point(session, show, site):
    pane = "position:fixed;top:0;height:100%;overflow:auto;border:0"
    show(f"""<div id=side style='{pane};left:0;width:100px'>{TALL}</div><div id=main style='{pane};right:0;width:40%'>{TALL}</div>
        <iframe style='{pane};left:100px;width:100px' src={site.cross_site(TALL)}></iframe>""")
    assert session.scroll(direction="down", amount=300)["moved"]
    assert session.scroll(direction="down", amount=70, x=20, y=20)["moved"]
    assert session.scroll(direction="down", amount=90, x=120, y=20)["y"] == 90
    assert session.evaluate("[main.scrollTop, side.scrollTop]") == [300, 70]
    session.frame("select", selector="iframe")
    assert session.evaluate("scrollY") == 90
