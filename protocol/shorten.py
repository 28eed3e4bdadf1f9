"""A short copy of a JSON value, for the trace and for a model."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import attrs

from .large import JsonText
from .masking import arguments_of

# What a member of a list or an object counts for, in characters, besides its text.
_MEMBER = 8
_DEEPEST = 40
_LONGEST_KEY = 200


@attrs.define
class Shortener:
    """A copier of one JSON value that keeps within limits, and says in place what it left out.

    It looks only at what it keeps, so its time does not grow with the value.
    """

    # The limits: characters in all, characters of one text, and members of one list or object.
    room: int
    longest: int
    members: int
    # The function that returns a text's first characters.
    start_of: Callable[[str, int], str] = lambda text, length: text[:length]
    has_cut: bool = attrs.field(default=False, init=False)

    def copy(self, value: Any, depth: int = 0) -> Any:
        self.room -= _MEMBER
        if isinstance(value, JsonText):
            return self._note(len(value.data), "bytes of JSON")
        if isinstance(value, str):
            return self._text(value, min(self.longest, max(self.room, _LONGEST_KEY)))
        if attrs.has(type(value)):
            value = arguments_of(value)
        if isinstance(value, Mapping):
            members: dict[str, Any] = {}
            for index, (key, part) in enumerate(value.items()):
                if self._is_full(index, depth):
                    return members | {"…": self._note(len(value) - index, "more members")}
                name = self._text(key, _LONGEST_KEY)
                members[name] = self.copy(part, depth + 1)
            return members
        if isinstance(value, list):
            items: list[Any] = []
            for index, part in enumerate(value):
                if self._is_full(index, depth):
                    return [*items, self._note(len(value) - index, "more items")]
                items.append(self.copy(part, depth + 1))
            return items
        return value

    def _is_full(self, index: int, depth: int) -> bool:
        return self.room <= 0 or index >= self.members or depth >= _DEEPEST

    def _text(self, text: str, length: int) -> str:
        self.room -= min(len(text), length)
        kept = self.start_of(text, length)
        return kept + self._note(len(text) - length, "more characters") if len(text) > length else kept

    def _note(self, count: int, what: str) -> str:
        self.has_cut = True
        note = f"…({count} {what})"
        self.room -= len(note)
        return note
