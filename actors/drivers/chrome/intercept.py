"""The one user of a tab's Fetch domain: it blocks requests, declines login prompts, and stands in for a server."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence

from ...services.request_filters import RequestFilter
from ..interface import TabDriver
from .cdp import CdpSession, Params
from .frames import chrome

Handler = Callable[[Params], object]

# What Fetch can tell apart.
_KINDS = {"Document", "Stylesheet", "Image", "Media", "Font", "Script", "XHR", "Fetch", "EventSource", "Ping", "Other"}


class Interceptor:
    """The handler of one tab's paused requests and login prompts."""

    def __init__(self, tab: TabDriver, filters: Sequence[RequestFilter], *, declines_logins: bool) -> None:
        self._tab = tab
        # The browser's login prompt would block the tab's input unseen. Chrome lets us answer in its place only
        # for requests that we pause, which costs each about half a millisecond.
        self._declines_logins = declines_logins
        # Set for a document that was given large files. Chrome copies the whole body of a paused request to us.
        self.spares_uploads = False
        self.filters = filters
        # Takes the main frame's next document, at the stage "Request" or "Response".
        self._special: tuple[str, Handler] | None = None

    def apply(self, session: CdpSession, *, fresh: bool = False) -> None:
        kinds = {kind for each in self.filters for kind in each.kinds or _KINDS}
        if self._declines_logins:
            kinds |= _KINDS - {"XHR", "Fetch"} if self.spares_uploads else _KINDS
        patterns: list[Params] = [{"resourceType": kind} for kind in sorted(kinds)] if kinds != _KINDS else [{}]
        if self._special and session is chrome(self._tab.main).session:
            patterns.append({"resourceType": "Document", "requestStage": self._special[0]})
        if patterns:
            session.send("Fetch.enable", {"patterns": patterns, "handleAuthRequests": self._declines_logins})
        elif not fresh:
            session.send("Fetch.disable")

    @contextlib.contextmanager
    def taking_document(self, stage: str, handler: Handler) -> Iterator[None]:
        session = chrome(self._tab.main).session
        self._special = stage, handler
        self.apply(session)
        try:
            yield
        finally:
            self._special = None
            self.apply(session)

    def on_login_asked(self, session: CdpSession, params: Params) -> None:
        """Answer as a person who presses Cancel does, so that the page gets the server's 401."""
        answer = {"requestId": params["requestId"], "authChallengeResponse": {"response": "CancelAuth"}}
        session.send("Fetch.continueWithAuth", answer)

    def on_paused(self, session: CdpSession, params: Params) -> None:
        top = params["resourceType"] == "Document" and params["frameId"] == self._tab.main.id
        stage = "Response" if "responseStatusCode" in params or "responseErrorReason" in params else "Request"
        if top and self._special and self._special[0] == stage:
            self._special[1](params)
        else:
            decide(session, params, self.filters if stage == "Request" else (), self._tab.main.url, top=top)


def decide(session: CdpSession, paused: Params, filters: Sequence[RequestFilter], page_url: str, *, top: bool) -> None:
    request = {"requestId": paused["requestId"]}
    url = paused["request"]["url"]
    if any(each.blocks(url, paused["resourceType"], page_url, top=top) for each in filters):
        session.send("Fetch.failRequest", request | {"errorReason": "BlockedByClient"})
    else:
        session.send("Fetch.continueRequest", request)
