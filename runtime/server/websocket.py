"""`/ws`: many requests in flight on one socket, answered as they finish."""

from __future__ import annotations

from typing import Any

from ...actors.net.accepted import AcceptedSocket, MessageTooLarge
from ...protocol import limits
from ...protocol.budget import Budget
from ...protocol.command import Command
from ...protocol.faults import Fault, InvalidRequest
from ...protocol.request import parse_request
from ...protocol.wire import decode, too_large
from ..dispatcher import Dispatcher
from .replies import refusal


class Conversation:
    """One client. When it goes, so do its commands."""

    def __init__(self, dispatcher: Dispatcher, ws: AcceptedSocket) -> None:
        self._dispatcher = dispatcher
        self._ws = ws
        self._in_flight: dict[object, Budget] = {}

    def run(self) -> None:
        self._ws.limit = limits.REQUEST_BYTES
        self._ws.outbox.limit = 3 * limits.RESULT_BYTES
        try:
            for raw in self._ws.messages():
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
        self._ws.linger()

    def _handle(self, message: Any) -> None:
        if isinstance(message, dict) and message.keys() == {"cancel"}:
            if type(message["cancel"]) not in (str, int):
                raise InvalidRequest("`cancel` must be the id of a request.", field="cancel")
            # One that is not in flight has just been answered.
            if budget := self._in_flight.get(message["cancel"]):
                budget.cancel()
            return
        request = parse_request(message)
        key = object() if request.id is None else request.id
        if key in self._in_flight:
            raise InvalidRequest("`id` is in use by a request that has not been answered.", field="id")

        def on_answer(_command: Command, reply: bytes) -> None:
            del self._in_flight[key]
            self._ws.send(reply)

        self._in_flight[key] = Budget(request.timeout_ms)
        self._dispatcher.submit(request, self._in_flight[key], on_answer)
