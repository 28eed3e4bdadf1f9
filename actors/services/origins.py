"""The origins that may have localStorage in each cookie jar. No browser lists them, and `state save` needs them."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterable
from pathlib import Path

import gevent

from ...protocol.budget import Budget, Interrupted
from ..core.future import Future, in_thread
from . import artifacts

_KEPT = 1000
_FRAMES_KEPT = 50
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
        # The origins of frames in pages of another site, each with its page's. Their storage is separate.
        self.frames: dict[tuple[str, str], None] = {}
        self.dropped = 0
        # For each open tab, the function that lists the URLs of its frames.
        self.open_tabs: set[Callable[[], Iterable[str]]] = set()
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

    def add_frame(self, url: str, top_url: str) -> None:
        if _last_labels(url) == _last_labels(top_url):
            self.add(url)
        elif (origin := _origin(url)) and (top := _origin(top_url)) and (origin, top) not in self.frames:
            self.frames[origin, top] = None
            if len(self.frames) > _FRAMES_KEPT:
                del self.frames[next(iter(self.frames))]
            self._write_soon()

    def found_empty(self, origin: str, top: str | None) -> None:
        """Forget an origin without storage, unless a page of it is open and may yet store something."""
        shown = (url for urls in self.open_tabs for url in urls())
        if origin not in map(_origin, shown):
            self.frames.pop((origin, top), None) if top else self.visited.pop(origin, None)
            self._write_soon()

    def keep_in(self, file: Path, budget: Budget) -> None:
        """Add the origins of earlier runs from a file, and keep that file up to date."""
        with contextlib.suppress(FileNotFoundError):
            for line in in_thread(lambda: file.read_text("utf-8", "replace"), budget).split()[-2 * _KEPT :]:
                origin, _, top = line.partition("^")
                self.add_frame(origin, top or origin)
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
                self._changed, lines = False, "\n".join([*map("^".join, self.frames), *self.visited]).encode()
                in_thread(lambda lines=lines: artifacts.write_over(file, lines), Budget(_WRITE_MS))  # type: ignore[misc]
        self.written.set()


class Origins:
    """The record of each browser's own cookie jar, which outlives its sessions."""

    def __init__(self) -> None:
        self._jars: dict[str, JarOrigins] = {}

    def of_browser(self, name: str) -> JarOrigins:
        return self._jars.setdefault(name, JarOrigins())
