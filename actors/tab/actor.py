"""The TabActor: one for each held tab. It owns the TabState, runs jobs, and supervises the EvaluateActor.

Its handlers never wait on the page. Each job runs in a worker, which tells the actor when it has finished. A job's
caller is answered the moment the job ends. If the job was cut short, another worker then frees the page, and only
after that does the next job begin.

A caller's script goes through this actor to the EvaluateActor. If the script's budget ends first, this actor kills
that one. Whenever the EvaluateActor exits with a script unfinished, for whatever reason, recovery starts.
"""

from __future__ import annotations

import contextlib
from collections import deque
from collections.abc import Callable
from typing import TypeVar

import attrs
import gevent

from ...protocol.budget import Budget, Interrupted, Reason
from ...protocol.catalogue.options import SessionOptions
from ...protocol.faults import Fault, Internal
from ..core.actor import CLEANUP_MS, Actor, Child, Message, Question
from ..drivers.interface import DocumentGone, Frame, TabEvent
from .context import Job, TabContext
from .evaluate_actor import EvaluateActor, RunScript
from .recovery import Event
from .state import TabState, tab_missing

T = TypeVar("T")


@attrs.frozen
class Retire(Question[None]):
    """A request to close the tab, or to release it if it is borrowed. It is answered when that is done."""


@attrs.frozen
class RestoreOptions(Message):
    """The options to go back to, after a change that did not hold in every tab."""

    options: SessionOptions


@attrs.frozen
class Visit(Question[T]):
    """Work on the tab for the live view or a recording. It runs at once, beside any job that is running."""

    work: Callable[[TabState], T]


@attrs.frozen
class _Finished(Message):
    context: TabContext


@attrs.frozen
class _BudgetEnded(Message):
    run: RunScript


class _EvaluatorExited(Message):
    pass


class _Recovered(Message):
    pass


class TabActor(Actor):
    """The actor of one tab."""

    def __init__(self, me: Child, state: TabState) -> None:
        super().__init__(me)
        self._state = state
        self._tab = state.driver
        self._waiting: deque[Job] = deque()
        # The jobs that are running, and of those the one that came through the queue.
        self._running: set[TabContext] = set()
        self._turn: TabContext | None = None
        self._evaluator: Child | None = None
        self._script_run: RunScript | None = None
        self._recoveries = 0
        self._retiring: Retire | None = None
        self._tab.listeners.append(self._on_event)
        # This actor may be the successor of one that failed during a script.
        self._recover_from_script()

    def receive(self, message: Message) -> None:
        self._note_finished_script()
        match message:
            case Job() if message.urgent:
                self._begin(message)
            case Job():
                self._waiting.append(message)
            case _Finished(context):
                self._finish(context)
            case RunScript():
                self._run_script(message)
            case _BudgetEnded(run):
                if run is self._script_run and self._evaluator is not None:
                    self._evaluator.kill()
            case _EvaluatorExited():
                self._recover_from_script()
            case _Recovered():
                self._recoveries -= 1
            case Visit():
                gevent.spawn(self._visit, message)
            case RestoreOptions(options):
                gevent.spawn(self._restore_options, options)
            case Retire():
                self._retire(message)
            case _:
                super().receive(message)
        while self._is_free and self._waiting:
            job = self._waiting.popleft()
            if not job.command.budget.reason:
                self._turn = self._begin(job)
        # A borrowed tab is handed back only once its page has been freed.
        if self._retiring and self._state.borrowed and self._is_free and not self._tab.closed:
            self._tab.release()

    @property
    def _is_free(self) -> bool:
        return self._turn is None and self._state.script is None and not self._recoveries

    def _in_worker(self, work: Callable[[], object], done: Message) -> None:
        def run() -> None:
            try:
                work()
            finally:
                self.me.tell(done)

        gevent.spawn_raw(run)

    # Jobs

    def _begin(self, job: Job) -> TabContext:
        context = TabContext(self.me, self._state, job)
        self._running.add(context)
        self._in_worker(context.run, _Finished(context))
        return context

    def _finish(self, context: TabContext) -> None:
        self._running.remove(context)
        if context is self._turn:
            self._turn = None
            self._state.recovery.note(Event.ACTION_ENDED)
            if (waited_ms := context.cut_short_ms) is not None:
                self._recover(lambda: self._state.recovery.action_cut_short(waited_ms))

    def _recover(self, work: Callable[[], object]) -> None:
        self._recoveries += 1
        self._in_worker(work, _Recovered())

    # Supervising the EvaluateActor

    def _run_script(self, run: RunScript) -> None:
        if run.budget.reason:
            return
        if self._evaluator is None or not self._evaluator.ref.is_alive():
            if self._evaluator is not None:
                self._state.env.metrics.restarts.labels("evaluate_actor").inc()
            self._evaluator = EvaluateActor.spawn(lambda _: self.me.tell(_EvaluatorExited()), self._tab)
        self._script_run, self._state.script = run, run.script
        self._state.recovery.script_began(run.script)
        self._evaluator.tell(run)
        gevent.spawn_raw(self._watch_budget, run)

    def _watch_budget(self, run: RunScript) -> None:
        self._state.recovery.watch_if_waiting(run.script, run.reply, run.budget)
        if not run.reply.wait_done(run.budget):
            self.me.tell(_BudgetEnded(run))

    def _note_finished_script(self) -> None:
        run = self._script_run
        # With these two errors the EvaluateActor is on its way out, and the script may still be running.
        if run and run.reply.done and not isinstance(run.reply.error, Interrupted | Internal):
            self._script_run = self._state.script = None
            self._state.recovery.script_finished(run.script)

    def _recover_from_script(self) -> None:
        replaced = self._evaluator is not None and self._evaluator.ref.is_alive()
        if (script := self._state.script) is not None and not replaced:
            self._script_run = self._state.script = None
            self._recover(lambda: self._state.recovery.script_abandoned(script))

    # Other requests

    def _visit(self, visit: Visit[T]) -> None:
        try:
            visit.reply.set(visit.work(self._state))
        except Exception as error:
            visit.reply.fail(error)

    def _restore_options(self, options: SessionOptions) -> None:
        with contextlib.suppress(Fault, Interrupted, DocumentGone):
            self._tab.configure(options, Budget(CLEANUP_MS))

    def _retire(self, retire: Retire) -> None:
        if self._retiring is not None:
            return retire.reply.follow(self._retiring.reply)
        self._retiring = retire
        if self._tab.closed:
            retire.reply.set()
        elif not self._state.borrowed:
            # Chrome waits for a busy page before it closes its tab.
            if not self._is_free:
                self._state.recovery.stop_running_script()
            self._tab.close(ask=False)

    def _on_event(self, event: TabEvent, detail: object) -> None:
        if event is TabEvent.NAVIGATED and isinstance(detail, Frame):
            self._state.refs.prune(self._tab)
        elif event is TabEvent.CLOSED and self._retiring:
            self._retiring.reply.set()

    def clean_up(self) -> None:
        tab = self._tab
        tab.listeners.remove(self._on_event)
        for job in (*self._waiting, *(context.job for context in self._running)):
            if not tab.closed:
                job.refuse(self.me.fault())
            elif job in self._waiting:
                job.refuse(tab_missing(tab.id))
        for context in self._running:
            context.budget.cancel(Reason.TAB_CLOSED if tab.closed else Reason.CANCELLED)
        self._state.recovery.note(Event.ACTION_ENDED)
        if self._evaluator is not None:
            self._evaluator.kill()
