"""The mouse lands on its target exactly once, or the fault says why not."""

import pytest
from tabwarden.protocol import faults

from ...harness.pages import clicks, look, ref

FILL = "position:fixed;inset:0"
TALL = "<div style=height:5000px></div>"
TARGET = "<button id=target>Target</button>"
REACHABLE = {
    "under a see-through overlay": f"{TARGET}<div style='{FILL};pointer-events:none'></div>",
    "far off screen": f"<style>html {{ scroll-behavior: smooth }}</style>{TALL}{TARGET}{TALL}",
    "far to the right": f"<div style=margin-left:9000px>{TARGET}</div>",
    "half visible": "<button id=target style='position:fixed;top:-70px;height:100px'>Target</button>",
    "under a sticky bar": f"<div style='position:sticky;top:0;height:200px;background:red'></div>{TARGET}{TALL}<script>scrollTo(0, 100)</script>",
    "under a bar over the middle": f"{TALL}{TARGET}{TALL}<div style='position:fixed;inset:0 0 30% 0'></div>",
    "in a scrolling box": f"{TALL}<div style=height:100px;overflow:auto>{TALL}{TARGET}{TALL}</div>",
    "sliding in": f"<style>@keyframes in {{ from {{ translate: -900px }} }}</style><div style='animation:in .6s'>{TARGET}</div>",
    "moved by script": f"{TARGET}<script>let x = 0; (function go() {{ target.style.marginLeft = (x += 25) + 'px'; if (x < 700) requestAnimationFrame(go) }})()</script>",
    "pulsing for ever": f"<style>@keyframes p {{ to {{ scale: 1.1 }} }} button {{ animation: p .3s infinite }}</style>{TARGET}",
    "wrapped over two lines": "<p style='width:30ch;font:16px/3 monospace'>aaaaaaaaaaaaaaaaaaaaaaaa <a id=target href=#x>bbb ccc</a> ddddddddddddddddd</p>",
    "mostly covered": "<button id=target style=width:200px>Target</button><div style='position:fixed;left:0;top:0;width:170px;height:99px'></div>",
    "a row with a button in its middle": "<div id=target style='cursor:pointer;text-align:center'><button id=inner>Delete</button></div>",
    "enabled a little later": "<button id=target disabled>Target</button><script>setTimeout(() => target.disabled = false, 300)</script>",
    "added a little later": f"<script>setTimeout(() => document.body.innerHTML = '{TARGET}', 300)</script><body>",
    "uncovered a little later": f"{TARGET}<div id=veil style='{FILL}'></div><script>setTimeout(() => veil.remove(), 300)</script>",
    "pushed down as a field loses focus": f"<input id=field onblur='this.after(Object.assign(document.createElement(`h1`), {{textContent: `Required`}}))'><div>{TARGET}</div><script>field.focus()</script>",
    "in an image map": "<img src=/ok width=200 height=100 usemap=#m><map name=m><area id=target href=#x shape=rect coords=150,50,190,90 alt=Area></map>",
}


@pytest.mark.parametrize("case", REACHABLE)
def test_exactly_one_click_lands_on_the_target(session, show, case):
    show(REACHABLE[case])
    session.click("#target", timeout_ms=5000)
    assert clicks(session) == ["target"]


@pytest.mark.parametrize(
    ("body", "fault", "evidence"),
    [
        (f"{TARGET}<div id=consent style='{FILL}'><p>Cookies?</p></div>", faults.ElementCovered, "#consent"),
        (f"{TARGET}<dialog id=d>Ask</dialog><script>d.showModal()</script>", faults.ElementCovered, "dialog"),
        (
            f"{TARGET}<div id=trap style='{FILL}' hidden></div><script>onpointerover = () => trap.hidden = false</script>",
            faults.ElementCovered,
            "#trap",
        ),
        ("<button id=target disabled><b>Target</b></button>", faults.ElementActionFailed, "disabled"),
        (
            "<fieldset disabled><button><b id=target>Target</b></button></fieldset>",
            faults.ElementActionFailed,
            "disabled",
        ),
        ("<div id=target role=button aria-disabled=true>Target</div>", faults.ElementActionFailed, "disabled"),
        ("<button id=target style=visibility:hidden>Target</button>", faults.ElementHidden, "not visible"),
        ("<button id=target style=position:fixed;left:-999px>Target</button>", faults.ElementHidden, "off screen"),
        (TARGET + TARGET, faults.ElementAmbiguous, "2 visible"),
    ],
)
def test_a_click_that_cannot_land_fails_with_the_evidence_and_sends_nothing(session, show, body, fault, evidence):
    show(body)
    with pytest.raises(fault, match=evidence):
        session.click("#target", timeout_ms=400)
    assert session.evaluate("got.filter((e) => e.id === 'target')") == []


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
@pytest.mark.parametrize(
    "style",
    [
        "margin:900px 0 0 200px;border:30px solid;padding:20px",
        "transform:rotate(30deg) scale(.6);margin:80px",
        "scale:1.5;translate:200px 100px",
        "zoom:2",
    ],
)
def test_a_button_in_an_offset_or_transformed_frame_is_hit_at_device_scale_2(rt, name, site, host, style):
    grid = "".join(f"<button id=b{n} style='width:24px;height:24px;padding:0'>{n}</button>" for n in range(40))
    session = rt.session(name, viewport={"width": 900, "height": 600, "deviceScaleFactor": 2})
    session.navigate(site.page(f"<iframe style='{style}' src={site.page(grid, host=host)}></iframe>"))
    button = ref(look(session), 'button "27"')
    session.click(button)
    assert (clicks(session, button), clicks(session)) == (["b27"], [])


