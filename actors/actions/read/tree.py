"""Reads the text of each frame, and puts them together as one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import attrs
import gevent

from ....protocol.budget import Budget
from ....protocol.catalogue.read import RefInfo, Snapshot
from ....protocol.faults import FrameUnavailable
from ...core.future import Future
from ...core.pacing import lines_of
from ...drivers.interface import DocumentGone, Frame
from ...page_script import calls
from ...page_script.calls import Target
from ...tab.context import TabContext
from .accessibility import ax_text
from .secret_names import secrets_line

# The page script's marks.
_FRAME = "\0"
_ANCHOR = "\x01"
_FRAME_PROBE_MS = 500
_BASELINES = 4

# Reads one frame, given its target, its depth in the whole and a budget. The result has a "text".
FrameReader = Callable[[Frame, Target | None, int, Budget], calls.Text]


def _frames_in(text: str) -> Iterator[tuple[int, int, str, str]]:
    """Yield the start, the end, the indentation and the frame's id of each line that stands for a frame."""
    end = 0
    while (mark := text.find(_FRAME, end)) >= 0:
        start, end = text.rfind("\n", 0, mark) + 1, text.find("\n", mark) % (len(text) + 1)
        if not text[start:mark].strip(" >"):
            yield start, end, text[start:mark], text[mark + 1 : end]


