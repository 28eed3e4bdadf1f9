"""A WebSocket server on a secret loopback URL, for programs. A web page cannot connect to it."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from typing import Any

from gevent.pywsgi import WSGIServer

from ...transport.websocket_server import AcceptedSocket, Handler


class _Handler(Handler):
    def may_upgrade(self) -> bool:
        server: SecretServer = self.application
        path = self.environ["PATH_INFO"].encode()
        ours = "HTTP_ORIGIN" not in self.environ and server.url.startswith(f"ws://{self.environ.get('HTTP_HOST')}/")
        return ours and secrets.compare_digest(path, server.path.encode())

    def serve_socket(self, ws: AcceptedSocket) -> None:
        self.application.serve(ws)


class SecretServer:
    """The server. It calls `serve` with each connection that has the secret, and refuses every other request."""

    def __init__(self, serve: Callable[[AcceptedSocket], None]) -> None:
        self.serve = serve
        self.path = "/" + secrets.token_urlsafe(32)
        self._server = WSGIServer(("127.0.0.1", 0), self, handler_class=_Handler, log=None)
        self._server.start()
        self.url = f"ws://127.0.0.1:{self._server.server_port}{self.path}"

    def __call__(self, _environ: Any, start_response: Any) -> list[bytes]:
        start_response("403 Forbidden", [("Connection", "close")])
        return []

    def close(self) -> None:
        """Stop listening. Open connections stay."""
        self._server.close()
