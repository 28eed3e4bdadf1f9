"""The mouse's actions. The page script finds where an element can be hit, and then tells where the press landed."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Sequence
from typing import Literal

import attrs

from ....protocol.budget import Budget, Interrupted, Reason
from ....protocol.catalogue.input import (
    Click,
    Clicked,
    Drag,
    Dragged,
    Hover,
    Mouse,
    MouseAt,
    Point,
)
from ....protocol.catalogue.results import ElementInfo
from ....protocol.faults import DialogOpen, ElementActionFailed, ElementCovered, Unsupported
from ...core.future import sleep
from ...drivers.interface import DocumentGone, Frame, MouseStep
from ...page_script import calls
from ...tab.context import NotYet, TabContext, was_not_received
from ..frames import in_viewport, outward
from ..read import page_time
from ..read.observe import on_input

_REST_MS = 35


@attrs.frozen
class Aim:
    """A point of the tab's viewport at which an element takes the mouse."""

    frame: Frame
    x: float
    y: float
    hit: ElementInfo
    blurs: bool
    inside: tuple[Frame, float, float] | None = None
    # The tab's `input_gaps` before it was aimed.
    input_gaps: int = 0

    def step(self, kind: Literal["move", "down", "up"], button: str = "left", count: int = 1) -> MouseStep:
        return MouseStep(kind, self.x, self.y, button, count, inside=self.inside)

    def presses(self, button: str, count: int) -> list[MouseStep]:
        steps = [self.step("move")]
        for nth in range(1, count + 1):
            steps += [self.step("down", button, nth), self.step("up", button, nth)]
        return steps

    def result(self) -> Clicked:
        return {"hit": self.hit, "x": round(self.x, 1), "y": round(self.y, 1)}


def aim(page: TabContext, selector: str, budget: Budget, *, offset: Point | None = None, press: bool = False) -> Aim:
    frame, target = page.locate(selector)
    gaps = page.tab.input_gaps()
    options: calls.AimOptions = {"offset": {"x": offset.x, "y": offset.y} if offset else None, "press": press}
    return _from_outside(page, frame, page.call(frame, calls.aim(target, options), budget), press, gaps, budget)


def press_field(page: TabContext, selector: str, budget: Budget) -> bool:
    """Press a text field as a person does before typing, since pages open lists and close others on that.

    Returns whether it did. Where the mouse cannot reach it, or nothing listens, it gets the focus as from the Tab key.
    """
    frame, target = page.locate(selector)
    if (found := page.call(frame, calls.aim_at_field(target), budget)) is None:
        return False
    if not (found["opens"] or page.tab.hears_press(frame, found["x"], found["y"], budget)):
        return False
    try:
        move(page, *_from_outside(page, frame, found, True, 0, budget).presses("left", 1))
    except NotYet:
        return False
    finally:
        if frame.parent is not None or page.budget.reason:
            _stand_down(page, frame)
    return True


def _from_outside(page: TabContext, frame: Frame, found: calls.Aimed, press: bool, gaps: int, budget: Budget) -> Aim:
    """Carry a point of a frame out to the tab's viewport, through the frames around it."""
    point: calls.Point = {"x": found["x"], "y": found["y"]}
    try:
        for parent, child in outward(frame):
            point = _through(page, parent, child, point, press, budget)
        if frame.parent is not None:
            page.call(page.tab.main, calls.drawn(), budget=budget)
    except BaseException:
        _stand_down(page, frame)
        raise
    inside = (frame, point["x"] - found["x"], point["y"] - found["y"]) if frame.parent else None
    return Aim(frame, point["x"], point["y"], found["hit"], found["blurs"], inside, gaps)


def _aim_at(page: TabContext, x: float, y: float) -> Aim:
    found = page.call(page.tab.main, calls.aim_at({"x": x, "y": y}))
    return Aim(page.tab.main, x, y, found["hit"], False)


def _through(
    page: TabContext, parent: Frame, child: Frame, point: calls.Point, press: bool, budget: Budget
) -> calls.Point:
    page.tab.reveal_frames(parent, budget)
    return page.call(parent, calls.aim_through(child.id, point, press), budget=budget)


def _stand_down(page: TabContext, frame: Frame) -> None:
    for guarded in (frame, *(parent for parent, _ in outward(frame))):
        page.tab.post_call(guarded, calls.stand_down())


def move(page: TabContext, *steps: MouseStep, modifiers: Sequence[str] = ()) -> None:
    page.state.mouse = steps[-1].x, steps[-1].y
    page.tab.mouse(steps, modifiers, page.budget)


