import json
import socket
import subprocess
import tempfile

from tabwarden.runtime import Runtime
from websockets.client import ClientProtocol
from websockets.frames import Frame
from websockets.uri import parse_uri

from tests.harness.processes import TABWARDEN, Daemon
from tests.harness.transports import unwrap

from . import Mcp, Tool


class Embedded(Tool):
    name, interface = "tabwarden embedded", "In process"
    REF = r'{role} "{name}" (@e\d+)'
    has_deadline = True

    def __init__(self, stack, **settings):
        self.session = stack.enter_context(Runtime(**settings)).session()

    def call(self, action, timeout_ms=30_000, **args):
        return self.session.call(action, args, timeout_ms=timeout_ms)

    def open(self, url):
        self.call("navigate", url=url)

    def snapshot(self):
        return self.call("snapshot", maxChars=0)["tree"]

    def changes(self):
        return self.call("snapshot", diff=True)["tree"]

    def click(self, ref):
        self.call("click", selector=ref)

    def open_and_read(self, url):
        return self.call("navigate", url=url, observe=True)["diff"]

    def submit(self, fields, button):
        given = [{"selector": ref, "value": text} for ref, text in fields.items()]
        return self.call("fill_form", fields=given, submit=button, observe=True)["diff"]

    def fill(self, ref, text):
        self.call("fill", selector=ref, value=text)

    def evaluate(self, expression):
        return json.dumps(self.call("evaluate", code=expression)["value"])

    def screenshot(self):
        return self.call("screenshot")["size"]

    def hang(self, timeout_ms):
        self.call("evaluate", timeout_ms, code="for(;;);")


class OnShell(Embedded):
    name, interface = "tabwarden on the shell", "In process, on the headless shell"

    def __init__(self, stack):
        super().__init__(stack, browsers={"shell": "shell"})


def start_daemon(stack, *arguments):
    return stack.enter_context(Daemon(stack.enter_context(tempfile.TemporaryDirectory()), *arguments))


class WebSocket(Embedded):
    """On a blocking socket with no reader thread, as the peer's socket is used."""

    name, interface = "tabwarden WebSocket", "Socket"

    def __init__(self, stack, daemon=None, session="bench", browser=None):
        daemon, self._where = daemon or start_daemon(stack), {"session": session, "browser": browser}
        self._socket = stack.enter_context(socket.create_connection(("127.0.0.1", daemon.port)))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._protocol = ClientProtocol(
            parse_uri(f"ws://127.0.0.1:{daemon.port}/ws"), subprotocols=[daemon.token], max_size=None
        )
        self._protocol.send_request(self._protocol.connect())
        self._exchange()

    def _exchange(self):
        self._socket.sendall(b"".join(self._protocol.data_to_send()))
        while not (events := self._protocol.events_received()):
            self._protocol.receive_data(self._socket.recv(1 << 18))
        return events[0].data if isinstance(events[0], Frame) else None

    def call(self, action, timeout_ms=30_000, **args):
        self._protocol.send_text(
            json.dumps(self._where | {"action": action, "args": args, "timeoutMs": timeout_ms}).encode()
        )
        return unwrap(json.loads(self._exchange()))


class Http(Embedded):
    name, interface = "tabwarden HTTP", "Socket"

    def __init__(self, stack, daemon=None):
        daemon = daemon or start_daemon(stack)
        self._socket = stack.enter_context(socket.create_connection(("127.0.0.1", daemon.port)))
        self._stream = stack.enter_context(self._socket.makefile("rb"))
        self._head = f"POST /command HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {daemon.token}\r\n".encode()

    def call(self, action, timeout_ms=30_000, **args):
        body = json.dumps({"session": "bench", "action": action, "args": args, "timeoutMs": timeout_ms}).encode()
        self._socket.sendall(b"%sContent-Length: %d\r\n\r\n%s" % (self._head, len(body), body))
        (length,) = [
            int(line[15:]) for line in iter(self._stream.readline, b"\r\n") if line.startswith(b"Content-Length")
        ]
        return unwrap(json.loads(self._stream.read(length)))


class OverMcp(Embedded):
    name, interface = "tabwarden MCP", "MCP"

    def __init__(self, stack):
        allowed = ["--allow", "cookies,storage,state,cdp,route"]
        self._server = Mcp(stack, [TABWARDEN, "mcp", *allowed, "--write-to", tempfile.gettempdir()])

    def snapshot(self):
        """A model gets a long text in pieces, so the whole of it takes several calls."""
        pieces = [self.call("snapshot")]
        while pieces[-1].get("cursor"):
            pieces.append(self.call("snapshot", cursor=pieces[-1]["cursor"]))
        return "".join(piece["tree"] for piece in pieces)

    def call(self, action, timeout_ms=30_000, **args):
        result = self._server.request("tools/call", {"name": action, "arguments": args | {"timeoutMs": timeout_ms}})
        found = result["_meta"]["tabwarden/result"]
        return unwrap(found) if result.get("isError") else found


class Cli(Embedded):
    name, interface = "tabwarden CLI", "CLI"

    def __init__(self, stack, daemon=None):
        self._env = (daemon or start_daemon(stack)).env

    def call(self, action, timeout_ms=30_000, **args):
        command = [TABWARDEN, "call", "bench", action, json.dumps(args), "--timeout-ms", str(timeout_ms)]
        done = subprocess.run(command, env=self._env, stdout=subprocess.PIPE, check=False)
        return unwrap(json.loads(done.stdout)) if done.returncode else json.loads(done.stdout)


TOOLS = [Embedded, OnShell, WebSocket, Http, OverMcp, Cli]
