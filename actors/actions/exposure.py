"""Gets child frames drawn for a picture. Chrome leaves one of another origin blank until it is in the viewport."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import gevent

from ...protocol.budget import Budget, Interrupted
from ...protocol.faults import FrameUnavailable
from ..base import CLEANUP_MS
from ..drivers.base import DocumentGone, Frame
from ..future import Future
from .page import Page

_DRAW_MS = 500
_LOST = (Interrupted, DocumentGone, FrameUnavailable)


def may_be_blank(page: Page) -> bool:
    return page.tab.culls_frames and len(page.tab.frames) > 1


def let_frames_draw(page: Page) -> None:
    """Wait for the frames in the viewport, but not for long: one may be hung."""
    tab, budget = page.tab, page.budget.within(min(_DRAW_MS, page.budget.remaining_ms() / 4))

    def draw(frame: Frame) -> None:
        with contextlib.suppress(*_LOST):
            if frame.parent:
                tab.call(frame, "drawn", [], None, budget)
            if tab.children(frame):
                tab.reveal_frames(frame, budget)
                shown = tab.call(frame, "framesInView", [], None, budget)["value"]
                gevent.joinall([gevent.spawn(draw, tab.frames[each]) for each in shown if each in tab.frames])

    draw(tab.main)


@contextlib.contextmanager
def whole_page_in_view(page: Page, max_height: int) -> Iterator[None]:
    """Make the viewport as tall as the page meanwhile, if a frame needs that and the page does not grow with it."""
    with contextlib.ExitStack() as stack:
        view = page.patiently(lambda budget: page.call(page.tab.main, "viewToStretch", budget=budget))
        if view and view["pageHeight"] * view["scale"] <= max_height:
            stack.enter_context(_stretched(page, view))
            if page.call(page.tab.main, "resizedFrom", view["height"])["pageHeight"] > view["pageHeight"]:
                stack.close()
        yield


@contextlib.contextmanager
def _stretched(page: Page, view: dict[str, int]) -> Iterator[None]:
    tab, document = page.tab, page.tab.main.document
    restored: Future[None] = Future()

    def restore() -> None:
        budget = Budget(CLEANUP_MS)
        with contextlib.suppress(*_LOST):
            tab.stretch(None, budget)
            if tab.main.document == document:
                tab.call(tab.main, "scrollBack", [view], None, budget)

    try:
        tab.stretch(view["pageHeight"], page.budget)
        yield
    finally:
        # In a greenlet of its own, so that it outlives a command that is cut short.
        page.state.restoring = restored
        gevent.spawn(restore).rawlink(lambda _: restored.set())
    restored.wait(page.budget)
