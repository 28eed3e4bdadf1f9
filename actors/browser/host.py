"""The one interface behind which a BrowserActor's sessions do their work: in tabs here, or on another daemon."""

from __future__ import annotations

import abc
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from ...protocol.catalogue import Action
from ...protocol.catalogue.sessions import SessionClosed
from ...protocol.faults import Fault
from ..core.actor import Message
from ..core.future import Future
from ..drivers.interface import Connected
from ..session.context import SessionContext
from .registry import SessionRecord

C = TypeVar("C", bound=Connected)


class SessionHost(abc.ABC, Generic[C]):
    """A helper of the BrowserActor. Its methods run in that actor's turn, except `perform`."""

    def __init__(self) -> None:
        # Pending while the browser starts, and failed while it cannot be reached.
        self.link: Future[C] = Future()

    @property
    def connected(self) -> C | None:
        return self.link.result() if self.link.done and not self.link.error else None

    def link_changed(self, state: C | Fault | None) -> None:
        """Take in a new link, the reason for having none, or None while one may come."""
        if self.link.done or not isinstance(state, Connected):
            waiting, self.link = self.link, Future()
            if not waiting.done:
                waiting.follow(self.link)
        if isinstance(state, Fault):
            self.link.fail(state)
        elif state is not None:
            self.resume(state, self.link)

    @abc.abstractmethod
    def resume(self, connected: C, link: Future[C]) -> None:
        """Catch up with what happened while there was no link, and then settle `link`. Commands wait for that."""

    @abc.abstractmethod
    def receive(self, message: Message) -> bool:
        """Handle a message, and return whether it was one of this host's."""

    @abc.abstractmethod
    def perform(self, session: SessionContext, action: Action) -> Mapping[str, Any]:
        """Perform one action. This runs in the SessionActor."""

    @abc.abstractmethod
    def tab_ids(self, session: SessionRecord) -> list[str]: ...

    @abc.abstractmethod
    def end_session(self, session: SessionRecord) -> Future[SessionClosed]:
        """Close a session's own tabs, whatever their pages say, and release the borrowed ones."""

    def stop(self) -> None:
        """Let go of everything, because the BrowserActor has ended."""
