"""Keeps one browser connected: starts or reaches it, and tries again with back-off after each loss."""

from __future__ import annotations

import logging
from collections.abc import Callable

import gevent

from ..protocol.budget import Budget
from ..protocol.faults import Fault
from .base import CLEANUP_MS, Restarts, as_fault
from .drivers.base import BrowserEvents, Connected, Connector, TabDriver
from .future import Future

log = logging.getLogger("tabwarden.actors")

_CONNECT_MS = 60_000


class Connection:
    """A worker of the BrowserActor. `on_change` gets the driver, the reason for having none, or None meanwhile."""

    def __init__(
        self,
        connector: Connector,
        on_change: Callable[[Connected | Fault | None], object],
        on_popup: Callable[[TabDriver, TabDriver], object],
    ) -> None:
        self._connector = connector
        self._on_change = on_change
        self._on_popup = on_popup
        self._life = Budget(1e15)
        self.needed: Future[None] = Future()
        self.ended: Future[None] = Future()
        gevent.spawn(self._take_over).rawlink(lambda _: self.ended.set())

    def _take_over(self) -> None:
        # The connection of an actor that failed may still be closing, and its browser still be on the profile.
        with self._connector.in_use:
            self._keep()

    def _keep(self) -> None:
        restarts, pause_ms = Restarts(), 50.0
        while not self._life.reason and (not self._connector.lazy or self.needed.comes_within(self._life)):
            lost: Future[None] = Future()
            try:
                events = BrowserEvents(self._on_popup, lambda _driver, lost=lost: lost.set())  # type: ignore[misc]
                driver = self._connector.connect(events, self._life.within(_CONNECT_MS))
            except Exception as error:
                if self._life.reason:
                    return
                self._on_change(as_fault(error))
                self.needed = Future()
                pause_ms = min(pause_ms * 2, self._connector.longest_pause_ms)
            else:
                self._on_change(driver)
                if lost.comes_within(self._life):
                    log.warning("a browser of the kind %s disconnected", self._connector.kind)
                    self._on_change(None)
                driver.close(Budget(CLEANUP_MS))
                pause_ms = 50 if restarts.allow() else self._connector.longest_pause_ms
            Future[None]().comes_within(self._life.within(pause_ms))

    def end(self) -> None:
        self._life.cancel()
