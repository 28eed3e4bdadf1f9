"""The optional JSON Lines trace of commands and their answers, without secrets."""

from __future__ import annotations

import contextlib
import io
import logging
import os
import queue
import threading
import time
from typing import Any

import orjson

from ...protocol.command import Command
from ...protocol.faults import Fault, InvalidArgs
from ...protocol.masking import Masker, for_record
from ...protocol.own_paths import rotated
from ...protocol.shorten import Shortener
from ..home import open_private

log = logging.getLogger("tabwarden.trace")

# A file that would pass this size replaces the previous one, and a new one begins.
FILE_BYTES = 64 << 20
_WAITING_BYTES = 16 << 20
# What a line keeps of a command's arguments, and as much of its answer.
_ROOM, _LONGEST, _MEMBERS = 8000, 2000, 100


class Trace:
    """The trace's file and its writer. A thread writes, so that a slow or full disk costs lines and no deadline."""

    def __init__(self, path: str) -> None:
        self._path = os.path.abspath(os.path.expanduser(path))
        try:
            self._file = self._open()
        except OSError as error:
            raise InvalidArgs(f"The setting `trace` cannot be used: {error}", field="trace") from None
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        # Each count is changed by one thread only: the first three by the hub, the others by the writer.
        self._added = self._dropped = self._reported = 0
        self._written = self._failed = 0
        self._writer = threading.Thread(target=self._write_all, name="tabwarden-trace", daemon=True)
        self._writer.start()

    def _open(self) -> io.FileIO:
        return io.FileIO(self._path, "ab", opener=open_private)

    def add(self, command: Command) -> None:
        """Queue the line of an answered command. It runs on the hub, in time that does not grow with the answer."""
        if self._added - self._written > _WAITING_BYTES:
            self._dropped += 1
            return
        request, outcome, secrets = command.request, command.outcome, command.secrets or Masker()

        def short(value: Any) -> Any:
            return Shortener(_ROOM, _LONGEST, _MEMBERS, secrets.mask_start).copy(value)

        args, shown = map(short, for_record(request.action, outcome))
        record = {"time": round(time.time(), 3), "session": request.session, "action": request.action.action}
        record |= {"args": args, "id": command.id, "elapsedMs": round(command.elapsed_ms)}
        if isinstance(outcome, Fault):
            record["error"] = {"code": outcome.code, "message": short(outcome.message), "details": shown}
        else:
            record["result"] = shown
        if lost := self._dropped + self._failed - self._reported:
            record["dropped"] = lost
            self._reported += lost
        line = orjson.dumps(record) + b"\n"
        self._added += len(line)
        self._lines.put(line)

    def _write_all(self) -> None:
        failing = False
        for line in iter(self._lines.get, b""):
            try:
                self._write(line)
                failing = False
            except OSError as error:
                # The failed line carried a count of dropped lines, which the next line must now report.
                self._failed += 1 + orjson.loads(line).get("dropped", 0)
                if not failing:
                    log.warning("lines of the trace are being lost: %s", error)
                failing = True
            self._written += len(line)
        with contextlib.suppress(OSError):
            self._file.close()

    def _write(self, line: bytes) -> None:
        size = os.fstat(self._file.fileno()).st_size
        if size and size + len(line) > FILE_BYTES:
            with contextlib.suppress(FileNotFoundError):
                os.replace(self._path, rotated(self._path))
            full, self._file, size = self._file, self._open(), 0
            full.close()
        if self._file.write(line) != len(line):
            # Half a line would spoil the next one too.
            self._file.truncate(size)
            raise OSError("the disk is full")

    def close(self) -> None:
        self._lines.put(b"")
        self._writer.join(5)
