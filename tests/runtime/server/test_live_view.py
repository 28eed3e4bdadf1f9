"""The live view, used by a person in a real browser."""

import os
import signal
import socket
import subprocess

import pytest
from tabwarden.protocol import faults
from tabwarden.runtime import Client

from ...harness.processes import TABWARDEN, Daemon, eventually
from ...harness.view_operator import Operator, operators_link

MARKUP = "<img src=x onerror=window.attacked=true>"
HANG = "new Promise(() => {})"
DESK = """<title>Desk</title><style>body { margin: 0; height: 3000px } body > * { position: fixed; left: 0; width: 200px; height: 40px }</style>
<button style=top:0 onclick="document.body.style.background = 'lime'">Paint</button>
<input id=field style=top:50px onpaste="window.pasted = true"><input id=slider type=range value=0 style=top:100px>
<button style=top:150px onclick="window.answer = prompt('Your name?')">Ask</button>
<button style=top:200px onclick="window.open('%s')">Open</button>"""
POPUP = '<title>Popup</title><body style=background:blue onclick="opener.greeted = true"><div style=height:300px>'


@pytest.fixture(scope="module")
def _operator():
    with Operator() as operator:
        yield operator


@pytest.fixture
def person(_operator):
    yield _operator
    _operator.leave()


@pytest.fixture
def client(daemon):
    with Client(daemon.url, daemon.token) as caller:
        yield caller


def link_to(daemon):
    return operators_link(daemon.url, daemon.token)


def test_a_person_helps_with_the_mouse_the_keys_a_dialog_and_a_popup(session, show, site, person, background):
    show(DESK % site.page(POPUP))
    asked = session.ask_human(f"Please paint {MARKUP}", timeout_ms=200)
    assert asked["done"] is False
    waiting = background(session.ask_human, f"Please paint {MARKUP}", timeout_ms=100_000)
    person.open(asked["url"]).wait_for(f"Please paint {MARKUP}")
    person.take_over()
    person.click(100, 20)
    person.wait_for_colour(600, 300, (0, 255, 0))
    person.click(100, 70)
    person.type("old")
    person.press("a", "Control")
    person.type("Hi é+!x")
    person.press("Backspace")
    person.paste(" pasted")
    person.compose("日本")
    person.drag((10, 122), (260, 122))
    person.wheel(600, 300, 400)

    person.click(100, 170)
    person.wait_for("Your name?")
    person.type("Ada")
    person.press("Enter")
    person.wait_until("!document.body.innerText.includes('Your name?')")

    person.click(100, 220)
    person.wait_for_colour(100, 100, (0, 0, 255))
    person.click(100, 100)
    person.choose("Close tab")
    person.wait_for_colour(600, 300, (0, 255, 0))
    assert person.run("window.attacked") is None
    assert not person.text("#failure-text")
    assert not waiting.done()
    person.hand_back()
    assert waiting.result(10) == asked | {"done": True}
    state = session.evaluate("[field.value, pasted, slider.value, scrollY > 0, answer, greeted]")
    assert state == ["Hi é+! pasted日本", True, "100", True, "Ada", True]
    person.reload()
    person.wait_for("has been used or has ended")


@pytest.mark.parametrize("kind", ["extension", "node"])
def test_an_operator_takes_over_a_session_of_another_kind(kinds, anywhere, kind, site, person):
    session = anywhere.session("far", browser=kind)
    session.navigate(site.page(DESK % ""))
    person.open(link_to(kinds)).choose("far")
    person.take_over()
    with pytest.raises(faults.Paused):
        session.snapshot()
    person.click(100, 20)
    person.wait_for_colour(600, 300, (0, 255, 0))
    person.click(100, 70)
    person.type("typed")
    person.hand_back()
    assert session.evaluate("field.value") == "typed"
    person.wait_for('→ "typed"', "#timeline")


def test_the_timeline_tells_what_was_done_and_cancel_stops_only_its_command(daemon, client, site, person, background):
    session = client.session("busy")
    session.navigate(site.page(f"<input id=p type=password><button>{MARKUP.replace('<', '&lt;')}</button>"))
    session.batch([{"action": "fill", "args": {"selector": "#p", "value": "hunter2-hunter2"}}, {"action": "snapshot"}])
    session.click("button")
    with pytest.raises(faults.ElementMissing):
        session.click("#nothing", timeout_ms=300)
    first = background(session.evaluate, HANG, timeout_ms=100_000)
    eventually(lambda: client.sessions()[0]["running"])
    second = background(session.wait, selector="#later", timeout_ms=100_000)
    eventually(lambda: client.sessions()[0]["queued"])
    with pytest.raises(faults.OutcomeUnknown):
        session.snapshot(timeout_ms=50)

    link = subprocess.check_output(
        [TABWARDEN, "watch", "--no-open"], env=daemon.env, text=True, stderr=subprocess.DEVNULL
    )
    person.open(link.strip()).wait_for("1 waiting: wait")
    person.choose("busy")
    person.wait_for("1 running, 1 waiting")
    assert "wait #later" in person.text("#commands")
    lines = person.run("[...document.querySelectorAll('#timeline b')].map((each) => each.textContent)")
    assert lines == ["navigate", "fill", "snapshot", "click", "click", "snapshot"]
    assert all(text in person.text("#timeline") for text in (f"click button “{MARKUP}”", "click #nothing", "Failed: "))
    held = person.run("document.documentElement.outerHTML + JSON.stringify(sessionStorage) + location")
    assert [secret for secret in ("hunter2", daemon.token, link.strip().partition("=")[2]) if secret in held] == []
    assert person.run("window.attacked") is None

    person.wait_until("Date.now() - commands.firstChild.dataset.since > SETTLE_MS")
    point = person.choose("Cancel evaluate")
    person.wait_for("1 running, 0 waiting")
    person.click_in_window(point, count=2)
    assert first.exception(5).details["reason"] == "cancelled"
    person.wait_until("Date.now() - commands.firstChild.dataset.since > SETTLE_MS")
    assert not second.done()

    person.reload()
    person.wait_for("A person cancelled evaluate.")
    person.run("window.confirm = () => true")
    person.choose("Close session")
    person.wait_for("This session has ended.")
    assert second.exception(5).details["reason"] == "session_closed"
    person.run("history.back()")
    person.wait_for("Ended", "[data-key=busy]")
    person.open(link.strip()).wait_for("has been used")


