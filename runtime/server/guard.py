"""The daemon's access checks. Every route and every upgrade passes through here first."""

from __future__ import annotations

import secrets
from typing import Any
from urllib.parse import urlsplit

import attrs

from ...protocol.faults import Forbidden, Unauthorized
from ...protocol.urls import LOOPBACK

Environ = dict[str, Any]


@attrs.frozen
class Guard:
    """The check of a request's token, Host and Origin."""

    token: str = attrs.field(repr=False)
    # The host names of proxies in front of the daemon.
    server_names: tuple[str, ...] = ()
    # The origins of web pages that may be clients.
    allowed_origins: tuple[str, ...] = ()

    def _is_token(self, text: str) -> bool:
        return secrets.compare_digest(text.strip().encode("latin-1"), self.token.encode())

    def subprotocol(self, environ: Environ) -> str | None:
        """Return the offered subprotocol that is the token, if any. A web page cannot set a WebSocket's headers."""
        offered = environ.get("HTTP_SEC_WEBSOCKET_PROTOCOL", "").split(",")
        return next((name.strip() for name in offered if self._is_token(name)), None)

    def check_source(self, environ: Environ, also_from: str | None = None) -> None:
        """Refuse a foreign Host or Origin. A web page can reach loopback, directly or by a name that points there."""
        host = environ.get("HTTP_HOST", "")
        try:
            name = None if "@" in host else urlsplit(f"//{host}").hostname
        except ValueError:
            name = None
        if name not in LOOPBACK + self.server_names:
            raise Forbidden("The request's Host is not this daemon.", header="Host")
        if environ.get("HTTP_ORIGIN") not in (
            None,
            also_from,
            f"http://{host}",
            f"https://{host}",
            *self.allowed_origins,
        ):
            raise Forbidden("Requests from a web origin that is not in `allowed_origins` are refused.", header="Origin")

    def cors_headers(self, environ: Environ) -> list[tuple[str, str]]:
        """Return the headers that let an allowed page send its token and read the reply. Other pages get none."""
        if (origin := environ.get("HTTP_ORIGIN")) not in self.allowed_origins:
            return []
        return [
            ("Access-Control-Allow-Origin", origin),
            ("Access-Control-Allow-Headers", "Authorization, Content-Type"),
            ("Access-Control-Max-Age", "600"),
        ]

    def check(self, environ: Environ) -> None:
        self.check_source(environ)
        self.check_token(environ)

    def check_token(self, environ: Environ) -> None:
        scheme, _, given = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
        if not ((scheme.lower() == "bearer" and self._is_token(given)) or self.subprotocol(environ)):
            raise Unauthorized("Send `Authorization: Bearer TOKEN`, with the token from daemon.json.")
