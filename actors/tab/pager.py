"""Hands out a long text in pieces."""

from __future__ import annotations

import itertools
from collections.abc import Callable

from ...protocol.faults import StateMismatch

_serials = itertools.count(1)
_NOTE = '\n(cut here: {left} more characters; go on with cursor "{cursor}")'


class Pager:
    """A pager keeps the last text that was cut, so that its pieces fit together however the page changes."""

    def __init__(self, hide_secrets: Callable[[str], str] = str) -> None:
        self._hide_secrets = hide_secrets
        self._serial = 0
        self._text = ""

    def first(self, text: str, limit: int) -> tuple[str, str | None]:
        # A secret that a cut went through would not be recognised later.
        text = self._hide_secrets(text)
        if not limit or len(text) <= limit:
            return text, None
        self._serial, self._text = next(_serials), text
        return self._piece(0, limit)

    def more(self, cursor: str, limit: int) -> tuple[str, str | None]:
        serial, _, offset = cursor.partition(":")
        if serial != str(self._serial) or not offset.isdecimal() or len(offset) > 12 or int(offset) >= len(self._text):
            raise StateMismatch("That `cursor` is not from this tab's last cut text. Start again without it.")
        return self._piece(int(offset), limit)

    def _piece(self, start: int, limit: int) -> tuple[str, str | None]:
        text = self._text
        if not limit or len(text) - start <= limit:
            return text[start:], None
        # The note counts towards the limit, unless that would leave too little.
        room = max(limit - len(_NOTE.format(left=len(text), cursor=f"{self._serial}:{len(text)}")), (limit + 1) // 2)
        # At the end of a line, else of a word: half a ref would be another ref.
        breaks = (text.rfind(mark, start + room // 2, start + room + 1) for mark in "\n ")
        end = next((at for at in breaks if at > start), start + room)
        after = end + (text[end] == "\n")
        cursor = f"{self._serial}:{after}"
        return text[start:end] + _NOTE.format(left=len(text) - after, cursor=cursor), cursor
