"""Moves a session's clock for an action: by a given time, or as far as `observe` needs."""

from __future__ import annotations

from ....protocol.budget import Budget
from ....protocol.catalogue.conditions import YEAR_MS
from ....protocol.faults import InvalidArgs, WaitTimeout
from ...tab.context import TabContext

_ALLOWED_MS = 3000


def is_paused(page: TabContext) -> bool:
    clock = page.state.ledgers.conditions.clock
    return bool(clock and clock.paused and not page.state.borrowed)


def advance(page: TabContext, ms: int, budget: Budget) -> None:
    if ms > YEAR_MS:
        raise InvalidArgs("The clock moves by at most a year at a time.", field="args.ms")
    if ms and not page.tab.capabilities.controls().advance(ms, budget):
        raise WaitTimeout(
            f"The page's timers take too long to run for {ms} ms. The clock has moved all the way, but a repeating "
            "timer has missed turns. Use smaller steps, or a longer deadline.",
            url=page.tab.main.url,
        )


def let_pass(page: TabContext, ms: int) -> None:
    """Give a paused page the time that a hand would take between two steps of one action."""
    if is_paused(page):
        page.tab.capabilities.controls().advance(ms, page.budget)


class Allowance:
    """The page time that one action may spend, under a paused clock, on the page's reaction to it."""

    def __init__(self, page: TabContext) -> None:
        self._controls = page.tab.capabilities.controls()
        self._left = _ALLOWED_MS
        # Whether the page still has a timer for which there is no time left.
        self.ran_out = False
        self._controls.mark_timers(page.budget)

    def step(self, budget: Budget, *, busy: bool) -> bool:
        """Move the clock if the page's reaction waits for that. One that shows itself `busy` may wait longer."""
        needed = self._controls.time_needed(self._left if busy else 0, budget)
        ms = min(needed, self._left)
        self._left -= ms
        self.ran_out = needed > 0 and not ms
        if ms:
            self._controls.advance(ms, budget)
        return needed > 0


def allowance(page: TabContext) -> Allowance | None:
    """Begin an allowance, if the page's clock is paused."""
    return Allowance(page) if is_paused(page) else None
