"""A request in flight. It is answered exactly once, by whoever gets there first."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping
from typing import Any

from .budget import Budget, Reason
from .faults import Fault, OutcomeUnknown
from .large import Pause
from .masking import Masker
from .request import Request

Outcome = Mapping[str, Any] | Fault

_serials = itertools.count(1)

_CAUSES = {
    Reason.DEADLINE: "reached its deadline of {timeout} ms",
    Reason.CANCELLED: "was cancelled",
    Reason.SESSION_CLOSED: "was stopped because its session was closed",
    Reason.BROWSER_DISCONNECTED: "was stopped because the browser disconnected",
    Reason.TAB_CRASHED: "was stopped because the tab crashed (`navigate` recovers the tab)",
}


class Command:
    """A request with its budget and, in the end, its outcome. It travels through the actors as one object."""

    __slots__ = (
        "_watchers",
        "budget",
        "context",
        "id",
        "note",
        "outcome",
        "request",
        "running",
        "secrets",
        "started",
        "tab_id",
        "url",
    )

    def __init__(self, request: Request, budget: Budget) -> None:
        self.request = request
        self.budget = budget
        self.id = request.id if request.id is not None else f"c{next(_serials)}"
        # Whether its session has taken it from the queue, and whether it may have had an effect since.
        self.running = False
        self.started = False
        self.outcome: Outcome | None = None
        # What the running action would add to the message and the details of `outcome_unknown`.
        self.note = ""
        self.context: dict[str, Any] = {}
        # The tab and the URL on which the command last acted.
        self.tab_id: str | None = None
        self.url = ""
        self.secrets: Masker | None = None
        self._watchers: list[Callable[[Command], object]] = []
        budget.on_cancel(self.interrupt)

    @property
    def elapsed_ms(self) -> float:
        return self.request.timeout_ms - (self.budget.deadline - self.budget.clock()) * 1000

    def start(self) -> None:
        """Mark it as started, before its first effect. It raises if `started: false` may have been promised."""
        self.budget.check()
        self.started = True

    def when_answered(self, watcher: Callable[[Command], object]) -> None:
        """Call the watcher on the answer. The newest runs first, so inner layers let go before the caller hears."""
        if self.outcome is None:
            self._watchers.append(watcher)
        else:
            watcher(self)

    def answer(self, outcome: Outcome) -> None:
        if self.outcome is not None:
            return
        self.outcome = outcome
        self.budget.forget(self.interrupt)
        while self._watchers:
            self._watchers.pop()(self)
        # Invariant: an answered command has an ended budget, so nothing more is done for it.
        self.budget.cancel()

    def mask_outcome(self, pause: Pause) -> None:
        """Take the session's secrets out of the answer. The dispatcher calls this once, before anyone sees it."""
        # A command that never ran may still have a password in its URL.
        self.secrets = (self.secrets or Masker()).with_urls_of(self.request.action)
        self.outcome = self.secrets.mask_outcome(self.request.action, self.outcome, pause)

    def interrupt(self, reason: Reason) -> None:
        cause = _CAUSES[reason].format(timeout=self.request.timeout_ms)
        if self.started:
            advice = "It had started, so look at the page before you send it again."
        else:
            advice = "It never started, and is safe to send again."
        message = f"`{self.request.action.action}` {cause}. {advice} {self.note}".rstrip()
        self.answer(OutcomeUnknown(message, reason=reason.value, started=self.started, **self.context))

    def to_wire(self) -> dict[str, Any]:
        if isinstance(self.outcome, Fault):
            return {"id": self.id, "error": self.outcome.to_wire()}
        return {"id": self.id, "result": self.outcome, "elapsedMs": round(self.elapsed_ms)}
