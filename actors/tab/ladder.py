"""The ladder that frees a stuck frame. Its rungs are tried in order, until the page answers a probe.

Each rung does more harm than the one before, and none discards the page's state. Silence does not tell whose script
is running, so a rung stops a script only when the driver has found that it is the one meant.
"""

from __future__ import annotations

import contextlib
import enum
from collections.abc import Callable
from typing import Any

import attrs
import gevent

from ...protocol.budget import Budget, Interrupted
from ...protocol.faults import NoDialog
from ..core.future import Future
from ..drivers.interface import Frame, TabDriver
from ..page_script import calls
from ..page_script.caller_code import ANY_SCRIPT, Script
from ..services.metrics import Metrics

FIRST_PROBE_MS = 30
SECOND_PROBE_MS = 250
LAST_PROBE_MS = 750
_LAST_CHANCE_MS = 5
_STALL_MS = 10_000
_DISMISSALS = 12
_STOPS = 12


class Rung(enum.StrEnum):
    """Where a climb ended. The values label the metric `tabwarden_recoveries`."""

    PROBE = "probe"
    DIALOG = "dialog"
    TERMINATE = "terminate"
    TIMERS = "timers"
    UNRESPONSIVE = "unresponsive"


@attrs.define(eq=False)
class CallerScript:
    """A caller's script, and the document that it runs in."""

    script: Script
    frame: Frame
    # The page's newest timer and frame callback before the script began, if they were noted.
    mark: calls.TimerMark | None
    document: int = attrs.Factory(lambda self: self.frame.document, takes_self=True)
    # How often it has been stopped. Its timers may start it again.
    stops: int = 0

    @property
    def present(self) -> bool:
        return self.frame.document == self.document


def replies_within(tab: TabDriver, reply: Future[Any], ms: float) -> bool:
    """Wait for a page's reply. Time in which the whole browser is silent, as in a large transfer, does not count."""
    patience = Budget(_STALL_MS)
    while not reply.wait_done(Budget(ms)):
        ping = tab.ping_browser()
        if ping.wait_done(Budget(FIRST_PROBE_MS)) or not ping.wait_done(patience):
            return reply.wait_done(Budget(_LAST_CHANCE_MS))
    return True


@attrs.frozen
class Climb:
    """One attempt to free a frame. With a `culprit` only a caller's script is stopped, and without one the page's too.

    Each rung returns where the climb ends, or None to go on to the next.
    """

    tab: TabDriver
    metrics: Metrics
    frame: Frame
    culprit: CallerScript | None
    may_dismiss: bool

    def run(self) -> Rung:
        return next(filter(None, (rung(self) for rung in _RUNGS)))

    def _answers(self, ms: float) -> bool:
        return replies_within(self.tab, self.tab.probe(self.frame), ms)

    def stop_script(self, *, prove: bool = True) -> Future[bool]:
        callers_only = prove and self.culprit is not None and self.culprit.script is not ANY_SCRIPT
        stopped = self.tab.stop_script(self.frame, callers_only=callers_only)
        stopped.when_done(lambda: self.metrics.terminations.inc(stopped.result()))
        return stopped

    def _was_stopped(self, stopped: Future[bool]) -> bool:
        return replies_within(self.tab, stopped, LAST_PROBE_MS) and stopped.result()

    def probe(self) -> Rung | None:
        """A page that answers needs nothing, as after a promise that never settles."""
        tab = self.tab
        return Rung.PROBE if tab.closed or tab.crashed or (not tab.dialog and self._answers(FIRST_PROBE_MS)) else None

    def dismiss_dialogs(self) -> Rung | None:
        for turn in range(_DISMISSALS if self.may_dismiss else 0):
            if not self.tab.dialog:
                break
            if turn == 1:
                self.stop_script()
            with contextlib.suppress(NoDialog, Interrupted):
                self.tab.answer_dialog(False, None, Budget(LAST_PROBE_MS))
            if self._answers(FIRST_PROBE_MS):
                return Rung.DIALOG
        return None

    def terminate(self) -> Rung | None:
        culprit = self.culprit
        if culprit is not None and culprit.stops:
            return None
        if not self._was_stopped(self.stop_script()):
            return self.give_up()
        free = self._answers(SECOND_PROBE_MS)
        if free and culprit is not None and culprit.script.schedules:
            # One of its timers may be about to hang the page again.
            culprit.stops += 1
            gevent.sleep(FIRST_PROBE_MS / 1000)
            free = self._answers(SECOND_PROBE_MS)
        return Rung.TERMINATE if free else None

    def clear_timers(self) -> Rung | None:
        """Clear the timers made since the culprit began, once it is known to be what hangs the page again."""
        mark, stopped = self.culprit.mark if self.culprit else None, self.stop_script()

        def clear() -> None:
            if mark is not None and stopped.result():
                self.tab.post_call(self.frame, calls.clear_timers_since(mark))

        stopped.when_done(clear)
        if not self._was_stopped(stopped):
            return None
        # The timer runs again after each call that is queued before the clearing. These stops need no new proof,
        # and each proof makes V8 slower to interrupt the same loop.
        probe = self.tab.probe(self.frame)
        for _ in range(_STOPS):
            if replies_within(self.tab, probe, LAST_PROBE_MS / _STOPS):
                return Rung.TERMINATE if mark is None else Rung.TIMERS
            self.stop_script(prove=False)
        return None

    def give_up(self) -> Rung:
        return Rung.PROBE if self.frame.navigating or self._answers(FIRST_PROBE_MS) else Rung.UNRESPONSIVE


_RUNGS: tuple[Callable[[Climb], Rung | None], ...] = (
    Climb.probe,
    Climb.dismiss_dialogs,
    Climb.terminate,
    Climb.clear_timers,
    Climb.give_up,
)
