"""The SessionContext: what an action works with in its session, and the one way by which every action is performed."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Protocol, TypeVar, cast

import attrs

from ...protocol.budget import Budget, Reason
from ...protocol.catalogue import CATALOGUE, Action, Lane, TabAction
from ...protocol.catalogue.batch import Batch
from ...protocol.catalogue.options import SessionOptions
from ...protocol.catalogue.sessions import AskHuman, Configure
from ...protocol.command import Command
from ..core.actor import Child
from ..core.future import sleep
from ..drivers.interface import BrowserDriver
from ..drivers.remote_daemon import RemoteDaemon
from ..services.environment import Environment
from ..tab.context import Job, Needs, TabContext
from ..tab.state import TabView
from .memory import SessionMemory
from .messages import AcquireTab, NeedDaemon, NeedDriver, OpenSpareTab, SelectTab, TabFinder
from .option_files import with_files_read

A = TypeVar("A", bound=Action)
P = TypeVar("P", bound=TabAction)
R = TypeVar("R", bound=Mapping[str, Any])

Performer = Callable[["SessionContext", Any], Mapping[str, Any]]

Perform = Callable[[Action], Mapping[str, Any]]


class Wrapper(Protocol):
    """A function that is given each action, and the way to perform it."""

    def __call__(self, session: SessionContext, action: Action, perform: Perform) -> Mapping[str, Any]: ...


_FUNCTIONS: dict[type[Action], Performer] = {}
_WRAPPERS: list[Wrapper] = []


def around_each_action(wrapper: Wrapper) -> Wrapper:
    """Register a function through which every action passes. Of a batch, it sees the steps."""
    _WRAPPERS.append(wrapper)
    return wrapper


def in_session(action: type[A]) -> Callable[[Callable[[SessionContext, A], R]], Callable[[SessionContext, A], R]]:
    """Register an action's function, which runs in the SessionActor. It serves the action's subclasses too."""

    def register(function: Callable[[SessionContext, A], R]) -> Callable[[SessionContext, A], R]:
        _FUNCTIONS.update({each: function for each in CATALOGUE.values() if issubclass(each, action)})
        return function

    return register


def on_page(
    action: type[P], needs: Needs = Needs.DOCUMENT
) -> Callable[[Callable[[TabContext, P], R]], Callable[[TabContext, P], R]]:
    """Register an action's function, which runs in a worker of the TabActor."""

    def register(function: Callable[[TabContext, P], R]) -> Callable[[TabContext, P], R]:
        @in_session(action)
        def send_to_tab(session: SessionContext, args: P) -> R:
            return session.on_tab(session.tab(args.tab_id), lambda page: function(page, args), needs)

        return function

    return register


def perform_here(session: SessionContext, action: Action) -> Mapping[str, Any]:
    """The Performer for a browser that this runtime drives itself."""
    if session.tabs.awaits_tabs:
        session.driver()
    if not isinstance(action, Configure) and action.lane is Lane.QUEUE:
        session.follow(session.memory.options)
    return _FUNCTIONS[type(action)](session, action)


@attrs.frozen
class SessionContext:
    """One command in its session. An action changes the session's memory itself, and asks other actors for the rest."""

    env: Environment
    _browser: Child
    _performer: Performer
    memory: SessionMemory
    tabs: TabFinder
    command: Command

    @property
    def budget(self) -> Budget:
        return self.command.budget

    def perform(self, action: Action) -> Mapping[str, Any]:
        """Perform an action. This is the hook around each one: a batch's steps come through here too."""
        if isinstance(action, Batch):
            return _FUNCTIONS[Batch](self, action)
        perform: Perform = self._perform
        for wrapper in _WRAPPERS:
            perform = functools.partial(wrapper, self, perform=perform)
        return perform(action)

    def _perform(self, action: Action) -> Mapping[str, Any]:
        if isinstance(action, AskHuman):
            return _FUNCTIONS[type(action)](self, action)
        self.env.help_desk.admit(self.memory.name, action)
        action = with_files_read(self.memory, action, self.command)
        ledgers, result = self.memory.ledgers, None
        ledgers.scripts.before(action, self.memory.options)
        ledgers.downloads.before(action, self.command)
        try:
            result = self._performer(self, action)
            return result
        finally:
            ledgers.secrets.learn(action, result or {})

    def tab(self, tab_id: str | None) -> TabView:
        return self.tabs.find(tab_id)

    def own_tabs(self) -> list[TabView]:
        return [tab for tab in self.tabs.all_tabs().tabs if not tab.borrowed]

    def on_tab(self, tab: TabView, work: Callable[[TabContext], R], needs: Needs = Needs.NOTHING) -> R:
        """Have a tab's actor run `work`, and wait for its result."""
        # An actor that has failed is about to be replaced, or its tab to be closed.
        while not tab.actor.ref.is_alive():
            sleep(1, self.budget)
            tab = self.tab(tab.id)
        return cast(R, tab.actor.ask(Job(self.command, work, needs), self.budget))

    def driver(self) -> BrowserDriver:
        """Wait for the browser, to ask it what needs no tab."""
        return self._browser.ask(NeedDriver(), self.budget)

    def daemon(self) -> RemoteDaemon:
        return self._browser.ask(NeedDaemon(), self.budget)

    def acquire(self, *, borrow: str | None = None, window: bool = False, group_title: str | None = None) -> TabView:
        # A command that ends while it waits for the browser has not started.
        self.driver()
        self.command.start()
        tab = self._browser.ask(AcquireTab(self.memory, self.budget, borrow, window, group_title), self.budget)
        self.memory.has_used_jar |= bool(self.memory.options.isolated and not borrow)
        return tab

    def follow(self, options: SessionOptions) -> None:
        """Make the session's conditions ready for these options."""
        if options.clock or options.har or options.seed is not None:
            driver = self.driver()
            driver.check_controls("`har`" if options.har else "`clock`" if options.clock else "`seed`")
            self.memory.ledgers.conditions.follow(options, driver.clock_library, self.budget)

    def open_tab_aside(self, budget: Budget) -> str:
        """Give the session another tab, outside any command. Its current tab stays the same."""
        current = self.tabs.all_tabs().current
        tab = self._browser.ask(AcquireTab(self.memory, budget, None, False, None), budget)
        if current is not None:
            self._browser.tell(SelectTab(self.memory, current))
        return tab.id

    @contextlib.contextmanager
    def spare_tab(self) -> Iterator[TabView]:
        self.driver()
        self.memory.has_used_jar |= bool(self.memory.options.isolated)
        life = self.budget.fork()
        try:
            yield self._browser.ask(OpenSpareTab(self.memory, life), life)
        finally:
            life.cancel(Reason.CANCELLED)

    def select(self, tab_id: str) -> TabView:
        self.command.start()
        return self._browser.ask(SelectTab(self.memory, tab_id), self.budget)
