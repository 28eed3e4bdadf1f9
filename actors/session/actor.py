"""The actor of one session. Its mailbox is the session's queue, and it is the only actor that blocks on a page."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...protocol.budget import Interrupted
from ...protocol.command import Command
from ...protocol.faults import FrameUnavailable
from ..browser.registry import Registry, SessionRecord
from ..core.actor import Actor, Child, Message, as_fault
from ..core.future import Future
from ..drivers.interface import DocumentGone
from ..services.environment import Environment
from .context import SessionContext


class Turn(Message):
    """A place in the queue. It lets go of a command that expires there, and is then skipped."""

    __slots__ = ("command",)

    def __init__(self, command: Command) -> None:
        self.command: Command | None = command
        command.when_answered(self._vacate)

    def _vacate(self, _command: Command) -> None:
        self.command = None


def fail(command: Command, error: BaseException) -> None:
    if isinstance(error, Interrupted):
        command.budget.cancel(error.reason)
    elif isinstance(error, DocumentGone):
        command.answer(FrameUnavailable("The page navigated or closed during the action. Look at it again."))
    else:
        command.answer(as_fault(error))


def answer_from(reply: Future[Any], command: Command) -> None:
    reply.when_done(lambda: fail(command, reply.error) if reply.error else command.answer(reply.result()))


def carry_out(scope: SessionContext) -> None:
    command = scope.command
    try:
        command.budget.check()
        result: Mapping[str, Any] = scope.perform(command.request.action)
    except Exception as error:
        fail(command, error)
    else:
        command.answer(result)


class SessionActor(Actor):
    def __init__(self, me: Child, env: Environment, browser: Child, registry: Registry, session: SessionRecord) -> None:
        super().__init__(me)
        self._env = env
        self._browser = browser
        self._registry = registry
        self._session = session

    def receive(self, message: Message) -> None:
        if not isinstance(message, Turn):
            return super().receive(message)
        if (command := message.command) is None:
            return None
        self._session.running = command
        carry_out(SessionContext(self._env, self._browser, self._registry, self._session, command))
        self._session.running = None
        return None
