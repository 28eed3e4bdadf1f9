"""`navigate` and `window_new`."""

from __future__ import annotations

from collections.abc import Callable

from ...protocol.budget import Budget, Interrupted, Reason
from ...protocol.catalogue.tabs import LoadState, Navigate, Navigated, WindowNew
from ...protocol.faults import TabUnresponsive
from ..drivers.base import TabEvent
from .page import Page
from .scope import Scope, in_session

# By default `load` is waited for only so long: one frame or image that never ends must not fail a navigation.
_LOAD_MS = 2000


@in_session(Navigate)
def navigate(scope: Scope, args: Navigate) -> Navigated:
    if args.new_tab or (args.tab_id is None and scope.session.current is None):
        tab = scope.acquire(group_title=args.group_title)
    else:
        tab = scope.tab(args.tab_id)
    scope.command.context["tabId"] = tab.id
    return scope.on_tab(tab, lambda page: _go(page, args.url, args.wait_until))


@in_session(WindowNew)
def window_new(scope: Scope, args: WindowNew) -> Navigated:
    return scope.on_tab(scope.acquire(window=True), lambda page: _go(page, args.url, None))


def _go(page: Page, url: str, until: LoadState | None) -> Navigated:
    make_way(page)
    return arrive(page, lambda: page.tab.navigate(url, until or "domcontentloaded", page.budget), until)


def make_way(page: Page) -> bool:
    """Get the tab to where it can navigate. Returns whether that took a new renderer."""
    tab, health = page.tab, page.state.health
    if tab.main.navigating and not tab.dialog:
        tab.stop_loading()
    page.stays_through = {TabEvent.DIALOG, TabEvent.CRASHED}
    stuck = not health.make_way(page.budget)
    if stuck:
        if page.state.held.borrowed and not tab.crashed:
            raise TabUnresponsive(
                "The borrowed tab does not answer, and replacing its page could crash the user's other tabs.",
                tabId=tab.id,
            )
        tab.replace_renderer(page.budget)
        health.replaced()
    page.stays_through = set()
    page.effects = {}
    return stuck


def arrive(page: Page, leave: Callable[[], int | None], until: LoadState | None) -> Navigated:
    tab = page.tab
    result: Navigated = {"tabId": tab.id, "url": "", "title": "", "status": None}

    def describe(budget: Budget) -> None:
        info = page.call(tab.main, "loaded", "complete", 0 if until else min(_LOAD_MS, budget.remaining_ms() / 2))
        if tab.main.navigating:
            page.settle(tab.main, budget)
            info = page.call(tab.main, "pageInfo")
        result["title"] = info["title"]
        if info["ready"] != "complete":
            result["loading"] = True

    page.state.selected = None
    try:
        result["status"] = leave()
        page.patiently(describe)
    except Interrupted as interruption:
        if interruption.reason is not Reason.DIALOG:
            # Left alone, it would arrive under some later command.
            if tab.main.navigating and not tab.dialog:
                tab.stop_loading()
            raise
        result["loading"] = True
    page.effects.pop("navigation", None)
    result["url"] = tab.main.url
    return result
