"""The actions `get`, `is` and `frame`."""

from __future__ import annotations

from ....protocol.budget import Budget
from ....protocol.catalogue.read import Get, Got, Is, Verdict
from ....protocol.catalogue.tabs import FrameInfo, FrameList, SelectFrame
from ....protocol.faults import FrameMissing
from ....protocol.urls import url_matches
from ...drivers.interface import Frame
from ...page_script import calls
from ...session.context import on_page
from ...tab.context import NotYet, TabContext
from ..editors import read_value


@on_page(Get)
def get(page: TabContext, args: Get) -> Got:
    pager = page.state.pager
    if args.cursor is not None:
        text, cursor = pager.more(args.cursor, args.max_chars)
        return {"value": text, "truncated": bool(cursor), "cursor": cursor}
    fact = args.property or ("attribute" if args.attribute else "text")
    if fact == "count":
        page.tab.reveal(page.frame, {}, page.budget)
    result: Got = {"value": None}
    if fact == "value" and args.selector is not None:
        reading = read_value(page, args.selector)
        value = reading["value"]
        if reading.get("partial"):
            result["partial"] = True
    else:
        value = page.read(args.selector, calls.get_fact, fact, args.attribute)
    if fact in ("url", "title"):
        value = page.state.ledgers.secrets.mask(value, fact)
    if isinstance(value, str):
        value, cursor = pager.first(value, args.max_chars)
        if cursor:
            return {**result, "value": value, "truncated": True, "cursor": cursor}
    return {**result, "value": value}


@on_page(Is)
def is_(page: TabContext, args: Is) -> Verdict:
    frame, target = page.locate(args.selector)
    if isinstance(target, str):
        page.tab.reveal(frame, {}, page.budget)
    return {"value": page.call(frame, calls.is_in_state(target, args.property))}


def _named(page: TabContext, args: SelectFrame, budget: Budget) -> Frame:
    page.tab.name_frames(budget)
    frames, hide = page.tab.frames, page.state.ledgers.secrets.hide
    frame_id = args.frame_id
    if args.selector is not None:
        parent, target = page.locate(args.selector)
        page.tab.reveal_frames(parent, budget)
        frame_id = page.call(parent, calls.frame_id_of(target), budget=budget)
    found = [
        frame
        for frame in frames.values()
        if frame.id == frame_id
        or (frame.parent and (frame.name == args.name or (args.url and url_matches(hide(frame.url), args.url))))
    ]
    if len(found) == 1:
        return found[0]
    fault = FrameMissing(
        f"{len(found) or 'No'} frames match. `frame` with the cmd list shows them all.", frames=_list(page)
    )
    raise fault if found or args.frame_id else NotYet(fault)


def _list(page: TabContext) -> list[FrameInfo]:
    selected = page.state.selected or page.tab.main
    return [
        {
            "frameId": frame.id,
            "parentId": frame.parent.id if frame.parent else None,
            "name": frame.name,
            "url": frame.url,
            "selected": frame is selected,
        }
        for frame in page.tab.frames.values()
    ]


@on_page(SelectFrame)
def frame(page: TabContext, args: SelectFrame) -> FrameList:
    state = page.state
    # A frame that has gone must not keep the caller from choosing another.
    if args.cmd == "main" or (args.selects and state.selected and state.selected.id not in page.tab.frames):
        state.selected = None
    if args.selects:
        state.selected = page.retry_until_deadline(lambda budget: _named(page, args, budget), args.selector)
    else:
        page.tab.name_frames(page.budget)
    return {"frameId": (state.selected or page.tab.main).id, "frames": _list(page)}
