"""What an action has to work with in its session, and the table from action types to functions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import attrs

from ...protocol.budget import Budget
from ...protocol.catalogue import CATALOGUE, Action, TabAction
from ...protocol.catalogue.batch import Batch
from ...protocol.command import Command
from ..actions.read.observe import observed
from ..actions.remote import forward
from ..browser.registry import HeldTab, Registry, SessionRecord
from ..core.actor import Child
from ..core.future import sleep
from ..drivers.interface import BrowserDriver
from ..drivers.remote_daemon import RemoteDaemon
from ..services.environment import Environment
from ..tab.context import Job, Needs, TabContext
from .messages import AcquireTab, NeedDriver, SelectTab

A = TypeVar("A", bound=Action)
P = TypeVar("P", bound=TabAction)
R = TypeVar("R", bound=Mapping[str, Any])

_IN_SESSION: dict[type[Action], Callable[[SessionContext, Any], Mapping[str, Any]]] = {}
_ON_PAGE: dict[type[Action], tuple[Callable[[TabContext, Any], Mapping[str, Any]], Needs]] = {}


def in_session(action: type[A]) -> Callable[[Callable[[SessionContext, A], R]], Callable[[SessionContext, A], R]]:
    """Register a function that runs in the SessionActor."""

    def register(function: Callable[[SessionContext, A], R]) -> Callable[[SessionContext, A], R]:
        _IN_SESSION[action] = function
        return function

    return register


def on_page(
    action: type[P], needs: Needs = Needs.DOCUMENT
) -> Callable[[Callable[[TabContext, P], R]], Callable[[TabContext, P], R]]:
    """Register a function that runs in a worker of the TabActor. It serves the action's subclasses too."""

    def register(function: Callable[[TabContext, P], R]) -> Callable[[TabContext, P], R]:
        for each in CATALOGUE.values():
            if issubclass(each, action):
                _ON_PAGE[each] = function, needs
        return function

    return register


def page_job(command: Command, action: Action) -> Job:
    function, needs = _ON_PAGE[type(action)]
    return Job(command, lambda page: observed(page, action, lambda: function(page, action)), needs)


@attrs.frozen
class SessionContext:
    env: Environment
    _browser: Child
    _registry: Registry
    session: SessionRecord
    command: Command

    @property
    def budget(self) -> Budget:
        return self.command.budget

    def perform(self, action: Action) -> Mapping[str, Any]:
        if self._registry.forwards and not isinstance(action, Batch):
            return forward(self, cast(RemoteDaemon, self._browser.ask(NeedDriver(), self.budget)), action)
        if self.session.awaits_tabs:
            self.driver()
        self.env.download_limits.of_session(self.session.memory).before(action, self.command)
        if function := _IN_SESSION.get(type(action)):
            return function(self, action)
        assert isinstance(action, TabAction)
        return self._run(self.tab(action.tab_id), page_job(self.command, action))

    def tab(self, tab_id: str | None) -> HeldTab:
        return self._registry.find(self.session, tab_id)

    def on_tab(self, tab: HeldTab, work: Callable[[TabContext], R], needs: Needs = Needs.NOTHING) -> R:
        return self._run(tab, Job(self.command, work, needs))  # type: ignore[return-value]

    def on_own_tabs(self, work: Callable[[TabContext], None], needs: Needs = Needs.NOTHING) -> None:
        def job(page: TabContext) -> dict[str, Any]:
            work(page)
            return {}

        for tab in [tab for tab in self.session.tabs.values() if not tab.borrowed]:
            self.on_tab(tab, job, needs)

    def _run(self, tab: HeldTab, job: Job) -> Mapping[str, Any]:
        # An actor that has failed is about to be replaced, or its tab to be closed.
        while not tab.actor.ref.is_alive():
            if tab.driver.closed:
                raise tab.missing()
            sleep(1, self.budget)
        return tab.actor.ask(job, self.budget)

    def driver(self) -> BrowserDriver:
        return cast(BrowserDriver, self._browser.ask(NeedDriver(), self.budget))

    def acquire(self, *, borrow: str | None = None, window: bool = False, group_title: str | None = None) -> HeldTab:
        # A command that ends while it waits for the browser has not started.
        self.driver()
        self.command.start()
        return self._browser.ask(AcquireTab(self.session, self.budget, borrow, window, group_title), self.budget)

    def select(self, tab_id: str) -> HeldTab:
        self.command.start()
        return self._browser.ask(SelectTab(self.session, tab_id), self.budget)
