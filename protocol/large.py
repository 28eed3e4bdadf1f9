"""Large JSON values, handled in slices.

One call of a JSON library on many megabytes holds the interpreter for a second, and every deadline in the process
waits. So a large value is passed on unparsed where that is possible, and else decoded or encoded in small steps.
Each function calls `pause` between its steps. On the hub, that lets other work run.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import attrs
import orjson

Pause = Callable[[], object]

# Up to this size, one call of a JSON library takes about two milliseconds.
SLICE = 1 << 17
# What one member of a list or an object counts for, in bytes.
_MEMBER = 16

_scan: Callable[[str, int], tuple[Any, int]] = json.JSONDecoder().scan_once  # type: ignore[attr-defined]
_STRING_PIECE = re.compile(rb'(?:[^"\\]++|\\u[dD][89abAB]..\\u....|\\u(?![dD][89abAB])....|\\[^u])*+')
_SURROGATES = re.compile(rb"\\u[dD][89abAB]..\\u[dD][c-fC-F]..")


def no_pause() -> None:
    """The `pause` of a thread. The interpreter switches threads between two steps by itself."""


@attrs.frozen
class JsonText:
    """A large list or object that is passed on as the browser sent it. Only its final reader decodes it."""

    data: memoryview = attrs.field(repr=False)


def is_large(value: Any) -> bool:
    """Tell whether a value would take more than one slice as JSON, without looking at more than that."""
    room, pending = SLICE, [value]
    for part in pending:
        if isinstance(part, str):
            room -= len(part)
        elif isinstance(part, dict | list):
            room -= _MEMBER * len(part)
            if room >= 0:
                pending += [*part, *part.values()] if isinstance(part, dict) else part
        if room < 0 or isinstance(part, JsonText):
            return True
    return False


def encode_in_slices(value: Any) -> Iterator[bytes | memoryview]:
    """Yield the value's JSON in pieces, each of which is quick to make."""
    if isinstance(value, JsonText):
        yield from (value.data[at : at + SLICE] for at in range(0, len(value.data), SLICE))
    elif not is_large(value):
        yield orjson.dumps(value)
    elif isinstance(value, str):
        yield b'"'
        yield from (orjson.dumps(value[at : at + SLICE])[1:-1] for at in range(0, len(value), SLICE))
        yield b'"'
    elif isinstance(value, list):
        for index, part in enumerate(value):
            yield b"," if index else b"["
            yield from encode_in_slices(part)
        yield b"]"
    else:
        for index, (key, part) in enumerate(value.items()):
            yield (b"," if index else b"{") + orjson.dumps(key) + b":"
            yield from encode_in_slices(part)
        yield b"}"


def _mend_surrogates(data: bytearray, pause: Pause) -> None:
    """Replace each escaped half of a surrogate pair with U+FFFD. Pages make them, and strict parsers refuse them."""
    at = 0
    while at < len(data):
        pause()
        found = data.find(b"\\ud", at, at + SLICE + 2)
        if found < 0:
            at += SLICE
            continue
        start = found
        while data[start - 1] == ord("\\"):
            start -= 1
        at = found + 3
        # After an odd number of backslashes, it is plain text.
        if (found - start) % 2 or data[at] < ord("8"):
            continue
        if _SURROGATES.match(data, found):
            at = found + 12
        else:
            data[found : found + 6] = b"\\ufffd"


