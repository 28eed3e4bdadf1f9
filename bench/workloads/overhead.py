"""What tabwarden itself costs: above bare CDP, above a bare interpreter, at a cold start, and at scale."""

import contextlib
import itertools
import json
import socket
import subprocess
import sys
import tempfile
import time

from tabwarden.actors.drivers.chrome.connect.executable import find_chrome, flags
from tabwarden.actors.drivers.chrome.connect.managed import WITH_PIPE

from ..pages import FORM, cards
from ..tools.ours import Cli, Embedded, WebSocket, start_daemon
from ..tools.playwright_library import launch_options
from .sessions import megabytes
from .snapshots import load

# Each prints the form's snapshot on one line, and then waits to be measured.
COLD = {
    "tabwarden": """import sys; from tabwarden.runtime import Runtime
session = Runtime().session(); session.navigate(sys.argv[1]); print(ascii(session.snapshot()["tree"]), flush=True)
sys.stdin.read()""",
    "Playwright": """import json, sys; from playwright.sync_api import sync_playwright
with sync_playwright() as library:
    page = library.chromium.launch(**json.loads(sys.argv[2])).new_page(); page.goto(sys.argv[1])
    print(ascii(page.aria_snapshot(mode="ai")), flush=True); sys.stdin.read()""",
}


def cold_start(run, name, url):
    command = [sys.executable, "-c", COLD[name], url, json.dumps(launch_options())]
    began = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert "Sign up" in process.stdout.readline()
        run.record("A new process / to its first snapshot", name, (time.perf_counter() - began) * 1000)
        time.sleep(1)
        run.record("A new process / memory with one session, browser included", name, megabytes(), unit="MB")


def bare_cdp(stack):
    """The floor: a blocking write and read on Chrome's pipe."""
    ours, theirs = map(stack.enter_context, socket.socketpair())
    command = [
        find_chrome(),
        *flags(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)), headless=True),
        "--remote-debugging-pipe",
    ]
    stack.enter_context(subprocess.Popen(WITH_PIPE + command, stdin=theirs, stderr=subprocess.DEVNULL))
    stack.callback(ours.close)
    serials = itertools.count(1)

    def call(method, params, **session):
        serial, data = next(serials), b""
        ours.sendall(json.dumps({"id": serial, "method": method, "params": params} | session).encode() + b"\0")
        while b'{"id":%d,' % serial not in data or data[-1]:
            data += ours.recv(1 << 16)
        return next(
            message["result"] for message in map(json.loads, data[:-1].split(b"\0")) if message.get("id") == serial
        )

    session = call("Target.attachToTarget", call("Target.createTarget", {"url": "about:blank"}) | {"flatten": True})
    return lambda: call("Runtime.evaluate", {"expression": "6 * 7", "returnByValue": True}, **session)["result"][
        "value"
    ]


def measure(run):
    with contextlib.ExitStack() as stack:
        daemon = start_daemon(stack)
        tools, floor = [Embedded(stack), WebSocket(stack, daemon)], bare_cdp(stack)
        for tool in tools:
            tool.open("about:blank")
        time.sleep(2)
        for _ in range(3):
            run.time("Own cost / bare CDP round trip", "tabwarden", floor, check=lambda value: value == 42, warm=50)
            for tool in tools:
                run.time(
                    f"Own cost / evaluate, {tool.name.split()[1]}",
                    "tabwarden",
                    lambda tool=tool: tool.evaluate("6 * 7"),
                    warm=50,
                )
            run.time(
                "Own cost / bare interpreter",
                "tabwarden",
                lambda: subprocess.run([sys.executable, "-c", ""], check=True),
            )
            run.time(
                "Own cost / `tabwarden call`",
                "tabwarden",
                lambda: Cli(stack, daemon).evaluate("6 * 7"),
                check="42".__eq__,
            )
        for count in (5000, 50_000):
            url = run.site.raw(cards(count))
            row = f"Own cost / first snapshot of {count // 100}k elements"
            run.time(
                row,
                "tabwarden",
                tools[0].snapshot,
                before=lambda url=url: load(tools[0], url),
                check=lambda tree: "The very end" in tree,
                least=2,
                seconds=0,
                warm=0,
            )
    for _, name in itertools.product(range(5), COLD):
        cold_start(run, name, run.site.raw(FORM))
