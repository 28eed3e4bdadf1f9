"""No evaluate can wedge a tab. The contract's 50 ms are measured by the benchmark, on a quiet machine."""

import json
import socket
import threading
import time

import gevent
import pytest
from tabwarden.actors.drivers.chrome.evaluator import ChromeEvaluator
from tabwarden.protocol import faults
from tabwarden.runtime import CancelToken

from ...harness import internals
from ...harness.hangs import HANGS, form_page, hang_until_deadline, survive
from ...harness.pages import clicks, look, ref
from ...harness.processes import eventually

# Tells an answer at the deadline from one that waited for anything else, even on a loaded machine.
ON_TIME_MS = 200


def looping(site, name):
    """An endless loop that tells the server when it has begun."""
    return f"const x = new XMLHttpRequest(); x.open('GET', '/ok?began-{name}', false); x.send(); for(;;);"


# Each kind meets each way and each link. The benchmark `deadlines` has every combination of the three.
COMBINATIONS = [
    (kind, way, ("chrome", "endpoint")[(row + column) % 2])
    for row, kind in enumerate(HANGS)
    for column, way in enumerate(("embedded", "http", "websocket"))
]


@pytest.mark.parametrize(("kind", "way", "link"), COMBINATIONS, indirect=["way", "link"])
def test_a_hang_is_answered_on_time_and_the_tab_carries_on(way, link, name, site, kind):
    late_ms, _ = survive(way.session(name, browser=link), form_page(site), HANGS[kind])
    assert -1 <= late_ms < ON_TIME_MS


def test_the_fault_says_that_the_page_may_be_half_changed(session, show):
    show("")
    fault, _ = hang_until_deadline(session, "window.half = 1; for(;;); window.half = 2")
    assert "half changed" in fault.message
    assert "asynchronous work" in fault.message
    assert session.evaluate("half") == 1


def test_clearing_timers_spares_older_ones_and_is_reported(session, show):
    show("<script>window.ticks = 0; setInterval(() => ticks++, 10)</script><button id=b>B</button>")
    hang_until_deadline(session, HANGS["loop in an interval"].code)
    assert "timers" in session.click("#b")["recovery"]
    assert "recovery" not in session.click("#b")
    session.wait(expression=f"ticks > {session.evaluate('ticks')} + 3", timeout_ms=5000)


@pytest.mark.parametrize(
    "code",
    [
        "setTimeout(() => { for(;;); }, 20)",
        "setInterval(() => { while (true); }, 20)",
        "requestAnimationFrame(function again() { requestAnimationFrame(again); for(;;); })",
    ],
)
def test_a_loop_left_behind_by_a_finished_evaluate_is_stopped(session, show, code):
    show("<button id=b>B</button>")
    assert isinstance(session.evaluate(code), int)
    time.sleep(0.1)
    session.click("#b", timeout_ms=8000)
    assert clicks(session) == ["b"]


def test_a_short_deadline_does_not_stop_the_pages_own_long_task(session, show, site, name):
    spin = "for (const t = Date.now(); Date.now() - t < 1500;);"
    work = f"fetch('/ok?busy-{name}'); setTimeout(() => {{ {spin}; done = 1 }})"
    show(f'<script>var done = 0</script><button onclick="setTimeout(() => {{ {work} }}, 50)">Go</button>')
    session.click("button")
    eventually(lambda: site.asked_for(f"busy-{name}"))
    time.sleep(0.1)
    hang_until_deadline(session, "window.ran = true", timeout_ms=100)
    with pytest.raises(faults.TabUnresponsive):
        session.snapshot()
    eventually(lambda: "state" not in session.list_tabs()["tabs"][0])
    assert session.evaluate("[done, window.ran]") == [1, None]


def test_a_page_that_loops_by_itself_fails_on_time_and_can_be_listed_and_closed(rt, session, show):
    tab = show("<title>Spin</title><button onclick='setTimeout(() => { for(;;); }, 50)'>Go</button>")["tabId"]
    session.click("button")
    time.sleep(0.2)
    began = time.monotonic()
    with pytest.raises(faults.OutcomeUnknown):
        session.snapshot(timeout_ms=300)
    assert (time.monotonic() - began) * 1000 < 300 + ON_TIME_MS
    assert [info["title"] for info in session.list_tabs()["tabs"]] == ["Spin"]
    assert session.close_tab()["closed"]
    assert tab not in internals.open_tabs(rt)


def test_navigate_gets_away_from_a_page_that_loops_or_alerts_by_itself(session, show, site):
    for script in ("for(;;);", "for(;;) alert(1)"):
        gate, release = site.gate()
        tab = show(f"<script>fetch('{gate}').then(() => {{ {script} }})</script>")["tabId"]
        release()
        time.sleep(0.2)
        assert show("<title>Free</title>") | {"url": ""} == {"tabId": tab, "url": "", "title": "Free", "status": 200}


def test_a_click_whose_handler_never_ends_is_stopped_after_a_while(session, show, monkeypatch):
    monkeypatch.setattr("tabwarden.actors.tab.recovery._OWN_SCRIPT_MS", 1200)
    show("<button id=a onclick='for(;;);'>A</button><button id=b>B</button>")
    with pytest.raises(faults.OutcomeUnknown):
        session.click("#a", timeout_ms=200)
    assert session.list_tabs()["tabs"]
    with pytest.raises(faults.TabUnresponsive):
        session.click("#b")
    eventually(lambda: "state" not in session.list_tabs()["tabs"][0])
    session.click("#b")
    assert clicks(session) == ["a", "b"]


