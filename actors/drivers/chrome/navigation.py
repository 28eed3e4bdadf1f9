"""Navigation, on the control session.

Through Playwright it took half as long again: its session makes Chrome report every request twice, and set
up one more world in every document.
"""

from __future__ import annotations

from ....protocol.budget import Budget
from ....protocol.faults import NavigationFailed
from ..interface import BecameDownload, TabDriver
from .cdp import CdpError, Params
from .frames import chrome

# The path of the empty page that we serve ourselves, in any origin.
BLANK = "/?tabwarden-blank"
_ERROR_PAGE_MS = 1000


def navigate(tab: TabDriver, method: str, params: Params, url: str, budget: Budget) -> None:
    """Navigate, and return once the tab has its next document or has moved within its own."""
    main = chrome(tab.main)
    before = main.moves
    # What was under way before is about to be cancelled, and its end is not this navigation's.
    main.loader, main.failure = None, ""
    try:
        reply = main.session.call(method, params, budget)
    except CdpError as error:
        if "invalid URL" not in str(error):
            raise
        reply = {"errorText": "net::ERR_ABORTED: the browser takes it for no URL"}
    if reply.get("isDownload"):
        raise BecameDownload
    cause = reply.get("errorText", "")
    if "ERR_ABORTED" not in cause:
        # After a failure, Chrome's error page is on its way and would interrupt the next navigation.
        waiting = budget.within(_ERROR_PAGE_MS) if cause else budget
        tab.until(lambda: main.moves != before or (main.failure and not main.navigating), waiting)
        budget.check()
    cause = cause or main.failure
    # An error status with an empty body is still the server's answer.
    if cause and "ERR_HTTP_RESPONSE_CODE_FAILURE" not in cause:
        raise NavigationFailed(f"The page could not be loaded: {cause}.", tabId=tab.id, url=url)
