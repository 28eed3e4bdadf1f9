"""`snapshot`, `find` and `read_page`: three ways to read the same walk."""

from __future__ import annotations

from typing import Any

from ....protocol.budget import Budget
from ....protocol.catalogue.read import Article, Find, Found, ReadPage, Snapshot, Tree
from ...drivers.interface import Frame
from ...session.context import on_page
from ...tab.context import TabContext, Target
from . import paging
from .tree import from_anchor, read_frames, read_tree


@on_page(Snapshot)
def snapshot(page: TabContext, args: Snapshot) -> Tree:
    pager = page.state.pager
    if args.cursor is not None:
        text, cursor = pager.more(args.cursor, args.max_chars)
        info = page.read(None, "pageInfo")
        return {"tree": text, "url": info["url"], "title": info["title"], "truncated": bool(cursor), "cursor": cursor}
    reading = read_tree(page, args)
    compares = args.diff and reading.before is not None
    whole = paging.diff(reading.before or "", reading.text) if compares else from_anchor(reading, args.max_chars)
    text, cursor = pager.first(whole, args.max_chars)
    tree: Tree = {"tree": text, "url": reading.url, "title": reading.title, "truncated": bool(cursor), "cursor": cursor}
    if args.source == "ax":
        tree["refs"] = reading.refs
    return tree


@on_page(Find)
def find(page: TabContext, args: Find) -> Found:
    counts: dict[Frame, int] = {}

    def reader(frame: Frame, _target: Target | None, _depth: int, budget: Budget) -> dict[str, Any]:
        counts[frame] = 0
        read: dict[str, Any] = page.call(
            frame, "findLines", args.query, args.limit - sum(counts.values()), budget=budget
        )
        counts[frame] = read["count"]
        return read

    text = read_frames(page, None, reader, notes=False)["text"]
    count = sum(counts.values())
    return {"lines": [line for line in text.split("\n") if line], "count": count, "truncated": count > args.limit}


@on_page(ReadPage)
def read_page(page: TabContext, args: ReadPage) -> Article:
    pager = page.state.pager
    if args.cursor is None:
        read = read_frames(
            page, args.selector, lambda frame, target, _, budget: page.call(frame, "markdown", target, budget=budget)
        )
        text, cursor = pager.first(read["text"], args.max_chars)
    else:
        text, cursor = pager.more(args.cursor, args.max_chars)
        read = page.read(None, "pageInfo")
    return {"markdown": text, "url": read["url"], "title": read["title"], "truncated": bool(cursor), "cursor": cursor}
