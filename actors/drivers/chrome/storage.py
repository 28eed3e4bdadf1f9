"""Reaches sites' storage through a Chrome tab, and follows the tab's events to tell when a login may have changed.

Nothing here polls. Chrome reports changes to localStorage and IndexedDB. It has no event for cookies, so whatever
could set one counts: a response, a navigation, and a page's `cookieStore`, which exists on secure pages only.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import gevent

from ....protocol.budget import Budget, Interrupted
from ....protocol.faults import Fault, NavigationFailed, StateMismatch
from ...core.future import sleep
from ...core.pacing import to_json
from ...page_script import SITE_DATA
from ..cookies import ANCESTOR
from ..interface import Frame, TabDriver
from ..storage import DATABASE_CHARS, Contents, Place, TabStorage
from .cdp import NOT_AVAILABLE, CdpError, CdpSession, Params
from .frames import chrome
from .navigation import BLANK
from .service_workers import bypassing_workers

# A storage key of another form is that of a sandbox, or of a site's frame within another site within itself.
_KEY = re.compile(r"(https?://[^/]+)/(?:\^0(https?://[^/^]+))?")
_COOKIE_FIELDS = ("name", "value", "domain", "path", "expires", "httpOnly", "secure")
_MAY_SET_COOKIES = {
    "Network.responseReceivedExtraInfo",
    "Network.loadingFinished",
    "Network.webSocketFrameReceived",
    "Page.frameNavigated",
    "Page.navigatedWithinDocument",
}
_NEXT_COOKIE = """globalThis.cookieStore &&
new Promise((tell) => cookieStore.addEventListener("change", () => tell(true), {once: true}))"""
_EMBED = """(src) => new Promise((loaded) => document.body.append(
Object.assign(document.createElement("iframe"), {src, onload: () => loaded()})))"""
_ANSWER_MS = 150
_REST_MS = 200
_KEY_DELAYS_MS = (10, 40, 160, 640, 2560, 0)
_TRACKED = 200


def saved_form(cookie: Params) -> dict[str, Any]:
    """Convert one of Chrome's cookies to Playwright's format."""
    key = cookie.get("partitionKey")
    return (
        {field: cookie[field] for field in _COOKIE_FIELDS}
        | {"sameSite": cookie.get("sameSite", "Lax")}
        | ({"partitionKey": key["topLevelSite"], ANCESTOR: key["hasCrossSiteAncestor"]} if key else {})
    )


def _place(key: str) -> Place | None:
    found = _KEY.fullmatch(key)
    return Place(found[1], found[2]) if found else None


def _key_of(frame: Frame, budget: Budget) -> str:
    with contextlib.suppress(CdpError):
        return str(chrome(frame).session.call("Storage.getStorageKey", {"frameId": frame.id}, budget)["storageKey"])
    return ""


def _evaluate(frame: Frame, expression: str, budget: Budget) -> Any:
    session, context = chrome(frame).session, chrome(frame).own_world(budget)
    params = {"expression": expression, "contextId": context, "awaitPromise": True, "returnByValue": True}
    reply = session.call("Runtime.evaluate", params, budget)
    if "exceptionDetails" in reply:
        raise StateMismatch(reply["result"].get("description", "The page refused.").partition("\n")[0][:500])
    return reply["result"].get("value")


def _call(frame: Frame, function: str, args: list[Any], budget: Budget) -> Any:
    return _evaluate(frame, f"({function})(...{to_json(args).decode()})", budget)


def _read(frame: Frame, place: Place, kind: str, budget: Budget, *, databases: bool) -> Contents:
    return Contents(place, *_call(frame, f"{SITE_DATA}.read", [kind, DATABASE_CHARS * databases], budget))


class ChromeStorage(TabStorage):
    """The storage of one Chrome tab. The tab hands it every event, and each of its sessions."""

    def __init__(self, tab: TabDriver) -> None:
        super().__init__("Chrome")
        self._tab = tab
        self._watches = self._databases = self._listens = False
        # The storage keys whose IndexedDB is reported, the latest last.
        self._tracked: dict[str, None] = {}

    # Watching

    def watch(self, *, databases: bool) -> None:
        self._watches, self._databases = True, databases
        for session in {chrome(frame).session for frame in self._tab.frames.values()}:
            self.apply(session)
        for frame in tuple(self._tab.frames.values()):
            self._arrived(frame)

    def apply(self, session: CdpSession) -> None:
        if self._watches:
            session.send("DOMStorage.enable")

    def on_event(self, method: str, params: Params) -> None:
        if not self._watches:
            return
        if method in _MAY_SET_COOKIES:
            self.on_activity()
        if method == "Page.frameNavigated" and (frame := self._tab.frames.get(params["frame"]["id"])):
            self._arrived(frame)
        elif method == "Network.responseReceivedExtraInfo" and "clear-site-data" in map(str.lower, params["headers"]):
            self.on_clear()
        elif method.startswith("DOMStorage.") and params["storageId"]["isLocalStorage"]:
            self._changed(params["storageId"].get("storageKey", ""))
        elif method.startswith("Storage.indexedDB"):
            self._changed(params["storageKey"])

    def _changed(self, key: str) -> None:
        if place := _place(key):
            self.on_change(place)

    def _arrived(self, frame: Frame) -> None:
        if not frame.url.startswith("http"):
            return
        if self._databases:
            gevent.spawn(self._track_databases, frame)
        if frame is self._tab.main and not self._listens:
            self._listens = True
            gevent.spawn(self._listen_for_cookies)

    def _track_databases(self, frame: Frame) -> None:
        session, budget = chrome(self._tab.main).session, Budget(30_000)
        with contextlib.suppress(CdpError, Interrupted):
            # The renderer may tell of a new document before the browser knows its key. A sandbox never has one.
            for delay_ms in _KEY_DELAYS_MS:
                if key := _key_of(frame, budget):
                    break
                sleep(delay_ms, budget)
            if key in self._tracked or not _place(key):
                return
            self._tracked[key] = None
            if len(self._tracked) > _TRACKED:
                del self._tracked[oldest := next(iter(self._tracked))]
                session.send("Storage.untrackIndexedDBForStorageKey", {"storageKey": oldest})
            session.call("Storage.trackIndexedDBForStorageKey", {"storageKey": key}, budget)
            # The page may have been quicker.
            self._changed(key)

    def _listen_for_cookies(self) -> None:
        """Wait for a script to set a cookie, in one document after another. Short-lived ones are not asked."""
        main, forever = self._tab.main, Budget(1e12)
        while True:
            sleep(_REST_MS, forever)
            document, heard = main.document, False
            # This covers the time in which nothing listened.
            self.on_activity()
            with contextlib.suppress(CdpError, Interrupted, Fault):
                heard = _evaluate(main, _NEXT_COOKIE, forever)
            if self._tab.closed or not (heard or main.document != document):
                self._listens = False
                return

    # Through the tab's own page

    def _places(self, origin: str, budget: Budget) -> Iterator[tuple[Frame, Place]]:
        """List the frames whose URL begins so, with their places."""
        for frame in tuple(self._tab.frames.values()):
            if frame.url.startswith(origin) and (place := _place(_key_of(frame, budget))):
                yield frame, place

    def _read_if_free(self, frame: Frame, place: Place, kind: str, budget: Budget, databases: bool) -> Contents | None:
        document = frame.document
        with contextlib.suppress(CdpError, Fault):
            if not self._tab.dialog and self._tab.probe(frame).wait_done(budget.within(_ANSWER_MS)):
                contents = _read(frame, place, kind, budget, databases=databases)
                if frame.document == document and _place(_key_of(frame, budget)) == place:
                    return contents
        return None

    def shown(self, budget: Budget) -> list[Place]:
        return [place for _, place in self._places("http", budget)]

    def read_shown(self, place: Place, budget: Budget, *, databases: bool) -> Contents | None:
        for frame, shown in self._places(place.origin, budget):
            if shown == place:
                return self._read_if_free(frame, place, "localStorage", budget, databases)
        return None

    def read_session_storage(self, budget: Budget) -> list[Contents]:
        found: dict[str, Contents] = {}
        for frame, place in self._places("http", budget):
            if place.partition is None and place.origin not in found:
                contents = self._read_if_free(frame, place, "sessionStorage", budget, False)
                found[place.origin] = contents or Contents(place, "", ["sessionStorage: the page does not answer"])
        return list(found.values())

    # Through an empty page

    def _visit(self, place: Place, budget: Budget) -> Frame:
        tab = self._tab
        if place.partition is None:
            tab.capabilities.visit_blank(place.origin, budget)
            return tab.main
        # A partition is a site, which has no port. The frame's is one that the browser does not bar.
        top, port = urlsplit(place.partition), urlsplit(place.origin).port
        tab.capabilities.visit_blank(place.partition + (f":{port}" if port and not top.port else ""), budget)
        control = chrome(tab.main).session
        server = control.link.root.attach(tab.id, budget)
        empty = {"responseCode": 200, "responseHeaders": [{"name": "Content-Type", "value": "text/html"}], "body": ""}
        server.on_event = lambda _, paused: server.send(
            "Fetch.fulfillRequest", empty | {"requestId": paused.get("requestId")}
        )
        try:
            with bypassing_workers(control):
                server.call("Fetch.enable", None, budget)
                _call(tab.main, _EMBED, [place.origin + BLANK], budget)
        except CdpError as error:
            if NOT_AVAILABLE not in str(error):
                raise
            raise StateMismatch("The extension cannot reach the storage of a frame in another site's page.") from None
        finally:
            server.detach()
        for frame in tab.children(tab.main):
            if _place(_key_of(frame, budget)):
                return frame
        raise NavigationFailed("The browser shows no frame of that origin there.")

    def read(self, place: Place, budget: Budget, *, databases: bool) -> Contents:
        frame = self._visit(place, budget)
        # The place is given back as the browser names it, in which all pages of a site are one partition.
        return _read(frame, _place(_key_of(frame, budget)) or place, "localStorage", budget, databases=databases)

    def write(self, place: Place, text: str, budget: Budget, *, replace: bool) -> None:
        frame = self._visit(place, budget)
        try:
            _call(frame, f"{SITE_DATA}.write", [text, replace], budget)
        finally:
            self._changed(_key_of(frame, budget))
