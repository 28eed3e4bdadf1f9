"""Work that is done in the background, a short while after it is asked for."""

from __future__ import annotations

import logging
from collections.abc import Callable

import gevent

from ...protocol.budget import Budget
from .future import Future

log = logging.getLogger("tabwarden.actors")

_WORK_MS = 30_000


class Chore:
    """Runs `work` once for any number of requests, and never twice at once. Unasked, it has no timer or greenlet.

    Work that fails is done again only at the next request. Mostly the browser has gone, which is reported elsewhere.
    """

    def __init__(self, work: Callable[[Budget], object], delay_ms: float) -> None:
        self._work = work
        self.delay_ms = delay_ms
        # Settles when the run that has been asked for, and has not begun, is over.
        self._next: Future[None] | None = None
        self._hurry: Future[None] = Future()
        self._running = False

    def soon(self) -> Future[None]:
        """Ask for a run. The future settles when one that began after this call is over."""
        self._next = self._next or Future()
        if not self._running:
            self._running = True
            gevent.spawn(self._run)
        return self._next

    def now(self) -> Future[None]:
        """Ask for a run as `soon` does, but without the delay."""
        self._hurry.set()
        return self.soon()

    def _run(self) -> None:
        while self._next:
            self._hurry.wait_done(Budget(self.delay_ms))
            done, self._next, self._hurry = self._next, None, Future()
            try:
                self._work(Budget(_WORK_MS))
            except Exception as error:
                log.info("background work was given up: %s", type(error).__name__)
            done.set()
        self._running = False
