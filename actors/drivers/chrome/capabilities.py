"""What a Chrome tab offers beyond the core."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from playwright.async_api import ElementHandle, Error, FileChooser, FilePayload, Page

from ....protocol.budget import Budget, Interrupted
from ....protocol.catalogue.files import SaveAsPdf
from ....protocol.catalogue.state import ConsoleMessage, Cookie, Emulate, RequestRecord
from ....protocol.catalogue.tabs import HistoryEntry
from ....protocol.faults import DownloadFailed, ElementActionFailed, Fault, StateMismatch, Unsupported
from ...core.future import Future, in_thread
from ...services.request_filters import RequestFilter
from ..capabilities import Capabilities
from ..cookies import ANCESTOR, has_cross_site_ancestor
from . import browser_disk
from .cdp import CdpError, Params
from .evaluator import claim
from .navigation import navigate
from .raw import RawSession
from .traffic import Recorder

if TYPE_CHECKING:
    from .tab import ChromeTab

T = TypeVar("T")

BLANK = "/?tabwarden-blank"
_CHOOSER_MS = 3000
# The most that Playwright sends to a browser.
_SENT_BYTES = 50 << 20
_LARGE_UPLOAD_BYTES = 4 << 20
_COOKIES_AT_ONCE = 100
_COOKIE_FIELDS = ("name", "value", "domain", "path", "expires", "httpOnly", "secure")


class ChromeCapabilities(Capabilities):
    def __init__(self, tab: ChromeTab) -> None:
        super().__init__("Chrome")
        self._tab = tab
        self._session = tab.session
        self._raw = RawSession(tab.session.link.root, tab.id)
        self._recorder: Recorder | None = None
        tab.session.ended.when_done(lambda: self._recorder.session.detach() if self._recorder else None)

    def _with_page(self, work: Callable[[Page], Awaitable[T]], fault: type[Fault], budget: Budget) -> T:
        try:
            return self._tab.with_page(work, budget)
        except Error as error:
            raise fault(error.message.split("\n")[0].partition(": ")[2]) from None

    # History

    def _entries(self, budget: Budget) -> list[tuple[int, HistoryEntry]]:
        """Without the empty pages that we put there: a new tab's first, and those after a crash."""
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
        session.send("Network.setBypassServiceWorker", {"bypass": True})
        try:
            with self._tab.interceptor.taking_document("Request", fulfil):
                self._tab.navigate(url, budget)
            self._tab.until(lambda: not main.loading, budget)
        finally:
            session.send("Network.setBypassServiceWorker", {"bypass": False})

    # Files

    def pdf(self, options: SaveAsPdf, budget: Budget) -> bytes:
        return self._with_page(
            lambda page: page.pdf(
                format=options.paper, landscape=options.landscape, print_background=options.print_background
            ),
            StateMismatch,
            budget,
        )

    def _for_browser(self, files: Sequence[Path], budget: Budget) -> Sequence[Path] | Sequence[FilePayload]:
        """The paths if the browser can read them, and else their bytes: it would give the page empty files."""
        size = in_thread(lambda: sum(file.stat().st_size for file in files), budget)
        if size > _LARGE_UPLOAD_BYTES:
            self._tab.spare_uploads(True)
        if not files or browser_disk.sees(self._session, self._tab.main.id, files, budget):
            return files

        def read() -> list[FilePayload]:
            if size >= _SENT_BYTES:
                raise Unsupported(
                    f"The browser cannot read these files from its own disk, and only {_SENT_BYTES >> 20} MiB can be "
                    "sent to it. Share their folder with it under the same path, or use a managed Chrome."
                )
            # Playwright takes an empty type from the name.
            return [{"name": file.name, "mimeType": "", "buffer": file.read_bytes()} for file in files]

        return in_thread(read, budget)

    @staticmethod
    async def _give(handle: ElementHandle, files: Sequence[Path] | Sequence[FilePayload]) -> list[str]:
        # Noted as the page gets them: many a handler empties the input at once.
        note = "(el, got = []) => (el.addEventListener('input', () => got.push(...el.files), {once: true}), got)"
        got = await handle.evaluate_handle(note)
        await handle.set_input_files(files)
        try:
            return list(
                await got.evaluate("(got, el) => [...(got.length ? got : el.files)].map((file) => file.name)", handle)
            )
        except Error:
            # The page took them, and left.
            return [file.name if isinstance(file, Path) else file["name"] for file in files]

    def set_files(self, key: str, files: Sequence[Path], budget: Budget) -> list[str]:
        frames, given = len(self._tab.frames), self._for_browser(files, budget)

        async def give(page: Page) -> list[str]:
            handle = (await claim(page, key, frames))[1].as_element()
            assert handle is not None
            return await self._give(handle, given)

        return self._with_page(give, ElementActionFailed, budget)

    def choose_files(self, opens: Callable[[], object], files: Sequence[Path], budget: Budget) -> list[str]:
        given = self._for_browser(files, budget)
        choosers: asyncio.Queue[FileChooser] = asyncio.Queue()

        def note(chooser: FileChooser) -> None:
            choosers.put_nowait(chooser)

        async def listen(page: Page) -> None:
            page.on("filechooser", note)
            # The round trip tells that Playwright has begun to intercept.
            await page.evaluate("0")

        async def stop(page: Page) -> None:
            page.remove_listener("filechooser", note)

        async def choose(_page: Page) -> list[str]:
            async with asyncio.timeout(min(_CHOOSER_MS, budget.remaining_ms() / 2) / 1000):
                chooser = await choosers.get()
            return await self._give(chooser.element, given)

        self._with_page(listen, ElementActionFailed, budget)
        try:
            opens()
            return self._with_page(choose, ElementActionFailed, budget)
        except TimeoutError:
            raise ElementActionFailed("It is not a file input. It was clicked, and no file chooser opened.") from None
        finally:
            with contextlib.suppress(Interrupted, Fault):
                self._tab.with_page(stop, Budget(500))

    def watch_downloads(self, budget: Budget) -> None:
        self._tab.services.downloads.watch(self._tab.own_context, budget)

    def read_download(self, path: Path, budget: Budget) -> Iterator[bytes]:
        return browser_disk.read(self._session, self._tab.main.id, path, budget)

    def download(self, url: str, budget: Budget) -> str:
        session = self._session
        outcome: Future[str] = Future()

        def as_attachment(params: Params) -> None:
            request, status = {"requestId": params["requestId"]}, params.get("responseStatusCode")
            headers = {each["name"].lower(): each["value"] for each in params.get("responseHeaders", ())}
            if status and 300 <= status < 400 and "location" in headers:
                session.send("Fetch.continueRequest", request)
            elif status != 200:
                session.send("Fetch.failRequest", request | {"errorReason": "Aborted"})
                cause = f"the server answered {status}" if status else params["responseErrorReason"]
                outcome.fail(DownloadFailed(f"The download did not start: {cause}.", url=url, status=status))
            else:
                kept = [each for each in params["responseHeaders"] if each["name"].lower() != "content-disposition"]
                name = headers.get("content-disposition", "").partition(";")[2]
                kept.append({"name": "Content-Disposition", "value": "attachment;" + name})
                session.send("Fetch.continueResponse", request | {"responseCode": status, "responseHeaders": kept})
                outcome.set(params["request"]["url"])

        session.send("Network.setBypassServiceWorker", {"bypass": True})
        try:
            with self._tab.interceptor.taking_document("Response", as_attachment):
                reply = session.call("Page.navigate", {"url": url}, budget)
        finally:
            session.send("Network.setBypassServiceWorker", {"bypass": False})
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
        method, params = ("Network.getCookies", {"urls": [url]}) if url else ("Network.getAllCookies", {})
        return [
            {field: cookie[field] for field in _COOKIE_FIELDS}
            | {"sameSite": cookie.get("sameSite", "Lax")}
            | (
                {"partitionKey": key["topLevelSite"], ANCESTOR: key["hasCrossSiteAncestor"]}
                if (key := cookie.get("partitionKey"))
                else {}
            )
            for cookie in self._session.call(method, params, budget)["cookies"]
        ]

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
            context = {"browserContextId": tab.own_context} if tab.own_context else {}
            self._session.link.root.call("Browser.setPermission", grant | context, budget)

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
                if reply.done and not reply.error:
                    session.send("Page.removeScriptToEvaluateOnNewDocument", reply.result())

        return remove

    def raw(self, method: str, params: dict[str, Any], budget: Budget, *, borrowed: bool) -> dict[str, Any]:
        return self._raw.call(method, params, budget, borrowed=borrowed)

    def drop_raw(self) -> None:
        self._raw.drop()
