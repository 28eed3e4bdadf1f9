"""Input that is malformed or too much, and pages that misbehave."""

import contextlib
import threading

import pytest
from tabwarden.protocol import faults

from ...harness import fuzz, fuzz_files, internals
from ...harness.pages import look
from ...harness.processes import eventually
from ...harness.transports import fetch


def test_any_arguments_get_an_answer_or_a_clear_fault(http, daemon, site, tmp_path):
    assert fuzz.actions(http, site, tmp_path, 6)["succeeded"] > 20
    assert daemon.log.read_text() == ""


def test_any_selector_is_counted_or_refused(session, show):
    show(fuzz.PAGE)
    fuzz.selectors(session, 300)


def test_any_settings_file_is_read_or_refused(tmp_path):
    fuzz.settings_files(tmp_path, 150)


@pytest.mark.parametrize("fuzzer", [fuzz_files.hars, fuzz_files.saved_states, fuzz_files.recordings])
def test_a_damaged_file_is_used_or_refused(shell, site, tmp_path, fuzzer):
    assert 0 < fuzzer(shell, site, tmp_path, 12) < 12


def test_a_damaged_kept_session_is_restored_or_refused(site, tmp_path):
    assert 0 < fuzz_files.kept_sessions(site, tmp_path, 10) < 10


def test_any_bytes_on_a_websocket_cost_only_that_connection(daemon):
    fuzz.frames(daemon, 100)


def test_deep_json_is_refused(daemon):
    status, reply = fetch(daemon, "POST", "/command", "[" * 100_000 + "]" * 100_000)
    assert (status, reply["error"]["code"]) == (400, "invalid_request")


def test_a_page_cannot_call_the_daemon(daemon, http, session, show):
    show("")
    body = '{"session": "intruder", "action": "list_tabs"}'
    session.evaluate(f"await fetch('{daemon.url}/command', {{method: 'POST', mode: 'no-cors', body: '{body}'}}); 0")
    opened = f"await new Promise((end) => Object.assign(new WebSocket('ws://127.0.0.1:{daemon.port}/ws', '{daemon.token}'), {{onopen: () => end(true), onerror: () => end(false)}}))"
    assert session.evaluate(opened) is False
    assert http.sessions() == []


@pytest.mark.parametrize(
    "script",
    [
        "let at = document.body; for (let n = 0; n < 5000; n++) at = at.appendChild(document.createElement('span'))",
        "document.body.innerHTML = '<i></i>'.repeat(1e6)",
        "setInterval(() => { for (let n = 0; n < 500; n++) console.log('x'.repeat(200)) })",
        "for (;;) alert(1)",
        "setInterval(() => open('/ok'))",
        "for (;;) open('/ok')",
    ],
    ids=[
        "5,000 levels",
        "a million nodes",
        "a console flood",
        "endless dialogs",
        "popups from a timer",
        "popups from a loop",
    ],
)
def test_a_hostile_page_costs_only_its_own_session(rt, site, background, script):
    victim, other, done = rt.session("victim"), rt.session("other"), threading.Event()
    other.navigate(site.cross_site("<p>Fine"))
    tabs = internals.open_tabs(rt)
    victim.navigate(site.page("<body>"))

    def work():
        looks = []
        while not done.wait(0.05):
            looks.append(look(other, timeout_ms=5000))
        return looks

    working = background(work)
    victim.evaluate(f"setTimeout(() => {{ {script} }}, 20)")
    done.wait(0.3)
    with contextlib.suppress(faults.OutcomeUnknown, faults.TabUnresponsive, faults.DialogOpen, faults.TabCrashed):
        victim.snapshot(timeout_ms=1500)
    assert victim.close()["closedTabs"]
    done.set()
    assert set(working.result()) == {"Fine"}
    eventually(lambda: internals.open_tabs(rt) == tabs)