def test_an_overlay_outside_a_frame_covers_what_is_in_it(session, show, site):
    show(f"<iframe src={site.cross_site(TARGET)}></iframe><div id=veil style='{FILL}'></div>")
    button = ref(look(session), 'button "Target"')
    with pytest.raises(faults.ElementCovered, match="#veil"):
        session.click(button, timeout_ms=400)
    assert clicks(session) + clicks(session, button) == []


def test_every_form_of_selector_finds_its_element(session, show):
    show("""<button id=save data-testid='a"b'>Save</button><button id=all title=Everything>Save all</button><button hidden>Save</button>
        <label>Your name <input id=who placeholder="Ada L."></label><img id=pic alt=Portrait src=/ok width=20 height=20>
        <p id=para>Some <b>split</b>   text</p><i id=first>x</i><i id=second>x</i>""")
    selectors = {
        'role=button[name="Save"]': "save",
        "text=Save": "save",
        "text=ve AL": "all",
        'text="Some split text"': "para",
        "label=Your name": "who",
        "placeholder=Ada": "who",
        "alt=Portrait": "pic",
        "title=Everything": "all",
        'testid=a"b': "save",
        "xpath=//i[2]": "second",
        "i >>nth=0": "first",
        "role=button >> nth=-1": "all",
        "button:not([title])": "save",
    }
    for selector in selectors:
        session.click(selector)
    assert clicks(session) == list(selectors.values())
    with pytest.raises(faults.ElementAmbiguous) as caught:
        session.click("i")
    assert [session.get(match["ref"], attribute="id")["value"] for match in caught.value.details["matches"]] == [
        "first",
        "second",
    ]
    for selector in ("a[", "xpath=//[", "role=a b", "text=", "@e"):
        with pytest.raises(faults.InvalidArgs, match="`selector`"):
            session.click(selector)


def test_buttons_modifiers_offsets_and_points(session, show):
    show("""<div id=pad style='position:fixed;left:100px;top:100px;width:200px;height:100px'></div><script>var seen = [];
        for (const type of ["click", "dblclick", "contextmenu"])
          pad.addEventListener(type, (e) => { e.preventDefault(); seen.push([type, e.offsetX, e.offsetY, e.shiftKey]) })</script>""")
    session.click("#pad", offset={"x": 5, "y": 6}, modifiers=["Shift"])
    session.click("#pad", button="right")
    assert session.dblclick(x=110, y=120)["hit"]["role"] == "div"
    assert session.evaluate("seen") == [
        ["click", 5, 6, True],
        ["contextmenu", 100, 50, False],
        *[["click", 10, 20, False]] * 2,
        ["dblclick", 10, 20, False],
    ]
    with pytest.raises(faults.InvalidArgs, match="viewport"):
        session.click(x=5000, y=5)


def test_a_click_that_starts_a_navigation_reports_it_and_the_next_command_sees_the_new_page(session, show, site):
    slow = site.page("<title>Arrived</title>") + "?delay=400"
    for body in (
        f"<a id=go href={slow}>Go</a>",
        f"<form method=post action={slow}><button id=go>Go</button></form>",
        f"<button id=go onclick=\"location = '{slow}'\">Go</button>",
    ):
        show(body)
        assert session.click("#go")["navigation"]["url"] == slow
        assert session.evaluate("document.title") == "Arrived"


def test_a_navigation_that_comes_to_nothing_holds_up_no_command(session, show, site):
    for href in (site.raw("", status=204), "mailto:someone@example.com", "javascript:void(0)", "#here"):
        show(f"<title>Still</title><a href='{href}'>Go</a>")
        session.click("a")
        assert session.snapshot(timeout_ms=5000)["title"] == "Still"


def test_a_click_that_opens_a_link_in_a_new_tab_by_modifier_reports_it(session, show, site):
    show(f"<a href={site.page('<title>Aside</title>')}>Go</a>")
    (popup,) = session.click("a", button="middle")["popups"]
    assert session.snapshot(tab_id=popup["tabId"])["title"] == "Aside"


