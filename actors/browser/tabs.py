"""The host of sessions whose browser this runtime drives. It opens, borrows, adopts and lets go of their tabs.

It is a part of the BrowserActor, and the only code that changes who holds a tab. Whatever has to wait for the browser
runs in a worker. Workers, drivers and exiting TabActors change nothing themselves: each tells the BrowserActor one of
the messages below, and the change is made in that actor's turn.
"""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Mapping
from typing import Any

import attrs
import gevent

from ...protocol.budget import Budget, Interrupted, Reason
from ...protocol.catalogue import Action
from ...protocol.catalogue.options import SessionOptions
from ...protocol.catalogue.sessions import SessionClosed
from ...protocol.faults import Busy, Fault, TabMissing
from ..core.actor import CLEANUP_MS, Child, Message
from ..core.future import Future
from ..drivers.interface import BrowserDriver, DocumentGone, TabDriver, TabEvent, TabSetup
from ..services import artifacts
from ..services.conditions import Conditions
from ..services.environment import Environment
from ..services.request_filters import filters_for
from ..session.context import SessionContext
from ..session.messages import AcquireTab, OpenSpareTab, SelectTab
from ..tab.actor import Retire, TabActor
from ..tab.state import TabState
from ..tab.watcher import TabWatcher
from .host import SessionHost
from .keeper import Keeper
from .messages import ListTitles
from .registry import Registry, SessionReader, SessionRecord, TabRecord

log = logging.getLogger("tabwarden.actors")

# Opening is not cut short by its command's end: a half-opened tab would belong to nobody.
_OPEN_MS = 60_000


@attrs.frozen
class PopupOpened(Message):
    """The news that a held tab has opened another."""

    opener: TabDriver
    popup: TabDriver


@attrs.frozen
class _TabArrived(Message):
    session: SessionRecord
    ask: AcquireTab | OpenSpareTab
    outcome: TabDriver | Exception


@attrs.frozen
class _TabClosed(Message):
    session: SessionRecord
    tab: TabRecord
    link_lost: bool


@attrs.frozen
class _TabActorExited(Message):
    session: SessionRecord
    tab: TabRecord


@attrs.frozen
class _LostTab:
    session: SessionRecord
    tab: TabRecord
    was_current: bool


@attrs.frozen
class _TabsRegained(Message):
    browser: BrowserDriver
    link: Future[BrowserDriver]
    tabs: list[tuple[_LostTab, TabDriver | None]]


def _let_go(driver: TabDriver, *, borrowed: bool) -> None:
    driver.release() if borrowed else driver.close(ask=False)


