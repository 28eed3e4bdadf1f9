"""Which frame each of a tab's refs is in. The page script keeps what a ref stands for."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

import attrs

from ...protocol.faults import StaleRef
from ..core.pacing import paced
from ..drivers.interface import Frame, Numbering, TabDriver

T = TypeVar("T")

_SUCCESSORS_KEPT = 20_000


@attrs.define
class _Run:
    first: int
    last: int
    frame: Frame
    document: int

    @property
    def present(self) -> bool:
        return self.frame.document == self.document


class RefNumbers:
    """A session's count of refs. It only rises, so no number is used twice, in any of the session's tabs."""

    def __init__(self) -> None:
        self.next = 1

    def used_up_to(self, last: int) -> None:
        self.next = max(self.next, last + 1)


class RefTable:
    """The frame of each of a tab's refs.

    Numbers count only once their call has been answered, so a ref can never mean two elements.
    """

    def __init__(self, numbers: RefNumbers) -> None:
        self._numbers = numbers
        self._runs: list[_Run] = []
        self._highest: dict[Frame, int] = {}
        # For each ref of an earlier page that still works, the ref that has taken its place. The oldest come first.
        self._successors: dict[int, int] = {}

    def hand_over(self, successors: dict[int, int]) -> None:
        """Let old refs stand for these of a new page, once the caller has been told that they still work."""
        older = {old: successors[last] for old, last in paced(self._successors.items()) if last in successors}
        self._successors = dict(itertools.islice(older.items(), _SUCCESSORS_KEPT)) | successors

    def latest(self, number: int) -> int:
        return self._successors.get(number, number)

    def numbering(self, frame: Frame) -> Numbering:
        return self._numbers.next, self._highest.get(frame, 0)

    def confirm(self, frame: Frame, document: int, next_ref: int) -> None:
        first, last = self._numbers.next, next_ref - 1
        if last < first:
            return
        self._numbers.used_up_to(last)
        self._highest[frame] = last
        tail = self._runs[-1] if self._runs else None
        if tail and (tail.last + 1, tail.frame, tail.document) == (first, frame, document):
            tail.last = last
        else:
            self._runs.append(_Run(first, last, frame, document))

    def frame_of(self, number: int) -> Frame:
        index = bisect.bisect_left(self._runs, number, key=lambda run: run.last)
        if index < len(self._runs) and self._runs[index].first <= number and self._runs[index].present:
            return self._runs[index].frame
        known = number < self._numbers.next
        change = "it is from an earlier page, or from another tab" if known else "no snapshot has given it"
        raise StaleRef(f"@e{number} is stale: {change}. Take a new snapshot.", ref=f"@e{number}", change=change)

    def prune(self, tab: TabDriver) -> None:
        self._runs = [run for run in self._runs if run.present]
        self._highest = {frame: number for frame, number in self._highest.items() if frame.id in tab.frames}


def match_by_name(
    refs: Iterable[tuple[str, str]], nodes: Sequence[tuple[str, str, T]], *, ordered: bool = True
) -> list[T | None]:
    """Find for each `(role, name)` in order the node with the same `(role, name, nth)`.

    Duplicates match only when both sides have equally many and their order can be trusted.
    Otherwise the nth of one side need not be the nth of the other, and they are left unmatched.
    """
    keys = list(refs)
    theirs: dict[Hashable, list[T]] = {}
    for role, name, node in paced(nodes):
        theirs.setdefault((role, name), []).append(node)
    ours: dict[Hashable, list[int]] = {}
    for index, key in enumerate(paced(keys)):
        ours.setdefault(key, []).append(index)
    matched: list[T | None] = [None] * len(keys)
    for name_and_role, places in paced(ours.items()):
        found = theirs.get(name_and_role, [])
        if len(found) == len(places) and (ordered or len(found) == 1):
            for index, node in zip(places, found, strict=True):
                matched[index] = node
    return matched
