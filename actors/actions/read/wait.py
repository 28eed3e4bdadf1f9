"""The action `wait`. Every condition is checked again at each change of the page."""

from __future__ import annotations

import contextlib

from ....protocol import limits
from ....protocol.budget import Budget, Interrupted
from ....protocol.catalogue.read import Wait, Waited
from ....protocol.faults import FrameMissing, FrameUnavailable, WaitTimeout
from ....protocol.urls import url_matches
from ...core.future import sleep
from ...drivers.interface import DocumentGone, Frame
from ...page_script import calls
from ...page_script.caller_code import compile_script
from ...session.context import on_page
from ...tab.context import Needs, NotYet, TabContext
from ..frames import frame_is, outward
from . import page_time
from .evaluate import run_script

NETWORK_IDLE_MS = 500
_FRAME_MS = 250
_REVEAL_EVERY_MS = 1000


def _has_text(page: TabContext, text: str, visible_only: bool, budget: Budget) -> bool:
    top = page.frame
    if page.call(top, calls.has_text(text, visible_only), budget=budget):
        return True
    inside: list[Frame] = [f for f in page.tab.frames.values() if f.url and top in dict(outward(f))]
    for frame in inside:
        with contextlib.suppress(DocumentGone, FrameMissing, FrameUnavailable, Interrupted):
            if page.call(frame, calls.has_text(text, visible_only), budget=budget.within(_FRAME_MS)) and (
                not visible_only or frame_is(page, frame, "visible", budget)
            ):
                return True
        budget.check()
    return False


def _unmet(page: TabContext, args: Wait, budget: Budget) -> str | None:
    """Describe the first condition that does not hold."""
    if args.url is not None and not url_matches(url := page.state.ledgers.secrets.hide(page.frame.url), args.url):
        return f"the URL is {page.short_url(url)}"
    if args.load is not None:
        ready = page.call(page.frame, calls.page_info(), budget=budget)["ready"]
        if ready == "loading" or (args.load == "load" and ready != "complete"):
            return f"the document's state is {ready}"
        if args.load == "networkidle" and page.tab.network_quiet_ms() < NETWORK_IDLE_MS:
            return "requests are still being made"
    if args.selector is not None:
        frame, target = page.locate(args.selector)
        page.call(frame, calls.require_state(target, args.state), budget=budget)
    wanted = args.state in ("visible", "attached")
    if args.text is not None and _has_text(page, args.text, args.state in ("visible", "hidden"), budget) != wanted:
        return f"the text {args.text[:200]!r} is not {args.state}"
    if args.expression is not None:
        script = compile_script(args.expression, with_element=False, budget=budget, truth=True)
        if not run_script(page, script, page.frame, None, None, budget)[0]:
            return "the expression is not truthy"
    return None


@on_page(Wait, Needs.ANSWERS)
def wait(page: TabContext, args: Wait) -> Waited:
    began = page.budget.clock()
    window = page.budget.less(limits.GIVE_UP_EARLY_MS)
    # A very short deadline still gets one look.
    budget = window if window.remaining_ms() > limits.GIVE_UP_EARLY_MS else page.budget
    problem = "the page did not answer"
    reveal_due = Budget(0 if args.state in ("hidden", "detached") else 50)
    try:
        if args.ms and page_time.is_paused(page):
            page_time.advance(page, args.ms, budget)
        elif args.ms:
            problem = f"{args.ms} ms is longer than the deadline"
            sleep(args.ms, budget)
        while True:
            try:
                if page.tab.main.navigating:
                    problem = f"the tab is still loading {page.short_url(page.tab.main.navigating)}"
                    page.tab.until(lambda: not page.tab.main.navigating, budget)
                # What seems to be absent may be in a closed shadow root.
                if (args.selector or args.text) and reveal_due.reason:
                    reveal_due = Budget(_REVEAL_EVERY_MS)
                    page.tab.reveal(page.frame, {}, budget)
                try:
                    if (unmet := _unmet(page, args, budget)) is None:
                        break
                    problem = unmet
                except NotYet as refusal:
                    problem = refusal.fault.message
                budget = window
                page.call(page.frame, calls.next_change(), budget=window)
            except DocumentGone:
                page.tab.until(lambda: False, budget.within(10))
                budget.check()
    except Interrupted:
        page.budget.check()
        if not window.reason:
            raise
        if page_time.is_paused(page):
            problem += ". The page's clock is paused, and `ms` moves it"
        raise WaitTimeout(f"The wait did not come true in time: {problem}.", url=page.tab.main.url) from None
    page.effects.pop("navigation", None)
    return {"url": page.tab.main.url, "waitedMs": round((page.budget.clock() - began) * 1000)}
