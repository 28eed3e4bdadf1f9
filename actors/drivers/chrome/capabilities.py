"""The optional features of a Chrome tab: history, files, request records, cookies and emulation."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from ....protocol.budget import Budget
from ....protocol.catalogue.files import SaveAsPdf
from ....protocol.catalogue.page_tools import PageTool
from ....protocol.catalogue.state import ConsoleMessage, Cookie, Emulate, RequestRecord
from ....protocol.catalogue.tabs import HistoryEntry
from ....protocol.faults import DownloadFailed, Unsupported
from ...core.future import Future, in_thread
from ...services.request_filters import RequestFilter
from ..capabilities import Capabilities
from ..controls import PageControls
from ..cookies import ANCESTOR, has_cross_site_ancestor
from . import browser_disk
from .cdp import CdpError, Params, in_context, remove_script
from .navigation import BLANK, navigate
from .playwright.tab import Files, with_bytes
from .raw import RawSession
from .service_workers import bypassing_workers
from .storage import saved_form
from .tab import ChromeTab
from .traffic import Recorder

T = TypeVar("T")

# The most that Playwright sends to a browser.
_SENT_BYTES = 50 << 20
_LARGE_UPLOAD_BYTES = 4 << 20
_COOKIES_AT_ONCE = 100
# Copy, link and move.
_ANY_DROP = 19


def _headers(paused: Params) -> dict[str, str]:
    return {each["name"].lower(): each["value"] for each in paused.get("responseHeaders", ())}


class ChromeCapabilities(Capabilities):
    """The capabilities of one Chrome tab. The browser makes them right after the tab."""

    def __init__(self, tab: ChromeTab) -> None:
        super().__init__("Chrome")
        self._tab = tab
        self._session = tab.session
        self._raw = RawSession(tab.session.link.root, tab.id)
        self._recorder: Recorder | None = None
        tab.session.ended.when_done(lambda: self._recorder.session.detach() if self._recorder else None)

    # History

    def _entries(self, budget: Budget) -> list[tuple[int, HistoryEntry]]:
        """List the history without the empty pages that we put there: a new tab's first, and those after a crash."""
        found = self._session.call("Page.getNavigationHistory", None, budget)
        return [
            (entry["id"], {"url": entry["url"], "title": entry["title"], "current": index == found["currentIndex"]})
            for index, entry in enumerate(found["entries"])
            if index == found["currentIndex"]
            or not (entry["url"].endswith(BLANK) or (index, entry["url"]) == (0, "about:blank"))
        ]

    def history(self, budget: Budget) -> list[HistoryEntry]:
        return [entry for _, entry in self._entries(budget)]

    def traverse(self, steps: int, budget: Budget) -> None:
        with self._tab.interceptor.explaining(self._tab.main.url):
            self._traverse(steps, budget)

    def _traverse(self, steps: int, budget: Budget) -> None:
        if not steps:
            return navigate(self._tab, "Page.reload", {}, self._tab.main.url, budget)
        entries = self._entries(budget)
        entry_id, entry = entries[[entry["current"] for _, entry in entries].index(True) + steps]
        return navigate(self._tab, "Page.navigateToHistoryEntry", {"entryId": entry_id}, entry["url"], budget)

    def visit_blank(self, origin: str, budget: Budget) -> None:
        session, main = self._session, self._tab.main

        def fulfil(params: Params) -> None:
            headers = [{"name": "Content-Type", "value": "text/html"}, {"name": "Cache-Control", "value": "no-store"}]
            reply = {"requestId": params["requestId"], "responseCode": 200, "responseHeaders": headers, "body": ""}
            session.send("Fetch.fulfillRequest", reply)

        parts = urlsplit(origin)
        url = f"{parts.scheme}://{parts.netloc}{BLANK}" if parts.scheme in ("http", "https") else "about:blank"
        with bypassing_workers(session):
            with self._tab.interceptor.taking_document("Request", fulfil):
                self._tab.navigate(url, budget)
            self._tab.until(lambda: not main.loading, budget)

    # Files

    def pdf(self, options: SaveAsPdf, budget: Budget) -> bytes:
        return self._tab.playwright.pdf(options, budget)

    def _for_browser(self, files: Sequence[Path], budget: Budget) -> Files:
        """Return the paths if the browser can read them, and else their bytes: the page would get empty files."""
        size = in_thread(lambda: sum(file.stat().st_size for file in files), budget)
        if size > _LARGE_UPLOAD_BYTES:
            self._tab.spare_uploads(True)
        if not files or browser_disk.sees(self._session, self._tab.main.id, files, budget):
            return files

        def read() -> Files:
            if size >= _SENT_BYTES:
                raise Unsupported(
                    f"The browser cannot read these files from its own disk, and only {_SENT_BYTES >> 20} MiB can be "
                    "sent to it. Share their folder with it under the same path, or use a managed Chrome."
                )
            return with_bytes(files)

        return in_thread(read, budget)

    def set_files(self, key: str, files: Sequence[Path], budget: Budget) -> list[str]:
        return self._tab.playwright.set_files(key, len(self._tab.frames), self._for_browser(files, budget), budget)

    def choose_files(self, opens: Callable[[], object], files: Sequence[Path], budget: Budget) -> list[str]:
        return self._tab.playwright.choose_files(opens, self._for_browser(files, budget), budget)

    def drop_files(
        self, x: float, y: float, files: Sequence[Path], is_wanted: Callable[[], bool], budget: Budget
    ) -> bool:
        if not browser_disk.sees(self._session, self._tab.main.id, files, budget):
            raise Unsupported(
                "No file chooser opened, and the browser can drop only files that are on its own disk. "
                "Share their folder with it under the same path, or use a managed Chrome."
            )
        drag = {"x": x, "y": y, "data": {"items": [], "files": list(map(str, files)), "dragOperationsMask": _ANY_DROP}}
        wanted = False
        try:
            # A page may put up its drop zone only as the files arrive, so they pass over the point twice.
            for kind in ("dragEnter", "dragOver", "dragOver"):
                self._session.call("Input.dispatchDragEvent", drag | {"type": kind}, budget)
            wanted = is_wanted()
        finally:
            if not wanted:
                # Leaving the viewport gives the page its `dragleave`, which a cancel alone does not.
                self._session.send("Input.dispatchDragEvent", drag | {"type": "dragOver", "x": -1, "y": -1})
                self._session.send("Input.dispatchDragEvent", drag | {"type": "dragCancel"})
        if wanted:
            self._session.call("Input.dispatchDragEvent", drag | {"type": "drop"}, budget)
        return wanted

    def saving_files(self) -> contextlib.AbstractContextManager[None]:
        def decide(paused: Params) -> None:
            kind = _headers(paused).get("content-type", "html").lower()
            if paused.get("responseStatusCode") == 200 and "html" not in kind:
                self._continue_as_attachment(paused)
            else:
                self._session.send("Fetch.continueRequest", {"requestId": paused["requestId"]})

        return self._tab.interceptor.taking_document("Response", decide)

    def _continue_as_attachment(self, paused: Params) -> None:
        kept = [each for each in paused["responseHeaders"] if each["name"].lower() != "content-disposition"]
        name = _headers(paused).get("content-disposition", "").partition(";")[2]
        kept.append({"name": "Content-Disposition", "value": "attachment;" + name})
        reply = {"requestId": paused["requestId"], "responseCode": 200, "responseHeaders": kept}
        self._session.send("Fetch.continueResponse", reply)

    def watch_downloads(self, budget: Budget) -> None:
        self._tab.services.downloads.watch(self._tab.own_context, budget)

    def read_download(self, path: Path, budget: Budget) -> Iterator[bytes]:
        return browser_disk.read(self._session, self._tab.main.id, path, budget)

    def download(self, url: str, budget: Budget) -> str:
        with self._tab.interceptor.explaining(url):
            return self._download(url, budget)

    def _download(self, url: str, budget: Budget) -> str:
        session = self._session
        outcome: Future[str] = Future()

        def as_attachment(params: Params) -> None:
            request, status = {"requestId": params["requestId"]}, params.get("responseStatusCode")
            if status and 300 <= status < 400 and "location" in _headers(params):
                session.send("Fetch.continueRequest", request)
            elif status != 200:
                session.send("Fetch.failRequest", request | {"errorReason": "Aborted"})
                cause = f"the server answered {status}" if status else params["responseErrorReason"]
                outcome.fail(DownloadFailed(f"The download did not start: {cause}.", url=url, status=status))
            else:
                self._continue_as_attachment(params)
                outcome.set(params["request"]["url"])

        with bypassing_workers(session), self._tab.interceptor.taking_document("Response", as_attachment):
            reply = session.call("Page.navigate", {"url": url}, budget)
        if not outcome.done:
            raise DownloadFailed(
                f"The download did not start: {reply.get('errorText', 'no request was made')}.", url=url
            )
        return outcome.result()

    # Records

    def record_requests(self, on: bool, budget: Budget) -> None:
        if self._recorder is not None:
            self._recorder.records(budget)
            self._recorder.session.detach()
        if on:
            session = self._session.link.root.attach(self._tab.id, budget)
            try:
                self._recorder = Recorder(session, budget)
            except BaseException:
                session.detach()
                raise

    def requests(self, budget: Budget) -> tuple[bool, list[RequestRecord], int]:
        if (recorder := self._recorder) is None:
            return False, [], 0
        return not recorder.session.ended.done, recorder.records(budget), recorder.dropped

    def console(self, *, clear: bool) -> tuple[list[ConsoleMessage], int]:
        return self._tab.console.read(clear=clear)

    # Cookies. Asked through the tab, they are its context's; Playwright would give the main profile's.

    def cookies(self, url: str | None, budget: Budget) -> list[dict[str, Any]]:
        tab = self._tab
        if url:
            reply = self._session.call("Network.getCookies", {"urls": [url]}, budget)
        elif tab.own_context or (tab.services.downloads.browser_is_ours and not tab.borrowed):
            reply = self._session.link.root.call("Storage.getCookies", in_context(tab.own_context), budget)
        else:
            # This is deprecated, but its successor reads the default profile, and a user's tab may be in another.
            reply = self._session.call("Network.getAllCookies", {}, budget)
        return list(map(saved_form, reply["cookies"]))

    @staticmethod
    def _partition(site: str | None, cross_site_ancestor: bool | None) -> Params:
        return {"partitionKey": {"topLevelSite": site, "hasCrossSiteAncestor": cross_site_ancestor}} if site else {}

    def _for_each(self, method: str, cookies: Sequence[T], convert: Callable[[T], Params], budget: Budget) -> None:
        """Send one command a cookie, so that a cookie which Chrome refuses does not take the others with it."""
        for start in range(0, len(cookies), _COOKIES_AT_ONCE):
            replies = [self._session.send(method, convert(each)) for each in cookies[start : start + _COOKIES_AT_ONCE]]
            for reply in replies:
                with contextlib.suppress(CdpError):
                    reply.wait(budget)

    def set_cookies(self, cookies: Sequence[Cookie], budget: Budget) -> None:
        def convert(cookie: Cookie) -> Params:
            params = {field: getattr(cookie, field) for field in ("name", "value", "url", "domain", "secure")}
            params |= {"httpOnly": cookie.http_only, "sameSite": cookie.same_site, "path": cookie.path or "/"}
            params |= {"expires": None if cookie.expires < 0 else cookie.expires}
            params |= self._partition(cookie.partition_key, has_cross_site_ancestor(cookie))
            return {name: value for name, value in params.items() if value is not None}

        self._for_each("Network.setCookie", cookies, convert, budget)

    def delete_cookies(self, cookies: Sequence[dict[str, Any]], budget: Budget) -> None:
        def convert(cookie: dict[str, Any]) -> Params:
            params = {field: cookie[field] for field in ("name", "domain", "path")}
            return params | self._partition(cookie.get("partitionKey"), cookie.get(ANCESTOR))

        self._for_each("Network.deleteCookies", cookies, convert, budget)

    # The rest

    def emulate(self, options: Emulate, budget: Budget) -> None:
        tab = self._tab
        with tab.emulation.merging(options):
            tab.configure(tab.emulation.options, budget)
        parts = urlsplit(tab.main.url)
        if options.geolocation and parts.scheme in ("http", "https"):
            grant = {
                "permission": {"name": "geolocation"},
                "setting": "granted",
                "origin": f"{parts.scheme}://{parts.netloc}",
            }
            self._session.link.root.call("Browser.setPermission", grant | in_context(tab.own_context), budget)

    def filter_requests(self, filters: Sequence[RequestFilter]) -> None:
        if filters or self._tab.interceptor.filters:
            self._tab.interceptor.filters = filters
            for session in self._tab.sessions():
                self._tab.interceptor.apply(session)

    def run_in_documents(self, source: str) -> Callable[[], object]:
        params = {"source": source, "runImmediately": True}
        added = {
            session: session.send("Page.addScriptToEvaluateOnNewDocument", params) for session in self._tab.sessions()
        }

        def remove() -> None:
            for session, reply in added.items():
                remove_script(session, reply)

        return remove

    def controls(self) -> PageControls:
        return self._tab.controls

    def page_tools(self, budget: Budget) -> list[PageTool]:
        return self._tab.web_mcp.tools(budget)

    def call_page_tool(self, frame_id: str, name: str, arguments: dict[str, Any], budget: Budget) -> Any:
        return self._tab.web_mcp.call(self._tab.frames[frame_id], name, arguments, budget)

    def raw(self, method: str, params: dict[str, Any], budget: Budget, *, borrowed: bool) -> dict[str, Any]:
        return self._raw.call(method, params, budget, borrowed=borrowed)

    def drop_raw(self) -> None:
        self._raw.drop()