class _Pass:
    def __init__(self, page: TabContext, reader: FrameReader, budget: Budget, *, notes: bool) -> None:
        self._page = page
        self._reader = reader
        self._budget = budget
        self._notes = notes
        self._shared: dict[Any, Any] = {}
        # The frames that have been asked for, and whether each has answered and been prepared.
        self._probes: dict[Frame, Future[Any]] = {}
        self._prepared: dict[Frame, Future[None]] = {}
        self._patience = budget

    def _prepare(self, frame: Frame) -> None:
        try:
            self._page.tab.reveal(frame, self._shared, self._budget)
            self._prepared[frame].set()
        except Exception as error:
            self._prepared[frame].fail(error)

    def _prepare_children(self, text: str) -> None:
        """Prepare all child frames at once: ten hung frames cost one wait, and good ones share round trips."""
        tab = self._page.tab
        for *_, frame_id in _frames_in(text):
            if (child := tab.frames.get(frame_id)) and child.url:
                self._probes[child], self._prepared[child] = tab.probe(child), Future()
                gevent.spawn(self._prepare, child)
        self._patience = self._budget.within(_FRAME_PROBE_MS)

    def frame(self, frame: Frame, target: Target | None, depth: int = 0) -> calls.Text:
        if frame in self._prepared:
            self._prepared[frame].wait(self._budget)
        else:
            self._page.tab.reveal(frame, self._shared, self._budget)
        read = self._reader(frame, target, depth, self._budget)
        self._page.state.check_place(frame)
        if _FRAME in (text := read["text"]):
            self._prepare_children(text)
            parts, at = [], 0
            for start, end, indent, frame_id in _frames_in(text):
                parts += [text[at:start], self._child(frame_id, indent, depth)]
                at = end
            read["text"] = "".join([*parts, text[at:]])
        return read

    def _child(self, frame_id: str, indent: str, depth: int) -> str:
        frame = self._page.tab.frames.get(frame_id)
        probe = self._probes.get(frame) if frame else None
        text = note = ""
        if frame is None or not frame.url:
            note = "still loading" if frame and frame.navigating else "not loaded yet"
        elif probe and not probe.wait_done(self._patience):
            self._budget.check()
            note = "still loading" if frame.navigating else "this frame does not answer"
        else:
            try:
                read = self.frame(frame, None, depth + len(indent) // 2)
                text = without_anchor(read["text"])[0]
                note = (
                    "still loading" if frame.navigating or read.get("ready") == "loading" else "" if text else "empty"
                )
            except (DocumentGone, FrameUnavailable):
                self._budget.check()
                note = "this frame changed or crashed while it was read"
        if note and self._notes:
            text = f"{text}\n({note})".lstrip("\n")
        return indent + ("\n" + indent).join(lines_of(text))


def read_frames(page: TabContext, selector: str | None, reader: FrameReader, *, notes: bool = True) -> calls.Text:
    """Read the selected frame or one element, with its frames in their places. `notes` mark those without text."""

    def attempt(budget: Budget) -> calls.Text:
        frame, target = page.locate(selector) if selector else (page.frame, None)
        return _Pass(page, reader, budget, notes=notes).frame(frame, target)

    return page.retry_until_deadline(attempt, selector)


def without_anchor(text: str) -> tuple[str, int]:
    """Return the text without its anchor's line, and where that line was."""
    mark = text.find(_ANCHOR)
    if mark < 0:
        return text, 0
    start = text.rfind("\n", 0, mark) + 1
    return (text[:start] + text[mark + 2 :]).rstrip("\n"), start


@attrs.frozen
class Reading:
    """A whole snapshot, before it is cut or compared."""

    text: str
    url: str
    title: str
    # Where the URL's anchor is in the text.
    anchor: int
    # The text of the last snapshot of this kind and document.
    before: str | None
    refs: dict[str, RefInfo]
    # Its document and its kind.
    key: tuple[object, object]
    # Whether it is of a whole page, and not of a part.
    is_page: bool
    # The last snapshot of this kind of the last document that the caller has seen.
    earlier: str | None


def _kind(args: Snapshot) -> object:
    return args.interactive, args.viewport, args.selector, args.max_depth, args.boxes, args.source, args.unseen


def has_baseline(page: TabContext, args: Snapshot) -> bool:
    return ((page.frame.id, page.frame.document), _kind(args)) in page.state.baselines


def snapshot_reader(page: TabContext, args: Snapshot, refs: dict[str, RefInfo]) -> FrameReader:
    def reader(frame: Frame, target: Target | None, depth: int, budget: Budget) -> calls.Text:
        options: calls.SnapshotOptions = {
            "interactive": args.interactive,
            "viewport": args.viewport,
            "boxes": args.boxes,
            "unseen": args.unseen,
            "maxDepth": args.max_depth and args.max_depth - depth,
        }
        read = page.call(frame, calls.snapshot(options, target), budget=budget)
        if args.source == "ax":
            inner = [f"iframe\n  {_FRAME}{frame_id}" for *_, frame_id in _frames_in(read["text"])]
            read["text"] = "\n".join([ax_text(page, frame, target, args, refs, budget), *inner])
        return read

    return reader


def read_tree(page: TabContext, args: Snapshot) -> Reading:
    """Take the whole snapshot. It also becomes what the next `diff` is against."""
    refs: dict[str, RefInfo] = {}
    read = read_frames(page, args.selector, snapshot_reader(page, args, refs))
    text, anchor = without_anchor(("" if args.selector else secrets_line(page)) + read["text"])
    frame = page.locate(args.selector)[0] if args.selector else page.frame
    baselines, key = page.state.baselines, ((frame.id, frame.document), _kind(args))
    before, earlier = baselines.pop(key, None), baselines.get((page.state.seen, key[1]))
    baselines[key] = text
    if len(baselines) > _BASELINES:
        del baselines[next(iter(baselines))]
    is_page = args.selector is None and not args.viewport and not args.max_depth
    return Reading(text, read["url"], read["title"], anchor, before, refs, key, is_page, earlier if is_page else None)


def from_anchor(reading: Reading, limit: int) -> str:
    """Return the text so that it begins where the URL points and wraps around, if it is going to be cut."""
    text, anchor = reading.text, reading.anchor
    if not (anchor and 0 < limit < len(text)):
        return text
    note = "(from the URL's anchor on; the top of the page comes last)"
    return f"{note}\n{text[anchor:]}\n(top of the page)\n{text[: anchor - 1]}"
