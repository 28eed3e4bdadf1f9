"""Puts into words what a tab is still waiting for, for the result key `pending`."""

from __future__ import annotations

import re

from ....protocol.urls import is_site_icon
from ...page_script import calls
from ...tab.context import TabContext

_LISTED = 5
_SEARCHED_CHARS = 2000
_EMPTY = "(the page is empty so far; its scripts may still fill it, so `wait` for what you expect)"
_SHORT_LINE = 40


def _address(page: TabContext, url: str) -> str:
    """Return a URL without its login and its query, which often holds a token."""
    return page.short_url(re.sub(r"//[^/]*@", "//", re.split(r"[?#]", url[:_SEARCHED_CHARS])[0], count=1))


def in_browser(page: TabContext, since: float) -> list[str]:
    """List what began after a monotonic time and has not ended, as far as can be told without asking the page."""
    tab = page.tab
    found = ["an answer to the dialog"] if tab.dialog else []
    if tab.main.navigating or tab.main.parsing:
        found.append(f"loading {_address(page, tab.main.navigating or tab.main.url)}")
    found += [f"an answer on the {kind} {_address(page, url)}" for kind, url in tab.awaited_streams(since)[:_LISTED]]
    requests = [url for url in tab.open_requests(since) if not is_site_icon(url)]
    found += [f"request {_address(page, url)}" for url in requests[:_LISTED]]
    if len(requests) > _LISTED:
        found.append(f"{len(requests) - _LISTED} more requests")
    return list(dict.fromkeys(found))


def of_shell(page: TabContext, text: str) -> tuple[str, list[str]]:
    """Return a note and what is pending, if a whole page's snapshot has no content yet."""
    if len(text) > _SHORT_LINE or "\n" in text or "@e" in text:
        return "", []
    waiting = in_browser(page, 0)
    if text and not text.startswith("progressbar"):
        # A word such as "Loading" cannot be told from a short page, except by what is on its way.
        return "", waiting
    shell = page.look(calls.empty_shell())
    if shell is None:
        return "", []
    waiting += shell["busy"]
    return _EMPTY if waiting or shell["scripted"] else "", waiting
