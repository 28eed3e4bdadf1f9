"""The BrowserActor: one for each browser. It owns the link and the registry, and supervises SessionActors.

Its handlers never wait on a page or on the browser. That is why a priority command, such as the answer to a dialog,
takes effect while its session is blocked. The work on tabs, or on another daemon, is its SessionHost's.
"""

from __future__ import annotations

import time
from typing import Any

import attrs
import gevent

from ...protocol.budget import Budget, Reason
from ...protocol.catalogue import Lane
from ...protocol.catalogue.sessions import BrowserInfo, Cancel, CloseSession, SessionClosed, SessionInfo
from ...protocol.command import Command
from ...protocol.faults import BrowserOffline, Fault
from .. import actions  # noqa: F401 - importing registers each action's function
from ..actions.person import Attend, attend
from ..core.actor import Actor, Child, Message
from ..core.future import Future
from ..drivers.interface import Connected, Connector
from ..drivers.remote_daemon import RemoteDaemonConnector
from ..services.environment import Environment
from ..session.actor import SessionActor, Turn, carry_out
from ..session.context import SessionContext
from ..session.memory import SessionMemory
from ..session.messages import NeedDaemon, NeedDriver
from .host import SessionHost
from .keeper import Keeper
from .messages import Admission, Admit, BrowserView, CloseIfIdle, Describe, SessionView, Shutdown
from .reconnect import Connection, LinkState, Unlinked
from .registry import Registry, SessionReader, SessionRecord
from .remote_host import RemoteHost
from .tabs import PopupOpened, TabHost

_KEEP_MS = 3000
# A browser that takes longer to exit may have been killed before it wrote its profile.
_CLEAN_EXIT_MS = 3500


@attrs.frozen
class _LinkChanged(Message):
    state: LinkState


@attrs.frozen
class _SessionExited(Message):
    session: SessionRecord


@attrs.frozen
class _KeptForRestart(Message):
    budget: Budget


