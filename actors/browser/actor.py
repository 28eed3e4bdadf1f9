"""The actor of one browser: its link, its limits, and the lives of its sessions and tabs."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import attrs
import gevent

from ...protocol.budget import Budget, Interrupted, Reason
from ...protocol.catalogue import Lane, TabAction
from ...protocol.catalogue.sessions import BrowserInfo, Cancel, CloseSession, DialogStatus
from ...protocol.command import Command
from ...protocol.faults import BrowserOffline, Fault
from .. import actions  # noqa: F401
from ..core.actor import Actor, Child, Message, Question
from ..core.future import Future
from ..drivers.interface import Connected, Connector
from ..services.environment import Environment
from ..session.actor import SessionActor, Turn, answer_from, carry_out
from ..session.context import SessionContext, page_job
from ..session.messages import AcquireTab, NeedDriver, SelectTab
from .reconnect import Connection, LinkState, Unlinked
from .registry import Registry, SessionMemory, SessionRecord
from .tabs import TabKeeper, TabNews


@attrs.frozen
class Admission:
    """Whether a command got a slot, and the name of a session that was ended to make room for its own."""

    admitted: bool
    gave_way: str | None = None


@attrs.frozen
class Admit(Question[Admission]):
    """Answered at once."""

    command: Command
    memory: SessionMemory

    def refuse(self, fault: Fault) -> None:
        self.command.answer(fault)
        self.reply.set(Admission(False))


@attrs.frozen
class BrowserView:
    name: str
    counts_as_connected: bool
    info: BrowserInfo
    driver: Connected | None
    # For reading only.
    entries: list[SessionRecord]
    mailbox_depth: int

    @property
    def mailboxes(self) -> Iterator[tuple[str, int]]:
        """Each actor's kind, and how many messages wait for it."""
        yield "browser", self.mailbox_depth
        for session in self.entries:
            yield "session", session.actor.mailbox_depth
            yield from (("tab", tab.actor.mailbox_depth) for tab in session.tabs.values())


@attrs.frozen
class Describe(Question[BrowserView]):
    # The Supervisor's name for it, which can change.
    name: str


@attrs.frozen
class CloseIfIdle(Question[list[str]]):
    pass


@attrs.frozen
class Shutdown(Message):
    budget: Budget


@attrs.frozen
class _LinkChanged(Message):
    state: LinkState


@attrs.frozen
class _SessionExited(Message):
    session: SessionRecord


