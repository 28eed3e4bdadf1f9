"""Looks at a tab for a recording. It runs beside the tab's jobs, and changes nothing that they keep.

It gives out no refs and leaves the baselines of `diff` alone. What it cannot see in time is left out.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, TypeVar

import attrs

from ...protocol.budget import Budget, Interrupted, Reason
from ...protocol.catalogue.state import ConsoleMessage
from ...protocol.faults import Fault
from ...protocol.recording import REF
from ..drivers.interface import DocumentGone, Frame, TabEvent
from ..page_script import likeness_calls
from ..page_script.call import PageCall
from .state import TabState

T = TypeVar("T")

UNSEEN = (Fault, Interrupted, DocumentGone)

_QUALITY = 60
_FRAME_MS = 200
_FRAMES = 16


@attrs.define
class Sight:
    """What a tab showed after a step. `picture` is a JPEG in base64."""

    url: str = ""
    text: str | None = None
    picture: str | None = None
    boxes: list[list[float]] = attrs.field(factory=list)
    console: list[ConsoleMessage] = attrs.field(factory=list)


@contextlib.contextmanager
def _while_usable(state: TabState, whole: Budget) -> Iterator[Budget]:
    """Give a budget that also ends when the page can no longer answer. What is cut short is given up quietly."""
    tab, budget = state.driver, whole.fork()

    def on_event(event: TabEvent, _detail: object) -> None:
        if event in (TabEvent.DIALOG, TabEvent.SIBLING_DIALOG, TabEvent.CRASHED, TabEvent.CLOSED):
            budget.cancel(Reason.DIALOG)

    if state.trouble or state.script or tab.closed or any(other.dialog for other in tab.siblings()):
        budget.cancel()
    tab.listeners.append(on_event)
    try:
        with contextlib.suppress(*UNSEEN):
            yield budget
    finally:
        tab.listeners.remove(on_event)
        whole.forget(budget.cancel)


def _call(state: TabState, frame: Frame, call: PageCall[T], budget: Budget) -> T:
    budget.check()
    # A page that the settings close to the session is closed to its recording too.
    state.check_place(frame)
    state.guard.brief(frame, budget)
    return state.driver.run_call(frame, call, budget)


def describe(state: TabState, selectors: dict[str, str], whole: Budget) -> dict[str, dict[str, Any]]:
    """Tell what each selector's element is, under the selector's key. One that has no single element is left out."""
    tab, elements = state.driver, {}
    with _while_usable(state, whole) as budget:
        for key, selector in () if tab.main.navigating else selectors.items():
            with contextlib.suppress(Fault, DocumentGone):
                number = state.refs.latest(int(ref[1])) if (ref := REF.fullmatch(selector)) else None
                frame = (state.selected or tab.main) if number is None else state.refs.frame_of(number)
                chain = [_call(state, frame, likeness_calls.likeness_of_target(number or selector), budget)]
                while frame.parent:
                    tab.reveal_frames(frame.parent, budget)
                    chain.insert(0, _call(state, frame.parent, likeness_calls.likeness_of_frame(frame.id), budget))
                    frame = frame.parent
                if all(chain) and (element := chain.pop()):
                    elements[key] = {**element, "frames": chain} if chain else dict(element)
    return elements


def look(state: TabState, whole: Budget) -> Sight:
    tab, sight = state.driver, Sight()
    with _while_usable(state, whole) as budget:
        while sight.picture is None:
            tab.until(lambda: not (tab.main.navigating or tab.main.parsing), budget)
            try:
                _read(state, sight, budget)
                with state.guard.covered(budget):
                    picture = tab.screenshot("jpeg", _QUALITY, None, False, budget)
                # Only now is it known that the cover held.
                sight.picture = picture
            except DocumentGone:
                tab.changed.wait_done(budget.within(10))
    sight.url = tab.main.navigating or tab.main.url
    with contextlib.suppress(Fault):
        sight.console = tab.capabilities.console(clear=False)[0]
    return sight


def _read(state: TabState, sight: Sight, budget: Budget) -> None:
    tab = state.driver
    budget.check()
    tab.keep_awake()
    if len(tab.frames) > 1:
        tab.reveal_frames(tab.main, budget)
    view = _call(state, tab.main, likeness_calls.recorded_view(), budget)
    texts, waiting = [view["text"]], view["frames"][:_FRAMES]
    # Any frame may be an advertisement that hangs.
    patience = budget.within(_FRAME_MS)
    while waiting and len(texts) <= _FRAMES:
        if (frame := tab.frames.get(waiting.pop(0))) and frame.url:
            with contextlib.suppress(*UNSEEN):
                if tab.children(frame):
                    tab.reveal_frames(frame, patience)
                inner = _call(state, frame, likeness_calls.recorded_view(), patience)
                texts.append(inner["text"])
                waiting += inner["frames"]
    sight.text, sight.boxes = "\n".join(texts), view["boxes"]
