"""A failure fails only the commands it touches, at once. Then the runtime serves again, and replays nothing."""

import os
import signal
import time
from urllib.parse import urlsplit

import gevent
import psutil
import pykka
import pytest
from tabwarden.protocol import faults

from ..harness import internals
from ..harness.pages import clicks, look, ref
from ..harness.processes import eventually


@pytest.fixture
def runtime(own_runtime):
    return own_runtime()


@pytest.fixture
def blocked(site, name, background):
    """Starts an evaluate that the server counts and that never ends."""

    def block(session):
        marker = f"blocked-{name}-{len(site.requests)}"
        future = background(session.evaluate, f"await fetch('/ok?{marker}'); await new Promise(() => {{}})")
        eventually(lambda: site.asked_for(marker))
        future.runs = lambda: len(site.asked_for(marker))
        return future

    return block


def renderer_of(runtime, session):
    """The process that gets busy when the session's page does."""
    browser = psutil.Process(runtime.status()["browsers"][0]["pid"])
    renderers = [child for child in browser.children(recursive=True) if "--type=renderer" in " ".join(child.cmdline())]
    before = {child: child.cpu_times().user for child in renderers}
    session.evaluate("for (const t = Date.now(); Date.now() - t < 500;);")
    return max(renderers, key=lambda child: child.cpu_times().user - before[child] if child.is_running() else 0)


def restarts(runtime, part):
    return runtime.metrics().get(f'tabwarden_restarts_total{{part="{part}"}}', 0)


def test_a_killed_renderer_fails_its_command_at_once_and_navigate_recovers_the_tab(rt, session, show, site, blocked):
    other = rt.session("other")
    other.navigate(site.page("<title>Fine</title>"))
    tab = show("")["tabId"]
    renderer = renderer_of(rt, session)
    running = blocked(session)
    renderer.kill()
    assert running.exception(5).details == {"reason": "tab_crashed", "started": True}
    with pytest.raises(faults.TabCrashed):
        session.snapshot()
    assert session.list_tabs()["tabs"][0]["state"] == "crashed"
    assert other.evaluate("document.title") == "Fine"
    assert show("<button id=b>B</button>")["tabId"] == tab
    session.click("#b")
    assert (clicks(session), running.runs()) == (["b"], 1)


def test_a_dead_browser_is_started_again_and_its_sessions_live_on_without_tabs(runtime, site, blocked, background):
    session = runtime.session("a", viewport={"width": 640, "height": 480})
    session.navigate(site.page("<button>Old</button>"))
    old = ref(look(session), 'button "Old"')
    running, waiting = blocked(session), background(session.evaluate, "1")
    eventually(lambda: runtime.sessions()[0]["queued"])
    os.kill(runtime.status()["browsers"][0]["pid"], signal.SIGKILL)
    assert [future.exception(5).details for future in (running, waiting)] == [
        {"reason": "browser_disconnected", "started": started} for started in (True, False)
    ]
    assert [(info["session"], info["tabs"]) for info in runtime.sessions()] == [("a", [])]
    session.navigate(site.page("<button>New</button>"))
    assert ref(look(session), 'button "New"') != old
    assert (session.evaluate("innerWidth"), running.runs(), restarts(runtime, "browser")) == (640, 1, 1)


def halting(url):
    """A script that halts its page until the URL is answered."""
    return f"const call = new XMLHttpRequest(); call.open('GET', '{url}', false); call.send()"


