"""The optional JSON Lines trace of commands and their answers, without secrets."""

from __future__ import annotations

import logging
import os
import queue
import threading
import time
from typing import Any

import orjson

from ..protocol.command import Command
from ..protocol.faults import InvalidArgs
from ..protocol.secrets import MASK
from ..protocol.wire import encode
from .home import open_private

log = logging.getLogger("tabwarden.trace")

_WAITING_BYTES = 64 << 20
_TYPED = {"fill": "value", "key_type": "text", "keyboard": "text"}
# These carry logins, whole.
_LOGINS = ("cookies", "storage", "state")


def _masked(action: str, args: dict[str, Any], result: dict[str, Any] | None) -> None:
    """Changes both in place. Typed text is kept only if the field gave it back, which a password never does."""
    if action == "batch":
        results = (result or {}).get("results", [])
        for index, step in enumerate(args["steps"]):
            _masked(step["action"], step["args"] or {}, results[index] if index < len(results) else None)
    elif action in _TYPED and "value" not in (result or {}):
        args[_TYPED[action]] = MASK
    elif action in _LOGINS:
        for record in (args, result or {}):
            record.update({key: MASK for key in ("cookies", "value", "items", "state") if record.get(key)})
    elif result and "data" in result:
        del result["data"]


class Trace:
    """A thread does the writing, so that a slow disk costs lines and never a deadline."""

    def __init__(self, path: str) -> None:
        try:
            self._file = open(os.path.expanduser(path), "ab", opener=open_private)  # noqa: SIM115
        except OSError as error:
            raise InvalidArgs(f"The setting `trace` cannot be used: {error}", field="trace") from None
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._added = self._written = self._dropped = 0
        self._writer = threading.Thread(target=self._write, name="tabwarden-trace", daemon=True)
        self._writer.start()

    def add(self, command: Command) -> None:
        if self._added - self._written > _WAITING_BYTES:
            self._dropped += 1
            return
        request, answer = command.request, orjson.loads(orjson.dumps(command.to_wire()))
        args = orjson.loads(encode(request.action))
        _masked(request.action.action, args, answer["error"]["details"] if "error" in answer else answer["result"])
        record = {"time": round(time.time(), 3), "session": request.session, "action": request.action.action}
        record |= {"args": {key: value for key, value in args.items() if value is not None}, **answer}
        record |= {"elapsedMs": round(command.elapsed_ms)} | ({"dropped": self._dropped} if self._dropped else {})
        line = orjson.dumps(command.secrets.mask_everywhere(record) if command.secrets else record) + b"\n"
        self._added, self._dropped = self._added + len(line), 0
        self._lines.put(line)

    def _write(self) -> None:
        for line in iter(self._lines.get, b""):
            try:
                self._file.write(line)
                self._file.flush()
            except OSError as error:
                log.warning("a line of the trace was lost: %s", error)
            self._written += len(line)

    def close(self) -> None:
        self._lines.put(b"")
        self._writer.join(5)
        self._file.close()
