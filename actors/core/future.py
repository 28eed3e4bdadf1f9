"""A result that comes later. Waiting for one takes a budget, so no wait is unbounded."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import gevent
import pykka
from gevent.hub import Waiter

from ...protocol.budget import Budget, Interrupted

T = TypeVar("T")


class Future(pykka.Future[T]):
    """A result that comes later, for use on the hub only. The first outcome wins, and later ones are ignored."""

    def __init__(self) -> None:
        super().__init__()
        self.done = False
        self.error: BaseException | None = None
        self._value: T | None = None
        self._callbacks: list[Callable[[], object]] = []

    def set(self, value: T | None = None) -> None:
        self._settle(value, None)

    def fail(self, error: BaseException) -> None:
        self._settle(None, error)

    def set_exception(self, exc_info: Any = None) -> None:
        self._settle(None, (exc_info or sys.exc_info())[1])

    def follow(self, other: Future[T]) -> None:
        other.when_done(lambda: self._settle(other._value, other.error))

    def _settle(self, value: T | None, error: BaseException | None) -> None:
        if not self.done:
            self.done, self._value, self.error = True, value, error
            while self._callbacks:
                self._callbacks.pop(0)()

    def when_done(self, callback: Callable[[], object]) -> None:
        """Call back once it is settled. The callback runs in whichever greenlet does that, and must not block."""
        if self.done:
            callback()
        else:
            self._callbacks.append(callback)

    def result(self) -> T:
        if self.error is not None:
            raise self.error
        return cast(T, self._value)

    def wait(self, budget: Budget) -> T:
        """Return the value, or raise the error. Raises `Interrupted` if the budget ends first."""
        while not self.done:
            budget.check()
            self._sleep(budget)
        return self.result()

    def wait_done(self, budget: Budget) -> bool:
        """Wait until it is settled, either way. Returns False if the budget ends first."""
        while not self.done and not budget.reason:
            self._sleep(budget)
        return self.done

    def _sleep(self, budget: Budget) -> None:
        hub = gevent.get_hub()
        waiter: Waiter[None] = Waiter(hub)

        def wake(_reason: object = None) -> None:
            hub.loop.run_callback(waiter.switch, None)

        self._callbacks.append(wake)
        budget.on_cancel(wake)
        timer = None if budget.timed else hub.loop.timer(budget.remaining_ms() / 1000)
        if timer is not None:
            timer.start(waiter.switch, None, update=True)
        try:
            waiter.get()
        finally:
            if timer is not None:
                timer.close()
            budget.forget(wake)
            if not self.done:
                self._callbacks.remove(wake)

    def get(self, *, timeout: float | None = None) -> T:
        """Wait with a timeout in seconds, as pykka does."""
        if self._get_hook is not None:
            return super().get(timeout=timeout)
        try:
            return self.wait(Budget(1e12 if timeout is None else timeout * 1000))
        except Interrupted:
            raise pykka.Timeout(f"{timeout} seconds") from None


def sleep(ms: float, budget: Budget) -> None:
    Future[None]().wait_done(budget.within(ms))
    budget.check()


def in_thread(work: Callable[[], T], budget: Budget) -> T:
    """Run blocking work, such as file I/O, off the hub."""

    def attempt() -> tuple[T | None, Exception | None]:
        try:
            return work(), None
        except Exception as error:
            return None, error

    done: Future[tuple[T | None, Exception | None]] = Future()
    gevent.get_hub().threadpool.spawn(attempt).rawlink(lambda result: done.set(result.value))
    value, error = done.wait(budget)
    if error is not None:
        raise error
    return cast(T, value)
