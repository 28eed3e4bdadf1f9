"""What Playwright does for a tab: keys, files, PDF and the evaluate fallback."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from .....protocol.budget import Budget, Interrupted
from .....protocol.catalogue.files import SaveAsPdf
from .....protocol.faults import Fault
from ...capabilities import NoFileChooser
from ...interface import KeyVerb
from .link import PlaywrightLink

if TYPE_CHECKING:
    from playwright.async_api import FileChooser, FilePayload

# Files to upload: paths that the browser can read, or else names with their bytes.
Files: TypeAlias = "Sequence[Path] | Sequence[FilePayload]"

_CHOOSER_MS = 3000


def with_bytes(files: Sequence[Path]) -> list[FilePayload]:
    """Read files for a browser that cannot. Playwright takes an empty type from the name. This blocks."""
    return [{"name": file.name, "mimeType": "", "buffer": file.read_bytes()} for file in files]


class PlaywrightTab:
    """One tab's way to Playwright, for use on the hub. A call that takes a budget starts Playwright if need be.

    `key` names an element that the page script has offered, and `frames` is how many frames it may be in.
    """

    def __init__(self, link: PlaywrightLink, target_id: str) -> None:
        self._link = link
        self._id = target_id
        self._chord: list[str] = []
        self._down: set[str] = set()

    @property
    def holds_keys(self) -> bool:
        """Whether Playwright may be holding a key down, which would change what the next one means."""
        return bool(self._chord or self._down)

    def key(self, verb: KeyVerb, strokes: Sequence[Sequence[str]], budget: Budget) -> None:
        if verb == "down":
            self._down.update(*strokes)
        self._link.run(self._id, lambda page: page.key(verb, strokes, self._chord), budget)
        if verb == "up":
            self._down.difference_update(*strokes)

    def pdf(self, options: SaveAsPdf, budget: Budget) -> bytes:
        return self._link.run(self._id, lambda page: page.pdf(options), budget)

    def evaluate(self, function: str, key: str | None, frames: int, budget: Budget) -> Any:
        return self._link.run(self._id, lambda page: page.evaluate(function, key, frames), budget)

    def set_files(self, key: str, frames: int, files: Files, budget: Budget) -> list[str]:
        return self._link.run(self._id, lambda page: page.set_files(key, frames, files), budget)

    def choose_files(self, opens: Callable[[], object], files: Files, budget: Budget) -> list[str]:
        choosers: asyncio.Queue[FileChooser] = asyncio.Queue()

        def note(chooser: FileChooser) -> None:
            choosers.put_nowait(chooser)

        self._link.run(self._id, lambda page: page.watch_choosers(note), budget)
        try:
            opens()
            wait_ms = min(_CHOOSER_MS, budget.remaining_ms() / 2)
            return self._link.run(self._id, lambda page: page.choose(choosers, files, wait_ms), budget)
        except TimeoutError:
            raise NoFileChooser from None
        finally:
            with contextlib.suppress(Interrupted, Fault):
                self._link.run(self._id, lambda page: page.unwatch_choosers(note), Budget(500))

    def withdraw(self) -> None:
        """Make Playwright forget the tab. The next call shows it the tab afresh."""
        if self._link.driver is not None:
            self._link.driver.withdraw(self._id)
