"""The action `restore`. It opens a session's lost tabs again, each by a plain navigation, which is a GET."""

from __future__ import annotations

import contextlib

from ....protocol.catalogue.tabs import Navigate, Restore, Restored
from ....protocol.faults import InvalidArgs, NavigationFailed, TabMissing, UrlBlocked
from ...session.context import SessionContext, in_session
from ...session.lost_tabs import LostTab
from .navigation import navigate


def _take_off(session: SessionContext, tab: LostTab) -> None:
    lost = session.memory.lost
    lost.replace(lost.cause, [other for other in lost.tabs if other is not tab])


@in_session(Restore)
def restore(session: SessionContext, _args: Restore) -> Restored:
    # The loss is known once the browser is back.
    session.driver()
    result: Restored = {"tabs": [], "currentTab": None}
    current = session.tabs.all_tabs().current
    session.command.note = "Send it again for the tabs that it had not yet opened."
    for tab in session.memory.lost.tabs:
        try:
            session.env.check_url(tab.url_to_open)
            opened = session.acquire()
            # It is taken off before it loads, so that no page is ever asked for twice.
            _take_off(session, tab)
            current = opened.id if tab.current else current
            wanted = Navigate(tab.url_to_open, wait_until=None if tab.current else "commit", tab_id=opened.id)
            result["tabs"].append(navigate(session, wanted))
        except (InvalidArgs, UrlBlocked, NavigationFailed, TabMissing) as fault:
            _take_off(session, tab)
            result.setdefault("failed", []).append({"url": tab.url, "title": tab.title, "message": fault.message})
        finally:
            _choose(session, current)
    result["currentTab"] = session.tabs.all_tabs().current
    return result


def _choose(session: SessionContext, tab_id: str | None) -> None:
    if tab_id is not None and not session.budget.reason:
        with contextlib.suppress(TabMissing):
            session.select(tab_id)
