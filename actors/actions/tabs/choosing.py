"""The actions that list, find, choose and close tabs. Only closing asks anything of a page."""

from __future__ import annotations

from urllib.parse import urlsplit

from ....protocol.catalogue.tabs import CloseTab, FindTab, ListTabs, SwitchTab, TabClosed, TabInfo, TabList
from ....protocol.faults import BorrowedTab, StateMismatch, TabMissing
from ...drivers.interface import TabEvent, TabSummary
from ...session.context import SessionContext, in_session
from ...tab.context import TabContext
from ...tab.state import TabView, tab_missing

_GROUPING_MS = 2000
_ANSWER_MS = 100
_UNLOAD_MS = 2000


def _describe(session: SessionContext, tabs: list[TabView]) -> list[TabInfo]:
    if not tabs:
        return []
    grouping = session.budget.within(min(_GROUPING_MS, session.budget.remaining_ms() / 2))
    grouped = {tab.id for tab in tabs if tab.grouped and tab.grouped.wait_done(grouping) and tab.grouped.result()}
    driver = session.driver()
    summaries, front = driver.tabs(session.budget), driver.front_tabs(session.budget)
    own, infos = session.tabs.all_tabs(), []
    for tab in tabs:
        if summary := summaries.get(tab.id):
            info: TabInfo = {
                "tabId": tab.id,
                "url": summary.url,
                "title": summary.title,
                "active": tab.id in front,
                "current": tab.id == own.current,
                "groupTitle": own.group_title if tab.id in grouped else None,
                "borrowed": tab.borrowed,
            }
            if tab.trouble:
                info["state"] = tab.trouble
            infos.append(info)
    return infos


def _chosen(session: SessionContext, tab: TabView) -> TabInfo:
    for info in _describe(session, [tab]):
        return info
    raise tab_missing(tab.id)


@in_session(ListTabs)
def list_tabs(session: SessionContext, _args: ListTabs) -> TabList:
    listed: TabList = {"tabs": _describe(session, list(session.tabs.all_tabs().tabs))}
    if lost := session.memory.lost.tabs:
        listed["lost"] = [tab.info for tab in lost]
    return listed


@in_session(SwitchTab)
def switch_tab(session: SessionContext, args: SwitchTab) -> TabInfo:
    return _chosen(session, session.select(args.tab_id))


def _is_at(tab: TabSummary, wanted: str) -> bool:
    parts = urlsplit(tab.url)
    # A browser writes an empty path as "/".
    return tab.url in (wanted, wanted + "/" * (parts.path == "/")) or wanted.lower() == parts.hostname


@in_session(FindTab)
def find_tab(session: SessionContext, args: FindTab) -> TabInfo:
    driver = session.driver()
    summaries, own = driver.tabs(session.budget), session.tabs.all_tabs()
    own_ids = [tab.id for tab in own.tabs]
    among = driver.front_tabs(session.budget, focused_window=True) if args.active else own_ids
    found = [summaries[tab] for tab in among if tab in summaries and _is_at(summaries[tab], args.url)]
    if not found:
        # What the user is looking at is not for a caller who could not name it.
        where = "The active tab is not" if args.active else "None of the session's tabs is"
        raise TabMissing(f"{where} at {args.url[:200]!r}. Give a tab's whole URL, or its host name.")
    if args.active and len(found) > 1:
        raise StateMismatch("Several windows show that in front, and this browser does not tell which has the focus.")
    tab = next((tab for tab in found if tab.id == own.current), found[-1])
    if tab.id in own_ids:
        return _chosen(session, session.select(tab.id))
    session.env.check_url(tab.url)
    return _chosen(session, session.acquire(borrow=tab.id))


@in_session(CloseTab)
def close_tab(session: SessionContext, args: CloseTab) -> TabClosed:
    tab = session.tab(args.tab_id)
    if tab.borrowed:
        raise BorrowedTab("A borrowed tab is the user's, and stays open. `close_session` releases it.", tabId=tab.id)
    result = session.on_tab(tab, _close)
    # The registry has heard of the closing by the time that this is answered.
    session.driver()
    return result | {"currentTab": session.tabs.all_tabs().current}


def _close(page: TabContext) -> TabClosed:
    tab, state = page.tab, page.state
    page.stays_through = {TabEvent.DIALOG, TabEvent.CLOSED, TabEvent.CRASHED}
    state.closing = True
    # Only a page that works gets to ask whether it may be closed.
    usable = not (tab.dialog or tab.crashed or state.recovery.unresponsive or tab.main.navigating)
    if usable and page.state.recovery.answers(tab.main, _ANSWER_MS):
        tab.close(ask=True)
        page.tab.until(lambda: tab.closed or tab.dialog, page.budget.within(_UNLOAD_MS))
        if tab.dialog and tab.dialog["type"] == "beforeunload":
            return {"tabId": tab.id, "closed": False, "currentTab": None}
    if not tab.closed:
        page.budget.check()
        tab.close(ask=False)
        if not page.tab.until(lambda: tab.closed, page.budget):
            page.budget.check()
    page.effects = {}
    return {"tabId": tab.id, "closed": True, "currentTab": None}
