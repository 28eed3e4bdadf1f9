"""The SessionActor: one for each session. Its mailbox is the session's queue, and it owns the SessionMemory.

It is the only actor that blocks on a page. While it does, its BrowserActor keeps the books of its tabs and takes its
priority commands.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ...protocol.budget import Interrupted
from ...protocol.command import Command
from ...protocol.faults import FrameUnavailable
from ..core.actor import Actor, Child, Message, as_fault
from ..drivers.interface import DocumentGone
from .context import SessionContext


class Turn(Message):
    """A place in the queue. It lets go of a command that expires there, and is then skipped."""

    __slots__ = ("command",)

    def __init__(self, command: Command) -> None:
        self.command: Command | None = command
        command.when_answered(self._vacate)

    def _vacate(self, _command: Command) -> None:
        self.command = None


def carry_out(session: SessionContext) -> None:
    """Perform a command's action, and answer the command however that ends."""
    command = session.command
    try:
        command.budget.check()
        result: Mapping[str, Any] = session.perform(command.request.action)
    except Interrupted as interruption:
        command.budget.cancel(interruption.reason)
    except DocumentGone:
        command.answer(FrameUnavailable("The page navigated or closed during the action. Look at it again."))
    except Exception as error:
        command.answer(as_fault(error))
    else:
        command.answer(result)


class SessionActor(Actor):
    """The actor of one session. It performs the commands in its mailbox, one at a time."""

    def __init__(self, me: Child, context_for: Callable[[Command], SessionContext]) -> None:
        super().__init__(me)
        self._context_for = context_for

    def receive(self, message: Message) -> None:
        if not isinstance(message, Turn):
            return super().receive(message)
        if (command := message.command) is not None:
            command.running = True
            carry_out(self._context_for(command))
        return None
