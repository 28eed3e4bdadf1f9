"""Freeing a stuck tab.

After a command is cut short, the ladder is climbed until the page answers a probe:

1. probe      A page that answers needs nothing (a promise that never settles).
2. dialog     Dismiss what the script opened.
3. terminate  Stop the running script.
4. timers     If it hangs again, clear the timers made since the script began, and stop it again.
5. unresponsive  TabContext actions fail at once until the page answers. Its state is never discarded unasked.

A caller's script is stopped at once. The page's own gets time, because stopping it breaks the page. Another
session's is never stopped. Silence does not tell whose script is running, so the driver finds that out.
A script that may yet run makes its document a *suspect*, which is watched for as long as it lasts.
"""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Iterator
from typing import Any

import attrs
import gevent
import gevent.lock

from ...protocol.budget import Budget, Interrupted
from ...protocol.faults import NoDialog
from ..browser.registry import HeldTab
from ..core.future import Future
from ..drivers.interface import Frame
from ..page_script.caller_code import ANY_SCRIPT, Script
from ..services.metrics import Metrics

log = logging.getLogger("tabwarden.recovery")

_FIRST_PROBE_MS = 30
_SECOND_PROBE_MS = 250
_LAST_PROBE_MS = 750
_LAST_CHANCE_MS = 5
_STALL_MS = 10_000
_DISMISSALS = 12
_STOPS = 12
# The longest that a script may wait before we get ready to tell it from the page's own.
_WAITING_MS = 200
# How long a suspect may be silent: little if its script has a loop with no plain end.
_SPINNING_MS = 400
_SUSPECT_MS = 2000
# How long a page's own script may block a command.
_OWN_SCRIPT_MS = 10_000

_REPORTS = {
    "terminate": "A script that kept the page from answering was stopped.",
    "timers": "A script hung the page again and again, so the timers made since it began were cleared.",
}


@attrs.define(eq=False)
class WatchedScript:
    """A caller's script, and where it ran."""

    script: Script
    frame: Frame
    # The newest timer before it began, if that was noted.
    mark: object
    document: int = attrs.Factory(lambda self: self.frame.document, takes_self=True)
    strikes: int = 0

    @property
    def present(self) -> bool:
        return self.frame.document == self.document


