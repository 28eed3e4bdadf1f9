"""The actions `snapshot`, `find` and `read_page`. They are three ways to read the same walk of the page."""

from __future__ import annotations

from ....protocol.budget import Budget
from ....protocol.catalogue.read import Article, Find, Found, ReadPage, Snapshot, Tree
from ...drivers.interface import Frame
from ...page_script import calls
from ...page_script.calls import Target
from ...session.context import on_page
from ...tab.context import TabContext
from . import diff, pending
from .tree import from_anchor, read_frames, read_tree


@on_page(Snapshot)
def snapshot(page: TabContext, args: Snapshot) -> Tree:
    pager = page.state.pager
    if args.cursor is not None:
        text, cursor = pager.more(args.cursor, args.max_chars)
        info = page.look(calls.page_info())
        return {"tree": text, "url": info["url"], "title": info["title"], "truncated": bool(cursor), "cursor": cursor}
    reading = read_tree(page, args)
    compares = args.diff and reading.before is not None
    whole = diff.diff(reading.before or "", reading.text) if compares else from_anchor(reading, args.max_chars)
    text, cursor = pager.first(whole, args.max_chars)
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
    counts: dict[Frame, int] = {}

    def reader(frame: Frame, _target: Target | None, _depth: int, budget: Budget) -> calls.Text:
        counts[frame] = 0
        read = page.call(frame, calls.find_lines(args.query, args.limit - sum(counts.values())), budget)
        counts[frame] = read["count"]
        return read

    text = read_frames(page, None, reader, notes=False)["text"]
    count = sum(counts.values())
    return {"lines": [line for line in text.split("\n") if line], "count": count, "truncated": count > args.limit}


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
