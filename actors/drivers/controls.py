"""What a driver does so that a session can control its pages. A browser that cannot has no `PageControls`."""

from __future__ import annotations

import abc
from collections.abc import Callable

from ...protocol.budget import Budget
from ..services.conditions import OpenEndpoint


class PageControls(abc.ABC):
    """One tab's side of its session's `Conditions`."""

    @abc.abstractmethod
    def advance(self, ms: int, budget: Budget) -> bool:
        """Move the session's clock in all of its tabs. Returns False if the timers took too long, and were skipped."""

    @abc.abstractmethod
    def mark_timers(self, budget: Budget) -> None:
        """Note that the timers which the tab has now are no reaction to what comes next."""

    @abc.abstractmethod
    def time_needed(self, patience_ms: int, budget: Budget) -> int:
        """Tell how far a paused clock must move for the short timers since the mark, or those within `patience_ms`."""

    @abc.abstractmethod
    def apply_routes(self, budget: Budget) -> None:
        """Have the tab's requests shown to the session's routes."""

    @abc.abstractmethod
    def open_endpoint(self, open_tab: Callable[[Budget], str], check_url: Callable[[str], None]) -> OpenEndpoint:
        """Serve a CDP address for the tab's cookie jar. `open_tab` adds a tab to the session, and gives its id."""
