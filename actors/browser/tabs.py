"""The BrowserActor's work on tabs: opening, borrowing, adopting popups, supervising and letting go."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Callable
from typing import Any, cast

import attrs
import gevent

from ...protocol.budget import Budget, Interrupted, Reason
from ...protocol.catalogue.options import SessionOptions
from ...protocol.faults import Busy, Fault, TabMissing
from ..core.actor import CLEANUP_MS, Child, Message
from ..core.future import Future
from ..drivers.interface import BrowserDriver, Connected, TabDriver, TabEvent, TabSetup
from ..drivers.remote_daemon import RemoteDaemon
from ..services import artifacts
from ..services.environment import Environment
from ..services.request_filters import filters_for
from ..session.messages import AcquireTab, SelectTab
from ..tab.actor import Retire, TabActor
from ..tab.watcher import TabWatcher
from .registry import HeldTab, Registry, SessionRecord

log = logging.getLogger("tabwarden.actors")

# Opening is not cut short by its command's end: a half-opened tab would belong to nobody.
_OPEN_MS = 60_000


@attrs.frozen
class TabNews(Message):
    """From a worker, a driver or a child's exit: a step to take in the BrowserActor's own turn."""

    step: Callable[[], object]


def _let_go(driver: TabDriver, *, borrowed: bool) -> None:
    driver.release() if borrowed else driver.close(ask=False)


class TabKeeper:
    def __init__(self, browser: Child, env: Environment, registry: Registry, *, survives: bool) -> None:
        self._browser = browser
        self._env = env
        self._registry = registry
        # Pending while the browser starts, and failed while it cannot be reached.
        self.driver: Future[Connected] = Future()
        # A browser that is not ours keeps its tabs when the link is cut. Their sessions get them back.
        self._survives = survives
        self._lost: list[tuple[SessionRecord, HeldTab, bool]] = []
        # Sessions that have ended here, of which the node has not heard.
        self._unclosed: set[str] = set()

    def _later(self, step: Callable[..., object], *args: Any) -> None:
        self._browser.tell(TabNews(lambda: step(*args)))

    def receive(self, message: AcquireTab | SelectTab | TabNews) -> None:
        if isinstance(message, TabNews):
            message.step()
            return
        try:
            if isinstance(message, SelectTab):
                message.reply.set(self._registry.find(message.session, message.tab_id))
                message.session.current = message.tab_id
            else:
                self._registry.reserve(message.session, message.borrow)
                gevent.spawn(self._acquire, message, self.driver)
        except Fault as fault:
            message.refuse(fault)

    def link_changed(self, state: Connected | Fault | None) -> None:
        if self.driver.done or not isinstance(state, Connected):
            waiting, self.driver = self.driver, Future()
            if not waiting.done:
                waiting.follow(self.driver)
        if isinstance(state, Fault):
            self.driver.fail(state)
        elif isinstance(state, BrowserDriver) and self._lost:
            gevent.spawn(self._regain, state, self.driver)
        elif isinstance(state, RemoteDaemon):
            gevent.spawn(self._close_leftovers, state, self.driver)
        elif state is not None:
            self.driver.set(state)

    def _regain(self, browser: BrowserDriver, link: Future[Connected]) -> None:
        """Commands wait for this, so that none of them finds its session without its tabs."""
        lost, self._lost = self._lost, []

        def attach(session: SessionRecord, old: HeldTab) -> None:
            try:
                driver = self._attach(browser, session, old.id, borrowed=old.borrowed, budget=Budget(CLEANUP_MS))
            except Exception as error:
                log.info("a tab did not outlast the lost link: %s", type(error).__name__)
            else:
                found[old.id] = driver

        def hold() -> None:
            for session, old, was_current in lost:
                session.awaits_tabs = False
                if (driver := found.get(old.id)) and session.closed:
                    _let_go(driver, borrowed=old.borrowed)
                elif driver:
                    self._registry.reserve(session, old.id if old.borrowed else None)
                    self._hold(session, driver, borrowed=old.borrowed).grouped = old.grouped
                    browser.label(old.id, session.name)
                    session.current = old.id if was_current else session.current
            if link is self.driver:
                link.set(browser)

        found: dict[str, TabDriver] = {}
        gevent.joinall([gevent.spawn(attach, session, old) for session, old, _ in lost])
        self._later(hold)

    def _attach(
        self, browser: BrowserDriver, session: SessionRecord, tab_id: str, *, borrowed: bool, budget: Budget
    ) -> TabDriver:
        options, preset = (SessionOptions(), None) if borrowed else (session.memory.options, session.memory.preset)
        return browser.attach_tab(
            tab_id, TabSetup(session, options, filters_for(self._env.settings, preset), borrowed), budget
        )

    # Taking tabs

    def _acquire(self, ask: AcquireTab, link: Future[Connected]) -> None:
        outcome: TabDriver | Exception
        try:
            driver = cast(BrowserDriver, link.wait(ask.budget))
            if ask.borrow is None:
                memory = ask.session.memory
                filters = filters_for(self._env.settings, memory.preset)
                outcome = driver.open_tab(
                    TabSetup(ask.session, memory.options, filters), window=ask.window, budget=Budget(_OPEN_MS)
                )
            else:
                outcome = self._attach(driver, ask.session, ask.borrow, borrowed=True, budget=ask.budget)
        except Exception as error:
            outcome = error
        self._later(self._acquired, ask, outcome)

    def _acquired(self, ask: AcquireTab, outcome: TabDriver | Exception) -> None:
        session, borrowed = ask.session, ask.borrow is not None
        if isinstance(outcome, TabDriver) and not (session.closed or ask.budget.reason or outcome.closed):
            ask.reply.set(self._hold(session, outcome, borrowed=borrowed, title=ask.group_title))
            session.current = outcome.id
            return
        self._registry.arrived(session, ask.borrow, None)
        if isinstance(outcome, Exception):
            ask.reply.fail(outcome)
        else:
            _let_go(outcome, borrowed=borrowed)
            ask.reply.fail(TabMissing("The tab closed as it opened.", tabId=outcome.id))
        if session.closed:
            self.give_up_all(session)

    def on_popup(self, opener: TabDriver, popup: TabDriver) -> None:
        self._later(self._adopt, opener, popup)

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

    def _hold(self, session: SessionRecord, driver: TabDriver, *, borrowed: bool, title: str | None = None) -> HeldTab:
        tab = HeldTab(driver, borrowed)
        siblings = [other.id for other in session.tabs.values() if not other.borrowed]
        self._registry.arrived(session, driver.id if borrowed else None, tab)
        self._start(session, tab)

        def on_event(event: TabEvent, reason: object) -> None:
            if event is TabEvent.CLOSED:
                if self._survives and reason is Reason.BROWSER_DISCONNECTED:
                    self._lost.append((session, tab, session.current == tab.id))
                    session.awaits_tabs = True
                self._later(self._drop, session, tab)

        driver.listeners += [on_event, TabWatcher(self._env, session, tab).on_event]
        if driver.closed:
            on_event(TabEvent.CLOSED, None)
        elif self.driver.done and not self.driver.error:
            browser = cast(BrowserDriver, self.driver.result())
            browser.label(tab.id, session.name)
            if not borrowed:
                old_title, session.group_title = session.group_title, title or session.group_title
                tab.grouped = browser.group(tab.id, siblings, session.group_title, old_title)
        return tab

    # Supervision

    def _start(self, session: SessionRecord, tab: HeldTab) -> None:
        tab.actor = TabActor.spawn(lambda _: self._later(self._exited, session, tab), self._env, session.memory, tab)

    def _exited(self, session: SessionRecord, tab: HeldTab) -> None:
        if tab.driver.closed:
            return
        self._env.metrics.restarts.labels("tab_actor").inc()
        if not session.closed and tab.restarts.allow():
            self._start(session, tab)
        else:
            _let_go(tab.driver, borrowed=tab.borrowed)

    # Letting go

    def _drop(self, session: SessionRecord, tab: HeldTab) -> None:
        self._registry.drop(session, tab)
        tab.actor.stop()

    def give_up_all(self, session: SessionRecord) -> Future[dict[str, list[str]]]:
        """Close a session's own tabs, whatever their pages say, and release the borrowed ones."""
        tabs, link = list(session.tabs.values()), self.driver
        retirements = [Retire() for _ in tabs]
        for tab, retire in zip(tabs, retirements, strict=True):
            tab.actor.tell(retire)
        done: Future[dict[str, list[str]]] = Future()

        def see_out() -> None:
            budget = Budget(CLEANUP_MS)
            for retire in retirements:
                retire.reply.wait_done(budget)
            connected = link.result() if link.done and not link.error else None
            if self._registry.forwards:
                return done.set(self._close_remotely(connected, session.name, budget))
            if isinstance(connected, BrowserDriver):
                connected.forget_owner(session, budget)
            if session.name in self._env.uploaders:
                self._env.uploaders.remove(session.name)
                gevent.get_hub().threadpool.spawn(artifacts.remove_uploads, self._env.settings, session.name)
            gone = [tab for tab in tabs if tab.driver.closed]
            done.set(
                {
                    "closedTabs": [tab.id for tab in gone if not tab.borrowed],
                    "releasedTabs": [tab.id for tab in gone if tab.borrowed],
                }
            )

        gevent.spawn(see_out)
        return done

    def _close_remotely(self, node: Connected | None, name: str, budget: Budget) -> dict[str, list[str]]:
        self._unclosed.add(name)
        if isinstance(node, RemoteDaemon):
            with contextlib.suppress(Fault, Interrupted):
                node.follow(name, None)
                closed: dict[str, list[str]] = node.send({"session": name, "action": "close_session"}, budget)
                self._unclosed.discard(name)
                return closed
        return {"closedTabs": [], "releasedTabs": []}

    def _close_leftovers(self, node: RemoteDaemon, link: Future[Connected]) -> None:
        """Before any command, because a new session may have taken one of these names."""
        for name in tuple(self._unclosed):
            self._close_remotely(node, name, Budget(CLEANUP_MS))
        if link is self.driver:
            link.set(node)

    def stop(self) -> None:
        for session in set(self._registry.owners.values()):
            for tab in session.tabs.values():
                tab.actor.stop()
