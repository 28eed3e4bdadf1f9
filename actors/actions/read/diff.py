"""Tells what changed between two snapshots, line by line."""

from __future__ import annotations

import bisect
import re

from ...core.pacing import lines_of, paced, pause

NO_CHANGE = "(no change)"
REF = re.compile(r"@e(\d+)")

_BRIEF_LINES = 4
# A line's place in its list, which changes for every later item when one is added.
_PLACE = re.compile(r"^ *(?:(?:-|\d+\.) )*")
_FOCUS = re.compile(r"(@e\d+(?: [a-z]+)*?) focused")
_POPUP = re.compile(r"(?:alertdialog|dialog|listbox|menu|tooltip)(?: |$)")


def _unchanged(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Pairs of equal lines that are in the same order on both sides. difflib is quadratic on like rows."""
    # For each line, its first place in `old` that is not taken, and for each place the next with the same line.
    # All are plain numbers: a container for each line would make the garbage collector stop the hub.
    first: dict[str, int] = {}
    following = [-1] * len(old)
    for at in paced(range(len(old) - 1, -1, -1)):
        following[at], first[old[at]] = first.get(old[at], -1), at
    # The longest rising run of old places. A run is known by its last line in `new`, which names the one before.
    tails: list[int] = []
    ends: list[int] = []
    matched, previous = [-1] * len(new), [-1] * len(new)
    for index, line in enumerate(paced(new)):
        if (at := first.get(line, -1)) < 0:
            continue
        # Of several equal lines, take the first that comes after the last match.
        while following[at] >= 0 and tails and at < tails[-1]:
            at = following[at]
        first[line] = following[at]
        length = bisect.bisect_left(tails, at)
        matched[index], previous[index] = at, ends[length - 1] if length else -1
        tails[length : length + 1], ends[length : length + 1] = [at], [index]
    pairs = []
    index = ends[-1] if ends else -1
    while index >= 0:
        pause()
        pairs.append((matched[index], index))
        index = previous[index]
    return pairs[::-1]


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def end_of_block(lines: list[str], start: int) -> int:
    """Return the index after the last line that is under this one."""
    depth = indent_of(lines[start])
    return next((at for at in paced(range(start + 1, len(lines))) if indent_of(lines[at]) <= depth), len(lines))


def _key(line: str) -> str:
    """What must be the same for a line to count as unchanged."""
    return _PLACE.sub("", _FOCUS.sub(r"\1", line) if " focused" in line else line)


def _gone(removed: list[str], added: list[str], *, brief: bool) -> list[str]:
    """Return the removed lines that are worth telling. What has gone can no longer be used."""
    # An added line tells all about a control that has only changed, or has only got a new ref.
    again = {name for line in paced(added if brief else ()) if "@e" in line for name in _names(line)}
    kept, end = [], 0
    for at, line in enumerate(paced(removed)):
        if at >= end and not (again and "@e" in line and again.intersection(_names(line))):
            if _POPUP.match(line.lstrip()):
                end = end_of_block(removed, at)
            kept.append(line + " (closed)" * (end > at + 1))
    if brief and len(kept) >= 2 * _BRIEF_LINES:
        kept[_BRIEF_LINES:] = [f"… and {len(kept) - _BRIEF_LINES} more lines"]
    return kept


def _names(line: str) -> tuple[str, str]:
    return " ".join(REF.findall(line)), REF.sub("", _key(line))


def diff(before: str, after: str, *, brief: bool = False) -> str:
    """Removed lines begin with "- " and added ones with "+ ". The line that they are under is shown too.

    A move of the focus, or of a line within its list, is told only if nothing else has changed.
    """
    if before == after:
        return NO_CHANGE
    old, new = lines_of(before), lines_of(after)
    head = next(
        (index for index, (a, b) in enumerate(zip(paced(old), new, strict=False)) if a != b), min(len(old), len(new))
    )
    tail = 0
    while tail < min(len(old), len(new)) - head and old[-1 - tail] == new[-1 - tail]:
        pause()
        tail += 1
    old_end, new_end = len(old) - tail, len(new) - tail
    was, now = old[head:old_end], new[head:new_end]
    keys = list(map(_key, paced(was))), list(map(_key, paced(now)))
    pairs = [(a + head, b + head) for a, b in paced(_unchanged(*(keys if keys[0] != keys[1] else (was, now))))]
    out: list[str] = []
    old_at, new_at, shown = head, head, -1
    for old_next, new_next in paced([*pairs, (old_end, new_end)]):
        removed, added = old[old_at:old_next], new[new_at:new_next]
        if removed or added:
            depth = indent_of((removed or added)[0])
            above = range(new_at - 1, max(shown, new_at - 200), -1)
            parent = next((index for index in above if indent_of(new[index]) < depth), None)
            if parent is not None:
                out.append(
                    "  " + new[parent][:200].rpartition(" ")[0] + " …" if len(new[parent]) > 200 else "  " + new[parent]
                )
            out += ["- " + line for line in paced(_gone(removed, added, brief=brief))]
            out += ["+ " + line for line in paced(added)]
            shown = new_next - 1
        old_at, new_at = old_next + 1, new_next + 1
    return "\n".join(out)
