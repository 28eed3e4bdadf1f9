"""The actor of one tab. It runs one job at a time, each in a worker, and supervises the EvaluateActor.

A job's caller is answered the moment the job ends. If the job was cut short, its worker then frees the page,
and only after that does the next job begin.
"""

from __future__ import annotations

from collections import deque

import attrs
import gevent

from ...protocol.budget import Reason
from ..browser.registry import HeldTab, SessionMemory
from ..core.actor import Actor, Child, Message, Question
from ..drivers.interface import Frame, TabEvent
from ..services.environment import Environment
from .context import Job, TabContext, TabState
from .evaluate_actor import EvaluateActor


@attrs.frozen
class Retire(Question[None]):
    """Close the tab, or release it if it is borrowed. Answered when that is done."""


@attrs.frozen
class _Finished(Message):
    page: TabContext


class TabActor(Actor):
    def __init__(self, me: Child, env: Environment, memory: SessionMemory, held: HeldTab) -> None:
        super().__init__(me)
        self._env = env
        self._held = held
        self._state = TabState(env, memory, held, self._evaluate_actor)
        self._evaluator: Child | None = None
        self._waiting: deque[Job] = deque()
        self._turn: TabContext | None = None
        self._pages: set[TabContext] = set()
        self._retiring: Retire | None = None
        held.driver.listeners.append(self._on_event)

    def receive(self, message: Message) -> None:
        match message:
            case Job() if message.urgent:
                self._begin(message)
            case Job():
                self._waiting.append(message)
            case _Finished(page):
                self._pages.remove(page)
                if page is self._turn:
                    self._turn = None
            case Retire():
                self._retire(message)
            case _:
                super().receive(message)
        while self._turn is None and self._waiting:
            job = self._waiting.popleft()
            if not job.command.budget.reason:
                self._turn = self._begin(job)
        # A borrowed tab is handed back only once its page has been freed.
        if self._retiring and self._held.borrowed and self._turn is None and not self._held.driver.closed:
            self._held.driver.release()

    def _begin(self, job: Job) -> TabContext:
        page = TabContext(self._state, job)
        self._pages.add(page)
        gevent.spawn_raw(self._work, page)
        return page

    def _work(self, page: TabContext) -> None:
        try:
            page.run()
        finally:
            self.me.tell(_Finished(page))

    def _retire(self, retire: Retire) -> None:
        driver = self._held.driver
        if self._retiring is not None:
            return retire.reply.follow(self._retiring.reply)
        self._retiring = retire
        if driver.closed:
            retire.reply.set()
        elif not self._held.borrowed:
            # Chrome waits for a busy page before it closes its tab.
            if self._turn is not None:
                self._state.recovery.stop_script(driver.main)
            driver.close(ask=False)

    def _on_event(self, event: TabEvent, detail: object) -> None:
        if event is TabEvent.NAVIGATED and isinstance(detail, Frame):
            self._state.refs.prune(self._held.driver)
        elif event is TabEvent.CLOSED and self._retiring:
            self._retiring.reply.set()

    def _evaluate_actor(self) -> Child:
        """The live one. One that was killed, for a deadline or an abort, is replaced on the next need."""
        if self._evaluator is None or not self._evaluator.ref.is_alive():
            if self._evaluator is not None:
                self._env.metrics.restarts.labels("evaluate_actor").inc()
            self._evaluator = EvaluateActor.spawn(lambda _: None, self._held.driver.evaluator())
        return self._evaluator

    def clean_up(self) -> None:
        driver = self._held.driver
        driver.listeners.remove(self._on_event)
        for job in (*self._waiting, *(page.job for page in self._pages)):
            if not driver.closed:
                job.refuse(self.me.fault())
            elif job in self._waiting:
                job.refuse(self._held.missing())
        for page in self._pages:
            page.budget.cancel(Reason.TAB_CLOSED if driver.closed else Reason.CANCELLED)
        self._state.recovery.stop()
        if self._evaluator is not None:
            self._evaluator.kill()
