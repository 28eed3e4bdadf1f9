"""The Supervisor: the root actor. It binds sessions to browsers, and restarts a BrowserActor that fails.

It owns the browsers' names and the table of bindings. So a session keeps its browser and its memory when a
BrowserActor is restarted.
"""

from __future__ import annotations

from typing import Any

import attrs
import gevent

from ..protocol.budget import Budget
from ..protocol.catalogue import Lane
from ..protocol.catalogue.options import SessionOptions
from ..protocol.catalogue.sessions import CloseSession, ListSessions
from ..protocol.command import Command
from ..protocol.faults import BrowserOffline, Fault, InvalidRequest, SessionBrowser
from ..protocol.masking import Masker
from ..protocol.own_paths import own_paths
from ..protocol.request import Request
from ..protocol.wire import suggest
from .actions.person import Attend
from .browser.actor import BrowserActor
from .browser.keeper import Keeper
from .browser.messages import Admit, BrowserView, CloseIfIdle, Describe, ListTitles, Shutdown
from .core.actor import CLEANUP_MS, Actor, Child, Message, Question, Restarts, as_fault
from .core.future import Future
from .drivers.interface import Connector
from .services.environment import Environment
from .services.origins import JarOrigins
from .session.memory import SessionMemory
from .tab.ledgers import Ledgers

_PAUSE_S = 5
_READ_MS = 60_000
_EXPIRED_KEPT = 10_000


@attrs.frozen
class Submit(Message):
    """A command, to be routed to the browser of its session."""

    command: Command

    def refuse(self, fault: Fault) -> None:
        self.command.answer(fault)


@attrs.frozen
class Survey(Question[list[BrowserView]]):
    """A request for a view of every browser."""


@attrs.frozen
class SurveyTitles(Question[list[ListTitles]]):
    """A request to ask every browser for its tabs' titles. The caller waits for the answers, and not the Supervisor."""

    budget: Budget


@attrs.frozen
class ShutdownAll(Question[None]):
    """A request to end every browser and then stop."""

    budget: Budget


@attrs.frozen
class ReplaceBrowser(Message):
    """A request to give a browser's name to a new one. The old one keeps its sessions, under another name."""

    name: str
    connector: Connector
    old_name: str


@attrs.frozen
class _Exited(Message):
    child: Child


@attrs.frozen
class _Start(Message):
    name: str


class _Tick(Message):
    pass


@attrs.define(eq=False)
class _Browser:
    connector: Connector
    # Settled by the first attempt to connect.
    first_start: Future[None]
    origins: JarOrigins
    keeper: Keeper
    actor: Child | None = None
    restarts: Restarts = attrs.field(factory=Restarts)


@attrs.frozen
class _Binding:
    browser: _Browser
    memory: SessionMemory


