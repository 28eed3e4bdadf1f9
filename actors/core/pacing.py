"""Long work on the hub, in slices. Every deadline of the runtime is answered there, so no step may be long."""

from __future__ import annotations

import base64
import io
import time
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import gevent

from ...protocol.large import SLICE, decode_in_slices, encode_in_slices, is_large
from ...protocol.wire import decode_loosely

T = TypeVar("T")

_TURN_S = 0.002
_turn_ends = [0.0]


def pause() -> None:
    """Let the hub do other work, if the caller has had its turn. It must run in a greenlet, not in a callback."""
    if time.monotonic() > _turn_ends[0]:
        # Not `sleep(0)`: the hub runs 50 of those in a row before it looks at its timers and sockets.
        gevent.sleep(1e-9)
        _turn_ends[0] = time.monotonic() + _TURN_S


def paced(items: Iterable[T]) -> Iterator[T]:
    """Yield the items, with pauses in between."""
    for item in items:
        pause()
        yield item


def lines_of(text: str) -> list[str]:
    """Split a text at its line ends. An empty text has no lines."""
    lines: list[str] = []
    start = 0
    while text and (end := text.find("\n", start + SLICE)) >= 0:
        pause()
        lines += text[start:end].split("\n")
        start = end + 1
    return lines + text[start:].split("\n") if text else lines


def from_json(raw: bytes | bytearray, keep: tuple[str, ...] = ()) -> Any:
    """Decode a message of a browser or a daemon. A large list or object at the path `keep` stays a JsonText."""
    return decode_loosely(raw) if len(raw) <= SLICE else decode_in_slices(raw, pause, keep)


def to_json(value: Any) -> bytes:
    pieces = encode_in_slices(value)
    if not is_large(value):
        return b"".join(pieces)
    whole = io.BytesIO()
    whole.writelines(paced(pieces))
    return whole.getvalue()


def from_base64(text: str) -> bytes:
    return b"".join(base64.b64decode(text[at : at + SLICE]) for at in paced(range(0, len(text), SLICE)))
