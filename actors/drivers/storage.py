"""The part of a tab's interface that reaches sites' storage, and that tells when a login may have changed."""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn

import attrs

from ...protocol.budget import Budget
from ...protocol.faults import Unsupported

# How many characters of one place's IndexedDB are copied. A database that does not fit is left out.
DATABASE_CHARS = 16 << 20


@attrs.frozen
class Place:
    """An origin's storage. In a frame of another site an origin has separate storage, for each such `partition`."""

    origin: str
    partition: str | None = None


@attrs.frozen
class Contents:
    """What a place holds, as JSON text that is empty for nothing, and what could not be copied from it."""

    place: Place
    text: str
    skipped: list[str]


class TabStorage:
    """One tab's way to storage. A driver overrides what its browser has."""

    def __init__(self, browser: str) -> None:
        self._browser = browser
        # Called when cookies may have changed, when a place has changed, and when any place may have been emptied.
        self.on_activity: Callable[[], object] = lambda: None
        self.on_change: Callable[[Place], object] = lambda _place: None
        self.on_clear: Callable[[], object] = lambda: None

    def _lacks(self) -> NoReturn:
        raise Unsupported(f"{self._browser} cannot save or load storage here. Use a managed Chrome for that.")

    def watch(self, *, databases: bool) -> None:
        """Report changes that the page makes to localStorage from now on, and with `databases` to IndexedDB."""

    def shown(self, budget: Budget) -> list[Place]:
        """List the places of the tab's frames."""
        return []

    def read_shown(self, place: Place, budget: Budget, *, databases: bool) -> Contents | None:
        """Read a place through a frame that shows it. Returns None if there is none that answers."""
        return None

    def read_session_storage(self, budget: Budget) -> list[Contents]:
        """Read the sessionStorage of the page and of its frames of the same site."""
        self._lacks()

    def read(self, place: Place, budget: Budget, *, databases: bool) -> Contents:
        """Read a place without asking any server. The tab's page is lost, so this is for a spare tab."""
        self._lacks()

    def write(self, place: Place, text: str, budget: Budget, *, replace: bool) -> None:
        """Write to a place through a spare tab. Raises StateMismatch if the browser does not keep it."""
        self._lacks()
