"""Tells what changed between two snapshots, line by line."""

from __future__ import annotations

import bisect

from ...core.pacing import lines_of, paced, pause

_BRIEF_LINES = 4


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


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def diff(before: str, after: str, *, brief: bool = False) -> str:
    """Removed lines begin with "- " and added ones with "+ ". The line that they are under is shown too.

    With `brief`, a long run of removed lines is cut: what has gone can no longer be used.
    """
    if before == after:
        return "(no change)"
    old, new = lines_of(before), lines_of(after)
    head = next(
        (index for index, (a, b) in enumerate(zip(paced(old), new, strict=False)) if a != b), min(len(old), len(new))
    )
    tail = 0
    while tail < min(len(old), len(new)) - head and old[-1 - tail] == new[-1 - tail]:
        pause()
        tail += 1
    old_end, new_end = len(old) - tail, len(new) - tail
    pairs = [(a + head, b + head) for a, b in paced(_unchanged(old[head:old_end], new[head:new_end]))]
    out: list[str] = []
    old_at, new_at, shown = head, head, -1
    for old_next, new_next in paced([*pairs, (old_end, new_end)]):
        removed, added = old[old_at:old_next], new[new_at:new_next]
        if removed or added:
            depth = _indent((removed or added)[0])
            above = range(new_at - 1, max(shown, new_at - 200), -1)
            parent = next((index for index in above if _indent(new[index]) < depth), None)
            if parent is not None:
                out.append(
                    "  " + new[parent][:200].rpartition(" ")[0] + " …" if len(new[parent]) > 200 else "  " + new[parent]
                )
            if brief and len(removed) >= 2 * _BRIEF_LINES:
                removed[_BRIEF_LINES:] = [f"… and {len(removed) - _BRIEF_LINES} more lines"]
            out += ["- " + line for line in paced(removed)] + ["+ " + line for line in paced(added)]
            shown = new_next - 1
        old_at, new_at = old_next + 1, new_next + 1
    return "\n".join(out)