# The least contrast of any text that shows, against the nearest background behind it.
CONTRAST = """(() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, index) => sum + part * [0.2126, 0.7152, 0.0722][index], 0.05);
  const ground = (el, colour = getComputedStyle(el).backgroundColor) => colour.endsWith(", 0)") ? ground(el.parentElement) : colour;
  const texts = [...document.querySelectorAll("body *")].filter((el) => el.checkVisibility() && el.firstChild?.data?.trim());
  return Math.min(...texts.map((el) => light(getComputedStyle(el).color) / light(ground(el))).map((ratio) => Math.max(ratio, 1 / ratio)));
})()"""


def test_thirty_sessions_fit_with_the_troubled_first_and_a_phone_and_a_keyboard_do(daemon, client, site, person):
    for number in range(27):
        client.session(f"idle-{number}").list_tabs()
    with pytest.raises(faults.NoTab):
        client.session("x-failed").snapshot()
    blocked, long = client.session("y-blocked"), client.session("z" * 96)
    blocked.navigate(site.page("<button onclick=\"window.sure = confirm('Sure?')\">Go</button>"))
    blocked.click("button")
    long.navigate(site.page(f"<title>{'t' * 500}</title>") + "?" + "q" * 3000)
    long.ask_human("m" * 2000, timeout_ms=200)

    person.open(link_to(daemon), 1366, 800).wait_for("30 sessions · 1 waiting for help · 2 in trouble")
    rows = "[...document.querySelectorAll('.row')].filter((row) => !row.innerText.includes('Ended'))"
    names = person.run(f"{rows}.map((row) => row.parentElement.dataset.key)")
    assert names[:5] == ["z" * 96, "y-blocked", "x-failed", "idle-0", "idle-1"]
    assert person.run(f"{rows}.at(-1).getBoundingClientRect().bottom") < 800
    person.resize(390, 800)
    for name in ("z" * 96, "← All"):
        person.choose(name)
        person.wait_for("m" * 100)
        assert person.run("document.documentElement.scrollWidth") <= 390
        for scheme in ("dark", "light"):
            person.run(f"document.documentElement.style.colorScheme = '{scheme}'")
            assert person.run(CONTRAST) >= 4.5

    person.type("/dialog open")
    person.wait_until(f"{rows}.length == 1")
    person.press("ArrowDown")
    person.press("Enter")
    person.wait_for("Sure?")
    while person.run("document.activeElement.innerText") != "OK":
        person.press("Tab")
    person.press("Enter")
    person.wait_for("A person answered a dialog.")
    assert blocked.evaluate("sure") is True


def test_it_tells_of_a_hung_page_a_dead_browser_and_a_silent_daemon_and_comes_back(tmp_path, site, person):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        arguments = "--port", str(spare.getsockname()[1]), "--browser", "chrome=managed"
    with Daemon(tmp_path, *arguments, TABWARDEN_TOKEN="t" * 20) as daemon, Client(daemon.url, daemon.token) as client:
        client.session("a").navigate(site.page("<body style=height:500px onclick='for (;;);'>"))
        person.open(link_to(daemon)).choose("a")
        person.take_over()
        person.choose("Forward")
        person.wait_for("Forward failed. The tab has no page to go forward to.")
        person.click(100, 100)
        person.wait_for("The page is not responding. This picture is old")
        person.choose("Reload")
        person.wait_until("document.querySelector('#picture-notice').hidden")
        person.choose("Address")
        person.press("a", "Control", commands=["selectAll"])
        person.compose(site.cross_site("<body style=background:lime>"))
        person.press("Enter")
        person.wait_for_colour(100, 100, (0, 255, 0))
        os.kill(client.status()["browsers"][0]["pid"], signal.SIGKILL)
        person.wait_for("The browser stopped")
        daemon.freeze()
        person.wait_for("tabwarden has not answered since")
    with Daemon(tmp_path, *arguments, TABWARDEN_TOKEN="t" * 20) as daemon, Client(daemon.url, daemon.token) as client:
        client.session("a").navigate(site.page("<body style=background:blue>"))
        person.wait_for_colour(100, 100, (0, 0, 255))
        person.wait_until("!document.body.innerText.includes('has not answered')")
    with Daemon(tmp_path, *arguments):
        person.wait_for("restarted with a new token")
