"""The registry of one browser: its sessions, their unanswered commands, and which session holds which tab.

The BrowserActor owns it. A SessionActor could not keep these books itself, because popups, closings and priority
commands arrive while it is blocked. Others get only frozen views. The one change that needs no message is that a
command's answer frees its slot, so a command that expires in the queue stops counting at once. No method here waits.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from typing import NoReturn

import attrs

from ...protocol import limits
from ...protocol.budget import Reason
from ...protocol.catalogue import Lane
from ...protocol.command import Command
from ...protocol.faults import Busy, NoTab, TabBusy, TabMissing
from ..core.actor import Child, Restarts
from ..core.future import Future
from ..session.memory import SessionMemory
from ..session.messages import SessionTabs
from ..tab.state import TabState, TabView


@attrs.define(eq=False)
class TabRecord:
    """The registry's entry for a held tab. `state` is its TabActor's, and is only read here."""

    state: TabState
    actor: Child = attrs.field(init=False)
    restarts: Restarts = attrs.field(factory=Restarts)
    grouped: Future[bool] | None = None

    @property
    def id(self) -> str:
        return self.state.driver.id

    @property
    def borrowed(self) -> bool:
        return self.state.borrowed

    def view(self) -> TabView:
        state = self.state
        return TabView(self.id, self.actor, state.borrowed, state.driver.main.url, state.trouble, self.grouped)


@attrs.define(eq=False)
class SessionRecord:
    """The registry's entry for a session. `memory` is its SessionActor's, and is only read here."""

    memory: SessionMemory
    actor: Child = attrs.field(init=False)
    restarts: Restarts = attrs.field(factory=Restarts)
    # Its unanswered commands in arrival order: those that wait their turn, and those that skip the queue.
    queue: list[Command] = attrs.field(factory=list)
    urgent: list[Command] = attrs.field(factory=list)
    # Its tabs in the order in which they were opened or borrowed, and how many more are on their way.
    tabs: dict[str, TabRecord] = attrs.field(factory=dict)
    arriving: int = 0
    current: str | None = None
    group_title: str = attrs.Factory(lambda self: self.name, takes_self=True)
    # Set while its tabs have gone with a lost link, and may come back with the next one.
    awaits_tabs: bool = False
    last_active: float = attrs.field(factory=time.monotonic)
    closed: bool = False

    @property
    def name(self) -> str:
        return self.memory.name

    @property
    def idle_s(self) -> float:
        return 0.0 if self.queue or self.urgent else time.monotonic() - self.last_active


def _busy(limit: str, size: int, advice: str) -> NoReturn:
    raise Busy(f"The limit of {size} {limit.replace('_', ' ')} is reached. {advice}", limit=limit, size=size)


class Registry:
    """The sessions of one browser, and the limits on them."""

    def __init__(self) -> None:
        self.sessions: dict[str, SessionRecord] = {}
        # The session that holds each tab.
        self.owners: dict[str, SessionRecord] = {}
        self.queued = 0
        self.urgent = 0

    # Commands

    def one_to_give_way(self, name: str, has_tabs: Callable[[SessionRecord], object]) -> SessionRecord | None:
        """At the limit, pick the longest idle session that has nothing to lose, to make room for a new one."""
        if name in self.sessions or len(self.sessions) < limits.SESSIONS_PER_BROWSER:
            return None
        idle = (each for each in self.sessions.values() if not (each.queue or each.urgent or each.arriving))
        empty = (each for each in idle if each.memory.is_blank and not (each.awaits_tabs or has_tabs(each)))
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
        owner = session or self.sessions.setdefault(name, SessionRecord(memory))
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

    def arrived(self, session: SessionRecord, reserved: str | None, tab: TabRecord | None) -> None:
        session.arriving -= 1
        if reserved is not None:
            del self.owners[reserved]
        if tab is not None:
            self.owners[tab.id] = session
            session.tabs[tab.id] = tab

    def drop(self, session: SessionRecord, tab: TabRecord) -> None:
        if session.tabs.get(tab.id) is not tab:
            return
        del session.tabs[tab.id], self.owners[tab.id]
        if session.current == tab.id:
            # After `close_tab`, the tab opened last, else the one borrowed last. Any other loss leaves none,
            # so that the next command cannot land in a tab that its sender did not mean.
            heirs = sorted(session.tabs.values(), key=lambda other: not other.borrowed)
            session.current = heirs[-1].id if tab.state.closing and heirs else None


@attrs.frozen
class SessionReader:
    """The `TabFinder` that a SessionActor gets. It gives out only frozen views."""

    _registry: Registry
    _session: SessionRecord

    @property
    def awaits_tabs(self) -> bool:
        return self._session.awaits_tabs

    def all_tabs(self) -> SessionTabs:
        session = self._session
        return SessionTabs(tuple(tab.view() for tab in session.tabs.values()), session.current, session.group_title)

    def find(self, tab_id: str | None) -> TabView:
        session, lost = self._session, self._session.memory.lost
        if lost.pending and not session.tabs and tab_id not in self._registry.owners:
            raise NoTab(lost.advice, **lost.details)
        if tab_id is None:
            if session.current is None:
                raise NoTab("The session has no current tab. Use `navigate`, or `list_tabs` and `switch_tab`.")
            return session.tabs[session.current].view()
        if tab_id in session.tabs:
            return session.tabs[tab_id].view()
        starting = [tab for whole, tab in session.tabs.items() if whole.startswith(tab_id)]
        if len(tab_id) == limits.SHORT_TAB_ID and len(starting) == 1:
            return starting[0].view()
        if tab_id in self._registry.owners:
            raise _held_elsewhere(tab_id)
        raise TabMissing(f"The session has no tab {tab_id[:64]!r}. `list_tabs` shows those it has.", tabId=tab_id[:64])


def _held_elsewhere(tab_id: str) -> TabBusy:
    return TabBusy("Another session holds that tab. It is free once that session has closed.", tabId=tab_id)
