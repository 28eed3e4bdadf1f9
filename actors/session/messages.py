"""How a session reaches its BrowserActor: the messages that it may send, and the view that it may read."""

from __future__ import annotations

from typing import Protocol

import attrs

from ...protocol.budget import Budget
from ..core.actor import Question
from ..drivers.interface import BrowserDriver
from ..drivers.remote_daemon import RemoteDaemon
from ..tab.state import TabView
from .memory import SessionMemory


@attrs.frozen
class SessionTabs:
    """A session's tabs as they were at a moment, in the order in which they were opened or borrowed."""

    tabs: tuple[TabView, ...]
    current: str | None
    group_title: str


class TabFinder(Protocol):
    """A session's read-only window on the registry. Reading needs no message, because it never waits."""

    @property
    def awaits_tabs(self) -> bool:
        """Whether its tabs went with a lost link, and may come back with the next one."""

    def all_tabs(self) -> SessionTabs: ...

    def find(self, tab_id: str | None) -> TabView:
        """Return that tab, or with None the current one. Raises the fault that says why there is none."""


@attrs.frozen
class AcquireTab(Question[TabView]):
    """A request to open a tab, or with `borrow` to take one that is open, and to make it current."""

    session: SessionMemory
    budget: Budget
    borrow: str | None = None
    window: bool = False
    group_title: str | None = None


@attrs.frozen
class OpenSpareTab(Question[TabView]):
    """A request for a tab in the session's cookie jar that the caller never sees. It closes when `budget` ends."""

    session: SessionMemory
    budget: Budget


@attrs.frozen
class SelectTab(Question[TabView]):
    """A request to make one of the session's tabs current."""

    session: SessionMemory
    tab_id: str


@attrs.frozen
class NeedDriver(Question[BrowserDriver]):
    """A request that is answered once the browser is connected, and the mailbox has reached this point."""


@attrs.frozen
class NeedDaemon(Question[RemoteDaemon]):
    """A request that is answered once the other daemon, which has the session's browser, is connected."""