def test_a_dead_playwright_driver_fails_only_what_was_using_it(runtime, site, blocked, background):
    typing, scripting = runtime.session("typing"), runtime.session("scripting")
    gate, release = site.gate()
    for session in (typing, scripting):
        session.navigate(site.page(f"<input id=note onkeydown=\"if (event.key === 'x') {{ {halting(gate)} }}\">"))
    scripting.key_type("kept", "#note")
    running = blocked(scripting)
    keys = background(typing.key_type, "xyyy", "#note")
    eventually(lambda: site.asked_for(urlsplit(gate).path))
    os.kill(internals.driver(runtime).playwright.driver.pid, signal.SIGKILL)
    assert keys.exception(5).details == {"reason": "browser_disconnected", "started": True}
    release()
    assert typing.key_type("z", "#note")["value"] == "xz"
    assert not running.done()
    scripting.cancel()
    assert scripting.key_type("!", "#note")["value"] == "kept!"
    assert (len(site.asked_for(urlsplit(gate).path)), restarts(runtime, "playwright")) == (1, 1)


def test_typing_goes_on_if_the_playwright_driver_dies_between_two_keys(runtime, site, background):
    session, (gate, release) = runtime.session(), site.gate()
    later = f"if (event.key === 'x') setTimeout(() => {{ {halting(gate)} }}, 10)"
    session.navigate(site.page(f'<input id=note onkeyup="{later}">'))
    keys = background(session.key_type, "axb", "#note")
    eventually(lambda: site.asked_for(urlsplit(gate).path))
    driver = internals.driver(runtime).playwright.driver
    eventually(lambda: not driver._calls)
    os.kill(driver.pid, signal.SIGKILL)
    eventually(lambda: driver.dead)
    release()
    assert (keys.result(10)["value"], restarts(runtime, "playwright")) == ("axb", 1)


def test_a_stuck_playwright_driver_is_replaced_and_tabs_survive(runtime, site):
    session = runtime.session()
    session.navigate(site.page("<input id=note>"))
    session.key_type("a", "#note")
    stuck = psutil.Process(internals.driver(runtime).playwright.driver.pid)
    stuck.suspend()
    with pytest.raises(faults.OutcomeUnknown):
        session.key_type("b", timeout_ms=300)
    assert session.key_type("c")["value"] == "ac"
    eventually(lambda: not stuck.is_running())


def test_a_bug_in_an_action_fails_that_command_alone(session, show, monkeypatch, errors_logged):
    show("<p>Text")
    with monkeypatch.context() as patch:
        patch.setattr("tabwarden.actors.actions.read.snapshot.read_tree", lambda *_: 1 / 0)
        with pytest.raises(faults.Internal, match="ZeroDivisionError"):
            session.snapshot()
    assert look(session) == "Text"
    assert len(errors_logged) == 1
    errors_logged.clear()


@pytest.mark.parametrize("actor", ["evaluate", "tab", "session"])
def test_a_killed_actor_fails_the_running_command_and_the_queue_goes_on(
    rt, session, show, site, name, background, actor
):
    show("<input id=note>")
    session.fill("#note", "kept")
    running = background(
        session.evaluate, f"fetch('/ok?{name}-kill'); await new Promise((go) => setTimeout(go, 10)); for(;;);"
    )
    eventually(lambda: site.asked_for(f"{name}-kill"))
    waiting = background(session.evaluate, "note.value")
    eventually(lambda: rt.sessions()[0]["queued"])
    time.sleep(0.05)
    entry = internals.session_entry(rt, session)
    tab = entry.tabs[entry.current].actor
    child = {"session": entry.actor, "tab": tab, "evaluate": tab.ref._actor_weakref()._evaluator}[actor]
    internals.on_hub(rt, child.kill)
    assert isinstance(running.exception(5), faults.Internal)
    assert waiting.result(5) == "kept"
    assert len(site.asked_for(f"{name}-kill")) == 1


def test_a_tab_actor_that_keeps_failing_takes_only_its_tab(rt, session, show, errors_logged):
    kept = show("")["tabId"]
    doomed = session.navigate("about:blank", new_tab=True)["tabId"]
    held = internals.session_entry(rt, session).tabs[doomed]
    for _ in range(5):
        internals.on_hub(rt, lambda: held.actor.tell(internals.Bug()))
        eventually(lambda: errors_logged)
        errors_logged.clear()
        assert session.evaluate("1") == 1
    internals.on_hub(rt, lambda: held.actor.tell(internals.Bug()))
    eventually(lambda: rt.sessions()[0]["tabs"] == [kept])
    assert doomed not in internals.open_tabs(rt)
    errors_logged.clear()


