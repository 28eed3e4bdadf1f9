"""One browser's books: its sessions, the commands they have been admitted, and who holds which tab.

The BrowserActor writes them. A SessionActor reads its own entry, which it could not keep itself: popups,
closings and priority messages arrive while it is blocked. No method here waits, so each is atomic.
"""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Iterator
from typing import Literal, NoReturn

import attrs

from ...protocol import limits
from ...protocol.budget import Reason
from ...protocol.catalogue import Lane
from ...protocol.catalogue.options import SessionOptions
from ...protocol.catalogue.results import DownloadInfo
from ...protocol.catalogue.sessions import SessionInfo
from ...protocol.command import Command
from ...protocol.faults import Busy, NoTab, TabBusy, TabMissing
from ...protocol.secrets import Secrets
from ..core.actor import Child, Restarts
from ..core.future import Future
from ..drivers.interface import TabDriver
from ..services.request_filters import RequestFilter


@attrs.define(eq=False)
class SessionMemory:
    """What a session keeps even when its BrowserActor is restarted."""

    browser: str
    options: SessionOptions = attrs.field(factory=SessionOptions)
    next_ref: int = 1
    preset: RequestFilter | None = None
    secrets: Secrets = attrs.field(factory=Secrets)


@attrs.define(eq=False)
class HeldTab:
    driver: TabDriver
    borrowed: bool
    actor: Child = attrs.field(init=False)
    restarts: Restarts = attrs.field(factory=Restarts)
    grouped: Future[bool] | None = None
    # `close_tab` was asked for, though the page may still be asking its user.
    closing: bool = False
    unresponsive: bool = False
    # Downloads that no result has reported as finished.
    downloads: deque[Future[DownloadInfo]] = attrs.field(factory=lambda: deque(maxlen=32))

    @property
    def id(self) -> str:
        return self.driver.id

    @property
    def state(self) -> Literal["dialog", "unresponsive", "crashed"] | None:
        """What keeps its page from being used."""
        if self.driver.crashed:
            return "crashed"
        return "unresponsive" if self.unresponsive else "dialog" if self.driver.dialog else None

    def missing(self) -> TabMissing:
        return TabMissing("The tab has closed. `list_tabs` shows the others.", tabId=self.id)


@attrs.define(eq=False)
class SessionRecord:
    name: str
    memory: SessionMemory
    actor: Child = attrs.field(init=False)
    restarts: Restarts = attrs.field(factory=Restarts)
    # Unanswered commands, in arrival order.
    queue: list[Command] = attrs.field(factory=list)
    urgent: list[Command] = attrs.field(factory=list)
    running: Command | None = None
    # In the order in which they were opened or borrowed.
    tabs: dict[str, HeldTab] = attrs.field(factory=dict)
    # Those that a node holds for it.
    remote_tabs: dict[str, None] = attrs.field(factory=dict)
    arriving: int = 0
    current: str | None = None
    group_title: str = attrs.Factory(lambda self: self.name, takes_self=True)
    last_active: float = attrs.field(factory=time.monotonic)
    closed: bool = False
    # Its tabs went with a lost link, and may come back with the next one.
    awaits_tabs: bool = False

    @property
    def holds_nothing(self) -> bool:
        """Whether ending it would lose nothing: it has no tab, command or option."""
        busy = self.queue or self.urgent or self.tabs or self.remote_tabs or self.arriving or self.awaits_tabs
        return not busy and self.memory.options == SessionOptions() and self.memory.preset is None

    @property
    def idle_s(self) -> float:
        return 0.0 if self.queue or self.urgent else time.monotonic() - self.last_active

    def describe(self) -> SessionInfo:
        running = self.running if self.running in self.queue else None
        return {
            "session": self.name,
            "browser": self.memory.browser,
            "tabs": [*self.tabs, *self.remote_tabs],
            "currentTab": self.current,
            "running": None
            if running is None
            else {
                "id": running.id,
                "action": running.request.action.action,
                "timeoutMs": running.request.timeout_ms,
                "remainingMs": round(running.budget.remaining_ms()),
            },
            "queued": len(self.queue) - (running is not None),
            "idleMs": round(self.idle_s * 1000),
        }


def _busy(limit: str, size: int, advice: str) -> NoReturn:
    raise Busy(f"The limit of {size} {limit.replace('_', ' ')} is reached. {advice}", limit=limit, size=size)


