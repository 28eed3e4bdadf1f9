"""How late deadlines are answered, and how soon the tab and priority messages work."""

import concurrent.futures
import contextlib
import tempfile
import threading
import time

from tabwarden.runtime import Runtime

from tests.harness.hangs import HANGS, form_page, hang_until_deadline, survive
from tests.harness.processes import Daemon, OutsideChrome, eventually
from tests.harness.transports import OverHttp, OverWebSocket

LATE_MS = 50


def every_hang(run, stack):
    endpoint = stack.enter_context(OutsideChrome()).url
    runtime = stack.enter_context(Runtime(browsers={"chrome": "managed", "endpoint": endpoint}))
    home = stack.enter_context(tempfile.TemporaryDirectory())
    daemon = stack.enter_context(Daemon(home, "--browser", "chrome=managed", "--browser", f"endpoint={endpoint}"))
    ways = {
        "embedded": runtime,
        "HTTP": stack.enter_context(OverHttp(daemon)),
        "WebSocket": stack.enter_context(OverWebSocket(daemon)),
    }
    for way, caller in ways.items():
        for link, label in (("chrome", "pipe"), ("endpoint", "endpoint")):
            with caller.session("hangs", browser=link) as session:
                outcomes = {kind: survive(session, form_page(run.site), hang) for kind, hang in HANGS.items()}
            tool = f"tabwarden {way}"
            run.record(
                f"Hangs / lateness, worst of {len(HANGS)} kinds, {label}",
                tool,
                max(late for late, _ in outcomes.values()),
            )
            run.record(f"Hangs / click after a plain loop, {label}", tool, outcomes["loop"][1])


def lateness(run, runtime, row):
    session = runtime.session("late")
    session.navigate("about:blank")
    samples = []
    for _ in range(int(100 * run.effort)):
        session.evaluate("1")
        samples.append(hang_until_deadline(session, "for(;;);", timeout_ms=20)[1])
    run.record(f"Hangs / lateness, {row}", "tabwarden embedded", *samples)


def under_load(run, runtime, pool):
    done = threading.Event()

    def move(name, work):
        with runtime.session(name) as session:
            session.navigate(run.site.url("/docs/library/stdtypes.html"))
            while not done.is_set():
                work(session)

    moving = [
        pool.submit(move, "a", lambda session: session.snapshot(max_chars=0)),
        pool.submit(move, "b", lambda session: session.screenshot()),
    ]
    time.sleep(1.5)
    lateness(run, runtime, "beside large snapshots and screenshots")
    done.set()
    for each in moving:
        each.result()


def priority(run, runtime, pool):
    session = runtime.session("queue")

    def block(code):
        session.close()
        session.navigate("about:blank")
        pool.submit(session.evaluate, code)
        queue = lambda: next(info for info in runtime.sessions() if info["session"] == "queue")  # noqa: E731
        eventually(lambda: queue()["running"])
        for _ in range(31):
            pool.submit(session.evaluate, "1")
        eventually(lambda: queue()["queued"] == 31 and ("confirm" not in code or session.dialog_status()["open"]))

    for name, code, work in (
        ("close_session", "for(;;);", session.close),
        ("dialog", "confirm()", lambda: session.dialog(True)),
    ):
        run.time(
            f"Hangs / {name} with 31 commands behind a hung one",
            "tabwarden embedded",
            work,
            before=lambda code=code: block(code),
            least=8,
            warm=0,
        )


def measure(run):
    with contextlib.ExitStack() as stack:
        every_hang(run, stack)
    with concurrent.futures.ThreadPoolExecutor(40) as pool, Runtime() as runtime:
        lateness(run, runtime, "idle")
        under_load(run, runtime, pool)
        priority(run, runtime, pool)
    rows = (tools for row, tools in run.samples.items() if row.startswith("Hangs / lateness"))
    latest = max(max(samples) for tools in rows for samples in tools.values())
    assert latest <= LATE_MS, f"An answer came {latest:.0f} ms after its deadline."
