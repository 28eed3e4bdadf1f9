"""The thread that runs a runtime's gevent hub. The host's own threads, signals and modules are left alone."""

from __future__ import annotations

import concurrent.futures
import logging
import os
import threading
from collections.abc import Callable
from typing import Any, TypeVar

import gevent
import gevent.event

T = TypeVar("T")

log = logging.getLogger("tabwarden.hub")


class HubThread:
    """A thread with its own gevent hub, to which any other thread can hand work."""

    def __init__(self) -> None:
        self._pid = os.getpid()
        self._lock = threading.Lock()
        self._stopped = False
        ready = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(ready,), name="tabwarden-hub", daemon=True)
        self._thread.start()
        ready.wait()

    def _run(self, ready: threading.Event) -> None:
        hub = gevent.get_hub()
        hub.print_exception = self._report  # type: ignore[method-assign, assignment]
        self._loop = hub.loop
        self._stop = gevent.event.Event()
        # Without a watcher the hub would take being idle for a deadlock.
        keep_alive = hub.loop.async_()
        keep_alive.start(lambda: None)
        ready.set()
        self._stop.wait()
        gevent.idle()
        keep_alive.close()
        hub.destroy(destroy_loop=True)

    @staticmethod
    def _report(_context: object, kind: Any, error: Any, traceback: Any) -> None:
        log.error("a greenlet failed", exc_info=(kind, error, traceback))

    @property
    def forked(self) -> bool:
        return os.getpid() != self._pid

    def post(self, function: Callable[..., object], *args: Any) -> bool:
        """Call a function that does not block on the hub. Returns False if the hub has stopped."""
        if self.forked:
            raise RuntimeError("This Runtime was started before a fork. Start a new one in this process.")
        with self._lock:
            if not self._stopped:
                self._loop.run_callback_threadsafe(function, *args)
            return not self._stopped

    def spawn(self, work: Callable[[], T]) -> concurrent.futures.Future[T]:
        outcome: concurrent.futures.Future[T] = concurrent.futures.Future()

        def attempt() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)

        if not self.post(gevent.spawn, attempt):
            raise RuntimeError("The Runtime is closed.")
        return outcome

    def run(self, work: Callable[[], T]) -> T:
        """Run the function in a greenlet on the hub, and wait for its result."""
        return self.spawn(work).result()

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            self._loop.run_callback_threadsafe(self._stop.set)
        self._thread.join(10)