class Registry:
    def __init__(self, *, forwards: bool = False) -> None:
        # The browser is another daemon's, which keeps the books of its tabs.
        self.forwards = forwards
        self.sessions: dict[str, SessionRecord] = {}
        self.owners: dict[str, SessionRecord] = {}
        self.queued = 0
        self.urgent = 0

    # Commands

    def one_to_give_way(self, name: str) -> SessionRecord | None:
        """At the limit, pick the longest idle session that holds nothing, to make room for a new one."""
        if name in self.sessions or len(self.sessions) < limits.SESSIONS_PER_BROWSER:
            return None
        empty = (session for session in self.sessions.values() if session.holds_nothing)
        return min(empty, key=lambda session: session.last_active, default=None)

    def admit(self, command: Command, memory: SessionMemory) -> SessionRecord:
        """Take a slot, and begin the session if need be. A refusal changes nothing."""
        name, priority = command.request.session, command.request.action.lane is Lane.PRIORITY
        session = self.sessions.get(name)
        everything = limits.COMMANDS_PER_BROWSER + limits.PRIORITY_SLOTS
        later = "Send it again when one has been answered."
        if session is None and len(self.sessions) >= limits.SESSIONS_PER_BROWSER:
            _busy("sessions_per_browser", limits.SESSIONS_PER_BROWSER, "Close a session first.")
        if not priority and session and len(session.queue) >= limits.COMMANDS_PER_SESSION:
            _busy("commands_per_session", limits.COMMANDS_PER_SESSION, later)
        if not priority and self.queued >= limits.COMMANDS_PER_BROWSER:
            _busy("commands_per_browser", limits.COMMANDS_PER_BROWSER, later)
        if self.queued + self.urgent >= everything:
            _busy("commands_per_browser", everything, later)
        owner = session or self.sessions.setdefault(name, SessionRecord(name, memory))
        lane = owner.urgent if priority else owner.queue

        def count(change: int) -> None:
            self.urgent += change * priority
            self.queued += change * (not priority)

        def release(_command: Command) -> None:
            lane.remove(command)
            count(-1)
            owner.last_active = time.monotonic()

        lane.append(command)
        count(1)
        command.when_answered(release)
        return owner

    def commands(self) -> Iterator[Command]:
        for session in tuple(self.sessions.values()):
            yield from (*session.queue, *session.urgent)

    def end(self, session: SessionRecord) -> None:
        """Its name is free at once. Its tabs stay its own until each is dropped."""
        session.closed = True
        del self.sessions[session.name]
        for command in tuple(session.queue):
            command.budget.cancel(Reason.SESSION_CLOSED)

    # Tabs

    def reserve(self, session: SessionRecord, tab_id: str | None) -> None:
        """Make room for a tab that is on its way. `arrived` must follow."""
        if tab_id in self.owners:
            raise _held_elsewhere(str(tab_id))
        if len(session.tabs) + session.arriving >= limits.TABS_PER_SESSION:
            _busy("tabs_per_session", limits.TABS_PER_SESSION, "Close a tab first.")
        session.arriving += 1
        if tab_id is not None:
            self.owners[tab_id] = session

    def arrived(self, session: SessionRecord, reserved: str | None, tab: HeldTab | None) -> None:
        session.arriving -= 1
        if reserved is not None:
            del self.owners[reserved]
        if tab is not None:
            self.owners[tab.id] = session
            session.tabs[tab.id] = tab

    def drop(self, session: SessionRecord, tab: HeldTab) -> None:
        if session.tabs.get(tab.id) is not tab:
            return
        del session.tabs[tab.id], self.owners[tab.id]
        if session.current == tab.id:
            # After `close_tab`, the tab opened last, else the one borrowed last. Any other loss leaves none,
            # so that the next command cannot land in a tab that its sender did not mean.
            heirs = sorted(session.tabs.values(), key=lambda other: not other.borrowed)
            session.current = heirs[-1].id if tab.closing and heirs else None

    def find(self, session: SessionRecord, tab_id: str | None) -> HeldTab:
        if tab_id is None:
            if session.current is None:
                raise NoTab("The session has no current tab. Use `navigate`, or `list_tabs` and `switch_tab`.")
            return session.tabs[session.current]
        if tab_id in session.tabs:
            return session.tabs[tab_id]
        if tab_id in self.owners:
            raise _held_elsewhere(tab_id)
        raise TabMissing(f"The session has no tab {tab_id[:64]!r}. `list_tabs` shows those it has.", tabId=tab_id[:64])


def _held_elsewhere(tab_id: str) -> TabBusy:
    return TabBusy("Another session holds that tab. It is free once that session has closed.", tabId=tab_id)