def move_with_receipt(page: TabContext, steps: Sequence[MouseStep], modifiers: Sequence[str] = ()) -> None:
    """Send steps that aim at no element, and raise unless some frame at their point has received them."""
    tab = page.tab
    tab.reveal_frames(tab.main, page.budget)
    under = tab.frames.get(page.call(tab.main, calls.expect_input({"x": steps[0].x, "y": steps[0].y})) or "")
    inside = [frame for frame in tab.frames.values() if frame is under or under in dict(outward(frame))]
    # While a button is down, the frame in which it came down gets the mouse.
    frames = [frame for frame in {*inside, *page.state.pressed_in} if frame.url and frame.id in tab.frames]
    for frame in frames:
        page.call(frame, calls.expect_input(None))
    if steps[-1].kind in ("down", "up"):
        page.state.pressed_in = inside if steps[-1].kind == "down" else []
    if page.act(lambda: move(page, *steps, modifiers=modifiers)):
        arrived = [page.read_back(frame, calls.input_arrived())[1] is not False for frame in frames]
        page.read_back(tab.main, calls.require_input(any(arrived)))
        # A wheel scrolls with the next frame. The pause lets a handler's zero-delay timer open its dialog.
        page.read_back(tab.main, calls.drawn() if steps[-1].kind == "wheel" else calls.end_keys(False, True))


def press(page: TabContext, at: Aim, button: str = "left", modifiers: tuple[str, ...] = (), count: int = 1) -> bool:
    """Raise unless the page saw the press land on what was aimed at. Returns False if no click came of it."""
    steps = at.presses(button, count)

    def send() -> None:
        if not at.blurs:
            return move(page, *steps, modifiers=modifiers)
        try:
            move(page, *steps[:2], modifiers=modifiers)
            moved = page.read_back(at.frame, calls.drift())[1] or {"x": 0, "y": 0}
            page.budget.check()
        except Interrupted as interruption:
            _let_go(page, -1, -1, button)
            if interruption.reason is not Reason.DIALOG:
                raise
            message = "A dialog opened as the mouse came down, so there was no click. Answer it, and click again."
            raise DialogOpen(message, dialog=page.tab.dialog) from None
        rest = [attrs.evolve(step, x=at.x + moved["x"], y=at.y + moved["y"]) for step in steps[2:]]
        return move(page, *rest, modifiers=modifiers)

    try:
        return not page.act(send) or _verify(page, at, clicks=button == "left")
    finally:
        if at.frame.parent is not None or page.budget.reason:
            _stand_down(page, at.frame)


def _let_go(page: TabContext, x: float, y: float, button: str = "left") -> None:
    """Release a button. One that was left down would turn the next command's move into a drag."""
    with contextlib.suppress(Interrupted, DocumentGone):
        page.tab.mouse([MouseStep("up", x, y, button)], (), Budget(100))


def _verify(page: TabContext, at: Aim, *, clicks: bool) -> bool:
    try:
        landed = page.read_back(at.frame, calls.landing(clicks))[1]
    except ElementActionFailed as fault:
        if any(page.read_back(parent, calls.swallowed())[1] for parent, _ in outward(at.frame)):
            message = f"{at.hit['ref']} was covered from outside its frame; the press was cancelled."
            raise NotYet(ElementCovered(message, element=at.hit)) from None
        # The browser dropped the press while another session's script was being stopped, so it had no effect.
        if was_not_received(fault) and page.tab.input_gaps() != at.input_gaps:
            raise NotYet(fault) from None
        raise
    if landed == "held" and page.tab.input_gaps() != at.input_gaps:
        # Only the release was dropped. The page has had the press, so it must not get another.
        move_with_receipt(page, [at.step("up")])
        return True
    return landed in ("clicked", None)


@on_input(Click)
def click(page: TabContext, args: Click) -> Clicked:
    def attempt(budget: Budget) -> Clicked:
        if args.selector is not None:
            at = aim(page, args.selector, budget, offset=args.offset, press=True)
            clicked = press(page, at, args.button, tuple(args.modifiers), args.count)
            return at.result() if clicked else at.result() | {"pressedOnly": True}
        at = _aim_at(page, args.x or 0, args.y or 0)
        move_with_receipt(page, at.presses(args.button, args.count), args.modifiers)
        return at.result()

    return page.retry_until_deadline(attempt, args.selector)


