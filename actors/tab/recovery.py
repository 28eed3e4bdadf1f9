"""Decides when a tab is stuck, and has the ladder free it.

A caller's script is stopped at its deadline. The page's own gets time, because stopping it breaks the page. A
caller's script that may run again later is watched for as long as its document lasts. A page that cannot be freed is
unresponsive: actions on it fail at once until it answers again.

A Recovery belongs to its TabActor. Its methods that wait run in that actor's workers, one climb at a time.
"""

from __future__ import annotations

import enum
import logging
from collections.abc import Callable

import gevent
import gevent.lock

from ...protocol.budget import Budget
from ..core.future import Future
from ..drivers.interface import Frame, TabDriver
from ..services.metrics import Metrics
from .ladder import FIRST_PROBE_MS, LAST_PROBE_MS, SECOND_PROBE_MS, CallerScript, Climb, Rung, replies_within

log = logging.getLogger("tabwarden.recovery")

# The longest that a script may wait before the driver gets ready to tell it from the page's own.
_WAITING_MS = 200
# How long a watched document may be silent: little if the script has a loop with no plain end.
_SPINNING_MS = 400
_WATCHED_MS = 2000
# How long a page's own script may block a command.
_OWN_SCRIPT_MS = 10_000

_REPORTS = {
    Rung.TERMINATE: "A script that kept the page from answering was stopped.",
    Rung.TIMERS: "A script hung the page again and again, so the timers made since it began were cleared.",
}


class State(enum.Enum):
    """What the tab is doing, and so what its silence would mean."""

    IDLE = "silence is a hang"
    ACTING = "our own action may be what keeps the page busy"
    SCRIPT = "a caller's script runs under its own deadline, so silence is no hang"
    UNRESPONSIVE = "the ladder has failed, and only the page's answer or a new renderer ends this"


class Event(enum.Enum):
    """What moves a tab from one State to another."""

    ACTION_BEGAN = enum.auto()
    ACTION_ENDED = enum.auto()
    SCRIPT_BEGAN = enum.auto()
    SCRIPT_ENDED = enum.auto()
    LADDER_FAILED = enum.auto()
    ANSWERED = enum.auto()


# An event that is not listed for a state leaves it as it is.
TRANSITIONS = {
    State.IDLE: {Event.ACTION_BEGAN: State.ACTING, Event.LADDER_FAILED: State.UNRESPONSIVE},
    State.ACTING: {
        Event.ACTION_ENDED: State.IDLE,
        Event.SCRIPT_BEGAN: State.SCRIPT,
        Event.LADDER_FAILED: State.UNRESPONSIVE,
    },
    State.SCRIPT: {
        Event.SCRIPT_ENDED: State.ACTING,
        Event.ACTION_ENDED: State.IDLE,
        Event.LADDER_FAILED: State.UNRESPONSIVE,
    },
    State.UNRESPONSIVE: {Event.ANSWERED: State.IDLE},
}


