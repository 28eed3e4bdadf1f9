"""The action `scroll`. Script moves what the browser scrolls, and a wheel moves what the page scrolls by itself."""

from __future__ import annotations

from ....protocol.catalogue.input import Scroll, Scrolled
from ....protocol.faults import FrameMissing
from ...drivers.interface import Frame, MouseStep
from ...page_script import calls
from ...tab.context import TabContext
from ..frames import in_viewport
from ..read.observe import on_input
from .pointer import move, move_with_receipt


def _begin(page: TabContext, args: Scroll) -> tuple[Frame, calls.ScrollBegun]:
    if args.x is None or args.y is None:
        begun = page.read(args.selector, calls.begin_scroll, None, args.direction, args.amount)
        return page.locate(args.selector)[0] if args.selector else page.frame, begun
    frame = page.tab.main
    while True:
        page.tab.reveal_frames(frame, page.budget)
        (origin,) = in_viewport(page, frame, [{"x": 0, "y": 0}])
        point: calls.Point = {"x": args.x - origin["x"], "y": args.y - origin["y"]}
        begun = page.call(frame, calls.begin_scroll(None, point, args.direction, args.amount))
        if "frameId" not in begun:
            return frame, begun
        if begun["frameId"] not in page.tab.frames:
            raise FrameMissing("The frame at that point is gone. Look at the page again.")
        frame = page.tab.frames[begun["frameId"]]


@on_input(Scroll)
def scroll(page: TabContext, args: Scroll) -> Scrolled:
    frame, begun = _begin(page, args)
    if "result" in begun:
        return begun["result"]
    (at,), by = in_viewport(page, frame, [begun["wheel"]["at"]]), begun["wheel"]["by"]
    move_with_receipt(page, [MouseStep("move", at["x"], at["y"])])
    page.call(frame, calls.mark_scroll())
    sent = page.act(lambda: move(page, MouseStep("wheel", at["x"], at["y"], delta=(by["x"], by["y"]))))
    result = page.read_back(frame, calls.end_scroll())[1] if sent else None
    # After a dialog or a navigation there is nothing to measure, and the result's effects tell why.
    return result or {"x": 0, "y": 0, "maxX": 0, "maxY": 0, "moved": False}
