"""How long a request may take, and whether anyone still wants it.

A Budget is made where a request enters and is passed down to every wait. Its deadline is absolute, so
queueing uses it up and no layer can add slack. Cancellation is a lasting state: the first reason stays.
A Budget is not thread-safe; a CancelToken is.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from enum import StrEnum

Clock = Callable[[], float]


class Reason(StrEnum):
    """Why a budget has ended."""

    DEADLINE = "deadline"
    CANCELLED = "cancelled"
    SESSION_CLOSED = "session_closed"
    BROWSER_DISCONNECTED = "browser_disconnected"
    TAB_CRASHED = "tab_crashed"
    # These end an action's waits, never a request: the action reports what happened instead.
    DIALOG = "dialog"
    NAVIGATING = "navigating"
    TAB_CLOSED = "tab_closed"


class Interrupted(Exception):
    """A wait ended because its budget did."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


class _Signal:
    """The state of cancellation, which a budget shares with its slices."""

    __slots__ = ("callbacks", "reason")

    def __init__(self) -> None:
        self.reason: Reason | None = None
        self.callbacks: list[Callable[[Reason], object]] = []


class Budget:
    """An absolute deadline, and a signal that ends it early."""

    __slots__ = ("_signal", "clock", "deadline", "timed")

    def __init__(self, timeout_ms: float, clock: Clock = time.monotonic) -> None:
        self.clock = clock
        self.deadline = clock() + timeout_ms / 1000
        self._signal = _Signal()
        # Whether someone will cancel it at its deadline, so that a wait needs no timer.
        self.timed = False

    def remaining_ms(self) -> float:
        if self._signal.reason is not None:
            return 0.0
        return max(0.0, (self.deadline - self.clock()) * 1000)

    @property
    def reason(self) -> Reason | None:
        """Why the budget has ended, or None while it lasts."""
        return self._signal.reason or (Reason.DEADLINE if self.clock() >= self.deadline else None)

    def check(self) -> None:
        if reason := self.reason:
            raise Interrupted(reason)

    def cancel(self, reason: Reason = Reason.CANCELLED) -> None:
        signal = self._signal
        if signal.reason is None:
            signal.reason = reason
            while signal.callbacks:
                signal.callbacks.pop(0)(reason)

    def on_cancel(self, callback: Callable[[Reason], object]) -> None:
        """Call back once on cancellation, at once if that has happened. Passing time calls nothing."""
        if self._signal.reason is None:
            self._signal.callbacks.append(callback)
        else:
            callback(self._signal.reason)

    def forget(self, callback: Callable[[Reason], object]) -> None:
        if callback in self._signal.callbacks:
            self._signal.callbacks.remove(callback)

    def within(self, ms: float) -> Budget:
        """A slice of this budget: the same signal, and a deadline that is never later."""
        part = Budget(ms, self.clock)
        part.deadline = min(part.deadline, self.deadline)
        part._signal = self._signal
        return part

    def less(self, ms: float) -> Budget:
        """This budget, ending `ms` sooner."""
        return self.within(self.remaining_ms() - ms)

    def fork(self) -> Budget:
        """A budget that ends when this one does, and can be cancelled without it."""
        child = Budget(0, self.clock)
        child.deadline, child.timed = self.deadline, self.timed
        self.on_cancel(child.cancel)
        return child


class CancelToken:
    """Aborts the commands that it is passed to. Any thread may call `cancel`."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._budget = Budget(float("inf"))

    @property
    def cancelled(self) -> bool:
        return self._budget.reason is not None

    def cancel(self) -> None:
        with self._lock:
            self._budget.cancel()

    def on_cancel(self, callback: Callable[[Reason], object]) -> None:
        with self._lock:
            self._budget.on_cancel(callback)

    def forget(self, callback: Callable[[Reason], object]) -> None:
        with self._lock:
            self._budget.forget(callback)
