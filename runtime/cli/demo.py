"""`tabwarden demo`: the main job on a bundled page, narrated with timings."""

from __future__ import annotations

import contextlib
import http.server
import re
import textwrap
import threading
import time
from collections.abc import Iterator
from importlib.resources import files

from ...protocol.faults import OutcomeUnknown
from ..api.embedded import Runtime

_DEADLINE_MS = 500
_BOOK = "Moby-Dick"


class _Shop(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(files(__package__).joinpath("demo.html").read_bytes())

    def log_message(self, *_args: object) -> None:
        pass


@contextlib.contextmanager
def _step(text: str) -> Iterator[list[str]]:
    notes: list[str] = []
    began = time.perf_counter()
    yield notes
    print(f"{(time.perf_counter() - began) * 1000:7.1f} ms  {text}", flush=True)
    for note in notes:
        print(textwrap.indent(note, " " * 14))


def _ref(tree: str, control: str) -> str:
    return str(re.findall(re.escape(control) + r" (@e\d+)", tree)[0])


def run() -> int:
    with contextlib.ExitStack() as stack:
        shop = stack.enter_context(http.server.ThreadingHTTPServer(("127.0.0.1", 0), _Shop))
        threading.Thread(target=shop.serve_forever, args=(0.05,), daemon=True).start()
        stack.callback(shop.shutdown)
        with _step("Start a browser"):
            runtime = Runtime(browsers={"chrome": "managed"}, profile=None, evaluate_enabled=True)
            session = stack.enter_context(runtime).session("demo")
        with _step("Open the shop in a background tab"):
            session.navigate(f"http://127.0.0.1:{shop.server_port}/")
        with _step("Take a snapshot") as notes:
            notes.append(tree := session.snapshot()["tree"])
        field, button = _ref(tree, 'textbox "Title"'), _ref(tree, 'button "Place order"')
        with _step(f"Fill {field}") as notes:
            notes.append(f"it now holds {session.fill(field, _BOOK)['value']!r}")
        with _step(f"Evaluate `for(;;);` with a deadline of {_DEADLINE_MS} ms") as notes:
            try:
                session.evaluate("for(;;);", timeout_ms=_DEADLINE_MS)
            except OutcomeUnknown as fault:
                notes.append(textwrap.fill(f"{fault.code}: {fault.message}", 80))
        with _step(f"Click {button} in the same tab") as notes:
            hit = session.click(button)["hit"]
            notes.append(f"it hit the {hit['role']} {hit['name']!r}")
        with _step("Read what changed") as notes:
            notes.append(changes := session.snapshot(diff=True)["tree"])
    survived = f"Ordered: {_BOOK}" in changes
    print("\nThe hang cost one command. The tab and its text survived." if survived else "\nThe order did not arrive.")
    return 0 if survived else 1