class Recovery:
    """The state of one tab's health, and the work that follows from it."""

    def __init__(self, tab: TabDriver, metrics: Metrics, *, borrowed: bool) -> None:
        self._tab = tab
        self._metrics = metrics
        self._borrowed = borrowed
        self.state = State.IDLE
        self._watched: CallerScript | None = None
        self._running: CallerScript | None = None
        self._watcher: gevent.Greenlet[[], None] | None = None
        self._climbing = gevent.lock.Semaphore()
        self._life = Budget(1e15)
        self._report: str | None = None

    def note(self, event: Event) -> None:
        self.state = TRANSITIONS[self.state].get(event, self.state)

    @property
    def unresponsive(self) -> bool:
        return self.state is State.UNRESPONSIVE

    @property
    def watched(self) -> CallerScript | None:
        """The caller's script that may yet hang the page, while its document lasts."""
        return self._watched if self._watched and self._watched.present else None

    def take_report(self) -> str | None:
        """Return what the next result must say of a script that was stopped."""
        report, self._report = self._report, None
        return report

    def stop(self) -> None:
        self._life.cancel()

    def answers(self, frame: Frame, ms: float) -> bool:
        return replies_within(self._tab, self._tab.probe(frame), ms)

    def stop_running_script(self) -> None:
        Climb(self._tab, self._metrics, self._tab.main, None, may_dismiss=False).stop_script()

    # Around a caller's script

    def script_began(self, running: CallerScript) -> None:
        self.note(Event.SCRIPT_BEGAN)
        self._running = running
        if self.watched and self.watched.script.spins:
            gevent.spawn(self._let_begin, running, self._tab.stopper_of_earlier_scripts(running.frame))
        if running.script.may_hang_later:
            self._tab.watch_scripts(running.frame, True)

    def _let_begin(self, running: CallerScript, stop_earlier: Callable[[], object]) -> None:
        """Stop a watched script that has begun to loop just ahead of this one, which would never get its turn."""
        while not self._life.reason:
            gevent.sleep(_WAITING_MS / 1000)
            if self._running is not running or self.state is not State.SCRIPT:
                return
            if not self._tab.probe(running.frame).wait_done(self._life.within(_SPINNING_MS)):
                stop_earlier()
                return

    def watch_if_waiting(self, running: CallerScript, value: Future[object], budget: Budget) -> None:
        """Have the driver tell scripts apart if the page answers before the value: the page's own may then run."""
        if not value.wait_done(budget.within(min(_WAITING_MS, budget.remaining_ms() / 10))) and not budget.reason:
            probe = self._tab.probe(running.frame)
            probe.when_done(
                lambda: None if value.done or budget.reason else self._tab.watch_scripts(running.frame, True)
            )

    def script_finished(self, finished: CallerScript) -> None:
        self.note(Event.SCRIPT_ENDED)
        self._after_script(finished, watch=finished.script.may_hang_later)

    def script_abandoned(self, abandoned: CallerScript) -> None:
        """Free the page of a script that nobody waits for any more."""
        self.note(Event.SCRIPT_ENDED)
        with self._climbing:
            rung = self._climb(abandoned.frame, abandoned, may_dismiss=True)
            # The fault of its own command has said that it is stopped.
            self._record(rung, report=rung is Rung.TIMERS)
        if rung is Rung.UNRESPONSIVE:
            self._stop_own_script_later(abandoned.frame, _OWN_SCRIPT_MS)
        self._after_script(abandoned, watch=abandoned.script.defers)

    def _after_script(self, ended: CallerScript, *, watch: bool) -> None:
        if watch and (ended.script.spins or not (self.watched and self.watched.script.spins)):
            self._watched = ended
        self._tab.watch_scripts(ended.frame, watch or self.watched is not None)
        if watch and not self._watcher:
            self._watcher = gevent.spawn(self._keep_watch)

    # Around other actions

    def action_cut_short(self, waited_ms: float) -> None:
        """Find out whether a busy page is why an action ran out of time."""
        self.check_watched()
        tab = self._tab
        if tab.closed or tab.crashed or self.unresponsive or self._is_waiting(tab.main):
            return
        if self.answers(tab.main, SECOND_PROBE_MS) or self._is_waiting(tab.main):
            return
        if waited_ms >= _OWN_SCRIPT_MS and not self._borrowed:
            self._stop_own_script(tab.main)
        else:
            self._record(Rung.UNRESPONSIVE)
            self._stop_own_script_later(tab.main, _OWN_SCRIPT_MS - waited_ms)

    def _stop_own_script_later(self, frame: Frame, after_ms: float) -> None:
        def wait_and_stop(answered: Future[object]) -> None:
            if not (answered.wait_done(self._life.within(after_ms)) or self._life.reason):
                self._stop_own_script(frame)

        if not self._borrowed:
            gevent.spawn(wait_and_stop, self._tab.probe(frame))

    def _stop_own_script(self, frame: Frame) -> None:
        with self._climbing:
            if not self._is_waiting(frame) and self.state is not State.SCRIPT:
                self._record(self._climb(frame, None, may_dismiss=False))

    def make_way(self, budget: Budget) -> bool:
        """Free the page for a navigation, which discards it anyway. Returns whether it answers."""
        if self.unresponsive or self._tab.crashed:
            return False
        if not self._tab.dialog and self._tab.probe(self._tab.main).wait_done(budget.within(LAST_PROBE_MS)):
            return True
        budget.check()
        with self._climbing:
            return self._climb(self._tab.main, None, may_dismiss=True) is not Rung.UNRESPONSIVE

    def renderer_replaced(self) -> None:
        self.note(Event.ANSWERED)
        self._metrics.recoveries.labels("new_renderer").inc()

    # Climbing

    def _is_waiting(self, frame: Frame) -> bool:
        """Whether silence has a harmless cause: a dialog, or a next page that the browser is fetching."""
        dialog = any(tab.dialog for tab in (self._tab, *self._tab.siblings()))
        return bool(dialog or frame.navigating or self._tab.main.navigating)

    def _climb(self, frame: Frame, culprit: CallerScript | None, *, may_dismiss: bool) -> Rung:
        return Climb(self._tab, self._metrics, frame, culprit, may_dismiss).run()

    def _record(self, rung: Rung, *, report: bool = True) -> None:
        log.info("the ladder ended at %s in tab %s", rung, self._tab.id)
        self._metrics.recoveries.labels(rung.value).inc()
        if report and rung in _REPORTS:
            self._report = _REPORTS[rung]
        # A stuck frame of another process is marked where it is read, and the rest of the tab stays usable.
        if rung is Rung.UNRESPONSIVE and not self.answers(self._tab.main, FIRST_PROBE_MS):
            self.note(Event.LADDER_FAILED)
            self._tab.probe(self._tab.main).when_done(lambda: self.note(Event.ANSWERED))

    # Later hangs

    def _keep_watch(self) -> None:
        pause_ms = 50.0
        while self.watched and not self._life.reason:
            self.check_watched()
            Future[None]().wait_done(self._life.within(pause_ms))
            pause_ms = min(pause_ms * 1.2, 1000)
        if self.state is not State.SCRIPT:
            self._tab.watch_scripts(self._tab.main, False)

    def _is_excused(self, watched: CallerScript) -> bool:
        gone = not watched.present or self._life.reason or self._tab.closed or self._tab.crashed
        return bool(gone or self.state in (State.SCRIPT, State.UNRESPONSIVE) or self._is_waiting(watched.frame))

    def check_watched(self) -> None:
        """Free the watched script's document if it has stopped answering."""
        if (watched := self.watched) is None or self._is_excused(watched):
            return
        probe = self._tab.probe(watched.frame)
        silent = not probe.wait_done(self._life.within(_SPINNING_MS))
        if silent and (self.state is State.ACTING or not watched.script.spins):
            probe.wait_done(self._life.within(_WATCHED_MS))
        # The lock is taken even if the page has answered: that may be between two rungs, and the next rung must
        # not hit an action.
        with self._climbing:
            if not probe.done and not self._is_excused(watched):
                self._record(self._climb(watched.frame, watched, may_dismiss=False))
