"""Playwright starts on first need, and its start, or its failure to start, holds up nothing else."""

import subprocess
import sys
import threading
import time

import psutil
import pytest
from playwright._impl._driver import compute_driver_executable
from tabwarden.protocol import faults

from ...harness import internals
from ...harness.processes import eventually

FORM = "<input id=note value=old><button id=go onclick='document.title = note.value + 1'>Go</button>"
HOST = """
import os, sys, threading, psutil
from tabwarden.protocol.faults import BrowserOffline
from tabwarden.runtime import Runtime

def traces():
    node = any("run-driver" in child.cmdline() for child in psutil.Process().children())
    thread = any(each.name == "tabwarden-playwright" for each in threading.enumerate())
    relay = any(each.status == "LISTEN" or each.raddr for each in psutil.Process().net_connections("tcp"))
    return [bool(sys.modules.get("playwright")), node, thread, relay]

with Runtime() as runtime:
    session = runtime.session()
    session.navigate(sys.argv[1])
    session.snapshot()
    session.fill("#note", "new")
    session.fill("#note", "")
    session.click("#go")
    print(session.evaluate("document.title"), traces())
    for _ in range(5):
        try:
            said = session.key_type("a", "#note", timeout_ms=15_000)["value"], traces()
        except BrowserOffline as fault:
            said = fault.message
    print(said)
    print(session.evaluate("1 + 1"))
print(traces()[1:])
"""


@pytest.mark.parametrize(
    ("damage", "outcome"),
    [
        ("", "('aaaaa', [True, True, True, True])"),
        ("sys.modules['playwright'] = None", "Playwright could not start (ModuleNotFoundError"),
        ("os.environ['PLAYWRIGHT_NODEJS_PATH'] = '/no/node'", "Playwright could not start ("),
        ("os.environ['PLAYWRIGHT_NODEJS_PATH'] = 'false'", "Playwright could not start ("),
    ],
    ids=["sound", "no library", "no node", "node exits"],
)
def test_only_a_command_that_needs_playwright_starts_it_or_misses_it(site, damage, outcome):
    command = [sys.executable, "-c", f"import os, sys\n{damage}\n{HOST}", site.page(FORM)]
    host = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert (host.returncode, host.stderr) == (0, "")
    before, keys, after, left = host.stdout.splitlines()
    assert (before, after, left) == ("1 [False, False, False, False]", "2", "[False, False, False]")
    assert keys.startswith(outcome)


@pytest.fixture
def runtime(own_runtime, site):
    runtime = own_runtime()
    runtime.session().navigate(site.page(FORM))
    runtime.session().fill("#note", "")
    return runtime


def test_a_slow_import_delays_no_other_command_and_outlives_a_short_deadline(runtime, site, monkeypatch):
    other, importing, go_on = runtime.session("other"), threading.Event(), threading.Event()
    other.navigate(site.page(""))
    library = "tabwarden.actors.drivers.chrome.playwright.library"

    class SlowImport:
        def find_spec(self, name, *_):
            if name == library:
                importing.set()
                go_on.wait(20)

    monkeypatch.delitem(sys.modules, library, raising=False)
    monkeypatch.setattr(sys, "meta_path", [SlowImport(), *sys.meta_path])
    began = time.monotonic()
    with pytest.raises(faults.OutcomeUnknown):
        runtime.session().key_type("a", "#note", timeout_ms=500)
    assert importing.is_set()
    assert other.evaluate("1 + 1") == 2
    assert time.monotonic() - began < 2
    go_on.set()
    first = internals.driver(runtime).playwright.driver
    eventually(lambda: first.connected)
    assert runtime.session().key_type("b", "#note")["value"] == "b"
    assert internals.driver(runtime).playwright.driver is first


@pytest.mark.parametrize("signal", ["KILL", "STOP"])
def test_a_driver_that_is_killed_or_paused_as_it_starts_is_replaced(runtime, tmp_path, monkeypatch, signal):
    node, first = tmp_path / "node", tmp_path / "first"
    real = compute_driver_executable()[0]
    node.write_text(f'#!/bin/sh\n[ -e {first} ] || {{ echo $$ >{first}; kill -{signal} $$; }}\nexec {real} "$@"\n')
    node.chmod(0o700)
    monkeypatch.setenv("PLAYWRIGHT_NODEJS_PATH", str(node))
    assert runtime.session().key_type("a", "#note", timeout_ms=15_000)["value"] == "a"
    eventually(lambda: not psutil.pid_exists(int(first.read_text())))


@pytest.mark.parametrize("strike", ["kill", "suspend"])
def test_a_driver_that_is_killed_or_paused_as_it_connects_is_replaced(runtime, monkeypatch, strike):
    link, struck = internals.driver(runtime).playwright, []

    def on_first_message(*_):
        monkeypatch.undo()
        struck.append(link.driver.pid)
        getattr(psutil.Process(struck[0]), strike)()

    monkeypatch.setattr("tabwarden.actors.drivers.chrome.playwright.relay.Relay._from_playwright", on_first_message)
    assert runtime.session().key_type("a", "#note", timeout_ms=15_000)["value"] == "a"
    eventually(lambda: not psutil.pid_exists(struck[0]))


def test_delete_is_the_same_key_with_playwright_or_without_and_heeds_a_held_modifier(runtime):
    session = runtime.session()
    note = "seen.push([e.type, e.key, e.code, e.keyCode, e.location, e.repeat, e.isTrusted, e.shiftKey])"
    session.evaluate(f"window.seen = []; onkeydown = onkeyup = (e) => {{ if (e.key === 'Delete') {note} }}; 0")
    session.send_keys("Delete", "#note")
    assert internals.driver(runtime).playwright.driver is None
    session.send_keys("Home Delete")
    session.keyboard("down", key="Shift")
    session.send_keys("Delete")
    seen = session.evaluate("seen")
    assert seen[:2] == seen[2:4]
    assert [event[-1] for event in seen] == [False] * 4 + [True] * 2


def test_stopping_playwright_leaves_no_thread_in_the_host():
    code = """
import threading
from tabwarden.runtime import Runtime
with Runtime() as runtime:
    runtime.session().navigate("about:blank")
    runtime.session().send_keys("a")
print([each.name for each in threading.enumerate()])
"""
    host = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60, check=False)
    assert (host.stdout, host.stderr) == ("['MainThread']\n", "")