def test_a_held_key_applies_to_the_mouse_by_any_of_its_names(session, show):
    show("<button onclick='window.held = event.ctrlKey || event.metaKey'>Go</button>")
    session.keyboard("down", "ControlOrMeta")
    session.click("button")
    assert session.evaluate("held")


def test_hover_opens_a_css_menu(session, show):
    show("<style>#menu:not(:hover) a { display: none }</style><div id=menu>Menu <a id=item href=#>Item</a></div>")
    assert "Item" in session.hover("#menu", observe=True)["diff"]
    session.click("#item")
    assert clicks(session) == ["item"]


def test_the_raw_mouse_draws_and_scrolls(session, show):
    show(
        f"{TALL}<script>var seen = []; for (const type of ['mousedown', 'mousemove', 'mouseup']) addEventListener(type, (e) => seen.push([type, e.x, e.buttons]))</script>"
    )
    session.mouse("move", 10, 10)
    session.mouse("down")
    session.mouse("move", 60, 10)
    session.mouse("up")
    assert session.evaluate("seen") == [
        ["mousemove", 10, 0],
        ["mousedown", 10, 1],
        ["mousemove", 60, 1],
        ["mouseup", 60, 0],
    ]
    session.mouse("wheel", delta_y=300)
    session.wait(expression="scrollY === 300", timeout_ms=5000)


def test_scroll_moves_the_page_a_box_or_an_applications_main_pane(session, show):
    show(f"<div id=box style=height:100px;overflow:auto><p id=in>In</p>{TALL}</div>{TALL}<p id=end>End")
    assert session.scroll("#in", "down", 250)["y"] == session.evaluate("box.scrollTop") == 250
    assert session.scroll(direction="up")["moved"] is False
    assert session.scroll(direction="down", amount=400)["y"] == session.evaluate("scrollY") == 400
    session.scroll("#end")
    assert "End" in look(session, viewport=True)
    show(f"<div id=pane style='{FILL};overflow:auto'>{TALL}</div>")
    assert session.scroll(direction="down")["y"] == session.evaluate("pane.scrollTop") > 500


@pytest.mark.parametrize("native", [True, False])
def test_drag_reorders_a_real_sortable_list(session, show, native):
    items = "".join(f"<li style=padding:12px>{letter}" for letter in "ABCD")
    show(
        f"<ul id=list>{items}</ul><script src=/npm/sortablejs/Sortable.min.js></script><script>new Sortable(list, {{forceFallback: {int(not native)}}})</script>"
    )
    assert session.drag('text="A"', 'text="C"', "after", observe=True)["changed"]
    assert session.evaluate("list.innerText.replace(/\\s/g, '')") == "BCAD"


def test_native_drag_and_drop_carries_its_data_and_a_refused_drop_fails(session, show):
    show(f"""<p id=card draggable=true ondragstart="event.dataTransfer.setData('text', 'ace')">Card</p><p id=wall>Wall</p>{TALL}
        <p id=bin ondragover=event.preventDefault() ondrop="window.dropped = event.dataTransfer.getData('text')">Bin</p>""")
    with pytest.raises(faults.ElementActionFailed, match="did not accept"):
        session.drag("#card", "#wall")
    session.drag("#card", "#bin")
    assert session.evaluate("dropped") == "ace"
    session.click("#wall")
    assert clicks(session) == ["wall"]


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


def test_three_clicks_select_a_paragraph_and_a_point_can_be_hovered(session, show):
    show("<p id=text style=margin:0;height:99px onmouseover='window.over = event.isTrusted'>One two three</p>")
    session.hover(x=20, y=20)
    assert session.evaluate("over") is True
    session.click("#text", {"x": 5, "y": 5}, count=3)
    assert session.evaluate("getSelection().toString().trim()") == "One two three"
    with pytest.raises(faults.InvalidArgs):
        session.hover(x=20)


@pytest.mark.parametrize(
    ("args", "path"),
    [
        ({"source": {"x": 10, "y": 20}, "to": {"x": 150, "y": 90}}, [10, 20, 150, 90]),
        ({"source": {"x": 10, "y": 20}, "to": "#pad"}, [10, 20, 100, 50]),
        ({"source": "#pad", "offset": {"x": -40, "y": 30}}, [100, 50, 60, 80]),
        ({"source": "#pad", "to": {"x": 150, "y": 90}, "offset": {"x": 5, "y": 6}}, [5, 6, 150, 90]),
    ],
)
def test_drag_takes_points_and_an_offset(session, show, args, path):
    show("""<canvas id=pad width=200 height=100 style=position:fixed;left:0;top:0></canvas>
        <script>var path = []; onmousedown = onmouseup = (e) => path.push(e.x, e.y)</script>""")
    session.drag(**args)
    assert session.evaluate("path") == path
