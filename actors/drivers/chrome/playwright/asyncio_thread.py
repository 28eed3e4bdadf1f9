"""The thread on which Playwright's async API runs, and the crossing to it from the hub."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import logging
import subprocess
import threading
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import gevent

from .....protocol.budget import Budget, Interrupted
from ....core.future import Future, sleep

T = TypeVar("T")

log = logging.getLogger("tabwarden.playwright")

Spawn = asyncio.Task[tuple[asyncio.SubprocessTransport, Any]]
# Set by a task that wants to know which processes it starts.
started_processes: contextvars.ContextVar[list[Spawn]] = contextvars.ContextVar("started")


class _Loop(asyncio.SelectorEventLoop):
    """An event loop that detaches the processes it starts, and reports them in `started_processes`."""

    async def subprocess_exec(self, *args: Any, **options: Any) -> Any:
        # Playwright gives no way to silence its driver, to keep Ctrl-C from it, or to kill it.
        options.update(stderr=subprocess.DEVNULL, start_new_session=True)
        spawn = self.create_task(super().subprocess_exec(*args, **options))
        started_processes.get([]).append(spawn)
        # Cancelled halfway, it would leave a process and pipes that nobody holds.
        return await asyncio.shield(spawn)


class AsyncioThread:
    """A thread with an asyncio loop. Its methods are called on the hub, and its futures settle there."""

    def __init__(self) -> None:
        self._loop = _Loop()
        # A call that was given up on may fail later, and that is no news to the host.
        self._loop.set_exception_handler(lambda _loop, context: log.debug("%s", context["message"]))
        self._thread = threading.Thread(target=self._run, name="tabwarden-playwright", daemon=True)
        self._thread.start()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.get_loop().run_forever()

    def submit(self, work: Callable[[], Awaitable[T]]) -> Future[T]:
        """Start `work` on the loop. Failing the future from the hub cancels it."""
        future: Future[T] = Future()
        to_hub = gevent.get_hub().loop.run_callback_threadsafe
        tasks: list[asyncio.Task[None]] = []

        async def run() -> None:
            try:
                value = await work()
            except Exception as error:
                tasks.clear()
                to_hub(future.fail, error)
            else:
                tasks.clear()
                to_hub(future.set, value)

        def begin() -> None:
            if not future.done:
                tasks.append(self._loop.create_task(run()))

        def cancel() -> None:
            for task in tasks:
                task.cancel()

        self._loop.call_soon_threadsafe(begin)
        future.when_done(lambda: future.error and self._loop.call_soon_threadsafe(cancel))
        return future

    def close(self, budget: Budget) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        with contextlib.suppress(Interrupted):
            # `join` would block the hub, and in gevent's pool it leaves a dummy thread in the host's list of threads.
            while self._thread.is_alive():
                sleep(1, budget)


def finish(future: Future[T], budget: Budget) -> T:
    """Wait for submitted work, and cancel it if the wait ends first."""
    try:
        return future.wait(budget)
    finally:
        future.fail(asyncio.CancelledError())
