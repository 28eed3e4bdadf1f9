"""The supervisor of one browser's Playwright driver: it starts one on first need, and replaces one that has died."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from .....protocol.budget import Budget, Interrupted, Reason
from .....protocol.faults import BrowserOffline
from ....core.actor import Restarts
from ....services.environment import Environment
from ..cdp import Link
from .asyncio_thread import AsyncioThread, finish
from .driver import Driver

if TYPE_CHECKING:
    from .library import LibraryPage

T = TypeVar("T")

# A driver connects in under a second. One that is paused must not hold up keys for long, but on a slow machine or
# link one must get through in the end. So the limit doubles with each driver that fails to connect.
_FIRST_CONNECT_MS = 4000
_LONGEST_CONNECT_MS = 32_000


class PlaywrightLink:
    """The owner of one browser's Playwright driver and asyncio thread. Neither exists until a command needs it."""

    def __init__(self, env: Environment, link: Link, *, local: bool) -> None:
        self._local = local
        self._env = env
        self._link = link
        self._restarts = Restarts()
        self._connect_ms = _FIRST_CONNECT_MS
        self._closed = False
        self._thread: AsyncioThread | None = None
        self.driver: Driver | None = None

    def _start(self) -> Driver:
        if self._closed or self._link.root.ended.done:
            raise Interrupted(Reason.BROWSER_DISCONNECTED)
        if (last := self.driver) is not None:
            if not self._restarts.allow():
                raise BrowserOffline(last.failure or "Playwright's driver keeps dying. It is tried again within 30 s.")
            self._env.metrics.restarts.labels("playwright").inc()
            self._connect_ms = _FIRST_CONNECT_MS if last.connected else min(2 * self._connect_ms, _LONGEST_CONNECT_MS)
        self._thread = self._thread or AsyncioThread()
        self.driver = Driver(self._thread, self._link, self._local, self._connect_ms)
        return self.driver

    def wait_ready(self, budget: Budget) -> Driver:
        """Return a working driver. If the budget ends first, the start goes on for the next command."""
        failed_before = False
        while True:
            driver = self.driver if self.driver and not self.driver.dead else self._start()
            driver.ready.wait(budget)
            if not driver.dead:
                return driver
            # One failed start may be a process that was killed. Two mean that Playwright is broken.
            if driver.failure and failed_before:
                raise BrowserOffline(driver.failure)
            failed_before |= bool(driver.failure)

    def run(self, target_id: str, work: Callable[[LibraryPage], Awaitable[T]], budget: Budget) -> T:
        """Run `work` on the asyncio thread with a tab's page, and wait for it."""
        driver = self.wait_ready(budget)
        try:
            page = driver.page(target_id, budget)
            budget.check()
            return finish(driver.submit(lambda: work(page)), budget)
        except Interrupted as interruption:
            if interruption.reason is Reason.DEADLINE:
                driver.check()
            raise
        except Exception:
            # The driver's death reaches its Python side before it reaches the relay.
            driver.check()
            if driver.ready.wait_done(budget) and driver.dead:
                raise Interrupted(Reason.BROWSER_DISCONNECTED) from None
            raise

    def close(self, budget: Budget) -> None:
        self._closed = True
        if self.driver is not None and self._thread is not None:
            self.driver.kill()
            self.driver.gone.wait_done(budget)
            self._thread.close(budget)
