"""The live view's HTTP routes. The page holds no data, so it is served to anyone; its socket needs a key."""

from __future__ import annotations

import functools
from importlib.resources import files

import attrs
import orjson

from ....actors.core.actor import CLEANUP_MS
from ....actors.core.future import in_thread
from ....protocol.budget import Budget
from ....protocol.faults import InvalidRequest
from ....protocol.urls import LIVE_VIEW
from ....protocol.wire import structure
from ...dispatch.dispatcher import Dispatcher
from ..exchange import Exchange, Response, Route
from ..guard import Environ, Guard
from .access import Access, Grant

SOCKET = f"{LIVE_VIEW}socket"

_SCRIPTS = ("dom.js", "timeline.js", "link.js", "sessions.js", "screen.js", "session.js", "main.js")
_FILES = ("view.css", "timeline.css", *_SCRIPTS)
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = (("Content-Security-Policy", _POLICY), ("Cross-Origin-Opener-Policy", "same-origin"))


@attrs.frozen
class _Entry:
    # The key in a link, or the name of a pass that the page has already.
    key: str = ""
    name: str | None = None


def _file(name: str, _exchange: Exchange) -> Response:
    content = in_thread(files(__package__).joinpath("page", name).read_bytes, Budget(CLEANUP_MS))
    return Response(content, 200, f"{_TYPES[name.rpartition('.')[2]]}; charset=utf-8", _HEADERS)


class LiveView:
    """The live view of one server. `open_routes` need no token."""

    def __init__(self, dispatcher: Dispatcher, guard: Guard) -> None:
        self._guard = guard
        self._access = Access(guard.token, dispatcher.env.help_desk)
        self.open_routes: dict[str, Route] = {
            f"GET {LIVE_VIEW}": functools.partial(_file, "index.html"),
            **{f"GET {LIVE_VIEW}{name}": functools.partial(_file, name) for name in _FILES},
            f"POST {LIVE_VIEW}enter": self._enter,
        }

    def ticket(self, _exchange: Exchange) -> Response:
        return Response(orjson.dumps({"path": f"{LIVE_VIEW}#key={self._access.new_ticket()}"}))

    def _enter(self, exchange: Exchange) -> Response:
        entry, port = structure(exchange.json(), _Entry, InvalidRequest), exchange.environ["SERVER_PORT"]
        answer = self._access.trade(entry.key, port) if entry.name is None else self._access.greet(entry.name, port)
        return Response(orjson.dumps(answer))

    def check(self, environ: Environ) -> Grant:
        """Check the handshake of the view's socket, whose key is its subprotocol."""
        self._guard.check_source(environ)
        return self._access.grant(environ.get("HTTP_SEC_WEBSOCKET_PROTOCOL", ""), environ["SERVER_PORT"])
