"""Folds the header, sidebar and footer of a new page where they are as on the last one."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...core.pacing import lines_of, paced
from .diff import REF, end_of_block, indent_of

_LANDMARK = re.compile(r' *(banner|complementary|contentinfo|navigation)( ".*")?$')
# Shorter ones are no longer than the line that would stand for them.
_LEAST_LINES = 2
# One line in so many may differ, as the link to the current page does.
_CHANGED_SHARE = 3


def _landmarks(lines: list[str]) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each landmark that is in no other."""
    end = 0
    for start, line in enumerate(paced(lines)):
        if start >= end and _LANDMARK.match(line):
            end = end_of_block(lines, start)
            yield start, end


def _bare(line: str) -> str:
    return REF.sub("@", line).replace(" focused", "").lstrip()


def fold(before: str, after: str) -> tuple[str, dict[int, int]]:
    """Return the new page's text, and for each old ref that still works the ref that has taken its place."""
    old, new = lines_of(before), lines_of(after)
    earlier: dict[tuple[str, int], list[list[str]]] = {}
    for start, end in _landmarks(old):
        earlier.setdefault((old[start].lstrip(), end - start), []).insert(0, old[start + 1 : end])
    out: list[str] = []
    successors: dict[int, int] = {}
    at = 0
    for start, end in _landmarks(new):
        twins = earlier.get((new[start].lstrip(), end - start))
        if not twins or end - start <= _LEAST_LINES:
            continue
        pairs = list(zip(twins.pop(), new[start + 1 : end], strict=True))
        changed = [now for was, now in paced(pairs) if _bare(was) != _bare(now)]
        if len(changed) * _CHANGED_SHARE > len(pairs):
            continue
        for was, now in paced(pairs):
            if _bare(was) == _bare(now):
                successors |= zip(map(int, REF.findall(was)), map(int, REF.findall(now)), strict=False)
        out += [*new[at:start], f"{new[start]} (as before, with the same refs{', except:' * bool(changed)})"]
        out += [" " * (indent_of(new[start]) + 2) + line.lstrip() for line in changed]
        at = end
    return "\n".join(out + new[at:]) if at else after, successors
