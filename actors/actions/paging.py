"""Long text in pieces, and what changed between two texts."""

from __future__ import annotations

import bisect
import itertools
from collections import defaultdict, deque

from ...protocol.faults import StateMismatch

_serials = itertools.count(1)
_NOTE = '\n(cut here: {left} more characters; go on with cursor "{cursor}")'


class Pager:
    """Keeps the last text that was cut, so that its pieces fit together however the page changes."""

    def __init__(self) -> None:
        self._serial = 0
        self._text = ""

    def first(self, text: str, limit: int) -> tuple[str, str | None]:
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


def _unchanged(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Pairs of equal lines that are in the same order on both sides. difflib is quadratic on like rows."""
    places: dict[str, deque[int]] = defaultdict(deque)
    for index, line in enumerate(old):
        places[line].append(index)
    # The longest rising run of old positions, kept as chains of (old, new, previous).
    tails: list[int] = []
    chains: list[tuple[int, int, object]] = []
    for index, line in enumerate(new):
        queue = places.get(line)
        # Of several equal lines, take the first that comes after the last match.
        while queue and len(queue) > 1 and tails and queue[0] < tails[-1]:
            queue.popleft()
        if queue:
            at = queue.popleft()
            length = bisect.bisect_left(tails, at)
            tails[length : length + 1] = [at]
            chains[length : length + 1] = [(at, index, chains[length - 1] if length else None)]
    pairs = []
    link: object = chains[-1] if chains else None
    while isinstance(link, tuple):
        pairs.append(link[:2])
        link = link[2]
    return pairs[::-1]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def diff(before: str, after: str) -> str:
    """Removed lines begin with "- " and added ones with "+ ". The line that they are under is shown too."""
    if before == after:
        return "(no change)"
    old, new = before.split("\n") if before else [], after.split("\n") if after else []
    head = next((index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
    tail = 0
    while tail < min(len(old), len(new)) - head and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    old_end, new_end = len(old) - tail, len(new) - tail
    pairs = [(a + head, b + head) for a, b in _unchanged(old[head:old_end], new[head:new_end])]
    out: list[str] = []
    old_at, new_at, shown = head, head, -1
    for old_next, new_next in [*pairs, (old_end, new_end)]:
        changes = [("- ", line) for line in old[old_at:old_next]] + [("+ ", line) for line in new[new_at:new_next]]
        if changes:
            depth = _indent(changes[0][1])
            above = range(new_at - 1, max(shown, new_at - 200), -1)
            parent = next((index for index in above if _indent(new[index]) < depth), None)
            if parent is not None:
                out.append(
                    "  " + new[parent][:200].rpartition(" ")[0] + " …" if len(new[parent]) > 200 else "  " + new[parent]
                )
            out += [sign + line for sign, line in changes]
            shown = new_next - 1
        old_at, new_at = old_next + 1, new_next + 1
    return "\n".join(out)
