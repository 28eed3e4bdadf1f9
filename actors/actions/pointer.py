"""The mouse. The page script finds where an element can be hit, and afterwards tells where the press landed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import attrs

from ...protocol.budget import Budget
from ...protocol.catalogue.input import Click, Clicked, Point
from ...protocol.catalogue.results import ElementInfo
from ...protocol.faults import ElementActionFailed, ElementCovered
from ..drivers.base import Frame, MouseStep
from .page import NotYet, Page
from .scope import on_page


@attrs.frozen
class Aim:
    """A point of the tab's viewport at which an element takes the mouse."""

    frame: Frame
    x: float
    y: float
    hit: ElementInfo
    blurs: bool


def outward(frame: Frame) -> Iterator[tuple[Frame, Frame]]:
    """Each (parent, child) from a frame up to the main one."""
    while frame.parent is not None:
        yield frame.parent, frame
        frame = frame.parent


def aim(page: Page, selector: str, budget: Budget, *, offset: Point | None = None, press: bool = False) -> Aim:
    frame, target = page.locate(selector)
    options = {"offset": offset and attrs.asdict(offset), "press": press}
    point = found = page.call(frame, "aim", target, options, budget=budget)
    try:
        for parent, child in outward(frame):
            point = _through(page, parent, child, point, press, budget)
        if frame.parent is not None:
            page.call(page.tab.main, "drawn", budget=budget)
    except BaseException:
        _stand_down(page, frame)
        raise
    return Aim(frame, point["x"], point["y"], found["hit"], found["blurs"])


def _through(page: Page, parent: Frame, child: Frame, point: Any, press: bool, budget: Budget) -> Any:
    page.tab.reveal_frames(parent, budget)
    return page.call(parent, "aimThrough", child.id, {"x": point["x"], "y": point["y"]}, press, budget=budget)


def _stand_down(page: Page, frame: Frame) -> None:
    for guarded in (frame, *(parent for parent, _ in outward(frame))):
        page.tab.post(guarded, "standDown")


def press(page: Page, at: Aim, button: str = "left", modifiers: tuple[str, ...] = (), count: int = 1) -> None:
    """Click, and raise unless the page saw the click land on what was aimed at."""
    steps = [MouseStep("move", at.x, at.y)]
    for nth in range(1, count + 1):
        steps += [MouseStep("down", at.x, at.y, button, nth), MouseStep("up", at.x, at.y, button, nth)]

    def send() -> None:
        rest = steps
        if at.blurs:
            page.tab.mouse(steps[:2], modifiers, page.budget)
            moved = page.afterwards(at.frame, "drift")[1] or {"x": 0, "y": 0}
            rest = [attrs.evolve(step, x=at.x + moved["x"], y=at.y + moved["y"]) for step in steps[2:]]
        page.tab.mouse(rest, modifiers, page.budget)

    try:
        if page.act(send):
            _verify(page, at, clicks=button == "left")
    finally:
        if at.frame.parent is not None or page.budget.reason:
            _stand_down(page, at.frame)


def _verify(page: Page, at: Aim, *, clicks: bool) -> None:
    try:
        page.afterwards(at.frame, "landing", clicks)
    except ElementActionFailed:
        if any(page.afterwards(parent, "swallowed")[1] for parent, _ in outward(at.frame)):
            message = f"{at.hit['ref']} was covered from outside its frame; the press was cancelled."
            raise NotYet(ElementCovered(message, element=at.hit)) from None
        raise


def click_times(page: Page, args: Click, count: int) -> Clicked:
    def attempt(budget: Budget) -> Aim:
        if args.selector is not None:
            at = aim(page, args.selector, budget, offset=args.offset, press=True)
        else:
            found = page.call(page.tab.main, "aimAt", {"x": args.x, "y": args.y})
            at = Aim(page.tab.main, found["x"], found["y"], found["hit"], False)
        press(page, at, args.button, tuple(args.modifiers), count)
        return at

    at = page.patiently(attempt, args.selector)
    return {"hit": at.hit, "x": round(at.x, 1), "y": round(at.y, 1)}


@on_page(Click)
def click(page: Page, args: Click) -> Clicked:
    return click_times(page, args, 1)
