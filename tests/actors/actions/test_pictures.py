"""A screenshot shows what the page shows, whatever else is going on, and no password."""

import threading

import pytest
from tabwarden.protocol import faults

from ...harness.internals import REFUSAL
from ...harness.pages import pixel
from ...harness.processes import eventually
from ...harness.view_operator import operators_link, view_socket


def test_pictures_stay_the_same_while_the_live_view_takes_its_own(daemon, http, site, background):
    session = http.session("watched")
    stripes = "".join(f"<div style='height:300px;background:hsl({hue} 90% 50%)'></div>" for hue in range(0, 300, 30))
    tab = session.navigate(site.page(f"<main>{stripes}</main>"))["tabId"]
    kinds = [{"full_page": True}, {"selector": "main"}]
    first = [session.screenshot(**kind)["data"] for kind in kinds]
    done = threading.Event()

    def watch():
        serials = [0]
        with view_socket(operators_link(daemon.url, daemon.token)) as ask:
            while not done.is_set():
                if picture := ask("picture", "watched", tab=tab, after=serials[-1]).get("picture"):
                    serials.append(picture["serial"])
        return serials[1:]

    watching = background(watch)
    try:
        same = [[session.screenshot(**kind)["data"] for kind in kinds] == first for _ in range(8)]
    finally:
        done.set()
    assert same == [True] * 8
    assert watching.result()


@pytest.mark.parametrize(
    "above",
    [
        "<div style=height:100vh></div>",
        "<style>html, body { height: 100% }</style><div style=min-height:100%></div>",
        "<div style='padding:30vh 0;margin-top:40vh'></div>",
        "<div id=d></div><script>(onresize = () => d.style.height = innerHeight + 'px')()</script>",
    ],
)
def test_frames_below_a_block_that_grows_with_the_viewport_are_drawn(session, show, site, above):
    frame = f"<iframe style=display:block src={site.cross_site('<body style=background:lime>')}></iframe>"
    show(f"<body style=margin:0>{above}{frame}<div style=height:2000px></div>{frame}")
    layout = "[innerHeight, document.documentElement.scrollHeight, document.getAnimations().length]"
    height, whole, _ = before = session.evaluate(layout)
    picture = session.screenshot(full_page=True)
    assert session.evaluate(layout) == before
    assert picture["height"] == whole
    assert [pixel(session, picture, 150, y) for y in (height + 75, whole - 75)] == [[0, 255, 0]] * 2


def test_a_password_that_the_page_has_revealed_is_not_in_a_picture(session, show):
    show("<input id=p type=password><button onclick=\"p.type = 'text'\">Show</button>")
    pictures = []
    for password in ("hunter22", "WMWMWMWM"):
        session.fill("#p", password)
        session.click("button")
        pictures.append(session.screenshot(selector="#p")["data"])
    assert pictures[0] == pictures[1]
    assert session.evaluate("[p.type, p.hasAttribute('style')]") == ["text", False]


def test_max_side_scales_a_picture_down(session, show):
    show("<body style=margin:0><div style=height:3000px></div><div style=height:1000px;background:lime></div>")
    picture = session.screenshot(full_page=True, max_side=400)
    assert (picture["height"], picture["scale"], pixel(session, picture, 50, 350)) == (400, 0.1, [0, 255, 0])


def test_a_clip_is_that_part_of_the_viewport(session, show):
    show(
        "<body style=margin:0><div style=height:2000px></div><div style='height:2000px;margin-left:100px;background:red'>"
    )
    session.evaluate("scrollTo(0, 1950)")
    picture = session.screenshot(clip={"x": 90, "y": 40, "width": 30, "height": 20})
    assert (picture["width"], picture["height"]) == (30, 20)
    with pytest.raises(faults.InvalidArgs, match="outside"):
        session.screenshot(clip={"x": 9000, "y": 0, "width": 30, "height": 20})
    assert (pixel(session, picture, 15, 15), pixel(session, picture, 5, 15)) == ([255, 0, 0], [255, 255, 255])


def test_a_page_that_leaves_during_a_screenshot_gives_a_picture_of_the_next(session, show, site, tamper, background):
    gate, release = site.gate()
    elsewhere = site.cross_site("<body style=height:2000px;margin:0>")
    show(f"<script>fetch('{gate}').then(() => location = '{elsewhere}')</script>")
    # Chrome does this at times.
    tamper.drop("Page.captureScreenshot")
    picture = background(session.screenshot, full_page=True, timeout_ms=10_000)
    eventually(lambda: tamper.hits)
    tamper.clear()
    release()
    assert picture.result()["height"] == 2000


def test_a_picture_that_the_browser_refuses_is_a_fault_with_its_reason(session, show, tamper):
    show("Hello")
    tamper.fail("Page.captureScreenshot")
    with pytest.raises(faults.FrameUnavailable, match=REFUSAL):
        session.screenshot()
    tamper.clear()
    assert session.screenshot()["width"] == 1280
