"""Subscriptions to a session's events. A slow reader loses the oldest events, and is told how many."""

from __future__ import annotations

import asyncio
import contextlib
import threading
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Self

from ..backends.interface import Backend, Event

_KEPT = 1000


class _Buffer:
    """The unread events of one subscription. The backend's thread adds to it, and calls `wake`."""

    def __init__(self, session: str, wake: Callable[[], object]) -> None:
        self._session = session
        self._wake = wake
        self._lock = threading.Lock()
        self._events: deque[Event] = deque(maxlen=_KEPT)
        self._dropped = 0
        self._unsubscribe: Callable[[], object] = lambda: None
        self._open_ones: set[Callable[[], object]] = set()
        self.closed = False

    def _open(self, backend: Backend) -> None:
        if backend.closed:
            raise RuntimeError("It is closed, so no event can come.")
        self._unsubscribe, self._open_ones = backend.subscribe(self._session, self._put), backend.subscriptions
        backend.subscriptions.add(self.close)
        if backend.closed:
            backend.end_subscriptions()

    def _put(self, event: Event) -> None:
        with self._lock:
            self._dropped += len(self._events) == _KEPT
            self._events.append(event)
        self._wake()

    def _take(self) -> Event | None:
        with self._lock:
            if self._dropped:
                count, self._dropped = self._dropped, 0
                return {"event": "dropped", "session": self._session, "count": count}
            return self._events.popleft() if self._events else None

    def close(self) -> None:
        """End the iteration, once what has arrived is read."""
        self.closed = True
        self._open_ones.discard(self.close)
        self._unsubscribe()
        self._wake()


class Subscription(_Buffer):
    """A blocking iterator over a session's events."""

    def __init__(self, backend: Backend, session: str) -> None:
        self._arrived = threading.Event()
        super().__init__(session, self._arrived.set)
        self._open(backend)

    def get(self, timeout_ms: float | None = None) -> Event | None:
        """Return the next event, or None if there is none in time."""
        while True:
            self._arrived.clear()
            if (event := self._take()) or self.closed:
                return event
            if not self._arrived.wait(None if timeout_ms is None else timeout_ms / 1000):
                return None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Event:
        if (event := self.get()) is None:
            raise StopIteration
        return event

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()


class AsyncSubscription(_Buffer):
    """An async iterator over a session's events. It subscribes on entering `async with`."""

    def __init__(self, backend: Callable[[], Awaitable[Backend]], session: str) -> None:
        self._backend = backend
        self._entered = False
        self._loop = asyncio.get_running_loop()
        self._arrived = asyncio.Event()
        super().__init__(session, self._wake_loop)

    def _wake_loop(self) -> None:
        if not self._arrived.is_set():
            with contextlib.suppress(RuntimeError):
                self._loop.call_soon_threadsafe(self._arrived.set)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Event:
        if not (self._entered or self.closed):
            raise RuntimeError("It has not subscribed, so no event can come. Use `async with session.events()`.")
        while True:
            self._arrived.clear()
            if event := self._take():
                return event
            if self.closed:
                raise StopAsyncIteration
            await self._arrived.wait()

    async def __aenter__(self) -> Self:
        self._entered = True
        self._open(await self._backend())
        return self

    async def __aexit__(self, *_error: object) -> None:
        self.close()
