"""`/ws`: many requests in flight on one socket, answered as they finish."""

from __future__ import annotations

from typing import Any

import attrs
import gevent
import gevent.pool
import orjson

from ...actors.core.actor import as_fault
from ...actors.core.pacing import to_json
from ...actors.drivers.transport.websocket_server import AcceptedSocket, MessageTooLarge
from ...protocol import limits
from ...protocol.budget import Budget
from ...protocol.command import Command
from ...protocol.controls import parse_control
from ...protocol.faults import Busy, Fault, InvalidRequest
from ...protocol.request import parse_request, session_name
from ...protocol.wire import Between, decode, structure, too_large
from ..dispatch.dispatcher import Dispatcher
from .owners import Owners
from .replies import refusal

# A client this far behind gets no events until it has caught up, and then their number.
_BEHIND_BYTES = 1 << 20
_SUBSCRIPTIONS = 1024
_ATTENDING = 1024


@attrs.frozen
class _Subscription:
    subscribe: str | None = attrs.field(default=None, validator=session_name)
    unsubscribe: str | None = attrs.field(default=None, validator=session_name)
    id: str | int | None = None


@attrs.frozen
class _Claim:
    own: str | None = attrs.field(validator=session_name)
    grace_ms: int = attrs.field(default=0, validator=Between(0, 3_600_000))


@attrs.frozen
class _Relayed:
    """A person's request from the live view of a daemon that has this one as its node."""

    id: int
    session: str
    control: str
    args: dict[str, Any] = attrs.field(repr=False)
    timeout_ms: int = attrs.field(validator=Between(1, limits.MAX_TIMEOUT_MS))
    browser: str | None = None


class WebSocketClient:
    """One client's WebSocket connection. Its commands are aborted when it closes."""

    def __init__(self, dispatcher: Dispatcher, owners: Owners, ws: AcceptedSocket) -> None:
        self._owners = owners
        # Claims hold this token and not the connection, so that they do not keep its buffers alive.
        self._identity = object()
        self._dispatcher = dispatcher
        self._ws = ws
        self._in_flight: dict[object, Budget] = {}
        self._attending = gevent.pool.Pool(_ATTENDING)
        # The sessions that it has subscribed to, and how many of their events it has missed.
        self._missed: dict[str, int] = {}

    def run(self) -> None:
        self._ws.limit = limits.REQUEST_BYTES
        self._ws.outbox.limit = 3 * limits.RESULT_BYTES
        try:
            for raw in self._ws.messages():
                # A client that does not read its replies is not read either.
                if self._ws.outbox.backlog > limits.RESULT_BYTES:
                    self._ws.outbox.flush(None)
                message = None
                try:
                    message = decode(raw)
                    self._handle(message)
                except Fault as fault:
                    self._ws.send(refusal(fault, message))
        except MessageTooLarge:
            self._ws.send(refusal(too_large()))
            self._ws.close(1009)
        finally:
            for budget in tuple(self._in_flight.values()):
                budget.cancel()
            for session in self._missed:
                self._dispatcher.env.events.unsubscribe(session, self._on_event)
            self._owners.left(self._identity)
        self._ws.linger()

    def _on_event(self, event: dict[str, Any]) -> None:
        session = event["session"]
        if self._ws.outbox.backlog > _BEHIND_BYTES:
            self._missed[session] += 1
            if self._missed[session] == 1:
                gevent.spawn(self._report_missed, session)
        else:
            self._ws.send(orjson.dumps(event))

    def _report_missed(self, session: str) -> None:
        self._ws.outbox.flush(None)
        if count := self._missed.get(session):
            self._missed[session] = 0
            self._ws.send(orjson.dumps({"event": "dropped", "session": session, "count": count}))

    def _subscribe(self, message: _Subscription) -> None:
        events, session = self._dispatcher.env.events, message.subscribe or message.unsubscribe or ""
        if message.subscribe and session not in self._missed:
            if len(self._missed) >= _SUBSCRIPTIONS:
                raise Busy(f"A connection takes {_SUBSCRIPTIONS} subscriptions.", limit="subscriptions")
            self._missed[session] = 0
            events.subscribe(session, self._on_event)
        elif message.unsubscribe and self._missed.pop(session, None) is not None:
            events.unsubscribe(session, self._on_event)
        if message.id is not None:
            self._ws.send(
                orjson.dumps({"id": message.id, "result": {"subscribed": session in self._missed}, "elapsedMs": 0})
            )

    def _attend(self, message: _Relayed) -> None:
        try:
            control = parse_control(message.control, message.args)
            result = self._dispatcher.attend(message.session, control, Budget(message.timeout_ms))
            self._ws.send(to_json({"id": message.id, "result": result}))
        except Exception as error:
            self._ws.send(refusal(as_fault(error), {"id": message.id}))

    def _handle(self, message: Any) -> None:
        if isinstance(message, dict) and message.keys() == {"cancel"}:
            if type(message["cancel"]) not in (str, int):
                raise InvalidRequest("`cancel` must be the id of a request.", field="cancel")
            # A request that is not in flight has just been answered.
            if budget := self._in_flight.get(message["cancel"]):
                budget.cancel()
            return
        if isinstance(message, dict) and message.keys() & {"subscribe", "unsubscribe"}:
            return self._subscribe(structure(message, _Subscription, InvalidRequest))
        if isinstance(message, dict) and "own" in message:
            claim = structure(message, _Claim, InvalidRequest)
            return self._owners.claim(claim.own or "", self._identity, claim.grace_ms)
        if isinstance(message, dict) and "control" in message:
            self._attending.spawn(self._attend, structure(message, _Relayed, InvalidRequest))
            return None
        request = parse_request(message)
        key = object() if request.id is None else request.id
        if key in self._in_flight:
            raise InvalidRequest("`id` is in use by a request that has not been answered.", field="id")

        def on_answer(_command: Command, reply: bytes) -> None:
            del self._in_flight[key]
            self._ws.send(reply)

        self._in_flight[key] = Budget(request.timeout_ms)
        self._dispatcher.submit(request, self._in_flight[key], on_answer)
