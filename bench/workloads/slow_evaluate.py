"""An evaluate that counts and then waits 40 s, under a deadline of 60, on every way in at once."""

import concurrent.futures
import contextlib
import time

from tabwarden.runtime import AsyncRuntime, Client, Runtime

from tests.harness import transports

from ..tools.ours import start_daemon

CODE = "window.count = (window.count ?? 0) + 1; await new Promise((go) => setTimeout(go, 40000)); count"


def measure(run):
    def work(name, caller):
        session = caller.session(name.replace(" ", "-"))
        session.navigate("about:blank")
        began = time.monotonic()
        assert session.evaluate(CODE, timeout_ms=60_000) == session.evaluate("count") == 1
        run.record(f"A 40 s evaluate, counted once / {name}", "tabwarden", time.monotonic() - began, unit="s")

    with contextlib.ExitStack() as stack, concurrent.futures.ThreadPoolExecutor(8) as pool:
        daemon = start_daemon(stack)
        callers = {
            "embedded": Runtime(),
            "embedded async": transports.OnLoop(AsyncRuntime()),
            "client": Client(daemon.url, daemon.token),
            "HTTP": transports.OverHttp(daemon),
            "WebSocket": transports.OverWebSocket(daemon),
            "CLI": transports.OverCli(daemon),
            "MCP": transports.OverMcp(daemon.env),
            "act": transports.OverAct(daemon),
        }
        list(pool.map(work, callers, map(stack.enter_context, callers.values())))
