"""Fuzzing: actions, selectors, WebSocket frames and settings, on a daemon whose memory and hub are watched. Then files."""

import concurrent.futures
import contextlib
import multiprocessing
import tempfile
import time
import types
from pathlib import Path

import psutil
from tabwarden.runtime import Runtime

from tests.harness import fuzz, fuzz_files
from tests.harness.processes import Daemon
from tests.harness.transports import OverHttp, fetch

LONG = True
CAP_MB = 400
STALL_MS = 250


def _watch(address, pid, done):
    sizes, waits = [], []
    while not done.exists():
        began = time.monotonic()
        fetch(address, "GET", "/status")
        waits.append((time.monotonic() - began) * 1000)
        sizes.append(psutil.Process(pid).memory_info().rss / 1e6)
        time.sleep(0.05)
    return sizes, waits


def _files(run):
    examples = int(400 * run.effort)
    with tempfile.TemporaryDirectory() as name:
        with Runtime(browsers={"shell": "shell"}) as runtime:
            fuzzers = {
                "HARs": fuzz_files.hars,
                "saved states": fuzz_files.saved_states,
                "recordings": fuzz_files.recordings,
            }
            usable = {kind: fuzzer(runtime, run.site, Path(name), examples) for kind, fuzzer in fuzzers.items()}
        usable["kept sessions"] = fuzz_files.kept_sessions(run.site, Path(name), examples)
    for kind, count in usable.items():
        run.record(f"Fuzzing / {kind} that were usable, of {examples} damaged ones", "tabwarden", count, unit="count")


def measure(run):
    _files(run)
    sessions, each = int(500 * run.effort), int(10_000 * run.effort)
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        daemon = stack.enter_context(Daemon(folder / "home"))
        caller = stack.enter_context(contextlib.closing(OverHttp(daemon)))
        # A process of its own, or it would time the fuzzer's pauses too.
        spawn = multiprocessing.get_context("spawn")
        apart = stack.enter_context(concurrent.futures.ProcessPoolExecutor(1, spawn))
        address = types.SimpleNamespace(port=daemon.port, headers=daemon.headers)
        watched = apart.submit(_watch, address, daemon.process.pid, folder / "done")
        stack.callback((folder / "done").touch)
        outcome = fuzz.actions(caller, run.site, folder, sessions)
        caller.session("selectors").navigate(run.site.page(fuzz.PAGE))
        fuzz.selectors(caller.session("selectors"), each)
        fuzz.frames(daemon, each)
        fuzz.settings_files(folder, each)
    sizes, waits = watched.result()
    run.record("Fuzzing / actions", "tabwarden", 20 * sessions, unit="count")
    run.record("Fuzzing / actions that succeeded", "tabwarden", outcome["succeeded"], unit="count")
    run.record("Fuzzing / selectors, frames and settings files, each", "tabwarden", each, unit="count")
    run.record("Fuzzing / latest answer after its deadline", "tabwarden", outcome["late_ms"])
    run.record("Fuzzing / longest wait for the hub", "tabwarden", max(waits))
    run.record("Fuzzing / the daemon at its largest", "tabwarden", max(sizes), unit="MB")
    assert max(sizes) < CAP_MB
    assert max(waits) < STALL_MS
