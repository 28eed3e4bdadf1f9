"""The HTTP server: it limits the number and the time of connections, and upgrades some to WebSockets."""

from __future__ import annotations

import contextlib
import re
import socket
import time
from collections.abc import Iterable, Iterator
from http import HTTPStatus
from typing import Any

import gevent
import gevent.pool
from gevent.pywsgi import WSGIServer

from ...actors.drivers.transport.websocket_server import AcceptedSocket, Handler
from ...protocol.faults import Busy, Fault, InvalidRequest, TooLarge
from .exchange import Response
from .guard import Environ
from .live_view.routes import SOCKET
from .live_view.window import Window
from .owners import Owners
from .replies import refusal
from .routes import Routes
from .websocket import WebSocketClient

_CONNECTIONS = 512
# Time limits: for a request to arrive or a reply to be taken, and between an authorized client's requests.
_TRANSFER_S = 10
_KEEP_ALIVE_S = 300
# The time limit for a WebSocket client to finish a message, or to take a mebibyte of ours.
_SOCKET_S = 60
_KEY = re.compile(r"[A-Za-z0-9+/]{22}==")
# A browser can show a refusal without any token. Script in that page must not count as the daemon's own origin.
_NO_ORIGIN = ("Content-Security-Policy", "sandbox")


def _whole_response(fault: Fault) -> bytes:
    body = refusal(fault)
    status = f"{fault.status} {HTTPStatus(fault.status).phrase}"
    head = f"HTTP/1.1 {status}\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"{head}\r\n{': '.join(_NO_ORIGIN)}\r\n\r\n".encode() + body


class _Connection(Handler):
    """One client's connection. The server hangs up on it once the time in `expires` has passed."""

    server: Server
    _expires = 0.0
    _ws: AcceptedSocket | None = None

    @property
    def expires(self) -> float:
        return self._ws.waiting_since + _SOCKET_S if self._ws else self._expires

    def allow(self, seconds: float | None = None) -> None:
        """Give the connection this much time from now, by default that for one transfer."""
        self._expires = time.monotonic() + (seconds or _TRANSFER_S)

    @contextlib.contextmanager
    def unhurried(self) -> Iterator[None]:
        """Lift the time limit while the client waits for us."""
        self.allow(float("inf"))
        try:
            yield
        finally:
            self.allow()

    def handle(self) -> None:
        self.allow()
        self.server.connections.add(self)
        try:
            with contextlib.suppress(OSError):
                super().handle()
        finally:
            self.server.connections.discard(self)

    def read_request(self, raw_requestline: str) -> Any:
        self.allow()
        return super().read_request(raw_requestline)

    def handle_one_request(self) -> Any:
        if len(self.server.connections) > _CONNECTIONS:
            fault: Fault = Busy(f"The daemon has {_CONNECTIONS} connections already.", limit="connections")
            return "429", _whole_response(fault)
        outcome = super().handle_one_request()
        if outcome is True:
            self.allow(_KEEP_ALIVE_S)
        elif outcome is not None:
            too_long = outcome[0] == "414"
            fault = TooLarge("The URL is too long.") if too_long else InvalidRequest("This is not valid HTTP.")
            return outcome[0], _whole_response(fault)
        return outcome

    def get_environ(self) -> Environ:
        environ: Environ = super().get_environ()
        # gevent would hand over the raw stream for any request that mentions an upgrade.
        return environ | {"tabwarden.connection": self, "wsgi.input": self.wsgi_input}

    def may_upgrade(self) -> bool:
        environ, routes = self.environ, self.server.routes
        path = environ["PATH_INFO"]
        try:
            if path == SOCKET:
                self._grant = routes.live_view.check(environ)
            else:
                (routes.pairing if path == "/extension" else routes.guard).check(environ)
        except Fault:
            return False
        handshake = self.request_version == "HTTP/1.1" and environ.get("HTTP_SEC_WEBSOCKET_VERSION") == "13"
        return (
            handshake
            and path in ("/ws", "/extension", SOCKET)
            and bool(_KEY.fullmatch(environ.get("HTTP_SEC_WEBSOCKET_KEY", "")))
        )

    def start_response(self, status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Any:
        if status.startswith("101"):
            offered = self.environ.get("HTTP_SEC_WEBSOCKET_PROTOCOL")
            among_others = self.environ["PATH_INFO"] == "/ws"
            if name := self.server.routes.guard.subprotocol(self.environ) if among_others else offered:
                headers.append(("Sec-WebSocket-Protocol", name))
        return super().start_response(status, headers, exc_info)

    def serve_socket(self, ws: AcceptedSocket) -> None:
        path, routes = self.environ["PATH_INFO"], self.server.routes
        with self.unhurried():
            if path == "/extension":
                routes.pairing.serve(self.environ, ws)
                return
            self._ws = ws
            if path == SOCKET:
                Window(routes.dispatcher, ws, self._grant, self.environ["QUERY_STRING"]).run()
            else:
                WebSocketClient(routes.dispatcher, self.server.owners, ws).run()


class Server(WSGIServer):
    """The daemon's HTTP and WebSocket server, on loopback."""

    def __init__(self, port: int, routes: Routes) -> None:
        self.routes = routes
        self.owners = Owners(routes.dispatcher)
        self.connections: set[_Connection] = set()
        self._reaper = gevent.get_hub().loop.timer(1, 1)
        self._handlers = gevent.pool.Pool()
        super().__init__(("127.0.0.1", port), self._application, 1024, self._handlers, None, handler_class=_Connection)
        self.start()
        self.url = f"http://127.0.0.1:{self.server_port}"
        desk = routes.dispatcher.env.help_desk
        desk.server_url, desk.port = lambda: self.url, self.server_port
        self._reaper.start(lambda: self._hang_up(time.monotonic(), socket.SHUT_RDWR))

    def _application(self, environ: Environ, start_response: Any) -> Iterable[bytes]:
        cors = self.routes.guard.cors_headers(environ)
        # A browser's preflight carries no token.
        response = Response(b"") if cors and environ["REQUEST_METHOD"] == "OPTIONS" else self.routes.respond(environ)
        headers = [("Content-Type", response.content_type), ("Cache-Control", "no-store"), *response.headers, *cors]
        if response.status in (401, 403, 413):
            headers.append(("Connection", "close"))
        if response.status >= 400:
            headers.append(_NO_ORIGIN)
        if response.status == 401:
            headers.append(("WWW-Authenticate", "Bearer"))
        start_response(f"{response.status} {HTTPStatus(response.status).phrase}", headers)
        return [response.body] if isinstance(response.body, bytes) else response.body

    def _hang_up(self, expired_by: float, how: int) -> None:
        """Shut down each connection whose time limit is no later than `expired_by`."""
        for connection in [each for each in self.connections if each.expires <= expired_by]:
            with contextlib.suppress(OSError, AttributeError):
                connection.socket.shutdown(how)

    def finish(self) -> None:
        """Let replies that are on their way go out, and read no more."""
        self.close()
        self._reaper.close()
        self._hang_up(float("inf"), socket.SHUT_RD)
        self._handlers.join(2)
        self._handlers.kill()
