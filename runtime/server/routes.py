"""The HTTP routes."""

from __future__ import annotations

import socket
from collections.abc import Callable
from typing import Any

import attrs
import gevent
import orjson
from prometheus_client import CONTENT_TYPE_LATEST

from ...actors.base import as_fault
from ...actors.future import Future
from ...protocol import limits
from ...protocol.budget import Budget
from ...protocol.command import Command
from ...protocol.faults import Fault, InvalidRequest
from ...protocol.request import Request, parse_request
from ...protocol.wire import check_size, decode
from ..dispatcher import Dispatcher
from .guard import Environ, Guard
from .replies import refusal


@attrs.frozen
class Response:
    body: bytes
    status: int = 200
    content_type: str = "application/json"


class Exchange:
    """One HTTP request."""

    def __init__(self, dispatcher: Dispatcher, environ: Environ) -> None:
        self.dispatcher = dispatcher
        self.environ = environ
        self.body: Any = None

    def json(self) -> Any:
        check_size(int(self.environ.get("CONTENT_LENGTH") or 0))
        try:
            raw = self.environ["wsgi.input"].read(limits.REQUEST_BYTES + 1)
        except OSError:
            raise InvalidRequest("The request's body ended early, or its chunks are malformed.") from None
        self.body = decode(raw)
        return self.body

    def run(self, request: Request, budget: Budget | None = None) -> tuple[Command, bytes]:
        """Submit and wait. A client that disconnects meanwhile aborts the command."""
        budget = budget or Budget(request.timeout_ms)
        answered: Future[tuple[Command, bytes]] = Future()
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
                budget.cancel()

        self.dispatcher.submit(request, budget, lambda command, reply: answered.set((command, reply)))
        readable.start(look)
        try:
            with connection.unhurried():
                return answered.get()
        finally:
            readable.close()


Route = Callable[[Exchange], Response]


def command(exchange: Exchange) -> Response:
    answered, reply = exchange.run(parse_request(exchange.json()))
    return Response(reply, answered.outcome.status if isinstance(answered.outcome, Fault) else 200)


def _report(action: str) -> Route:
    def route(exchange: Exchange) -> Response:
        outcome = exchange.run(parse_request({"action": action}))[0].outcome
        if isinstance(outcome, Fault):
            raise outcome
        return Response(orjson.dumps(outcome))

    return route


def metrics(exchange: Exchange) -> Response:
    return Response(exchange.dispatcher.metrics().exposition(), content_type=CONTENT_TYPE_LATEST)


class Routes:
    def __init__(self, dispatcher: Dispatcher, guard: Guard, stop: Callable[[], object]) -> None:
        self.dispatcher = dispatcher
        self.guard = guard

        def stop_daemon(_exchange: Exchange) -> Response:
            stop()
            return Response(b'{"stopping":true}')

        self._routes: dict[str, Route] = {
            "POST /command": command,
            "GET /sessions": _report("list_sessions"),
            "GET /status": _report("status"),
            "GET /metrics": metrics,
            "POST /stop": stop_daemon,
        }

    def respond(self, environ: Environ) -> Response:
        exchange = Exchange(self.dispatcher, environ)
        name = f"{environ['REQUEST_METHOD']} {environ['PATH_INFO']}"
        try:
            self.guard.check(environ)
            if name == "GET /ws":
                raise InvalidRequest("/ws takes a WebSocket handshake of version 13.")
            if name not in self._routes:
                fault = InvalidRequest(f"There is no route {name[:100]!a}. Known: {', '.join(self._routes)}, GET /ws.")
                return Response(refusal(fault), 404)
            return self._routes[name](exchange)
        except Exception as error:
            fault = as_fault(error)  # type: ignore[assignment]
            return Response(refusal(fault, exchange.body), fault.status)
