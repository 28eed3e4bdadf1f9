import contextlib
import json
import os
import platform
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

from tests.harness.processes import OutsideChrome

from . import NODE_MODULES, Mcp, Tool

_CPU = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
# The native program, without npm's Node.js wrapper.
PROGRAM = NODE_MODULES / f"agent-browser/bin/agent-browser-{platform.system().lower()}-{_CPU}"


class Socket(Tool):
    name, interface = "agent-browser socket", "Socket"
    REF = r'{role} "{name} ?"[^\n]*ref=(e\d+)'

    def __init__(self, stack, chrome=None):
        PROGRAM.chmod(0o755)
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = (chrome or stack.enter_context(OutsideChrome())).url
        self.env = os.environ | {
            "AGENT_BROWSER_CDP": url,
            "AGENT_BROWSER_SOCKET_DIR": str(self.folder),
            "HOME": str(self.folder),
        }
        subprocess.run(
            [PROGRAM, *["--pin-tab"] * bool(chrome), "open", "about:blank"],
            env=self.env,
            check=True,
            capture_output=True,
        )
        self.pid = int((self.folder / "default.pid").read_text())
        stack.callback(self._kill)
        self._socket = stack.enter_context(socket.socket(socket.AF_UNIX))
        self._socket.connect(str(self.folder / "default.sock"))
        self._stream = stack.enter_context(self._socket.makefile("rb"))

    def _kill(self):
        with contextlib.suppress(ProcessLookupError, FileNotFoundError):
            os.kill(int((self.folder / "default.pid").read_text()), signal.SIGKILL)

    def call(self, action, **args):
        self._socket.sendall(json.dumps({"id": "1", "action": action} | args).encode() + b"\n")
        reply = json.loads(self._stream.readline())
        if not reply["success"]:
            raise RuntimeError(reply["error"])
        return reply["data"]

    def open(self, url):
        self.call("navigate", url=url)

    def snapshot(self):
        return self.call("snapshot")["snapshot"]

    def changes(self):
        return self.call("diff_snapshot")["diff"]

    def click(self, ref):
        self.call("click", selector="@" + ref)

    def fill(self, ref, text):
        self.call("fill", selector="@" + ref, value=text)

    def evaluate(self, expression):
        return json.dumps(self.call("evaluate", script=expression)["result"])

    def screenshot(self):
        return os.path.getsize(self.call("screenshot", path=str(self.folder / "shot.png"))["path"])


class Cli(Socket):
    name, interface = "agent-browser CLI", "CLI"

    def call(self, action, **args):
        words = {"navigate": "open", "evaluate": "eval", "diff_snapshot": "diff snapshot"}.get(action, action).split()
        return json.loads(self._run("--json", *words, *args.values()))["data"]

    def _run(self, *words, given=None):
        return subprocess.run(
            [PROGRAM, *words], input=given, env=self.env, check=True, capture_output=True, text=True
        ).stdout

    def open_and_read(self, url):
        return self._run("batch", "--bail", given=json.dumps([["open", url], ["snapshot"]]))

    def submit(self, fields, button):
        steps = [
            *(["fill", "@" + ref, text] for ref, text in fields.items()),
            ["click", "@" + button],
            ["diff", "snapshot"],
        ]
        return self._run("batch", "--bail", given=json.dumps(steps))


class OverMcp(Socket):
    name, interface = "agent-browser MCP", "MCP"

    def __init__(self, stack):
        super().__init__(stack)
        self._server = Mcp(stack, [PROGRAM, "mcp"], env=self.env)

    def call(self, action, **args):
        word = {"navigate": "open", "evaluate": "eval"}.get(action, action)
        arguments = {"text" if key == "value" else key: value for key, value in args.items()} | (
            {"interactive": False} if action == "snapshot" else {}
        )
        text = self._server.call(f"agent_browser_{word}", **arguments)
        return {"snapshot": text, "result": text, "path": args.get("path")}

    def changes(self):
        """Its default list of tools has no diff."""
        return self.snapshot()


TOOLS = [Socket, Cli, OverMcp]
