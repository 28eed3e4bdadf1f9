"""Keeps one browser connected: starts or reaches it, and tries again with back-off after each loss."""

from __future__ import annotations

import enum
import logging
from collections.abc import Callable

import gevent

from ...protocol.budget import Budget
from ...protocol.faults import Fault
from ..core.actor import CLEANUP_MS, Restarts, as_fault
from ..core.future import Future
from ..drivers.interface import BrowserEvents, Connected, Connector, TabDriver

log = logging.getLogger("tabwarden.actors")

_CONNECT_MS = 60_000


class Unlinked(enum.Enum):
    """The states of a browser that has no link, and no fault to explain that."""

    LOST = "the link has just been lost"
    IDLE = "the next command that needs the browser starts an attempt, and waits for it"


LinkState = Connected | Fault | Unlinked


class Connection:
    """A worker of the BrowserActor. `on_change` gets the driver, or the reason for having none."""

    def __init__(
        self,
        connector: Connector,
        on_change: Callable[[LinkState], object],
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
        while not self._life.reason and (not self._connector.lazy or self.needed.wait_done(self._life)):
            lost: Future[None] = Future()
            try:
                events = BrowserEvents(self._on_popup, lambda _driver, lost=lost: lost.set())  # type: ignore[misc]
                driver = self._connector.connect(events, self._life.within(_CONNECT_MS))
            except Exception as error:
                if self._life.reason:
                    return
                fault = as_fault(error)
                self._on_change(fault)
                self.needed = Future()
                pause_ms = min(pause_ms * 2, self._connector.longest_pause_ms)
                Future[None]().wait_done(self._life.within(max(pause_ms, fault.details.get("retryAfterMs", 0))))
                if self._connector.lazy and not self._connector.asks_its_user:
                    self.needed = Future()
                    self._on_change(Unlinked.IDLE)
                continue
            self._on_change(driver)
            if lost.wait_done(self._life):
                log.warning("a browser of the kind %s disconnected", self._connector.kind)
                self.needed = Future()
                self._on_change(Unlinked.LOST)
            driver.close(Budget(CLEANUP_MS))
            pause_ms = 50 if restarts.allow() else self._connector.longest_pause_ms
            Future[None]().wait_done(self._life.within(pause_ms))

    def end(self) -> None:
        self._life.cancel()
