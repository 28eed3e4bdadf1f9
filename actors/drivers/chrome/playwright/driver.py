"""Playwright behind the relay: started with the browser, and started again if it dies or sticks."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import os
import signal
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import gevent
from playwright.async_api import CDPSession, Error, Page, Playwright, async_playwright

from .....protocol.budget import Budget, Interrupted, Reason
from .....protocol.faults import BrowserOffline
from ....core.actor import CLEANUP_MS, Restarts
from ....core.future import Future
from ....services.environment import Environment
from ..cdp import Link
from .asyncio_thread import AsyncioThread, Spawn, finish, started_processes
from .relay import PING, Relay

T = TypeVar("T")

log = logging.getLogger("tabwarden.playwright")

_START_MS = 30_000
_PING_MS = 1500


class _Driver:
    """One driver process and its connection. Coroutines run on the asyncio thread, the rest on the hub."""

    def __init__(self, thread: AsyncioThread, link: Link, local: bool) -> None:
        # Files are sent as bytes to a browser on another machine.
        self._local = local
        self._thread = thread
        self._spawns: list[Spawn] = []
        self._playwright: Playwright | None = None
        self._pings: CDPSession | None = None
        self._expected: dict[str, Future[Page]] = {}
        self._calls: set[Future[Any]] = set()
        self._to_hub = gevent.get_hub().loop.run_callback_threadsafe
        self.relay: Relay | None = None
        self.dead = False
        # Settled while the driver is believed to work.
        self.ready: Future[None] = Future()
        self.gone: Future[None] = Future()
        gevent.spawn(self._connect, link)

    @property
    def pid(self) -> int:
        """Known once the driver is ready."""
        process, _ = self._spawns[0].result()
        return process.get_pid()

    def _connect(self, link: Link) -> None:
        budget = Budget(_START_MS)
        try:
            # The driver starts while Chrome does.
            started = self.submit(self._start)
            relay = self.relay = Relay(link, budget)
            relay.ended.when_done(self.kill)
            finish(started, budget)
            finish(self.submit(lambda: self._attach(relay.url)), budget)
            self.ready.set()
        except Exception as error:
            self.ready.fail(BrowserOffline(f"Playwright could not connect ({type(error).__name__}). Try again."))
            log.warning("Playwright could not connect", exc_info=not self.dead)
            self.kill()
            if self.relay is not None:
                self.relay.close()

    async def _start(self) -> None:
        started_processes.set(self._spawns)
        self._playwright = await async_playwright().start()

    async def _attach(self, url: str) -> None:
        assert self._playwright is not None
        browser = await self._playwright.chromium.connect_over_cdp(url, is_local=self._local, no_defaults=True)
        self._pings = await browser.new_browser_cdp_session()
        context = browser.contexts[0]
        context.set_default_timeout(0)
        # With no listener, Playwright dismisses dialogs.
        context.on("dialog", lambda _dialog: None)
        context.on("page", self._identify)

    async def _identify(self, page: Page) -> None:
        with contextlib.suppress(Error):
            session = await page.context.new_cdp_session(page)
            info = await session.send("Target.getTargetInfo")
            self._to_hub(self._found, info["targetInfo"]["targetId"], page)
            await session.detach()

    def _found(self, target_id: str, page: Page) -> None:
        if target_id in self._expected:
            self._expected[target_id].set(page)

    def page(self, target_id: str, budget: Budget) -> Page:
        assert self.relay is not None
        if target_id not in self._expected:
            self._expected[target_id] = Future()
            self.relay.announce(target_id)
        return self._expected[target_id].wait(budget)

    def withdraw(self, target_id: str) -> None:
        if self._expected.pop(target_id, None) is not None and self.relay is not None:
            self.relay.withdraw(target_id)

    def submit(self, work: Callable[[], Awaitable[T]]) -> Future[T]:
        if self.dead:
            raise Interrupted(Reason.BROWSER_DISCONNECTED)
        call = self._thread.submit(work)
        self._calls.add(call)
        call.when_done(lambda: self._calls.discard(call))
        return call

    def check(self) -> None:
        """After a call ran out of time. The next one waits until it is known whether the driver was why."""
        if self.ready.done and not self.dead:
            self.ready = Future()
            gevent.spawn(self._check, self.ready)

    def _check(self, verdict: Future[None]) -> None:
        async def ping() -> None:
            assert self._pings is not None
            await self._pings.send(PING)

        try:
            finish(self.submit(ping), Budget(_PING_MS))
        except Exception:
            self.kill()
        verdict.set()

    def kill(self) -> None:
        if self.dead:
            return
        self.dead = True
        for call in (*self._calls, *self._expected.values()):
            call.fail(Interrupted(Reason.BROWSER_DISCONNECTED))
        if self.relay is not None:
            self.relay.close()
        self._thread.submit(self._end).when_done(self.gone.set)

    async def _end(self) -> None:
        async with asyncio.timeout(CLEANUP_MS / 1000):
            for spawn in self._spawns:
                process, _ = await spawn
                # Its own `kill` may reap it behind asyncio's back, which then warns the host.
                if process.get_returncode() is None:
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(process.get_pid(), signal.SIGKILL)
                while process.get_returncode() is None:
                    await asyncio.sleep(0.005)
                process.close()
            if self._playwright is not None:
                await self._playwright.stop()


class PlaywrightLink:
    """Tabs are announced on first need, so a new driver is never shown a tab that nobody is using."""

    def __init__(self, env: Environment, link: Link, *, local: bool) -> None:
        self._local = local
        self._env = env
        self._link = link
        self._restarts = Restarts()
        self._thread = AsyncioThread()
        self.driver = _Driver(self._thread, link, local)

    def _working(self, budget: Budget) -> _Driver:
        while True:
            if self.driver.dead:
                if self._link.root.ended.done:
                    raise Interrupted(Reason.BROWSER_DISCONNECTED)
                if not self._restarts.allow():
                    raise BrowserOffline("Playwright's driver keeps dying. It is tried again within 30 s.")
                self._env.metrics.restarts.labels("playwright").inc()
                self.driver = _Driver(self._thread, self._link, self._local)
            driver = self.driver
            driver.ready.wait(budget)
            if not driver.dead:
                return driver

    def wait_ready(self, budget: Budget) -> None:
        self._working(budget)

    def run(self, target_id: str, work: Callable[[Page], Awaitable[T]], budget: Budget) -> T:
        driver = self._working(budget)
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

    def withdraw(self, target_id: str) -> None:
        self.driver.withdraw(target_id)

    def close(self, budget: Budget) -> None:
        self.driver.kill()
        self.driver.gone.wait_done(budget)
        self._thread.close()