class Recovery:
    def __init__(self, held: HeldTab, metrics: Metrics) -> None:
        self._held = held
        self._tab = held.driver
        self._metrics = metrics
        self._suspect: WatchedScript | None = None
        self._watcher: gevent.Greenlet[[], None] | None = None
        self._climbing = gevent.lock.Semaphore()
        self._life = Budget(1e15)
        self._evaluating: WatchedScript | None = None
        self.acting = False
        # For the next result to report.
        self.report: str | None = None
        if held.unresponsive:
            self._give_up()

    @property
    def suspect(self) -> WatchedScript | None:
        return self._suspect if self._suspect and self._suspect.present else None

    def stop(self) -> None:
        self._life.cancel()

    def answers(self, frame: Frame, ms: float) -> bool:
        return self._comes(self._tab.probe(frame), ms)

    def _comes(self, reply: Future[Any], ms: float) -> bool:
        """Wait for a page's reply. Time in which the whole browser is silent, as in a large transfer, is free."""
        patience = self._life.within(_STALL_MS)
        while not reply.wait_done(Budget(ms)):
            ping = self._tab.ping_browser()
            if ping.wait_done(Budget(_FIRST_PROBE_MS)) or not ping.wait_done(patience):
                return reply.wait_done(Budget(_LAST_CHANCE_MS))
        return True

    def stop_script(self, frame: Frame, suspect: WatchedScript | None = None) -> Future[bool]:
        """Stop what the frame is running. With a suspect, only if that is a caller's script."""
        stopped = self._tab.stop_script(frame, callers_only=suspect is not None and suspect.script is not ANY_SCRIPT)
        stopped.when_done(lambda: self._metrics.terminations.inc(stopped.result()))
        return stopped

    def _stopped(self, stopped: Future[bool]) -> bool:
        return self._comes(stopped, _LAST_PROBE_MS) and stopped.result()

    @contextlib.contextmanager
    def evaluating(self, suspect: WatchedScript, budget: Budget) -> Iterator[None]:
        """A script is running under its own deadline, so its silence is no hang."""
        tab, frame, script = self._tab, suspect.frame, suspect.script
        may_hang_later = script.schedules and script.spins

        def once_free() -> None:
            # If the page answers while the script has not ended, the script waits, and the page's own may run.
            tab.probe(frame).when_done(lambda: tab.watch_scripts(frame, True) if self._evaluating is suspect else None)

        if may_hang_later:
            tab.watch_scripts(frame, True)
        timer = gevent.get_hub().loop.timer(min(_WAITING_MS, budget.remaining_ms() / 10) / 1000)
        timer.start(once_free)
        self._evaluating = suspect
        try:
            yield
        finally:
            timer.close()
            self._evaluating = None
            if may_hang_later:
                self._watch(suspect)
            elif not budget.reason:
                self._stop_watching(frame)

    def _stop_watching(self, frame: Frame) -> None:
        if self.suspect is None:
            self._tab.watch_scripts(frame, False)

    # After a command

    def after_script(self, suspect: WatchedScript) -> None:
        """The caller's script was abandoned."""
        with self._climbing:
            rung = self._climb(suspect.frame, suspect, dismiss=True)
            self._record(rung, report=False)
        if rung == "unresponsive":
            self._stop_own_script_later(suspect.frame, _OWN_SCRIPT_MS)
        if suspect.script.defers:
            self._watch(suspect)
        self._stop_watching(suspect.frame)

    def after_action(self, waited_ms: float) -> None:
        """Another action was cut short, perhaps by a page that is busy."""
        self.check_suspect()
        tab = self._tab
        if tab.closed or tab.crashed or self._held.unresponsive or self._is_waiting(tab.main):
            return
        if self.answers(tab.main, _SECOND_PROBE_MS) or self._is_waiting(tab.main):
            return
        if waited_ms >= _OWN_SCRIPT_MS and not self._held.borrowed:
            self._stop_own_script(tab.main)
            return
        self._record("unresponsive")
        self._stop_own_script_later(tab.main, _OWN_SCRIPT_MS - waited_ms)

    def _stop_own_script_later(self, frame: Frame, after_ms: float) -> None:
        def wait_and_stop(answered: Future[object]) -> None:
            if not (answered.wait_done(self._life.within(after_ms)) or self._life.reason):
                self._stop_own_script(frame)

        if not self._held.borrowed:
            gevent.spawn(wait_and_stop, self._tab.probe(frame))

    def _stop_own_script(self, frame: Frame) -> None:
        with self._climbing:
            if not self._is_waiting(frame) and self._evaluating is None:
                self._record(self._climb(frame, None, dismiss=False))

    def make_way(self, budget: Budget) -> bool:
        """Before a navigation, which discards the page anyway. Returns whether the page answers."""
        if self._held.unresponsive or self._tab.crashed:
            return False
        if not self._tab.dialog and self._tab.probe(self._tab.main).wait_done(budget.within(_LAST_PROBE_MS)):
            return True
        budget.check()
        with self._climbing:
            return self._climb(self._tab.main, None, dismiss=True) != "unresponsive"

    def replaced(self) -> None:
        self._held.unresponsive = False
        self._metrics.recoveries.labels("new_renderer").inc()

    # The ladder

    def _is_waiting(self, frame: Frame) -> bool:
        """A page does not answer behind a dialog, nor while the browser fetches its successor."""
        dialog = any(tab.dialog for tab in (self._tab, *self._tab.siblings()))
        return bool(dialog or frame.navigating or self._tab.main.navigating)

    def _climb(self, frame: Frame, suspect: WatchedScript | None, *, dismiss: bool) -> str:
        tab = self._tab
        if tab.closed or tab.crashed or (not tab.dialog and self.answers(frame, _FIRST_PROBE_MS)):
            return "probe"
        for turn in range(_DISMISSALS if dismiss else 0):
            if not tab.dialog:
                break
            if turn == 1:
                self.stop_script(frame, suspect)
            with contextlib.suppress(NoDialog, Interrupted):
                tab.answer_dialog(False, None, Budget(_LAST_PROBE_MS))
            if self.answers(frame, _FIRST_PROBE_MS):
                return "dialog"
        if suspect is None or not suspect.strikes:
            if not self._stopped(self.stop_script(frame, suspect)):
                return self._left_running(frame)
            if self.answers(frame, _SECOND_PROBE_MS) and self._stays_free(frame, suspect):
                return "terminate"
        # Timers are cleared only once the script that hangs the page again is known to be the caller's.
        mark, stopped = suspect.mark if suspect else None, self.stop_script(frame, suspect)
        stopped.when_done(lambda: tab.post(frame, "clearTimersSince", mark) if mark and stopped.result() else None)
        if not self._stopped(stopped):
            return self._left_running(frame)
        # The timer runs again after each call that is queued before the clearing script. These stops need no new
        # proof, and each proof makes V8 slower to interrupt the same loop.
        probe = tab.probe(frame)
        for _ in range(_STOPS):
            if self._comes(probe, _LAST_PROBE_MS / _STOPS):
                return "timers" if mark else "terminate"
            self.stop_script(frame)
        return self._left_running(frame)

    def _left_running(self, frame: Frame) -> str:
        return "probe" if frame.navigating or self.answers(frame, _FIRST_PROBE_MS) else "unresponsive"

    def _stays_free(self, frame: Frame, suspect: WatchedScript | None) -> bool:
        if suspect is None or not suspect.script.schedules:
            return True
        suspect.strikes += 1
        gevent.sleep(_FIRST_PROBE_MS / 1000)
        return self.answers(frame, _SECOND_PROBE_MS)

    def _record(self, rung: str, *, report: bool = True) -> None:
        log.info("the ladder ended at %s in tab %s", rung, self._tab.id)
        self._metrics.recoveries.labels(rung).inc()
        if rung == "timers" or (report and rung in _REPORTS):
            self.report = _REPORTS[rung]
        # A stuck frame of another process is marked where it is read, and the rest of the tab stays usable.
        if rung == "unresponsive" and not self.answers(self._tab.main, _FIRST_PROBE_MS):
            self._give_up()

    def _give_up(self) -> None:
        self._held.unresponsive = True
        self._tab.probe(self._tab.main).when_done(lambda: setattr(self._held, "unresponsive", False))

    # Later hangs

    def _watch(self, suspect: WatchedScript) -> None:
        if suspect.script.spins or not (self.suspect and self.suspect.script.spins):
            self._suspect = suspect
        self._tab.watch_scripts(suspect.frame, True)
        if not self._watcher:
            self._watcher = gevent.spawn(self._keep_watch)

    def _keep_watch(self) -> None:
        pause_ms = 50.0
        while self.suspect and not self._life.reason:
            self.check_suspect()
            Future[None]().wait_done(self._life.within(pause_ms))
            pause_ms = min(pause_ms * 1.2, 1000)
        if self._evaluating is None:
            self._stop_watching(self._tab.main)

    def check_suspect(self) -> None:
        """Free the suspect's document if it has stopped answering."""
        suspect = self.suspect

        def excused() -> bool:
            assert suspect is not None
            tab = self._tab
            gone = not suspect.present or self._life.reason or tab.closed or tab.crashed
            return bool(gone or self._evaluating or self._held.unresponsive or self._is_waiting(suspect.frame))

        if suspect is None or excused():
            return
        probe = self._tab.probe(suspect.frame)
        # An action of ours may be what keeps the page busy.
        if not probe.wait_done(self._life.within(_SPINNING_MS)) and (self.acting or not suspect.script.spins):
            probe.wait_done(self._life.within(_SUSPECT_MS))
        # Even if it has answered: that may be between two rungs, and the next must not hit an action.
        with self._climbing:
            if not probe.done and not excused():
                self._record(self._climb(suspect.frame, suspect, dismiss=False))
