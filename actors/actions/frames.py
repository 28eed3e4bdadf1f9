"""Helpers for actions that reach into child frames."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from ...protocol.budget import Budget
from ...protocol.faults import ElementCovered
from ..drivers.interface import Frame
from ..page_script import calls
from ..tab.context import NotYet, TabContext


def outward(frame: Frame) -> Iterator[tuple[Frame, Frame]]:
    """Yield each (parent, child) from a frame up to the main one."""
    while frame.parent is not None:
        yield frame.parent, frame
        frame = frame.parent


def frame_is(page: TabContext, frame: Frame, quality: Literal["visible", "live"], budget: Budget) -> bool:
    """Ask the frames around one, because a frame cannot tell that an element around it is hidden or inert."""
    for parent, child in outward(frame):
        page.tab.reveal_frames(parent, budget)
        if not page.call(parent, calls.owner_is(child.id, quality), budget=budget):
            return False
    return True


def in_viewport(page: TabContext, frame: Frame, points: list[calls.Point]) -> list[calls.Point]:
    """Convert points from a frame's coordinates to the tab's."""
    for parent, child in outward(frame):
        page.tab.reveal_frames(parent, page.budget)
        points = page.call(parent, calls.points_through(child.id, points))
    return points


def require_live(page: TabContext, frame: Frame, budget: Budget) -> None:
    if not frame_is(page, frame, "live", budget):
        raise NotYet(ElementCovered("The element's frame is inert, as what lies behind a modal dialog is."))