class Reader:
    """Decodes JSON with no white space between its tokens, as browsers and daemons write it."""

    def __init__(self, data: bytes | bytearray | memoryview, pause: Pause, at: int = 0) -> None:
        self._data = memoryview(data)
        self._pause = pause
        self.at = at

    def value(self, keep: tuple[str, ...] | None = None) -> Any:
        """Decode the value at the reader's place, and move past it. `keep` is the path to a part to leave unparsed."""
        first, start = self._data[self.at], self.at
        if keep == () and first in b"[{":
            self._skip()
            return JsonText(self._data[start : self.at])
        if first == ord('"'):
            return "".join(self._string_pieces())
        if first == ord("["):
            items: list[Any] = []
            for run in self.runs():
                items += run
            return items
        if first == ord("{"):
            members: dict[str, Any] = {}
            for run in self.runs(keep):
                members |= run
            return members
        value, length = _scan(str(self._data[self.at : self.at + 400], "latin-1"), 0)
        self.at += length
        return value

    def _string_pieces(self) -> Iterator[str]:
        self.at += 1
        while self._data[self.at] != ord('"'):
            self._pause()
            end = _STRING_PIECE.match(self._data, self.at, self.at + SLICE).end()  # type: ignore[union-attr]
            # A piece must not end inside a character of UTF-8.
            while self._data[end] & 0xC0 == 0x80:
                end -= 1
            if end == self.at:
                raise ValueError(f"the JSON has a broken string at byte {end}")
            yield orjson.loads(b'"%b"' % self._data[self.at : end].tobytes())
            self.at = end
        self.at += 1

    def runs(self, keep: tuple[str, ...] | None = None) -> Iterator[Any]:
        """Yield the members of the list or object at the reader's place, as several short lists or objects."""
        brackets = b"{%b}" if self._data[self.at] == ord("{") else b"[%b]"
        self.at += 1
        while self._data[self.at] != brackets[-1]:
            self._pause()
            if length := self._whole_members(keyed=brackets == b"{%b}"):
                yield orjson.loads(brackets % self._data[self.at : self.at + length])
                self.at += length
            elif brackets == b"[%b]":
                yield [self.value()]
            else:
                key = self.value()
                self.at += 1
                yield {key: self.value(keep[1:] if keep and keep[0] == key else None)}
            self.at += self._data[self.at] == ord(",")
        self.at += 1

    def rewrite(self, change: Callable[[Any], Any]) -> Iterator[bytes | memoryview]:
        """Yield the value at the reader's place as JSON again, after `change` has had each short part of it."""
        first = self._data[self.at]
        if first not in b"[{":
            yield from encode_in_slices(change(self.value()))
            return
        brackets = b"{%b}" if first == ord("{") else b"[%b]"
        # Each sign is followed by a run of whole members, or by one long key or value.
        while (sign := self._data[self.at]) != brackets[-1]:
            yield bytes([sign])
            self.at += 1
            self._pause()
            if sign != ord(":") and (length := self._whole_members(keyed=first == ord("{"))):
                yield orjson.dumps(change(orjson.loads(brackets % self._data[self.at : self.at + length])))[1:-1]
                self.at += length
            elif self._data[self.at] != brackets[-1]:
                yield from self.rewrite(change)
        yield brackets[-1:]
        self.at += 1

    def _skip(self) -> None:
        """Move past a value, and keep nothing of it."""
        first = self._data[self.at]
        if first not in b"[{":
            self.value()
            return
        self.at += 1
        while self._data[self.at] not in b"]}":
            self._pause()
            if length := self._whole_members(keyed=first == ord("{")):
                self.at += length
            else:
                # One long member. In an object, that is a key and a value.
                self._skip()
                if self._data[self.at] == ord(":"):
                    self.at += 1
                    self._skip()
            self.at += self._data[self.at] == ord(",")
        self.at += 1

    def _whole_members(self, *, keyed: bool) -> int:
        """Count the bytes of the members that lie wholly within the next slice. It is 0 if the first does not."""
        # Latin-1 has one character to a byte, so places in the text are places in the data.
        text = str(self._data[self.at : self.at + SLICE // 4], "latin-1")
        whole = at = 0
        try:
            while True:
                at = _scan(text, _scan(text, at)[1] + 1 if keyed else at)[1]
                if text[at] != ",":
                    return at if text[at] in "]}" else whole
                whole, at = at, at + 1
        except (StopIteration, ValueError, IndexError):
            return whole


def decode_in_slices(raw: bytes | bytearray, pause: Pause, keep: tuple[str, ...] = ()) -> Any:
    """Decode a large message. A large list or object at the path `keep` stays a JsonText."""
    data = raw if isinstance(raw, bytearray) else bytearray(raw)
    _mend_surrogates(data, pause)
    return Reader(data, pause).value(keep or None)


def rewritten(text: JsonText, change: Callable[[Any], Any], pause: Pause) -> JsonText:
    """Change a large value part by part. Decoded whole, its many objects would set off a long garbage collection."""
    data = bytearray()
    for piece in Reader(text.data, pause).rewrite(change):
        data += piece
    return JsonText(memoryview(data))


def decode_texts(value: Any, pause: Pause = no_pause) -> Any:
    """Return a result with its JsonTexts decoded, for a caller in this process."""
    if isinstance(value, JsonText):
        return Reader(value.data, pause).value()
    if not is_large(value):
        return value
    if isinstance(value, dict):
        return {key: decode_texts(part, pause) for key, part in value.items()}
    if isinstance(value, list):
        return [decode_texts(part, pause) for part in value]
    return value
