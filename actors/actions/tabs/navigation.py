"""The actions `navigate`, `window_new` and `history`."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import cast

from ....protocol.budget import Budget, Interrupted, Reason
from ....protocol.catalogue.tabs import History, LoadState, Navigate, Navigated, Travelled, WindowNew
from ....protocol.faults import HistoryMissing, NavigationFailed, TabUnresponsive, Unsupported
from ...core.future import sleep
from ...drivers.interface import BecameDownload, DocumentGone, TabEvent
from ...session.context import SessionContext, in_session
from ...tab.context import TabContext
from ..files.transfers import next_download
from ..read.observe import observed
from ..read.wait import NETWORK_IDLE_MS

# By default `load` is waited for only so long: one frame or image that never ends must not fail a navigation.
_LOAD_MS = 2000
_REPOST_MS = 200
_REPOST = "This page is the answer to a form. Reloading it sends the form again. Send it again?"


@in_session(Navigate)
def navigate(session: SessionContext, args: Navigate) -> Navigated:
    if args.new_tab or (args.tab_id is None and session.tabs.all_tabs().current is None):
        tab = session.acquire(group_title=args.group_title)
    else:
        tab = session.tab(args.tab_id)
    session.command.context["tabId"] = tab.id
    return session.on_tab(tab, lambda page: _go(page, args))


@in_session(WindowNew)
def window_new(session: SessionContext, args: WindowNew) -> Navigated:
    return session.on_tab(session.acquire(window=True), lambda page: _go(page, Navigate(args.url)))


def _go(page: TabContext, args: Navigate) -> Navigated:
    make_way(page)

    def leave() -> None:
        page.tab.navigate(args.url, page.budget)

    return observed(page, args, lambda: arrive(page, leave, args.wait_until), baseline=False)


@in_session(History)
def history(session: SessionContext, args: History) -> Travelled:
    return session.on_tab(session.tab(args.tab_id), lambda page: _travel(page, args))


def _travel(page: TabContext, args: History) -> Travelled:
    tab = page.tab
    try:
        entries = tab.capabilities.history(page.budget)
    except Unsupported:
        if args.cmd == "list":
            raise
        # The browser itself will say if there is nowhere to go.
        entries = [{"url": tab.main.url, "title": "", "current": current} for current in (False, True, False)]
    here = [entry["current"] for entry in entries].index(True)
    if args.cmd == "list":
        return {
            "tabId": tab.id,
            "url": tab.main.url,
            "title": entries[here]["title"],
            "status": None,
            "entries": entries,
        }
    steps = {"back": -1, "forward": 1, "reload": 0}[args.cmd]
    if not 0 <= here + steps < len(entries):
        raise HistoryMissing(f"The tab has no page to go {args.cmd} to.", tabId=tab.id)
    url = entries[here + steps]["url"]
    page.state.env.check_url(url)
    replaced = make_way(page)

    def repost(budget: Budget) -> None:
        # Only until it is under way. The next command waits for the page.
        with contextlib.suppress(Interrupted):
            tab.capabilities.traverse(0, budget.within(_REPOST_MS))

    def leave() -> None:
        if replaced:
            tab.navigate(url, page.budget)
        elif not steps and tab.main.posted:
            if not tab.reposts:
                raise Unsupported("This browser cannot send a form again by reloading. Go back, and submit it.")
            tab.confirm(_REPOST, repost)
        else:
            tab.capabilities.traverse(steps, page.budget)

    return cast(Travelled, observed(page, args, lambda: arrive(page, leave, None), baseline=False))


def make_way(page: TabContext) -> bool:
    """Get the tab to where it can navigate. Returns whether its page was replaced by a blank one."""
    tab, recovery = page.tab, page.state.recovery
    if tab.main.navigating and not tab.dialog:
        tab.stop_loading()
    page.stays_through = {TabEvent.DIALOG, TabEvent.CRASHED}
    stuck = not recovery.make_way(page.budget)
    if stuck:
        if page.state.borrowed and not tab.crashed:
            raise TabUnresponsive(
                "The borrowed tab does not answer, and replacing its page could crash the user's other tabs.",
                tabId=tab.id,
            )
        if tab.shares_renderer():
            raise TabUnresponsive(
                "The tab does not answer, and replacing its page would crash another session's, which is in the "
                "same process. Wait, or use `newTab`.",
                tabId=tab.id,
            )
        tab.replace_renderer(page.budget)
        recovery.renderer_replaced()
    elif page.state.ignores_input:
        # The browser closes a prompt of its own only when the tab leaves the site.
        tab.navigate("about:blank", page.budget)
    replaced, page.state.ignores_input = stuck or page.state.ignores_input, False
    page.stays_through = set()
    page.effects = {}
    return replaced


def _wait_for(page: TabContext, until: LoadState | None) -> None:
    """Wait until the page has loaded that far, through any redirects that it makes on the way."""
    tab, main, budget = page.tab, page.tab.main, page.budget
    while until != "commit":
        page.settle(main, budget)
        if until != "domcontentloaded":
            loading = budget if until else budget.within(min(_LOAD_MS, budget.remaining_ms() / 2))
            tab.until(lambda: not main.loading or main.navigating, loading)
        while until == "networkidle" and tab.network_quiet_ms() < NETWORK_IDLE_MS:
            sleep(20, budget)
        budget.check()
        if not main.navigating and not main.parsing:
            return


def arrive(page: TabContext, leave: Callable[[], None], until: LoadState | None) -> Navigated:
    tab = page.tab
    result: Navigated = {"tabId": tab.id, "url": "", "title": "", "status": None}
    page.state.selected, first = None, tab.main.document
    try:
        leave()
        while True:
            _wait_for(page, until)
            document = tab.main.document
            with contextlib.suppress(DocumentGone):
                result["title"] = tab.title(page.budget)
                if tab.main.document == document and (until == "commit" or not tab.main.navigating):
                    break
        page.state.check_place(tab.main)
        result["status"] = tab.main.status
        if tab.main.loading:
            result["loading"] = True
    except NavigationFailed:
        # The browser's error page stands at the URL that it was refused.
        if tab.main.document != first:
            page.state.check_place(tab.main)
        raise
    except BecameDownload:
        page.effects["download"] = next_download(page)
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