class TabHost(SessionHost[BrowserDriver]):
    """Keeps the tabs of one browser, and supervises their actors.

    With `survives`, the browser keeps its tabs when the link is cut, and their sessions get them back.
    """

    def __init__(self, browser: Child, env: Environment, registry: Registry, keeper: Keeper, *, survives: bool) -> None:
        super().__init__()
        self._browser = browser
        self._env = env
        self._registry = registry
        self._keeper = keeper
        self._survives = survives
        self._lost: list[_LostTab] = []
        self._with_actors: set[TabRecord] = set()

    def receive(self, message: Message) -> bool:
        match message:
            case AcquireTab() | OpenSpareTab() | SelectTab():
                self._take_request(message)
            case _TabArrived(session, AcquireTab() as ask, outcome):
                self._acquired(session, ask, outcome)
            case _TabArrived(session, OpenSpareTab() as spare, outcome):
                self._hold_spare(session, spare, outcome)
            case PopupOpened(opener, popup):
                self._adopt(opener, popup)
            case _TabClosed(session, tab, link_lost):
                self._drop(session, tab, link_lost=link_lost)
            case _TabActorExited(session, tab):
                self._restart(session, tab)
            case _TabsRegained():
                self._hold_again(message)
            case ListTitles():
                gevent.spawn(self._list_titles, message, self.connected)
            case _:
                return False
        return True

    def perform(self, session: SessionContext, action: Action) -> Mapping[str, Any]:
        return self._keeper.perform(session, action)

    def tab_ids(self, session: SessionRecord) -> list[str]:
        return list(session.tabs)

    @staticmethod
    def _list_titles(ask: ListTitles, browser: BrowserDriver | None) -> None:
        with contextlib.suppress(Interrupted, DocumentGone):
            ask.reply.set({tab.id: tab.title for tab in browser.tabs(ask.budget).values()} if browser else {})
        ask.reply.set({})

    # Taking tabs

    def _take_request(self, ask: AcquireTab | OpenSpareTab | SelectTab) -> None:
        session = self._registry.sessions.get(ask.session.name)
        if session is None or session.memory is not ask.session:
            return ask.reply.fail(Interrupted(Reason.SESSION_CLOSED))
        try:
            if isinstance(ask, SelectTab):
                tab = SessionReader(self._registry, session).find(ask.tab_id)
                session.current = tab.id
                ask.reply.set(tab)
                return None
            if isinstance(ask, AcquireTab):
                self._registry.reserve(session, ask.borrow)
            gevent.spawn(self._fetch, session, ask, self.link)
        except Fault as fault:
            ask.refuse(fault)
        return None

    def _setup(self, session: SessionRecord, *, borrowed: bool) -> TabSetup:
        options, preset = (SessionOptions(), None) if borrowed else (session.memory.options, session.memory.preset)
        conditions = Conditions() if borrowed else session.memory.ledgers.conditions
        return TabSetup(session, options, filters_for(self._env.settings, preset), borrowed, conditions)

    def _fetch(self, session: SessionRecord, ask: AcquireTab | OpenSpareTab, link: Future[BrowserDriver]) -> None:
        outcome: TabDriver | Exception
        try:
            browser = link.wait(ask.budget)
            borrowed = isinstance(ask, AcquireTab) and ask.borrow is not None
            self._keeper.before_tab(session, browser, self._setup(session, borrowed=borrowed), ask.budget)
            if isinstance(ask, OpenSpareTab):
                setup = TabSetup(session, attrs.evolve(session.memory.options, init_scripts=None), [])
                outcome = browser.open_tab(setup, window=False, budget=Budget(_OPEN_MS))
            elif ask.borrow is None:
                setup = self._setup(session, borrowed=False)
                outcome = browser.open_tab(setup, window=ask.window, budget=Budget(_OPEN_MS))
            else:
                outcome = browser.attach_tab(ask.borrow, self._setup(session, borrowed=True), ask.budget)
        except Exception as error:
            outcome = error
        self._browser.tell(_TabArrived(session, ask, outcome))

    def _acquired(self, session: SessionRecord, ask: AcquireTab, outcome: TabDriver | Exception) -> None:
        borrowed = ask.borrow is not None
        if isinstance(outcome, TabDriver) and not (session.closed or ask.budget.reason or outcome.closed):
            ask.reply.set(self._hold(session, outcome, borrowed=borrowed, title=ask.group_title).view())
            session.current = outcome.id
            session.memory.lost.passed_over = True
            return
        self._registry.arrived(session, ask.borrow, None)
        if isinstance(outcome, Exception):
            ask.reply.fail(outcome)
        else:
            _let_go(outcome, borrowed=borrowed)
            ask.reply.fail(TabMissing("The tab closed as it opened.", tabId=outcome.id))
        if session.closed:
            self.end_session(session)

    def _hold_spare(self, session: SessionRecord, ask: OpenSpareTab, outcome: TabDriver | Exception) -> None:
        """A spare tab has an actor like any other, but it is in no session's list and sends no events."""
        if isinstance(outcome, Exception):
            return ask.reply.fail(outcome)
        tab = self._start(session, TabState(self._env, outcome, session.memory.ledgers, None, borrowed=False))
        self._keeper.follow_spare(session, outcome)
        ask.budget.on_cancel(lambda _reason: outcome.close(ask=False))
        ask.reply.set(tab.view())
        if session.closed:
            self.end_session(session)
        return None

    def _adopt(self, opener: TabDriver, popup: TabDriver) -> None:
        session = self._registry.owners.get(opener.id)
        if session is None or session.closed:
            return popup.close(ask=False)
        try:
            self._registry.reserve(session, None)
        except Busy:
            self._env.metrics.busy.labels("tabs_per_session").inc()
            return popup.close(ask=False)
        self._hold(session, popup, borrowed=False)

    def _hold(
        self, session: SessionRecord, driver: TabDriver, *, borrowed: bool, title: str | None = None
    ) -> TabRecord:
        memory, siblings = session.memory, [other.id for other in session.tabs.values() if not other.borrowed]
        state = TabState(self._env, driver, memory.ledgers, None if borrowed else memory.preset, borrowed=borrowed)
        tab = self._start(session, state)
        self._registry.arrived(session, driver.id if borrowed else None, tab)
        origins = memory.ledgers.origins(isolated=memory.options.isolated and not borrowed)
        driver.listeners.append(TabWatcher(state, session.name, origins, lambda: session.closed).on_event)
        self._keeper.follow(session, tab)
        if not driver.closed and (browser := self.connected):
            browser.label(tab.id, session.name)
            if not borrowed:
                old_title, session.group_title = session.group_title, title or session.group_title
                tab.grouped = browser.group(tab.id, siblings, session.group_title, old_title)
        return tab

    # Supervising TabActors

    def _start(self, session: SessionRecord, state: TabState) -> TabRecord:
        tab = TabRecord(state)
        self._with_actors.add(tab)
        self._spawn(session, tab)

        def on_event(event: TabEvent, reason: object) -> None:
            if event is TabEvent.CLOSED:
                self._browser.tell(_TabClosed(session, tab, reason is Reason.BROWSER_DISCONNECTED))

        state.driver.listeners.append(on_event)
        if state.driver.closed:
            on_event(TabEvent.CLOSED, None)
        return tab

    def _spawn(self, session: SessionRecord, tab: TabRecord) -> None:
        tab.actor = TabActor.spawn(lambda _: self._browser.tell(_TabActorExited(session, tab)), tab.state)

    def _restart(self, session: SessionRecord, tab: TabRecord) -> None:
        if tab.state.driver.closed:
            return
        self._env.metrics.restarts.labels("tab_actor").inc()
        if not session.closed and tab.restarts.allow():
            self._spawn(session, tab)
        else:
            _let_go(tab.state.driver, borrowed=tab.borrowed)

    # After a lost link

    def resume(self, connected: BrowserDriver, link: Future[BrowserDriver]) -> None:
        def attach(lost: _LostTab) -> TabDriver | None:
            try:
                setup = self._setup(lost.session, borrowed=lost.tab.borrowed)
                return connected.attach_tab(lost.tab.id, setup, Budget(CLEANUP_MS))
            except Exception as error:
                log.info("a tab did not outlast the lost link: %s", type(error).__name__)
                return None

        def regain(tabs: list[_LostTab]) -> None:
            workers = [gevent.spawn(attach, lost) for lost in tabs]
            found = [(lost, worker.get()) for lost, worker in zip(tabs, workers, strict=True)]
            self._browser.tell(_TabsRegained(connected, link, found))

        tabs, self._lost = self._lost, []
        gevent.spawn(regain, tabs) if tabs else self._go_on(connected, link)

    def _go_on(self, browser: BrowserDriver, link: Future[BrowserDriver]) -> None:
        self._keeper.connected(browser)
        link.set(browser)

    def _hold_again(self, regained: _TabsRegained) -> None:
        for lost, driver in regained.tabs:
            session, old = lost.session, lost.tab
            session.awaits_tabs = False
            if driver and session.closed:
                _let_go(driver, borrowed=old.borrowed)
            elif driver:
                self._registry.reserve(session, old.id if old.borrowed else None)
                self._hold(session, driver, borrowed=old.borrowed).grouped = old.grouped
                regained.browser.label(old.id, session.name)
                session.current = old.id if lost.was_current else session.current
        if regained.link is self.link:
            self._keeper.note_losses()
            self._go_on(regained.browser, regained.link)

    # Letting go

    def _drop(self, session: SessionRecord, tab: TabRecord, *, link_lost: bool) -> None:
        if link_lost and self._survives and tab.id in session.tabs:
            self._lost.append(_LostTab(session, tab, session.current == tab.id))
            session.awaits_tabs = True
        self._registry.drop(session, tab)
        self._with_actors.discard(tab)
        tab.actor.stop()

    def end_session(self, session: SessionRecord) -> Future[SessionClosed]:
        tabs, link = list(session.tabs.values()), self.link
        retirements = [Retire() for _ in tabs]
        for tab, retire in zip(tabs, retirements, strict=True):
            tab.actor.tell(retire)
        done: Future[SessionClosed] = Future()

        def see_out() -> None:
            har = session.memory.ledgers.conditions.end(session.memory.ledgers.secrets)
            budget = Budget(CLEANUP_MS)
            for retire in retirements:
                retire.reply.wait_done(budget)
            if link.done and not link.error:
                link.result().forget_owner(session, budget)
            if session.name in self._env.uploaders:
                self._env.uploaders.remove(session.name)
                gevent.get_hub().threadpool.spawn(artifacts.remove_uploads, self._env.settings, session.name)
            gone = [tab for tab in tabs if tab.state.driver.closed]
            closed, released = [tab.id for tab in gone if not tab.borrowed], [tab.id for tab in gone if tab.borrowed]
            result: SessionClosed = {"closedTabs": closed, "releasedTabs": released}
            done.set(result | {"har": har} if har else result)

        gevent.spawn(see_out)
        return done

    def stop(self) -> None:
        for tab in self._with_actors:
            tab.actor.stop()