def test_a_loop_in_a_cross_site_frame_frees_that_sites_frames_in_other_tabs(rt, site):
    first, second = rt.session("first"), rt.session("second")
    for session in (first, second):
        session.navigate(form_page(site))
    buttons = [ref(look(session), 'button "Far"') for session in (first, second)]
    hang_until_deadline(first, "for(;;);", buttons[0])
    second.click(buttons[1], timeout_ms=5000)
    assert clicks(second, buttons[1]) == ["far"]


def test_200_hangs_leave_nothing_behind_while_another_session_works(rt, link, site, background):
    victim, other = rt.session("victim", browser=link), rt.session("other", browser=link)
    for session in (victim, other):
        session.navigate(site.page("<input id=note><button id=b>B</button>"))
        session.fill("#note", "kept")
        session.list_tabs()
        session.evaluate("1")
    before = internals.settled(lambda: internals.holdings(rt))
    done = threading.Event()

    def work():
        count = 0
        while not done.wait(0.01):
            count += 1
            assert other.evaluate("window.n = (window.n ?? 0) + 1", timeout_ms=5000) == count
        return count

    worked = background(work)
    stopped = rt.metrics()["tabwarden_terminations_total"]
    for _ in range(200):
        assert victim.evaluate("1") == 1
        hang_until_deadline(victim, "for(;;);", timeout_ms=25)
    done.set()
    assert worked.result() > 100
    assert rt.metrics()["tabwarden_terminations_total"] > stopped + 100
    victim.click("#b")
    assert victim.evaluate("[note.value, got.at(-1).id]") == ["kept", "b"]
    eventually(lambda: internals.holdings(rt) == before)


def test_a_deadline_holds_on_the_pipe_during_another_sessions_large_transfer(rt, site, background):
    victim, mover = rt.session("victim"), rt.session("mover")
    for session in (victim, mover):
        session.navigate(site.page(""))
    done = threading.Event()

    def move():
        moved = 0
        while not done.is_set():
            moved += len(mover.evaluate("'x'.repeat(12e6)"))
        return moved

    moving = background(move)
    lateness = [hang_until_deadline(victim, "for(;;);", timeout_ms=300)[1] for _ in range(6)]
    done.set()
    assert moving.result() >= 24e6
    assert max(lateness) < ON_TIME_MS
    assert victim.evaluate("1") == 1


def test_a_cancel_token_stops_an_evaluate(session, show, site, name, background):
    show("")
    token = CancelToken()
    running = background(session.evaluate, looping(site, name), cancel=token)
    eventually(lambda: site.asked_for(f"began-{name}"))
    token.cancel()
    assert running.exception(5).details == {"reason": "cancelled", "started": True}
    assert session.evaluate("2", timeout_ms=5000) == 2
    with pytest.raises(faults.OutcomeUnknown) as caught:
        session.evaluate("window.ran = true", cancel=token)
    assert caught.value.details == {"reason": "cancelled", "started": False}
    assert session.evaluate("window.ran") is None


@pytest.mark.parametrize("how", ["http disconnect", "websocket disconnect", "websocket cancel"])
def test_a_client_that_leaves_or_cancels_stops_its_evaluate(daemon, http, site, name, link, how):
    session = http.session(name, browser=link)
    session.navigate(site.page(""))
    request = json.dumps({"id": 7, "session": name, "action": "evaluate", "args": {"code": looping(site, name)}})
    if how == "http disconnect":
        with socket.create_connection(("127.0.0.1", daemon.port)) as sock:
            head = f"POST /command HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {daemon.token}\r\n"
            sock.sendall(f"{head}Content-Length: {len(request)}\r\n\r\n{request}".encode())
            eventually(lambda: site.asked_for(f"began-{name}"))
    else:
        with daemon.socket() as ws:
            ws.send(request)
            eventually(lambda: site.asked_for(f"began-{name}"))
            if how == "websocket cancel":
                ws.send('{"cancel": 7}')
                reply = json.loads(ws.recv(5))
                assert (reply["id"], reply["error"]["details"]) == (7, {"reason": "cancelled", "started": True})
    assert session.evaluate("2", timeout_ms=5000) == 2


def test_an_abandoned_script_that_loops_just_ahead_of_the_next_one_is_stopped(session, show, site, monkeypatch):
    gate, open_gate = site.gate()
    began = "const x = new XMLHttpRequest(); x.open('GET', '/ok?just-ahead', false); x.send();"
    show("")
    hang_until_deadline(session, f"await fetch('{gate}'); {began} for(;;);")
    run = ChromeEvaluator.run

    def run_behind_the_loop(*args):
        open_gate()
        while not site.asked_for("just-ahead"):
            gevent.sleep(0.01)
        return run(*args)

    monkeypatch.setattr(ChromeEvaluator, "run", run_behind_the_loop)
    assert session.evaluate("for (const t = Date.now(); Date.now() - t < 1200;); 'next'", timeout_ms=8000) == "next"
    assert session.evaluate("for (const t = Date.now(); Date.now() - t < 1500;); 'long'", timeout_ms=8000) == "long"
