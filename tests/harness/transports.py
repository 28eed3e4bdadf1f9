"""Adapters that put the session API on each of the daemon's transports, using clients other than our own."""

import asyncio
import concurrent.futures
import contextlib
import http.client
import itertools
import json
import signal
import socket
import subprocess
import threading

import mcp
from tabwarden.protocol.faults import Fault
from tabwarden.runtime.api.base import Caller

from .processes import TABWARDEN


def unwrap(reply):
    if "error" in reply:
        raise Fault.from_wire(reply["error"])
    return reply["result"]


def fetch(daemon, method, path, body=None, headers=None):
    """Status and body of one request."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", daemon.port)) as connection:
        data = json.dumps(body) if isinstance(body, dict | list) else body
        connection.request(method, path, data, daemon.headers if headers is None else headers)
        response = connection.getresponse()
        raw = response.read()
        return response.status, json.loads(raw) if "json" in response.getheader("Content-Type") else raw.decode()


@contextlib.contextmanager
def raw_websocket(daemon):
    """A socket just past the handshake."""
    handshake = (
        f"GET /ws HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {daemon.token}\r\nUpgrade: websocket\r\n"
        f"Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}==\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", daemon.port), 5) as link:
        link.sendall(handshake.encode())
        assert link.recv(4096).startswith(b"HTTP/1.1 101")
        yield link


@contextlib.contextmanager
def aborting(cancel, abort):
    """Abort in this way's own manner when the token is cancelled."""

    def on_cancel(_reason):
        abort()

    if cancel:
        cancel.on_cancel(on_cancel)
    try:
        yield
    finally:
        if cancel:
            cancel.forget(on_cancel)


class OverHttp(Caller):
    def __init__(self, daemon):
        self._headers = daemon.headers
        self._connection = http.client.HTTPConnection("127.0.0.1", daemon.port)

    def post(self, path, body, cancel):
        self._connection.request("POST", path, json.dumps(body).encode(), self._headers)
        try:
            with aborting(cancel, lambda: self._connection.sock.shutdown(2)):
                return json.loads(self._connection.getresponse().read())
        except ConnectionError:
            self._connection.close()
            raise

    def request(self, request, cancel=None):
        return unwrap(self.post("/command", request, cancel))

    def close(self):
        self._connection.close()


class OverAct(OverHttp):
    """Evaluates and clicks go by `/act`, and what it has no kind for by `/command`."""

    def request(self, request, cancel=None):
        args = request.get("args", {})
        if request["action"] not in ("evaluate", "click"):
            return super().request(request, cancel)
        body = {"kind": request["action"], "fn": args.get("code"), "timeoutMs": request.get("timeoutMs")}
        body["ref" if str(args.get("selector")).startswith("@") else "selector"] = args.get("selector")
        reply = self.post(f"/act?session={request['session']}", body, cancel)
        if "error" in reply:
            raise Fault.from_wire({"code": reply["code"], "message": reply["error"], "details": reply["details"]})
        return {"value": reply.get("result"), **reply}


class OverWebSocket(Caller):
    def __init__(self, daemon):
        self._stack = contextlib.ExitStack()
        self._ws = self._stack.enter_context(daemon.socket())
        self._ids = itertools.count()

    def request(self, request, cancel=None):
        serial = next(self._ids)
        self._ws.send(json.dumps(request | {"id": serial}))
        with aborting(cancel, lambda: self._ws.send(json.dumps({"cancel": serial}))):
            return unwrap(json.loads(self._ws.recv()))

    def close(self):
        self._stack.close()


class OverCli(Caller):
    def __init__(self, daemon):
        self._env = daemon.env

    def request(self, request, cancel=None):
        command = [
            TABWARDEN,
            "call",
            request.get("session", "any"),
            request["action"],
            json.dumps(request.get("args", {})),
        ]
        command += ["--timeout-ms", str(request["timeoutMs"])] if "timeoutMs" in request else []
        with (
            subprocess.Popen(command, env=self._env, stdout=subprocess.PIPE) as process,
            aborting(cancel, lambda: process.send_signal(signal.SIGINT)),
        ):
            reply = json.loads(process.communicate()[0] or "null")
        if reply is None:
            raise ConnectionError(f"exit code {process.returncode}")
        return unwrap(reply) if process.returncode else reply

    def close(self):
        pass


class OnLoop(Caller):
    """An async context manager on a loop in another thread. A cancel token cancels the task."""

    def __init__(self, manager):
        self._loop, entered, self._leave = asyncio.new_event_loop(), concurrent.futures.Future(), asyncio.Event()

        async def hold():
            try:
                async with manager as inner:
                    entered.set_result(inner)
                    await self._leave.wait()
            except Exception as error:
                entered.set_exception(error)
            await self._loop.shutdown_default_executor()

        self._thread = threading.Thread(target=self._loop.run_until_complete, args=(hold(),))
        self._thread.start()
        self.inner = entered.result()

    def run(self, coroutine, cancel=None):
        future = asyncio.run_coroutine_threadsafe(coroutine, self._loop)
        with aborting(cancel, future.cancel):
            return future.result()

    def request(self, request, cancel=None):
        return self.run(self.inner.request(request), cancel)

    def close(self):
        self._loop.call_soon_threadsafe(self._leave.set)
        self._thread.join()
        self._loop.close()


class OverMcp(OnLoop):
    """The official client."""

    def __init__(self, env, *arguments, cwd=None, **options):
        server = mcp.StdioServerParameters(command=TABWARDEN, args=["mcp", *arguments], env=dict(env), cwd=cwd)
        super().__init__(mcp.Client(server, **options))

    def tool(self, name, arguments, cancel=None):
        return self.run(self.inner.call_tool(name, arguments), cancel)

    def request(self, request, cancel=None):
        common = {key: request[key] for key in ("session", "timeoutMs") if key in request}
        result = self.tool(request["action"], request.get("args", {}) | common, cancel)
        found = result.meta["tabwarden/result"]
        return unwrap(found) if result.is_error else found
