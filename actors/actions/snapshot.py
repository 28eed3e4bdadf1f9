"""`snapshot`: each frame's text, put together as one tree."""

from __future__ import annotations

import re
from typing import Any

from ...protocol.budget import Budget
from ...protocol.catalogue.read import RefInfo, Snapshot, Tree
from ...protocol.faults import FrameUnavailable
from ..drivers.base import DocumentGone, Frame
from . import paging
from .accessibility import ax_text
from .page import Page, Target
from .scope import on_page

# The page script's marks. A list's bullet may stand before one.
_FRAME = re.compile(r"^( *)\0(.*)$", re.MULTILINE)
_ANCHOR = "\x01"
_FRAME_PROBE_MS = 500
_BASELINES = 4


class Reading:
    """One pass over a tab's frames."""

    def __init__(self, page: Page, args: Snapshot, budget: Budget) -> None:
        self._page = page
        self._args = args
        self._budget = budget
        self.refs: dict[str, RefInfo] = {}
        # Asked all at once, so that ten hung frames cost one wait.
        tab = page.tab
        self._probes = {frame: tab.probe(frame) for frame in tab.frames.values() if frame.parent}
        self._patience = budget.within(_FRAME_PROBE_MS)

    def frame(self, frame: Frame, target: Target | None, depth: int = 0) -> dict[str, Any]:
        page, args = self._page, self._args
        options = {
            "interactive": args.interactive,
            "viewport": args.viewport,
            "boxes": args.boxes,
            "maxDepth": args.max_depth and args.max_depth - depth,
        }
        page.tab.reveal(frame, self._budget)
        read: dict[str, Any] = page.call(frame, "snapshot", options, target, budget=self._budget)
        text = read["text"]
        if args.source == "ax":
            inner = [f"iframe\n  \0{found[2]}" for found in _FRAME.finditer(text)]
            text = "\n".join([ax_text(page, frame, target, args, self.refs, self._budget), *inner])
        if "\0" in text:
            text = _FRAME.sub(lambda found: self._child(found[2], found[1], depth), text)
        return read | {"text": text}

    def _child(self, frame_id: str, indent: str, depth: int) -> str:
        frame = self._page.tab.frames.get(frame_id)
        probe = frame and self._probes.get(frame)
        if frame is None or not frame.url:
            text = "(still loading)" if frame and frame.navigating else "(not loaded yet)"
        elif probe and not probe.comes_within(self._patience):
            self._budget.check()
            text = "(still loading)" if frame.navigating else "(this frame does not answer)"
        else:
            try:
                read = self.frame(frame, None, depth + len(indent) // 2)
                text = _without_anchor(read["text"])[0]
                if frame.navigating or read["ready"] == "loading":
                    text += "\n(still loading)"
            except (DocumentGone, FrameUnavailable):
                self._budget.check()
                text = "(this frame changed or crashed while it was read)"
        return indent + (text.strip("\n") or "(empty)").replace("\n", "\n" + indent)


def _without_anchor(text: str) -> tuple[str, int]:
    """The text without its anchor's line, and where that line was."""
    mark = text.find(_ANCHOR)
    if mark < 0:
        return text, 0
    start = text.rfind("\n", 0, mark) + 1
    return (text[:start] + text[mark + 2 :]).rstrip("\n"), start


def read_tree(page: Page, args: Snapshot) -> tuple[dict[str, Any], Reading]:
    """The whole text, which also becomes what the next `diff` is against."""

    def attempt(budget: Budget) -> tuple[dict[str, Any], Reading]:
        frame, target = page.locate(args.selector) if args.selector else (page.frame, None)
        reading = Reading(page, args, budget)
        return reading.frame(frame, target) | {"key": (frame.id, frame.document)}, reading

    read, reading = page.patiently(attempt, args.selector)
    read["text"], read["anchor"] = _without_anchor(read["text"])
    baselines = page.state.baselines
    key = (
        read["key"],
        args.interactive,
        args.viewport,
        args.selector,
        args.max_depth,
        args.boxes,
        args.source,
    )
    read["before"] = baselines.pop(key, None)
    baselines[key] = read["text"]
    if len(baselines) > _BASELINES:
        del baselines[next(iter(baselines))]
    return read, reading


@on_page(Snapshot)
def snapshot(page: Page, args: Snapshot) -> Tree:
    pager = page.state.pager
    if args.cursor is not None:
        text, cursor = pager.more(args.cursor, args.max_chars)
        info = page.read(None, "pageInfo")
        return {
            "tree": text,
            "url": info["url"],
            "title": info["title"],
            "truncated": bool(cursor),
            "cursor": cursor,
        }
    read, reading = read_tree(page, args)
    text, anchor = read["text"], read["anchor"]
    if args.diff and read["before"] is not None:
        text = paging.diff(read["before"], text)
    elif anchor and 0 < args.max_chars < len(text):
        note = "(from the URL's anchor on; the top of the page comes last)"
        text = f"{note}\n{text[anchor:]}\n(top of the page)\n{text[: anchor - 1]}"
    text, cursor = pager.first(text, args.max_chars)
    tree: Tree = {
        "tree": text,
        "url": read["url"],
        "title": read["title"],
        "truncated": bool(cursor),
        "cursor": cursor,
    }
    if args.source == "ax":
        tree["refs"] = reading.refs
    return tree