class BrowserActor(Actor):
    """The actor of one browser. `bound` are the sessions that a predecessor had when it failed."""

    def __init__(
        self,
        me: Child,
        env: Environment,
        connector: Connector,
        keeper: Keeper,
        bound: list[SessionMemory],
        first_start: Future[None],
    ) -> None:
        super().__init__(me)
        self._env = env
        self._connector = connector
        self._keeper = keeper
        self._first_start = first_start
        self._registry = Registry()
        self._host: SessionHost[Any] = (
            RemoteHost(me, connector)
            if isinstance(connector, RemoteDaemonConnector)
            else TabHost(me, env, self._registry, keeper, survives=not connector.managed)
        )
        self._connected_before = False
        self._problem: str | None = None
        self._connection = Connection(
            connector, lambda state: me.tell(_LinkChanged(state)), lambda *tabs: me.tell(PopupOpened(*tabs))
        )
        for memory in bound:
            self._begin_session(self._registry.sessions.setdefault(memory.name, SessionRecord(memory)))

    def receive(self, message: Message) -> None:
        match message:
            case Admit(command, memory):
                gave_way = self._make_room(command)
                message.reply.set(Admission(self._admit(command, memory), gave_way))
            case NeedDriver() | NeedDaemon():
                self._connection.needed.set()
                message.reply.follow(self._host.link)
            case Describe(name):
                message.reply.set(self._describe(name))
            case Attend():
                self._attend(message)
            case CloseIfIdle():
                limit = self._env.settings.idle_limit_s or float("inf")
                idle = [session for session in self._registry.sessions.values() if session.idle_s >= limit]
                idle = [session for session in idle if not self._env.help_desk.state(session.name)]
                for session in idle:
                    self._close(session)
                message.reply.set([session.name for session in idle])
            case _LinkChanged(state):
                self._link_changed(state)
            case _SessionExited(session):
                self._restart_session(session)
            case Shutdown(budget):
                keeping = gevent.spawn(self._keeper.catch_up, budget.within(_KEEP_MS))
                keeping.rawlink(lambda _: self.me.tell(_KeptForRestart(budget)))
            case _KeptForRestart(budget):
                self._shut_down(budget)
            case _:
                if not self._host.receive(message):
                    super().receive(message)

    # Commands

    def _make_room(self, command: Command) -> str | None:
        if spare := self._registry.one_to_give_way(command.request.session, self._host.tab_ids):
            self._close(spare)
        return spare.name if spare else None

    def _admit(self, command: Command, memory: SessionMemory) -> bool:
        action = command.request.action
        if command.outcome is not None:
            return False
        is_new = command.request.session not in self._registry.sessions
        try:
            if isinstance(problem := self._host.link.error, Fault) and not isinstance(action, CloseSession):
                self._connection.needed.set()
                raise type(problem)(problem.message, **problem.details)
            session = self._registry.admit(command, memory)
        except Fault as fault:
            command.answer(fault)
            return False
        command.secrets = memory.ledgers.secrets
        if is_new:
            self._begin_session(session)
        if action.lane is Lane.QUEUE:
            session.actor.tell(Turn(command))
        else:
            self._skip_queue(session, command)
        return True

    def _skip_queue(self, session: SessionRecord, command: Command) -> None:
        action = command.request.action
        if isinstance(action, CloseSession):
            command.started = True
            closed = self._close(session)
            closed.when_done(lambda: command.answer(closed.result()))
        elif isinstance(action, Cancel):
            # The head of the queue counts as running even while its session is still waking up.
            running = next((each for each in session.queue if action.id in (None, each.id)), None)
            if running:
                running.budget.cancel()
            command.answer(
                {"cancelled": True, "action": running.request.action.action} if running else {"cancelled": False}
            )
        else:
            gevent.spawn(carry_out, self._context(session, command))

    def _attend(self, ask: Attend) -> None:
        if (session := self._registry.sessions.get(ask.session)) is None:
            return ask.no_session()
        if not ask.control.only_looks:
            session.last_active = time.monotonic()
        on_node = isinstance(self._host, RemoteHost)
        gevent.spawn(attend, ask, lambda command: self._context(session, command), on_node=on_node)

    # Sessions

    def _context(self, session: SessionRecord, command: Command) -> SessionContext:
        reader = SessionReader(self._registry, session)
        return SessionContext(self._env, self.me, self._host.perform, session.memory, reader, command)

    def _begin_session(self, session: SessionRecord) -> None:
        self._keeper.begin(session)
        self._start_session(session)

    def _start_session(self, session: SessionRecord) -> None:
        self._env.timelines.session_began(session.name)
        session.actor = SessionActor.spawn(
            lambda _: self.me.tell(_SessionExited(session)), lambda command: self._context(session, command)
        )

    def _restart_session(self, session: SessionRecord) -> None:
        if session.closed:
            return
        self._env.metrics.restarts.labels("session_actor").inc()
        # Commands that had not begun keep their places, unless they keep killing the actor.
        allowed = session.restarts.allow()
        for command in tuple(session.queue):
            if command.running or not allowed:
                command.answer(session.actor.fault())
        self._start_session(session)
        for command in session.queue:
            session.actor.tell(Turn(command))

    def _close(self, session: SessionRecord) -> Future[SessionClosed]:
        """End a session for good. It counts as closed only when a restart would not bring it back."""
        ended, removed, closed = self._end(session), self._keeper.forget(session), Future[SessionClosed]()
        (removed or ended).when_done(lambda: closed.follow(ended))
        return closed

    def _end(self, session: SessionRecord) -> Future[SessionClosed]:
        self._registry.end(session)
        self._env.help_desk.session_ended(session.name)
        self._env.timelines.session_ended(session.name)
        session.actor.stop()
        return self._host.end_session(session)

    # The link

    def _link_changed(self, state: LinkState) -> None:
        if state is Unlinked.LOST:
            self._keeper.disconnected()
            for command in self._registry.commands():
                command.budget.cancel(Reason.BROWSER_DISCONNECTED)
            for name in self._registry.sessions:
                self._env.timelines.note(name, "The browser stopped, or its link was cut.", BrowserOffline.code)
            if not (self._connector.managed or self._connector.lazy):
                state = BrowserOffline("The browser disconnected. It is tried again.")
        if isinstance(state, Fault):
            self._problem = state.message
            self._first_start.fail(state)
        elif isinstance(state, Connected):
            if self._connected_before:
                self._env.metrics.restarts.labels("browser").inc()
            self._connected_before, self._problem = True, None
            self._first_start.set()
        self._host.link_changed(None if isinstance(state, Unlinked) else state)

    # Views

    def _describe(self, name: str) -> BrowserView:
        connector, link = self._connector, self._host.connected
        sessions = tuple(self._describe_session(session, name) for session in self._registry.sessions.values())
        info: BrowserInfo = {
            "name": name,
            "kind": connector.kind,
            "connected": link is not None,
            "version": link.version if link else None,
            "pid": link.pid if link else None,
            "groups": bool(link and link.has_groups),
            "sessions": len(sessions),
            "problem": self._problem,
        }
        # A managed Chrome is on its way, and a hosted one comes with the first command.
        coming = not connector.lazy if connector.managed else connector.lazy and not self._problem
        return BrowserView(info, coming or link is not None, sessions, self.me.mailbox_depth)

    def _describe_session(self, session: SessionRecord, browser: str) -> SessionView:
        running = next((command for command in session.queue[:1] if command.running), None)
        info: SessionInfo = {
            "session": session.name,
            "browser": browser,
            "tabs": self._host.tab_ids(session),
            "currentTab": session.current,
            "running": None,
            "queued": len(session.queue) - (running is not None),
            "idleMs": round(session.idle_s * 1000),
            **self._env.help_desk.state(session.name),
        }
        if running is not None:
            info["running"] = {
                "id": running.id,
                "action": running.request.action.action,
                "timeoutMs": running.request.timeout_ms,
                "remainingMs": round(running.budget.remaining_ms()),
            }
        tabs = tuple(tab.view() for tab in session.tabs.values())
        return SessionView(info, tabs, session.actor.mailbox_depth, session.memory.ledgers.secrets)

    # The end

    def _shut_down(self, budget: Budget) -> None:
        sessions = list(self._registry.sessions.values())
        closings = [self._end(session) for session in sessions]

        def finish() -> None:
            for session, closing in zip(sessions, closings, strict=True):
                if session.memory.ledgers.conditions.recording:
                    closing.wait_done(budget.less(_CLEAN_EXIT_MS))
            # A managed browser's tabs go with it.
            for closing in () if self._connector.managed else closings:
                closing.wait_done(budget.within(2000))
            was_connected = self._host.connected is not None
            self._connection.end()
            in_time = self._connection.ended.wait_done(budget.within(_CLEAN_EXIT_MS))
            self._connection.ended.wait_done(budget)
            self._keeper.finish(budget, exited_cleanly=was_connected and in_time)
            self.me.stop()

        gevent.spawn(finish)

    def clean_up(self) -> None:
        for command in self._registry.commands():
            command.answer(self.me.fault())
        for session in tuple(self._registry.sessions.values()):
            self._end(session)
        self._keeper.disconnected()
        self._host.stop()
        self._connection.end()
