"""The socket of one window of the live view. The window asks for all that it shows, so a hidden one costs nothing."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import Any

import attrs
import gevent
import gevent.pool
from greenlet import greenlet

from ....actors.core.actor import CLEANUP_MS, as_fault
from ....actors.core.pacing import to_json
from ....actors.drivers.transport.websocket_server import AcceptedSocket, MessageTooLarge
from ....protocol import limits
from ....protocol.budget import Budget
from ....protocol.controls import CONTROLS, AnswerDialog, LetGo, Look, parse_control
from ....protocol.faults import Busy, Fault, Forbidden, InvalidRequest, StateMismatch, Unauthorized
from ....protocol.wire import decode, structure
from ...dispatch.dispatcher import Dispatcher
from ..replies import refusal
from .access import Grant
from .overview import Overview

_UNANSWERED = 256
_LOOK_MS = 4000
# The first key starts Playwright, which has the key map.
_INPUT_MS = 10_000


@attrs.frozen
class _Message:
    id: int
    ask: str
    session: str = ""
    args: dict[str, Any] = attrs.field(factory=dict, repr=False)


@attrs.frozen
class _Number:
    number: int = 0


class Window:
    """One window's connection. `holder` is the window's own name for itself, which it keeps over a reload."""

    def __init__(self, dispatcher: Dispatcher, ws: AcceptedSocket, grant: Grant, holder: str) -> None:
        self._dispatcher = dispatcher
        self._desk = dispatcher.env.help_desk
        self._ws = ws
        self._request = grant.request
        self._holder = holder
        self._overview = Overview(dispatcher, holder)
        self._workers = gevent.pool.Group()
        # Requests that change something take turns, so that keys arrive in order, and all before a handing back.
        # Each waits for the worker of the one before it. A lock would let a newcomer overtake those that wait.
        self._last_in_turn: greenlet | None = None

    def run(self) -> None:
        self._ws.limit = limits.REQUEST_BYTES
        self._ws.outbox.limit = limits.RESULT_BYTES
        for session in self._desk.held_by(self._holder):
            self._desk.renew(session)
        try:
            with contextlib.suppress(MessageTooLarge):
                for raw in self._ws.messages():
                    self._take(raw)
        finally:
            self._desk.window_gone(self._holder)

    def _take(self, raw: bytes) -> None:
        given = None
        try:
            message = structure(given := decode(raw), _Message, InvalidRequest)
            if len(self._workers) >= _UNANSWERED:
                raise Busy("The page has not yet taken the earlier input.", limit="live_view")
            self._workers.spawn(self._answer, message)
        except Fault as fault:
            self._ws.send(refusal(fault, given))

    def _answer(self, message: _Message) -> None:
        try:
            reply = to_json({"id": message.id, "result": self._perform(message)})
        except Exception as error:
            reply = refusal(as_fault(error), {"id": message.id})
        self._ws.send(reply)

    def _check_link(self, message: _Message) -> None:
        """A help link is good for its own session's tabs, and only while the request is open."""
        if self._request is None:
            return
        if self._request.ended.done:
            raise Unauthorized("This request for help is over. You can close this window.")
        if message.session != self._request.session or message.ask not in {"session", "take", "hand_back", *CONTROLS}:
            raise Forbidden("This link is only for helping one session.")

    def _perform(self, message: _Message) -> Mapping[str, Any]:
        self._check_link(message)
        session = message.session
        match message.ask:
            case "sessions":
                return self._overview.everything()
            case "session":
                after = structure(message.args, _Number, InvalidRequest).number
                facts = self._overview.session(session)
                return facts if self._request else facts | self._overview.history(session, after)
            case "cancel":
                return self._cancel(session, structure(message.args, _Number, InvalidRequest).number)
            case "close":
                return self._close(session)
            case name if name in CONTROLS and CONTROLS[name].only_looks:
                return self._dispatcher.attend(session, parse_control(name, message.args), Budget(_LOOK_MS))
        budget = Budget(_INPUT_MS)
        before, self._last_in_turn = self._last_in_turn, gevent.getcurrent()
        gevent.joinall([before] if before else [])
        self._check_link(message)
        return self._act(message, budget)

    def _act(self, message: _Message, budget: Budget) -> Mapping[str, Any]:
        desk, session = self._desk, message.session
        if message.ask == "take":
            # This raises for a session that has ended.
            self._dispatcher.attend(session, Look(), budget)
            desk.take(session, self._holder, lambda: self._let_go(session))
            if self._ws.closed:
                desk.window_gone(self._holder)
            return {}
        if message.ask == AnswerDialog.name and session not in desk.holds:
            # An agent is not paused for this alone.
            self._dispatcher.attend(session, parse_control(message.ask, message.args), budget)
            self._dispatcher.env.timelines.note(session, "A person answered a dialog.")
            self._let_go(session)
            return {}
        if session not in desk.held_by(self._holder):
            raise StateMismatch("You do not have control of this session. Take over first.")
        if message.ask == "hand_back":
            self._let_go(session)
            desk.hand_back(session)
            return {}
        if not self._ws.closed:
            desk.renew(session)
        return self._dispatcher.attend(session, parse_control(message.ask, message.args), budget)

    def _let_go(self, session: str) -> None:
        with contextlib.suppress(Fault):
            self._dispatcher.attend(session, LetGo(), Budget(CLEANUP_MS))

    def _cancel(self, session: str, number: int) -> dict[str, Any]:
        for command, its_number in self._dispatcher.in_flight.items():
            if (its_number, command.request.session) == (number, session):
                self._dispatcher.env.timelines.note(session, f"A person cancelled {command.request.action.action}.")
                command.budget.cancel()
                return {}
        raise StateMismatch("That command had already ended. Nothing was cancelled.")

    def _close(self, session: str) -> Mapping[str, Any]:
        if isinstance(outcome := self._dispatcher.close_session(session), Fault):
            raise outcome
        return {}
