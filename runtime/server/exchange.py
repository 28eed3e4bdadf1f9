"""One HTTP request, and the way from it to the dispatcher."""

from __future__ import annotations

import functools
import socket
from collections.abc import Callable, Iterator
from typing import Any, TypeVar
from urllib.parse import parse_qsl

import attrs
import gevent

from ...actors.core.future import Future
from ...protocol import limits
from ...protocol.budget import Budget
from ...protocol.command import Command
from ...protocol.faults import InvalidRequest
from ...protocol.request import Request
from ...protocol.wire import check_size, decode
from ..dispatch.dispatcher import Dispatcher
from .guard import Environ

T = TypeVar("T")


@attrs.frozen
class Response:
    """An HTTP response that a route returns."""

    body: bytes | Iterator[bytes]
    status: int = 200
    content_type: str = "application/json"
    headers: tuple[tuple[str, str], ...] = ()


class Exchange:
    """One HTTP request."""

    def __init__(self, dispatcher: Dispatcher, environ: Environ) -> None:
        self.dispatcher = dispatcher
        self.environ = environ
        self.body: Any = None

    @functools.cached_property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.environ["QUERY_STRING"]))

    def read(self) -> bytes:
        check_size(int(self.environ.get("CONTENT_LENGTH") or 0))
        try:
            raw: bytes = self.environ["wsgi.input"].read(limits.REQUEST_BYTES + 1)
        except OSError:
            raise InvalidRequest("The request's body ended early, or its chunks are malformed.") from None
        check_size(len(raw))
        return raw

    def json(self) -> Any:
        self.body = decode(self.read())
        return self.body

    def keep_going(self) -> None:
        """Extend the connection's time limit, so that a long transfer goes on for as long as it moves."""
        self.environ["tabwarden.connection"].allow()

    def run(self, request: Request) -> tuple[Command, bytes]:
        """Submit and wait. A client that disconnects meanwhile aborts the command."""
        budget = Budget(request.timeout_ms)
        answered: Future[tuple[Command, bytes]] = Future()
        self.dispatcher.submit(request, budget, lambda command, reply: answered.set((command, reply)))
        return self.wait(answered.get, budget.cancel)

    def wait(self, get: Callable[[], T], on_gone: Callable[[], object]) -> T:
        """Block in `get` with no time limit, and call `on_gone` if the client disconnects meanwhile."""
        connection = self.environ["tabwarden.connection"]
        readable = gevent.get_hub().loop.io(connection.socket.fileno(), 1)

        def look() -> None:
            # More data is the client's next request.
            readable.stop()
            try:
                gone = not connection.socket.recv(1, socket.MSG_PEEK)
            except OSError:
                gone = True
            if gone:
                on_gone()

        readable.start(look)
        try:
            with connection.unhurried():
                return get()
        finally:
            readable.close()


Route = Callable[[Exchange], Response]