class BrowserActor(Actor):
    def __init__(
        self,
        me: Child,
        env: Environment,
        connector: Connector,
        bound: dict[str, SessionMemory],
        first_start: Future[None],
    ) -> None:
        super().__init__(me)
        self._env = env
        self._connector = connector
        self._first_start = first_start
        self._registry = Registry(forwards=connector.kind == "node")
        self._tabs = TabKeeper(me, env, self._registry, survives=not connector.managed)
        self._connected_before = False
        self._problem: str | None = None
        self._connection = Connection(connector, lambda state: me.tell(_LinkChanged(state)), self._tabs.on_popup)
        for session_name, memory in bound.items():
            self._start_session(self._registry.sessions.setdefault(session_name, SessionRecord(session_name, memory)))

    def receive(self, message: Message) -> None:
        match message:
            case Admit(command, memory):
                closing = isinstance(command.request.action, CloseSession)
                if spare := None if closing else self._registry.one_to_give_way(command.request.session):
                    self._close(spare)
                message.reply.set(Admission(self._admit(command, memory), spare.name if spare else None))
            case AcquireTab() | SelectTab() | TabNews():
                self._tabs.receive(message)
            case NeedDriver():
                self._connection.needed.set()
                message.reply.follow(self._tabs.driver)
            case Describe(name):
                message.reply.set(self._describe(name))
            case CloseIfIdle():
                limit = self._env.settings.idle_limit_s or float("inf")
                idle = [session for session in self._registry.sessions.values() if session.idle_s >= limit]
                for session in idle:
                    self._close(session)
                message.reply.set([session.name for session in idle])
            case _LinkChanged(state):
                self._link_changed(state)
            case _SessionExited(session):
                self._restart_session(session)
            case Shutdown(budget):
                self._shut_down(budget)
            case _:
                super().receive(message)

    # Commands

    def _admit(self, command: Command, memory: SessionMemory) -> bool:
        action = command.request.action
        if command.outcome is not None:
            return False
        is_new = command.request.session not in self._registry.sessions
        try:
            if isinstance(problem := self._tabs.driver.error, Fault) and not isinstance(action, CloseSession):
                self._connection.needed.set()
                raise type(problem)(problem.message, **problem.details)
            session = self._registry.admit(command, memory)
        except Fault as fault:
            command.answer(fault)
            return False
        command.secrets = memory.secrets
        if is_new:
            self._start_session(session)
        if action.lane is Lane.QUEUE:
            session.actor.tell(Turn(command))
        else:
            self._bypass(session, command)
        return True

    def _bypass(self, session: SessionRecord, command: Command) -> None:
        action = command.request.action
        if isinstance(action, CloseSession):
            command.started = True
            answer_from(self._close(session), command)
        elif isinstance(action, Cancel):
            # The head of the queue counts as running even while its session is still waking up.
            running = session.queue[0] if session.queue else None
            if running:
                running.budget.cancel()
            command.answer(
                {"cancelled": True, "action": running.request.action.action} if running else {"cancelled": False}
            )
        elif self._registry.forwards:
            gevent.spawn(carry_out, SessionContext(self._env, self.me, self._registry, session, command))
        elif isinstance(action, DialogStatus) and action.tab_id is None and session.current is None:
            command.answer({"open": False, "dialog": None})
        else:
            assert isinstance(action, TabAction)
            try:
                tab = self._registry.find(session, action.tab_id)
            except Fault as fault:
                return command.answer(fault)
            job = page_job(command, action)
            tab.actor.tell(job)
            answer_from(job.reply, command)

    # Sessions

    def _start_session(self, session: SessionRecord) -> None:
        session.actor = SessionActor.spawn(
            lambda _: self.me.tell(_SessionExited(session)), self._env, self.me, self._registry, session
        )

    def _restart_session(self, session: SessionRecord) -> None:
        if session.closed:
            return
        self._env.metrics.restarts.labels("session_actor").inc()
        # Commands that had not begun keep their places, unless they keep killing the actor.
        allowed = session.restarts.allow()
        for command in tuple(session.queue):
            if command is session.running or not allowed:
                command.answer(session.actor.fault())
        self._start_session(session)
        for command in session.queue:
            session.actor.tell(Turn(command))

    def _close(self, session: SessionRecord) -> Future[dict[str, list[str]]]:
        self._registry.end(session)
        session.actor.stop()
        return self._tabs.give_up_all(session)

    # The link

    def _link_changed(self, state: LinkState) -> None:
        if state is Unlinked.LOST:
            for command in self._registry.commands():
                command.budget.cancel(Reason.BROWSER_DISCONNECTED)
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
        self._tabs.link_changed(None if isinstance(state, Unlinked) else state)

    def _describe(self, name: str) -> BrowserView:
        link, sessions = self._tabs.driver, self._registry.sessions.values()
        driver = link.result() if link.done and link.error is None else None
        info: BrowserInfo = {
            "name": name,
            "kind": self._connector.kind,
            "connected": driver is not None,
            "version": driver.version if driver else None,
            "pid": driver.pid if driver else None,
            "groups": bool(driver and driver.has_groups),
            "sessions": len(sessions),
            "problem": self._problem,
        }
        # A managed Chrome is on its way, and a hosted one comes with the first command.
        coming = self._connector.managed != self._connector.lazy and (self._connector.managed or not self._problem)
        connected = coming or driver is not None
        return BrowserView(name, connected, info, driver, list(sessions), self.me.mailbox_depth)

    def _shut_down(self, budget: Budget) -> None:
        sessions = list(self._registry.sessions.values())
        closings = [self._close(session) for session in sessions]

        def finish() -> None:
            # A managed browser's tabs go with it.
            for closing in () if self._connector.managed else closings:
                closing.wait_done(budget.within(2000))
            self._connection.end()
            with contextlib.suppress(Interrupted):
                self._connection.ended.wait(budget)
            self.me.stop()

        gevent.spawn(finish)

    def clean_up(self) -> None:
        for command in self._registry.commands():
            command.answer(self.me.fault())
        for session in tuple(self._registry.sessions.values()):
            self._close(session)
        self._tabs.stop()
        self._connection.end()
