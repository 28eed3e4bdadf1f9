"""Fuzzing: actions, selectors, WebSocket frames and settings, on a daemon whose memory and hub are watched."""

import contextlib
import tempfile
import threading
import time
from pathlib import Path

import psutil

from tests.support import fuzz
from tests.support.processes import Daemon
from tests.support.ways import OverHttp, fetch

LONG = True
CAP_MB = 400
STALL_MS = 250


def measure(run):
    sessions, each = int(500 * run.effort), int(10_000 * run.effort)
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        daemon = stack.enter_context(Daemon(folder / "home"))
        caller, done, sizes, waits = (
            stack.enter_context(contextlib.closing(OverHttp(daemon))),
            threading.Event(),
            [],
            [],
        )

        def watch():
            while not done.wait(0.05):
                began = time.monotonic()
                fetch(daemon, "GET", "/status")
                waits.append((time.monotonic() - began) * 1000)
                sizes.append(psutil.Process(daemon.process.pid).memory_info().rss / 1e6)

        watcher = threading.Thread(target=watch)
        watcher.start()
        stack.callback(watcher.join)
        stack.callback(done.set)
        outcome = fuzz.actions(caller, run.site, folder, sessions)
        caller.session("selectors").navigate(run.site.page(fuzz.PAGE))
        fuzz.selectors(caller.session("selectors"), each)
        fuzz.frames(daemon, each)
        fuzz.settings_files(folder, each)
    run.record("Fuzzing / actions", "tabwarden", 20 * sessions, unit="count")
    run.record("Fuzzing / actions that succeeded", "tabwarden", outcome["succeeded"], unit="count")
    run.record("Fuzzing / selectors, frames and settings files, each", "tabwarden", each, unit="count")
    run.record("Fuzzing / latest answer after its deadline", "tabwarden", outcome["late_ms"])
    run.record("Fuzzing / longest wait for the hub", "tabwarden", max(waits))
    run.record("Fuzzing / the daemon at its largest", "tabwarden", max(sizes), unit="MB")
    assert max(sizes) < CAP_MB
    assert max(waits) < STALL_MS
