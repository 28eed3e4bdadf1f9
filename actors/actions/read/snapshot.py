"""The actions `snapshot`, `find` and `read_page`. They are three ways to read the same walk of the page."""

from __future__ import annotations

from collections.abc import Iterator

from ....protocol.budget import Budget
from ....protocol.catalogue.read import Article, Find, Found, ReadPage, Snapshot, Tree
from ....protocol.render import as_json
from ...core.pacing import lines_of, paced, pause
from ...drivers.interface import Frame
from ...page_script import calls
from ...page_script.calls import Target
from ...session.context import on_page
from ...tab.context import TabContext
from ..editors import read_value
from . import pending
from .changes import changes, whole
from .tree import read_frames, read_tree

_LINE_CHARS = 300
_GRID_MS = 6000


@on_page(Snapshot)
def snapshot(page: TabContext, args: Snapshot) -> Tree:
    pager = page.state.pager
    if args.cursor is not None:
        text, cursor = pager.more(args.cursor, args.max_chars)
        info = page.look(calls.page_info())
        return {"tree": text, "url": info["url"], "title": info["title"], "truncated": bool(cursor), "cursor": cursor}
    reading = read_tree(page, args)
    compares = args.diff and reading.before is not None
    told = changes(page, reading, args.max_chars, brief=False) if args.diff else whole(page, reading, args.max_chars)
    text, cursor = pager.first(told, args.max_chars)
    tree: Tree = {"tree": text, "url": reading.url, "title": reading.title, "truncated": bool(cursor), "cursor": cursor}
    if args.selector is None and not compares:
        note, waiting = pending.of_shell(page, reading.text)
        if note:
            tree["tree"] = f"{text}\n{note}".lstrip()
        if waiting:
            tree["pending"] = waiting
    if args.source == "ax":
        tree["refs"] = reading.refs
    return tree


@on_page(Find)
def find(page: TabContext, args: Find) -> Found:
    found, frames = _find_drawn(page, args)
    return found if found["count"] else _find_undrawn(page, args, frames)


def _find_drawn(page: TabContext, args: Find) -> tuple[Found, list[Frame]]:
    counts: dict[Frame, int] = {}

    def reader(frame: Frame, _target: Target | None, _depth: int, budget: Budget) -> calls.Text:
        counts[frame] = 0
        read = page.call(frame, calls.find_lines(args.query, args.limit - sum(counts.values())), budget)
        counts[frame] = read["count"]
        return read

    text = read_frames(page, None, reader, notes=False)["text"]
    count = sum(counts.values())
    lines = [line for line in text.split("\n") if line]
    found: Found = {"lines": lines, "count": count, "truncated": count > args.limit}
    return found, [frame for frame in counts if frame.id in page.tab.frames]


def _find_undrawn(page: TabContext, args: Find, frames: list[Frame]) -> Found:
    """Search what editors, terminals and grids do not draw. That moves carets and scrolls, so it comes last."""
    if lines := [line for frame in frames for line in _in_editors(page, frame, args.query)]:
        return {"lines": lines[: args.limit], "count": len(lines), "truncated": len(lines) > args.limit}
    for frame in frames:
        outcome = page.call(frame, calls.scroll_to_row(args.query, min(_GRID_MS, page.budget.remaining_ms() / 2)))
        if outcome == "found" and (found := _find_drawn(page, args)[0])["count"]:
            return found
        if outcome != "absent":
            return {
                "lines": ["(a grid has rows that were not searched; `read_table` reads them)"],
                "count": 0,
                "truncated": True,
            }
    return {"lines": [], "count": 0, "truncated": False}


def _in_editors(page: TabContext, frame: Frame, query: str) -> Iterator[str]:
    words = query.lower().split()
    for editor in page.call(frame, calls.partial_editors()):
        text = page.state.ledgers.secrets.hide(read_value(page, editor["ref"])["value"], pause)
        for number, line in enumerate(paced(lines_of(text)), 1):
            if all(word in line.lower() for word in words):
                yield f"{editor['role']} {editor['ref']} line {number}: {as_json(line[:_LINE_CHARS])}"


@on_page(ReadPage)
def read_page(page: TabContext, args: ReadPage) -> Article:
    pager = page.state.pager
    info: calls.Text | calls.PageInfo
    if args.cursor is None:
        info = read = read_frames(
            page,
            args.selector,
            lambda frame, target, _, budget: page.call(frame, calls.markdown(target, args.unseen), budget),
        )
        text, cursor = pager.first(read["text"], args.max_chars)
    else:
        text, cursor = pager.more(args.cursor, args.max_chars)
        info = page.look(calls.page_info())
    return {"markdown": text, "url": info["url"], "title": info["title"], "truncated": bool(cursor), "cursor": cursor}