class Supervisor(Actor):
    """The root actor. It has no parent, so a bug in a handler fails that message, and it carries on.

    It asks BrowserActors only what their handlers answer at once.
    """

    def __init__(self, me: Child, env: Environment, connectors: dict[str, tuple[Connector, Future[None]]]) -> None:
        super().__init__(me)
        self._env = env
        self._browsers = {
            name: self._new_browser(name, *parts, env.origins.of_browser(name)) for name, parts in connectors.items()
        }
        self._bindings: dict[str, _Binding] = {}
        # The options of sessions that the idle limit has ended. Their callers do not know, and an isolated one
        # must not come back with the shared cookies.
        self._expired: dict[str, SessionOptions] = {}
        self._stopping = False
        limit = env.settings.idle_limit_s
        self._ticker = gevent.get_hub().loop.timer(0, min((limit or 1) / 4, 1))
        if limit is not None:
            self._ticker.start(me.tell, _Tick())

    def _new_browser(self, name: str, connector: Connector, first_start: Future[None], origins: JarOrigins) -> _Browser:
        return _Browser(connector, first_start, origins, Keeper(self._env, name, connector, origins))

    def on_start(self) -> None:
        for name, browser in self._browsers.items():
            browser.keeper.read(Budget(_READ_MS))
            self._start(name)

    def clean_up(self) -> None:
        self._ticker.close()

    def receive(self, message: Message) -> None:
        try:
            match message:
                case Submit(command):
                    self._submit(command)
                case Survey():
                    message.reply.set(self._survey())
                case SurveyTitles(budget):
                    questions = [ListTitles(budget) for _ in self._live()]
                    for live, question in zip(self._live(), questions, strict=True):
                        live.tell(question)
                    message.reply.set(questions)
                case Attend(session):
                    actor = self._bindings[session].browser.actor if session in self._bindings else None
                    actor.tell(message) if actor else message.no_session()
                case _Tick():
                    self._close_idle()
                case _Exited(child):
                    self._restart(next(name for name, browser in self._browsers.items() if browser.actor is child))
                case ReplaceBrowser(name, connector, old_name):
                    self._browsers[old_name] = self._browsers[name]
                    self._browsers[name] = self._new_browser(name, connector, Future(), JarOrigins())
                    self._start(name)
                case _Start(name):
                    self._start(name)
                case ShutdownAll():
                    self._stopping = True
                    gevent.spawn(self._shut_down, message)
                case _:
                    super().receive(message)
        except Exception as error:
            fault = as_fault(error)
            if isinstance(message, Message):
                message.refuse(fault)

    def _start(self, name: str) -> None:
        if self._stopping:
            return
        browser = self._browsers[name]
        bound = [binding.memory for binding in self._bindings.values() if binding.browser is browser]
        browser.actor = BrowserActor.spawn(
            lambda child: self.me.tell(_Exited(child)),
            self._env,
            browser.connector,
            browser.keeper,
            bound,
            browser.first_start,
        )

    def _restart(self, name: str) -> None:
        browser = self._browsers[name]
        browser.actor = None
        if self._stopping:
            return
        self._env.metrics.restarts.labels("browser_actor").inc()
        if browser.restarts.allow():
            self._start(name)
        else:
            gevent.spawn_later(_PAUSE_S, self.me.tell, _Start(name))

    def _submit(self, command: Command) -> None:
        request = command.request
        if request.action.lane is Lane.RUNTIME:
            if isinstance(request.action, ListSessions):
                return command.answer(self._list_sessions())
            # The store of secrets is on the disk, for which no other command may wait.
            report = self._status()
            gevent.spawn(lambda: command.answer(report | self._env.vault.status(command.budget)))
            return None
        if request.browser is not None and request.browser not in self._browsers:
            hint = suggest(request.browser[:80], list(self._browsers))
            raise InvalidRequest(f"`browser` {request.browser[:80]!r} is not configured{hint}.", field="browser")
        bound = self._bindings.get(request.session)
        if bound and request.browser is not None and self._browsers[request.browser] is not bound.browser:
            name = self._name_of(bound.browser)
            message = f"The session is bound to the browser {name!r}. Close it first, or use another name."
            raise SessionBrowser(message, browser=name)
        closing = isinstance(request.action, CloseSession)
        if closing and bound is None:
            self._expired.pop(request.session, None)
            gevent.spawn(self._answer_closed, command, self._forget_sleeping(request.session))
            return None
        binding = bound or self._new_binding(request)
        if (actor := binding.browser.actor) is None:
            name = self._name_of(binding.browser)
            raise BrowserOffline(f"The browser {name!r} keeps failing. It is tried again shortly.")
        admit = Admit(command, binding.memory)
        actor.tell(admit)
        # A binding changes only if the command is admitted, and before the session's next command is routed.
        if closing or bound is None:
            admission = admit.reply.wait(Budget(CLEANUP_MS))
            self._bindings.pop(admission.gave_way or "", None)
            if admission.admitted and closing:
                del self._bindings[request.session]
                self._forget_sleeping(request.session)
            elif admission.admitted:
                self._bindings[request.session] = binding
                self._expired.pop(request.session, None)

    def _new_binding(self, request: Request) -> _Binding:
        defaults = self._env.settings.session_defaults
        earlier = self._expired.get(request.session)
        options = (earlier or defaults).changed_by(request.options)
        kept_by = next((name for name, each in self._browsers.items() if each.keeper.has(request.session)), None)
        browser = self._browsers[request.browser or kept_by or self._default_browser()]
        ledgers = Ledgers(browser.origins, secrets=Masker(self._env.vault.used))
        memory = SessionMemory(request.session, options, ledgers, defaults=defaults)
        ledgers.conditions.resumed = bool(earlier and earlier.har and earlier.har == options.har)
        browser.keeper.wake(memory, request.options)
        ledgers.secrets.keep_all(memory.options.passwords)
        return _Binding(browser, memory)

    def _forget_sleeping(self, session: str) -> list[Future[None]]:
        keepers = (browser.keeper for browser in self._browsers.values() if browser.keeper.has(session))
        return [removed for keeper in keepers if (removed := keeper.remove(session))]

    @staticmethod
    def _answer_closed(command: Command, removals: list[Future[None]]) -> None:
        for removed in removals:
            removed.wait_done(command.budget)
        command.answer({"closedTabs": [], "releasedTabs": []})

    def _name_of(self, browser: _Browser) -> str:
        return next(name for name, each in self._browsers.items() if each is browser)

    def _default_browser(self) -> str:
        if len(self._browsers) == 1:
            return next(iter(self._browsers))
        connected = [view.info["name"] for view in self._survey() if view.counts_as_connected]
        if len(connected) == 1:
            return connected[0]
        if "chrome" in self._browsers:
            return "chrome"
        raise InvalidRequest(f"`browser` is required: one of {', '.join(self._browsers)}.", field="browser")

    def _live(self) -> list[Child]:
        return [browser.actor for browser in self._browsers.values() if browser.actor]

    def _survey(self) -> list[BrowserView]:
        alive = [
            (name, each.actor) for name, each in self._browsers.items() if each.actor and each.actor.ref.is_alive()
        ]
        return [actor.ask(Describe(name), Budget(CLEANUP_MS)) for name, actor in alive]

    def _list_sessions(self) -> dict[str, Any]:
        return {"sessions": [session.info for view in self._survey() for session in view.sessions]}

    def _status(self) -> dict[str, Any]:
        views, settings = self._survey(), self._env.settings
        return {"browsers": [view.info for view in views], "allowedHosts": settings.allowed_hosts} | own_paths(settings)

    def _close_idle(self) -> None:
        for actor in self._live():
            for name in actor.ask(CloseIfIdle(), Budget(CLEANUP_MS)):
                if (options := self._bindings.pop(name).memory.options) != self._env.settings.session_defaults:
                    self._expired[name] = options
        while len(self._expired) > _EXPIRED_KEPT:
            del self._expired[next(iter(self._expired))]

    def _shut_down(self, message: ShutdownAll) -> None:
        try:
            actors = self._live()
            for actor in actors:
                actor.tell(Shutdown(message.budget))
            for actor in actors:
                actor.exited.wait_done(message.budget)
            for browser in self._browsers.values():
                browser.connector.close(Budget(CLEANUP_MS))
        finally:
            self.me.stop()
            self.me.exited.when_done(message.reply.set)
