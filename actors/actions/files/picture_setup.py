"""Prepares a page for a screenshot. Chrome leaves a frame of another origin blank until it is in the viewport."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import gevent

from ....protocol.budget import Budget, Interrupted
from ....protocol.faults import FrameUnavailable
from ...core.actor import CLEANUP_MS
from ...core.future import Future
from ...drivers.interface import DocumentGone, Frame
from ...page_script import calls
from ...tab.context import TabContext

_DRAW_MS = 500
_LOST = (Interrupted, DocumentGone, FrameUnavailable)


def may_be_blank(page: TabContext) -> bool:
    return page.tab.culls_frames and len(page.tab.frames) > 1


def let_frames_draw(page: TabContext) -> None:
    """Wait for the frames in the viewport, but not for long: one may be hung."""
    tab, budget = page.tab, page.budget.within(min(_DRAW_MS, page.budget.remaining_ms() / 4))

    def draw(frame: Frame) -> None:
        with contextlib.suppress(*_LOST):
            if frame.parent:
                tab.run_call(frame, calls.drawn(), budget)
            if tab.children(frame):
                tab.reveal_frames(frame, budget)
                shown = tab.run_call(frame, calls.frames_in_view(), budget)
                gevent.joinall([gevent.spawn(draw, tab.frames[each]) for each in shown if each in tab.frames])

    draw(tab.main)


@contextlib.contextmanager
def whole_page_in_view(page: TabContext, max_height: int) -> Iterator[None]:
    """Make the viewport as tall as the page meanwhile, if a frame needs that. The page keeps its layout."""
    main = page.tab.main
    with contextlib.ExitStack() as stack:
        view = page.retry_until_deadline(lambda budget: page.call(main, calls.view_to_stretch(), budget=budget))
        if view and view["pageHeight"] * view["scale"] <= max_height:
            page.call(main, calls.note_layout())
            stack.enter_context(_stretched(page, view))
            page.call(main, calls.resized_from(view["height"]))
            page.call(main, calls.pin_layout())
        yield


@contextlib.contextmanager
def _stretched(page: TabContext, view: calls.Viewport) -> Iterator[None]:
    tab, document = page.tab, page.tab.main.document
    restored: Future[None] = Future()

    def restore() -> None:
        budget = Budget(CLEANUP_MS)
        with contextlib.suppress(*_LOST):
            tab.stretch(None, budget)
            if tab.main.document == document:
                tab.run_call(tab.main, calls.scroll_back(view), budget)

    try:
        tab.stretch(view["pageHeight"], page.budget)
        yield
    finally:
        # In a greenlet of its own, so that it outlives a command that is cut short.
        page.state.restoring = restored
        gevent.spawn(restore).rawlink(lambda _: restored.set())
    restored.wait(page.budget)
