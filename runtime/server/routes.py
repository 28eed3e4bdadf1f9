"""The HTTP routes."""

from __future__ import annotations

from collections.abc import Callable

import attrs
import orjson
from prometheus_client import CONTENT_TYPE_LATEST

from ...actors.core.actor import as_fault
from ...actors.core.pacing import to_json
from ...protocol.faults import Fault, InvalidRequest
from ...protocol.request import parse_request
from ...protocol.schema import protocol_schema
from ...protocol.wire import not_blank, structure
from ..action_parser import Usage, parse
from ..dispatch.dispatcher import Dispatcher
from . import files, openclaw_routes
from .exchange import Exchange, Response, Route
from .guard import Environ, Guard
from .live_view.routes import LiveView
from .pairing import Pairing
from .replies import refusal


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


@attrs.frozen
class _CommandLine:
    argv: list[str] = attrs.field(validator=not_blank)
    session: str
    stdin: str
    cwd: str


def cli(exchange: Exchange) -> Response:
    words = structure(exchange.json(), _CommandLine, InvalidRequest)
    try:
        invocation = parse(words.argv, words.session, words.stdin)
        try:
            outcome = exchange.run(parse_request(invocation.request | {"cwd": words.cwd}))[0].outcome
        except Fault as fault:
            outcome = fault
        assert outcome is not None
        shown = invocation.show(outcome)
    except Usage as usage:
        shown = usage.shown()
    return Response(to_json(dict(zip(("stdout", "stderr", "exit"), shown, strict=True))))


def metrics(exchange: Exchange) -> Response:
    return Response(exchange.dispatcher.metrics().exposition(), content_type=CONTENT_TYPE_LATEST)


class Routes:
    """The table of HTTP routes, with the guard and the dispatcher that they use."""

    def __init__(
        self,
        dispatcher: Dispatcher,
        guard: Guard,
        pairing: Pairing,
        stop: Callable[[], object],
        mcp: Route | None = None,
    ) -> None:
        self.dispatcher = dispatcher
        self.guard = guard
        self.pairing = pairing
        self.live_view = LiveView(dispatcher, guard)

        def stop_daemon(_exchange: Exchange) -> Response:
            stop()
            return Response(b'{"stopping":true}')

        self._routes: dict[str, Route] = {
            "POST /command": command,
            "GET /sessions": _report("list_sessions"),
            "GET /status": _report("status"),
            "GET /metrics": metrics,
            "POST /stop": stop_daemon,
            "POST /cli": cli,
            "POST /files": files.put,
            "GET /files": files.take,
            "POST /pair": pairing.begin,
            "GET /schema": lambda _exchange: Response(orjson.dumps(protocol_schema())),
            "POST /watch/ticket": self.live_view.ticket,
            **(dict.fromkeys(("POST /mcp", "GET /mcp", "DELETE /mcp"), mcp) if mcp else {}),
            **openclaw_routes.ROUTES,
        }

    def respond(self, environ: Environ) -> Response:
        exchange = Exchange(self.dispatcher, environ)
        name = f"{environ['REQUEST_METHOD']} {environ['PATH_INFO']}"
        try:
            # The extension has no token. Its code or its key stands in.
            if name == "POST /extension/pair":
                return self.pairing.finish(exchange)
            if name == "GET /extension":
                self.pairing.check(environ)
            self.guard.check_source(environ)
            if route := self.live_view.open_routes.get(name):
                return route(exchange)
            self.guard.check_token(environ)
            if name == "GET /ws":
                raise InvalidRequest("/ws takes a WebSocket handshake of version 13.")
            if name not in self._routes:
                fault = InvalidRequest(f"There is no route {name[:100]!a}. Known: {', '.join(self._routes)}, GET /ws.")
                return Response(refusal(fault), 404)
            return self._routes[name](exchange)
        except Exception as error:
            fault = as_fault(error)  # type: ignore[assignment]
            return Response(
                openclaw_routes.refusal(fault) if name in openclaw_routes.ROUTES else refusal(fault, exchange.body),
                fault.status,
            )
