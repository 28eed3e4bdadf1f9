"""One Playwright driver: a Node process, its connection to the relay, and the pages that it has been shown.

A greenlet takes it through its start: import the library, spawn Node, open the relay, connect. No command owns that
greenlet, so a command that gives up leaves the start running. A tab is announced to the driver only when a command
needs it there, so a hung tab cannot keep a new driver from connecting. After a call has failed, a ping decides whether
the driver is to blame. A driver that is killed stays dead, and `PlaywrightLink` makes the next one.

The hub owns the state. The coroutines run on the asyncio thread, where they keep the process and the connection.
"""

from __future__ import annotations

import asyncio
import contextlib
import logging
import os
import signal
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

import gevent

from .....protocol.budget import Budget, Interrupted, Reason
from ....core.actor import CLEANUP_MS
from ....core.future import Future
from ..cdp import Link
from .asyncio_thread import AsyncioThread, Spawn, finish, started_processes
from .relay import Relay

if TYPE_CHECKING:
    from .library import Connection, LibraryPage

T = TypeVar("T")

log = logging.getLogger("tabwarden.playwright")

_IMPORT_MS = 30_000
_PING_MS = 1500


class Driver:
    """One run of Playwright's Node process. It must connect within `connect_ms` of the library's import."""

    def __init__(self, thread: AsyncioThread, link: Link, local: bool, connect_ms: float) -> None:
        self._thread = thread
        self._spawns: list[Spawn] = []
        self._connection: Connection | None = None
        self._expected: dict[str, Future[LibraryPage]] = {}
        self._calls: set[Future[Any]] = set()
        self._to_hub = gevent.get_hub().loop.run_callback_threadsafe
        self.relay: Relay | None = None
        self.connected = self.dead = False
        # What to tell a caller if the start ended in an error.
        self.failure: str | None = None
        # Unsettled during the start and during a ping. Once it is settled, `dead` tells the outcome.
        self.ready: Future[None] = Future()
        self.gone: Future[None] = Future()
        gevent.spawn(self._connect, link, local, connect_ms)

    @property
    def pid(self) -> int | None:
        """The id of the Node process, once it has been spawned."""
        if not self._spawns or not self._spawns[0].done() or self._spawns[0].exception():
            return None
        process, _ = self._spawns[0].result()
        return process.get_pid()

    def _connect(self, link: Link, local: bool, connect_ms: float) -> None:
        try:
            connection = finish(self.submit(self._import), Budget(_IMPORT_MS))
            budget = Budget(connect_ms)
            finish(self.submit(lambda: self._spawn(connection)), budget)
            relay = self.relay = Relay(link, budget)
            relay.ended.when_done(self.kill)
            # Unless the browser is `local`, Playwright sends it files as bytes.
            finish(self.submit(lambda: connection.attach(relay.url, local)), budget)
            self.connected = True
        except Exception as error:
            if not isinstance(error, Interrupted):
                cause = f"{type(error).__name__}: {error}".split("\n")[0][:200]
                self.failure = (
                    f"Playwright could not start ({cause}). Keys, uploads and PDFs need it; `fill` and `click` do not. "
                    "If this lasts, run `pip install --force-reinstall playwright`."
                )
            if not self.dead:
                log.warning("Playwright could not start", exc_info=True)
            self.kill()
            if self.relay is not None:
                self.relay.close()
        self.ready.set()

    async def _import(self) -> Connection:
        # The import takes 0.3 s, which the hub cannot spare, and fails if Playwright is missing.
        from .library import Connection

        self._connection = Connection(lambda target_id, page: self._to_hub(self._found, target_id, page))
        return self._connection

    async def _spawn(self, connection: Connection) -> None:
        started_processes.set(self._spawns)
        await connection.start()

    def _found(self, target_id: str, page: LibraryPage) -> None:
        if target_id in self._expected:
            self._expected[target_id].set(page)

    def page(self, target_id: str, budget: Budget) -> LibraryPage:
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
        """Ping the driver after a call has failed, and kill it if it is silent. The next call waits for the outcome."""
        if self.ready.done and not self.dead:
            self.ready = Future()
            gevent.spawn(self._check, self.ready)

    def _check(self, verdict: Future[None]) -> None:
        assert self._connection is not None
        try:
            finish(self.submit(self._connection.ping), Budget(_PING_MS))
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
            if self._connection is not None:
                await self._connection.stop()
