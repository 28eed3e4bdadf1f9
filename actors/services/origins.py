"""The origins that may have localStorage in each cookie jar. No browser lists them, and `state save` needs them."""

from __future__ import annotations

import contextlib
import re
import weakref
from pathlib import Path
from typing import TYPE_CHECKING

import gevent

from ...protocol.budget import Budget, Interrupted
from ..core.future import Future, in_thread
from ..drivers.interface import Frame, TabDriver
from . import artifacts

if TYPE_CHECKING:
    from ..browser.registry import SessionMemory

_KEPT = 1000
_WRITE_MS = 30_000
_ORIGIN = re.compile(r"(https?://)(?:[^/@]*@)?(([\w.-]+|\[[0-9a-f:]+\])(?::\d+)?)(?:/|$)")


def _origin(url: str) -> str | None:
    found = _ORIGIN.match(url)
    return found[1] + found[2] if found else None


def _last_labels(url: str) -> list[str]:
    """The last two labels of a URL's host, which all hosts of one site share."""
    found = _ORIGIN.match(url)
    return found[3].split(".")[-2:] if found else []


class JarOrigins:
    """The origins that one cookie jar's tabs have shown, the most recent last. Past a cap the oldest are dropped."""

    def __init__(self) -> None:
        self.visited: dict[str, None] = {}
        self.dropped = 0
        self._tabs: weakref.WeakSet[TabDriver] = weakref.WeakSet()
        self._file: Path | None = None
        self._changed = False
        # Settled while the file is up to date.
        self.written: Future[None] = Future()
        self.written.set()

    def add(self, url: str) -> None:
        if origin := _origin(url):
            is_new = origin not in self.visited
            self.visited[origin] = self.visited.pop(origin, None)
            if len(self.visited) > _KEPT:
                del self.visited[next(iter(self.visited))]
                self.dropped += 1
            if is_new:
                self._write_soon()

    def add_frame(self, tab: TabDriver, frame: Frame) -> None:
        """A frame from another site has storage apart from that site's own, and a saved state has no place for it."""
        self._tabs.add(tab)
        if _last_labels(frame.url) == _last_labels(tab.main.url):
            self.add(frame.url)

    def found_empty(self, origin: str) -> None:
        """Forget an origin without storage, unless a page of it is open and may yet store something."""
        shown = (frame.url for tab in self._tabs if not tab.closed for frame in tab.frames.values())
        if origin in self.visited and origin not in map(_origin, shown):
            del self.visited[origin]
            self._write_soon()

    def keep_in(self, file: Path, budget: Budget) -> None:
        """Add the origins of earlier runs from a file, and keep that file up to date."""
        with contextlib.suppress(FileNotFoundError):
            for line in in_thread(lambda: file.read_text("utf-8", "replace"), budget).split()[-_KEPT:]:
                self.add(line)
        self._file = file

    def _write_soon(self) -> None:
        self._changed = True
        if self._file and self.written.done:
            self.written = Future()
            gevent.spawn(self._write, self._file)

    def _write(self, file: Path) -> None:
        # After a failure, the next change writes the whole list again.
        with contextlib.suppress(OSError, Interrupted):
            while self._changed:
                self._changed, lines = False, "\n".join(self.visited).encode()
                in_thread(lambda lines=lines: artifacts.write_over(file, lines), Budget(_WRITE_MS))  # type: ignore[misc]
        self.written.set()


class Origins:
    """The record of each cookie jar. A browser's shared jar outlives its sessions; an isolated session's does not."""

    def __init__(self) -> None:
        self._shared: dict[str, JarOrigins] = {}
        self._isolated: weakref.WeakKeyDictionary[SessionMemory, JarOrigins] = weakref.WeakKeyDictionary()

    def of_browser(self, name: str) -> JarOrigins:
        return self._shared.setdefault(name, JarOrigins())

    def of_session(self, memory: SessionMemory) -> JarOrigins:
        if memory.options.isolated:
            return self._isolated.setdefault(memory, JarOrigins())
        return self.of_browser(memory.browser)
