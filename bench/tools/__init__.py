"""One file for each contender. `TOOLS` lists its classes, one for each interface.

A tool is made with an ExitStack, starts a Chromium of its own with the same flags as every other, and has:
open(url), snapshot(), ref(tree, role, name), click(ref), fill(ref, text), evaluate(expression), screenshot().
"""

import json
import subprocess
from pathlib import Path

from ..pages import find_ref

NODE_MODULES = Path(__file__).parent.parent / "node_modules"


class Tool:
    name = interface = REF = ""
    # Whether it has any way to give a script a deadline.
    has_deadline = False

    def ref(self, tree, role, name):
        return find_ref(self.REF, tree, role, name)

    def changes(self):
        """What changed since the last snapshot, or the nearest thing that the tool has."""
        return self.snapshot()

    def open_and_read(self, url):
        self.open(url)
        return self.snapshot()

    def submit(self, fields, button):
        """Fill fields, given as a text for each ref, click, and return what changed, in as few calls as it can."""
        for ref, text in fields.items():
            self.fill(ref, text)
        self.click(button)
        return self.changes()

    def recover(self):
        """After a failure that may have left its tab stuck."""

    def hang(self, timeout_ms):
        """Evaluate an endless loop, with a deadline if the tool takes one."""
        self.evaluate("(() => { for(;;); })()")


class Mcp:
    """Bare JSON-RPC on a pipe, so that the client costs every server the same little."""

    def __init__(self, stack, command, **options):
        self._process = stack.enter_context(
            subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, **options
            )
        )
        stack.callback(self._process.terminate)
        self._serial = 0
        self.request(
            "initialize",
            {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}},
        )
        self._send({"method": "notifications/initialized"})

    def _send(self, message):
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        self._process.stdin.flush()

    def request(self, method, params):
        self._serial += 1
        self._send({"id": self._serial, "method": method, "params": params})
        while (reply := json.loads(self._process.stdout.readline())).get("id") != self._serial or "method" in reply:
            pass
        return reply["result"]

    def call(self, name, **arguments):
        """The text of the result, with each image as its base64."""
        result = self.request("tools/call", {"name": name, "arguments": arguments})
        text = "\n".join(part.get("text") or part.get("data", "") for part in result["content"])
        if result.get("isError"):
            raise RuntimeError(text)
        return text