def test_bindings_survive_a_browser_actors_restart(own_runtime, site, blocked, errors_logged):
    runtime = own_runtime(browsers={"chrome": "managed", "work": "managed"})
    touched, untouched = runtime.session("touched", browser="work"), runtime.session("untouched")
    for session in (touched, untouched):
        session.navigate(site.page("<title>Here</title>"))
    running = blocked(touched)
    internals.on_hub(runtime, lambda: internals.browser_actor(runtime, "work").me.tell(internals.Bug()))
    assert isinstance(running.exception(5), faults.Internal)
    assert untouched.evaluate("document.title") == "Here"
    runtime.session("touched").navigate(site.page(""))
    assert {info["session"]: info["browser"] for info in runtime.sessions()} == {
        "untouched": "chrome",
        "touched": "work",
    }
    assert restarts(runtime, "browser_actor") == 1
    errors_logged.clear()


def test_a_restarted_browser_actor_waits_for_the_old_chrome_to_leave_the_profile(
    own_runtime, site, monkeypatch, errors_logged
):
    runtime = own_runtime()
    old = internals.driver(runtime)
    end_browser = old.end_browser
    monkeypatch.setattr(old, "end_browser", lambda budget: (gevent.sleep(2), end_browser(budget)))
    internals.on_hub(runtime, lambda: internals.browser_actor(runtime).me.tell(internals.Bug()))
    eventually(lambda: restarts(runtime, "browser_actor") == 1)
    assert runtime.session().navigate(site.page("<title>Back</title>"))["title"] == "Back"
    assert not psutil.pid_exists(old.pid)
    errors_logged.clear()


def test_a_bug_in_the_supervisor_stops_nothing(rt, session, show, errors_logged):
    show("")
    internals.on_hub(rt, lambda: rt.backend.dispatcher.supervisor.tell(internals.Bug()))
    assert session.evaluate("1") == 1
    assert len(errors_logged) == 1
    errors_logged.clear()


def test_killing_our_actors_never_stops_the_hosts(session, show):
    class Hosts(pykka.ThreadingActor):
        def on_receive(self, message):
            return message

    hosts = Hosts.start()
    show("")
    with pytest.raises(faults.OutcomeUnknown):
        session.evaluate("for(;;);", timeout_ms=100)
    session.close()
    assert hosts.ask("alive", timeout=5) == "alive"
    hosts.stop()


def test_recovery_starts_from_the_exit_of_the_evaluate_actor(rt, session, show, monkeypatch):
    show("")
    session.evaluate("1")
    entry = internals.session_entry(rt, session)
    evaluator = entry.tabs[entry.current].actor.ref._actor_weakref()._evaluator
    kill, asked, stops = evaluator.kill, [], rt.metrics()["tabwarden_terminations_total"]
    monkeypatch.setattr(evaluator, "kill", lambda: asked.append(time.monotonic()))
    began = time.monotonic()
    with pytest.raises(faults.OutcomeUnknown):
        session.evaluate("for(;;);", timeout_ms=200)
    # Its supervisor asks for the kill when the budget ends. Without the kill, nothing frees the page.
    assert eventually(lambda: asked)[0] - began >= 0.2
    with pytest.raises(faults.OutcomeUnknown) as caught:
        session.evaluate("2", timeout_ms=700)
    assert (caught.value.details["started"], rt.metrics()["tabwarden_terminations_total"]) == (False, stops)
    internals.on_hub(rt, kill)
    assert session.evaluate("3", timeout_ms=5000) == 3
    assert rt.metrics()["tabwarden_terminations_total"] == stops + 1
