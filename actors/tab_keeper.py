"""The BrowserActor's work on tabs: opening, borrowing, adopting popups, supervising and letting go."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import attrs
import gevent

from ..protocol.budget import Budget
from ..protocol.faults import Busy, Fault, TabMissing
from .base import CLEANUP_MS, Child, Message
from .drivers.base import BrowserDriver, TabDriver, TabEvent
from .environment import Environment
from .filters import filters_for
from .future import Future
from .messages import AcquireTab, SelectTab
from .roster import HeldTab, Roster, Session
from .tab import Retire, TabActor
from .tab_watcher import TabWatcher

# Opening is not cut short by its command's end: a half-opened tab would belong to nobody.
_OPEN_MS = 60_000


@attrs.frozen
class TabNews(Message):
    """From a worker, a driver or a child's exit: a step to take in the BrowserActor's own turn."""

    step: Callable[[], object]


class TabKeeper:
    def __init__(self, browser: Child, env: Environment, roster: Roster) -> None:
        self._browser = browser
        self._env = env
        self._roster = roster
        # Pending while the browser starts, and failed while it cannot be reached.
        self.driver: Future[BrowserDriver] = Future()

    def _later(self, step: Callable[..., object], *args: Any) -> None:
        self._browser.tell(TabNews(lambda: step(*args)))

    def receive(self, message: AcquireTab | SelectTab | TabNews) -> None:
        if isinstance(message, TabNews):
            message.step()
            return
        try:
            if isinstance(message, SelectTab):
                message.reply.set(self._roster.find(message.session, message.tab_id))
                message.session.current = message.tab_id
            else:
                self._roster.reserve(message.session, message.borrow)
                gevent.spawn(self._acquire, message, self.driver)
        except Fault as fault:
            message.refuse(fault)

    def link_changed(self, state: BrowserDriver | Fault | None) -> None:
        if self.driver.done:
            self.driver = Future()
        if isinstance(state, Fault):
            self.driver.fail(state)
        elif state is not None:
            self.driver.set(state)

    # Taking tabs

    def _acquire(self, ask: AcquireTab, link: Future[BrowserDriver]) -> None:
        outcome: TabDriver | Exception
        try:
            driver = link.wait(ask.budget)
            if ask.borrow is None:
                binding = ask.session.binding
                filters = filters_for(self._env.settings, binding.preset)
                outcome = driver.open_tab(
                    ask.session, binding.options, filters, window=ask.window, budget=Budget(_OPEN_MS)
                )
            else:
                outcome = driver.attach_tab(ask.borrow, ask.budget)
        except Exception as error:
            outcome = error
        self._later(self._acquired, ask, outcome)

    def _acquired(self, ask: AcquireTab, outcome: TabDriver | Exception) -> None:
        session, borrowed = ask.session, ask.borrow is not None
        if isinstance(outcome, TabDriver) and not (session.closed or ask.budget.reason or outcome.closed):
            ask.reply.set(self._hold(session, outcome, borrowed=borrowed, title=ask.group_title))
            session.current = outcome.id
            return
        self._roster.arrived(session, ask.borrow, None)
        if isinstance(outcome, Exception):
            ask.reply.fail(outcome)
        else:
            outcome.release() if borrowed else outcome.close(ask=False)
            ask.reply.fail(TabMissing("The tab closed as it opened.", tabId=outcome.id))
        if session.closed:
            self.give_up_all(session)

    def on_popup(self, opener: TabDriver, popup: TabDriver) -> None:
        self._later(self._adopt, opener, popup)

    def _adopt(self, opener: TabDriver, popup: TabDriver) -> None:
        session = self._roster.owners.get(opener.id)
        if session is None or session.closed:
            return popup.close(ask=False)
        try:
            self._roster.reserve(session, None)
        except Busy:
            self._env.metrics.busy.labels("tabs_per_session").inc()
            return popup.close(ask=False)
        self._hold(session, popup, borrowed=False)

    def _hold(self, session: Session, driver: TabDriver, *, borrowed: bool, title: str | None = None) -> HeldTab:
        tab = HeldTab(driver, borrowed)
        siblings = [other.id for other in session.tabs.values() if not other.borrowed]
        self._roster.arrived(session, driver.id if borrowed else None, tab)
        self._start(session, tab)

        def on_event(event: TabEvent, _detail: object) -> None:
            if event is TabEvent.CLOSED:
                self._later(self._drop, session, tab)

        driver.listeners += [on_event, TabWatcher(self._env, session, tab).on_event]
        if driver.closed:
            on_event(TabEvent.CLOSED, None)
        elif not borrowed and self.driver.done and not self.driver.error:
            old_title, session.group_title = session.group_title, title or session.group_title
            tab.grouped = self.driver.result().group(tab.id, siblings, session.group_title, old_title)
        return tab

    # Supervision

    def _start(self, session: Session, tab: HeldTab) -> None:
        tab.actor = TabActor.spawn(lambda _: self._later(self._exited, session, tab), self._env, session.binding, tab)

    def _exited(self, session: Session, tab: HeldTab) -> None:
        if tab.driver.closed:
            return
        self._env.metrics.restarts.labels("tab_actor").inc()
        if not session.closed and tab.restarts.allow():
            self._start(session, tab)
        elif tab.borrowed:
            tab.driver.release()
        else:
            tab.driver.close(ask=False)

    # Letting go

    def _drop(self, session: Session, tab: HeldTab) -> None:
        self._roster.drop(session, tab)
        tab.actor.stop()

    def give_up_all(self, session: Session) -> Future[dict[str, list[str]]]:
        """Close a session's own tabs, whatever their pages say, and release the borrowed ones."""
        tabs, link = list(session.tabs.values()), self.driver
        retirements = [Retire() for _ in tabs]
        for tab, retire in zip(tabs, retirements, strict=True):
            tab.actor.tell(retire)
        done: Future[dict[str, list[str]]] = Future()

        def see_out() -> None:
            budget = Budget(CLEANUP_MS)
            for retire in retirements:
                retire.reply.comes_within(budget)
            if link.done and not link.error:
                link.result().forget_owner(session, budget)
            gone = [tab for tab in tabs if tab.driver.closed]
            done.set(
                {
                    "closedTabs": [tab.id for tab in gone if not tab.borrowed],
                    "releasedTabs": [tab.id for tab in gone if tab.borrowed],
                }
            )

        gevent.spawn(see_out)
        return done

    def stop(self) -> None:
        for session in set(self._roster.owners.values()):
            for tab in session.tabs.values():
                tab.actor.stop()
