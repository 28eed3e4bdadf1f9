"""The argument `observe`: after an action, wait until the page is quiet and tell what changed."""

from __future__ import annotations

import contextlib
import secrets
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from ....protocol.budget import Budget, Interrupted, Reason
from ....protocol.catalogue import Observable
from ....protocol.catalogue.read import Snapshot
from ....protocol.faults import Fault
from ...core.future import sleep
from ...drivers.interface import DocumentGone, Frame
from ...page_script import TIMER_WATCH, calls
from ...session.context import on_page
from ...tab.context import TabContext
from . import page_time, pending
from .changes import changes
from .tree import has_baseline, read_tree

T = TypeVar("T")
R = TypeVar("R", bound=Mapping[str, Any])
Observed = TypeVar("Observed", bound=Observable)

_QUIET_WITHIN_MS = 3000
# A response takes a moment to reach the script that asked for it.
_AFTER_RESPONSE_MS = 8
_WHOLE = Snapshot()
_UNKNOWN = "the page's scripts"


def on_input(
    action: type[Observed],
) -> Callable[[Callable[[TabContext, Observed], R]], Callable[[TabContext, Observed], R]]:
    """Register the function of an action on a page that takes `observe`."""

    def register(function: Callable[[TabContext, Observed], R]) -> Callable[[TabContext, Observed], R]:
        def act(page: TabContext, args: Observed) -> R:
            page.tab.note_input(ended=False)
            try:
                return function(page, args)
            finally:
                page.tab.note_input(ended=True)

        on_page(action)(lambda page, args: observed(page, args, lambda: act(page, args)))
        return function

    return register


def observed(page: TabContext, args: Observable, act: Callable[[], T], *, baseline: bool = True) -> T:
    """Run the action. If it asks to be observed, the page's effects get `diff`, `settled` and `pending`."""
    if not args.observe:
        return act()
    if baseline and not has_baseline(page, _WHOLE):
        read_tree(page, _WHOLE)
    selector = getattr(args, "selector", None)
    frames = {page.tab.main, page.locate(selector)[0] if selector else page.tab.main}
    key, began = secrets.token_hex(8), page.budget.clock()
    # A paused clock knows the page's timers itself.
    allowance = page_time.allowance(page)
    forget = (lambda: None) if allowance else page.tab.capabilities.run_in_documents(f'({TIMER_WATCH})("{key}")')
    try:
        for frame in frames:
            page.tab.post_call(frame, calls.observe(key))
        result = act()
        page.effects["settled"] = False
        # The action has succeeded, and running out of time for the look must not hide that.
        page.within(page.budget.less(50), lambda: _look(page, frames, key, began, allowance))
        if not page.effects["settled"] and not page.tab.closed:
            page.effects["pending"] = page.effects.get("pending") or pending.in_browser(page, began) or [_UNKNOWN]
        return result
    finally:
        forget()
        for frame in page.tab.frames.values():
            page.tab.post_call(frame, calls.end_observing(key))


def _look(page: TabContext, frames: set[Frame], key: str, began: float, allowance: page_time.Allowance | None) -> None:
    waiting = page.budget.within(min(_QUIET_WITHIN_MS, page.budget.remaining_ms() / 2))
    settled = False
    with contextlib.suppress(Interrupted):
        while not settled and not (allowance and allowance.ran_out):
            with contextlib.suppress(DocumentGone):
                if allowance:
                    settled = _is_quiet_in_page_time(page, frames, key, began, allowance, waiting)
                else:
                    settled = _is_quiet(page, frames, key, began, waiting)
            waiting.check()
    if page.budget.reason in (Reason.DIALOG, Reason.TAB_CLOSED) or page.tab.main.navigating:
        return
    if not settled:
        page.effects["pending"] = pending.in_browser(page, began)
        page.effects["pending"] += ["a timer"] if allowance and allowance.ran_out else []
    with contextlib.suppress(Fault, DocumentGone):
        text = changes(page, read_tree(page, _WHOLE), _WHOLE.max_chars, brief=True)
        page.effects["diff"] = page.state.pager.first(text, _WHOLE.max_chars)[0]
        page.effects["settled"] = settled
        for frame in () if settled else frames & set(page.tab.frames.values()):
            page.effects["pending"] += page.call(frame, calls.unsettled())


def _is_quiet(page: TabContext, frames: set[Frame], key: str, began: float, budget: Budget) -> bool:
    tab = page.tab
    for frame in frames & set(tab.frames.values()):
        page.settle(frame, budget)
        if not page.call(frame, calls.quiet(key, budget.remaining_ms()), budget=budget):
            return False
    return not _awaits_answers(page, began, budget)


def _awaits_answers(page: TabContext, began: float, budget: Budget) -> bool:
    """Wait for the answers to the page's requests, and tell whether it had any to wait for."""
    tab = page.tab

    def expects_answer() -> bool:
        return tab.network_quiet_ms(began) < _AFTER_RESPONSE_MS or bool(tab.awaited_streams(began))

    if not expects_answer() and not tab.main.navigating:
        return False
    while expects_answer():
        sleep(2, budget)
    return True


def _is_quiet_in_page_time(
    page: TabContext, frames: set[Frame], key: str, began: float, allowance: page_time.Allowance, budget: Budget
) -> bool:
    """`_is_quiet` for a paused clock. That moves only while no answer is due, so a server's speed changes nothing."""

    def moves_on() -> bool:
        busy = False
        for frame in frames & set(page.tab.frames.values()):
            page.settle(frame, budget)
            busy |= page.call(frame, calls.shows_busy(key), budget=budget)
        return _awaits_answers(page, began, budget) or allowance.step(budget, busy=busy)

    return not moves_on() and _is_quiet(page, frames, key, began, budget) and not moves_on()