@on_input(Hover)
def hover(page: TabContext, args: Hover) -> Clicked:
    def attempt(budget: Budget) -> Aim:
        if args.selector is None:
            at = _aim_at(page, args.x or 0, args.y or 0)
            move_with_receipt(page, [at.step("move")])
            return at
        at = aim(page, args.selector, budget, offset=args.offset)
        target = page.locate(args.selector)[1]
        page.call(at.frame, calls.expect_hover(target), budget=budget)
        if page.act(lambda: move(page, at.step("move"))):
            page.read_back(at.frame, calls.end_hover(target))
        return at

    return page.retry_until_deadline(attempt, args.selector).result()


@on_input(Mouse)
def mouse(page: TabContext, args: Mouse) -> MouseAt:
    x, y = (last if given is None else given for given, last in zip((args.x, args.y), page.state.mouse, strict=True))
    steps = [MouseStep(args.cmd, x, y, args.button, delta=(args.delta_x, args.delta_y))]
    # A wheel goes past the page unless that listens for it, so the move before it is its receipt.
    if args.cmd == "wheel" or (args.cmd != "move" and (x, y) != page.state.mouse):
        steps.insert(0, MouseStep("move", x, y))
    move_with_receipt(page, steps)
    return {"x": x, "y": y}


def _drop_point(page: TabContext, args: Drag, start: Aim, *, may_scroll: bool) -> calls.DropPoint:
    if isinstance(args.to, str):
        found = page.read(args.to, calls.drop_point, args.position, may_scroll)
        (point,) = in_viewport(page, page.locate(args.to)[0], [{"x": found["x"], "y": found["y"]}])
        return {**found, "x": point["x"], "y": point["y"]}
    by = args.offset or Point(0, 0)
    goal = args.to or Point(start.x + by.x, start.y + by.y)
    return {"x": goal.x, "y": goal.y, "hit": _aim_at(page, goal.x, goal.y).hit, "onScreen": True}


def _grip(page: TabContext, args: Drag) -> Aim:
    source, offset = args.source, args.offset if args.to else None
    if isinstance(source, Point):
        return _aim_at(page, source.x, source.y)
    return page.retry_until_deadline(lambda budget: aim(page, source, budget, offset=offset, press=True), source)


@on_input(Drag)
def drag(page: TabContext, args: Drag) -> Dragged:
    if isinstance(args.to, str):
        page.read(args.to, calls.drop_point, args.position, False)
    source, at = args.source, _grip(page, args)
    try:
        end = _drop_point(page, args, at, may_scroll=False)
        page.call(at.frame, calls.begin_drag(page.locate(source if isinstance(source, str) else at.hit["ref"])[1]))
    except BaseException:
        _stand_down(page, at.frame)
        raise

    def send() -> None:
        if isinstance(source, Point):
            page.call(at.frame, calls.expect_input({"x": at.x, "y": at.y}))
        move(page, MouseStep("move", at.x, at.y), MouseStep("down", at.x, at.y))
        try:
            if isinstance(source, Point):
                page.read_back(at.frame, calls.require_input(at.hit["role"] == "iframe"))
            else:
                _verify(page, at, clicks=False)
            # Libraries begin a drag only after a few pixels, and the browser too.
            distance = math.hypot(end["x"] - at.x, end["y"] - at.y) or 1
            x, y = (
                start + (goal - start) * min(8 / distance, 1) for start, goal in ((at.x, end["x"]), (at.y, end["y"]))
            )
            move(page, MouseStep("move", x, y))
            if not page.tab.drops_natively and page.call(at.frame, calls.drag_is_native()):
                raise Unsupported("This browser's mouse cannot finish a native drag, so it was given up. Use Chrome.")
            goal = end if end["onScreen"] else _drop_point(page, args, at, may_scroll=True)
            for step in range(1, args.steps + 1):
                part = step / args.steps
                move(page, MouseStep("move", x + (goal["x"] - x) * part, y + (goal["y"] - y) * part))
            # A hand rests before it lets go, and lists that reorder themselves count on that.
            for _ in range(2):
                sleep(_REST_MS, page.budget)
                page_time.let_pass(page, _REST_MS)
                move(page, MouseStep("move", goal["x"], goal["y"]))
        except BaseException:
            _let_go(page, at.x, at.y)
            raise
        move(page, MouseStep("up", *page.state.mouse))

    try:
        same_frame = at.frame is (page.locate(args.to)[0] if isinstance(args.to, str) else page.tab.main)
        seen, changed = page.read_back(at.frame, calls.end_drag(same_frame)) if page.act(send) else (False, True)
    finally:
        _stand_down(page, at.frame)
    return {"source": at.hit, "target": end["hit"], "changed": bool(changed or not seen or not same_frame)}
