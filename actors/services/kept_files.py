"""The files that a profile keeps for a restart. docs/restarts.md has their format.

Files belong to an owner: a session, or the browser's own cookie jar. One owner's writes and removals happen in the
order in which they were asked for, off the hub. So a closed session's file cannot come back by a late write.
"""

from __future__ import annotations

import contextlib
import hashlib
import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal, TypeVar

import attrs
import gevent
import orjson

from ...protocol.budget import Budget
from ...protocol.faults import InvalidArgs, StateMismatch
from ...protocol.wire import encode, structure
from ..core.future import Future, in_thread
from . import artifacts

T = TypeVar("T")

log = logging.getLogger("tabwarden.actors")

VERSION = 1
SHARED = "shared"
Kind = Literal["session", "logins"]

_DISK_MS = 3_600_000


def owner_of(session: str) -> str:
    """Name a session's files. Its own name may be too long for that, or differ from another only in case."""
    return hashlib.sha256(session.encode()).hexdigest()[:32]


@attrs.frozen
class Unreadable:
    """A file that is damaged, or that a later release wrote."""

    path: Path
    why: str

    def fault(self, loss: str) -> StateMismatch:
        return StateMismatch(
            f"What was kept for the restart in {self.path} cannot be used: {self.why}. {loss} "
            "This command did nothing, and is safe to send again.",
            cause="kept_file_unreadable",
        )


def _written_at(path: Path) -> float:
    with contextlib.suppress(OSError):
        return path.stat().st_mtime
    return 0


def _read(path: Path, cls: type[T]) -> T | Unreadable | None:
    try:
        raw = orjson.loads(path.read_text("utf-8-sig"))
        version = raw.pop("version", None) if isinstance(raw, dict) else None
        if version == VERSION:
            return structure(raw, cls, InvalidArgs)
        why = "a later release wrote it" if isinstance(version, int) and version > VERSION else "it is damaged"
    except FileNotFoundError:
        return None
    except OSError as error:
        why = str(error.strerror)
    except (ValueError, InvalidArgs):
        why = "it is damaged"
    log.warning("%s cannot be used: %s", path, why)
    return Unreadable(path, why)


class KeptFiles:
    """The folder of one browser's kept files."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # The last piece of work of each owner that has any.
        self._last: dict[str, Future[None]] = {}
        # A digest of what each file holds, as far as this runtime has written it.
        self._digests: dict[Path, bytes] = {}
        self._failing = False
        self._began = time.time()

    def _path(self, owner: str, kind: Kind) -> Path:
        return self._folder / f"{owner}.{kind}.json"

    def _in_turn(self, owner: str, work: Callable[[], object]) -> Future[None]:
        before, done = self._last.get(owner), Future[None]()
        self._last[owner] = done

        def run() -> None:
            try:
                if before:
                    before.wait_done(Budget(_DISK_MS))
                in_thread(work, Budget(_DISK_MS))
                self._failing = False
            except OSError as error:
                if not self._failing:
                    log.warning("%s cannot be written, so a restart may lose logins: %s", self._folder, error.strerror)
                self._failing = True
            finally:
                if self._last[owner] is done:
                    del self._last[owner]
                done.set()

        gevent.spawn(run)
        return done

    def wait(self, budget: Budget) -> None:
        """Wait for all that has been asked for."""
        for last in tuple(self._last.values()):
            last.wait_done(budget)

    def read_sessions(self, cls: type[T], budget: Budget) -> dict[str, T | Unreadable]:
        """Read each session's file, by its owner. The one that was written longest ago comes first."""

        def read() -> dict[str, T | Unreadable]:
            paths = sorted(self._folder.glob("*.session.json"), key=_written_at)
            return {path.name.partition(".")[0]: found for path in paths if (found := _read(path, cls))}

        return in_thread(read, budget)

    def read(self, owner: str, kind: Kind, cls: type[T], budget: Budget) -> T | Unreadable | None:
        if last := self._last.get(owner):
            last.wait(budget)
        return in_thread(lambda: _read(self._path(owner, kind), cls), budget)

    def write(self, owner: str, kind: Kind, value: object) -> Future[None]:
        """Replace a file with an attrs value, unless it holds that already. The value must not change any more."""
        path = self._path(owner, kind)

        def write() -> None:
            data = b'{"version":%d,' % VERSION + encode(value)[1:]
            if self._digests.get(path) != (digest := hashlib.sha256(data).digest()):
                artifacts.write_over(path, data)
                self._digests[path] = digest

        return self._in_turn(owner, write)

    def set_aside(self, owner: str, file: Unreadable) -> None:
        """Keep an unreadable file from being written over. A later release may be able to read it."""
        self._in_turn(owner, lambda: file.path.replace(file.path.with_suffix(".unreadable")))

    def remove(self, owner: str) -> Future[None]:
        def remove() -> None:
            # Logins go first: without its session's file, nothing would ever remove theirs.
            for path in sorted(self._folder.glob(f"{owner}.*")):
                self._digests.pop(path, None)
                path.unlink(missing_ok=True)

        return self._in_turn(owner, remove)

    def remove_drafts(self) -> None:
        """Remove what an earlier runtime was writing when it was killed."""

        def remove() -> None:
            for path in self._folder.glob(".*.part"):
                if _written_at(path) < self._began:
                    path.unlink(missing_ok=True)

        self._in_turn("", remove)
