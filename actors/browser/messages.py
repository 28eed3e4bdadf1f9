"""What the Supervisor may ask of a BrowserActor, and the frozen views that it gets back."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from ...protocol.budget import Budget
from ...protocol.catalogue.sessions import BrowserInfo, SessionInfo
from ...protocol.command import Command
from ...protocol.faults import Fault
from ...protocol.masking import Masker
from ..core.actor import Message, Question
from ..session.memory import SessionMemory
from ..tab.state import TabView


@attrs.frozen
class Admission:
    """Whether a command got a slot, and the name of a session that was ended to make room for its own."""

    admitted: bool
    gave_way: str | None = None


@attrs.frozen
class Admit(Question[Admission]):
    """A request to give a command a slot, and to begin its session if need be. It is answered at once."""

    command: Command
    memory: SessionMemory

    def refuse(self, fault: Fault) -> None:
        self.command.answer(fault)
        self.reply.set(Admission(False))


@attrs.frozen
class SessionView:
    """One session as it was at a moment. `secrets` is for masking what is shown of it."""

    info: SessionInfo
    tabs: tuple[TabView, ...]
    mailbox_depth: int
    secrets: Masker


@attrs.frozen
class BrowserView:
    """One browser and its sessions as they were at a moment."""

    info: BrowserInfo
    counts_as_connected: bool
    sessions: tuple[SessionView, ...]
    mailbox_depth: int

    @property
    def mailboxes(self) -> Iterator[tuple[str, int]]:
        """Each actor's kind, and how many messages wait for it."""
        yield "browser", self.mailbox_depth
        for session in self.sessions:
            yield "session", session.mailbox_depth
            yield from (("tab", tab.actor.mailbox_depth) for tab in session.tabs)


@attrs.frozen
class Describe(Question[BrowserView]):
    """A request for a view. It brings the browser's name, because the Supervisor owns that and can change it."""

    name: str


@attrs.frozen
class ListTitles(Question[dict[str, str]]):
    """A request for each tab's title, by its id. Only the browser knows those, so the answer takes a moment."""

    budget: Budget


@attrs.frozen
class CloseIfIdle(Question[list[str]]):
    """A request to end the sessions that have reached the idle limit. It is answered with their names."""


@attrs.frozen
class Shutdown(Message):
    """A request to end every session, let go of the browser and stop."""

    budget: Budget
