"""A browser's downloads, each handed to the held tab that began it. One that nobody takes is cancelled and removed."""

from __future__ import annotations

import contextlib
import secrets
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

import gevent

from ....protocol.budget import Budget, Interrupted
from ....protocol.faults import DiskFailed, DownloadFailed, Fault
from ...core.actor import CLEANUP_MS
from ...core.future import in_thread
from ..capabilities import Transfer
from ..interface import TabDriver, TabEvent
from .cdp import CdpError, CdpSession, Params, in_context

# The folder, in a managed Chrome's profile, that has downloads until they are whole.
INCOMING = "Incoming"
_ANY_GUID = "????????-????-????-????-????????????"
_NEARLY_FULL = 1 << 20


def remove_incoming(folder: Path, guid: str = _ANY_GUID) -> None:
    """Remove what Chrome wrote of one download, or of all. This blocks."""
    with contextlib.suppress(OSError):
        for path in folder.glob(f"{guid}*"):
            path.unlink(missing_ok=True)


def _why_broken(folder: Path, transfer: Transfer) -> Fault | None:
    """Return a fault if a full disk explains a broken download. Chrome gives no reason. This blocks."""
    with contextlib.suppress(OSError):
        if shutil.disk_usage(folder.parent).free < (transfer.size or 0) + _NEARLY_FULL:
            return DiskFailed(f"The download broke off: no space is left for it in {folder}.", url=transfer.url)
    return None


class Downloads:
    """The downloads that are under way. With no `folder` the browser is not ours, and saves where it always does."""

    def __init__(
        self, root: CdpSession, folder: Path | None, tabs: Callable[[], Iterable[tuple[TabDriver, str | None]]]
    ) -> None:
        self._root = root
        self._folder = folder
        # Where a browser that is not ours saves for isolated sessions. It is on that browser's disk.
        self._staging = Path(f"/tmp/tabwarden-downloads-{secrets.token_hex(8)}")
        # Lists the held tabs, each with the id of its own context if it has one.
        self._tabs = tabs
        self._watched: set[str | None] = set()
        # The downloads by Chrome's id, each with the id of its browser context.
        self._running: dict[str, tuple[Transfer, str | None]] = {}
        root.on_event = self._on_event
        root.ended.when_done(self._fail_all)
        if folder is None:
            gevent.spawn(self._listen)

    def _listen(self) -> None:
        """Hear of downloads that a click or a navigation begins, and leave the browser's own settings alone.

        Events come only with a context's download settings, but then for every context. So a spare one takes those.
        """
        budget = Budget(CLEANUP_MS)
        with contextlib.suppress(CdpError, Interrupted):
            spare = self._root.call("Target.createBrowserContext", {"disposeOnDetach": True}, budget)
            self._root.send("Browser.setDownloadBehavior", {"behavior": "default", "eventsEnabled": True} | spare)
            self._root.send("Target.disposeBrowserContext", spare)

    @property
    def browser_is_ours(self) -> bool:
        return self._folder is not None

    def watch(self, context: str | None, budget: Budget) -> None:
        """Turn on download events for a browser context, or with None for the default one."""
        if context in self._watched:
            return
        params: Params = {"behavior": "default", "eventsEnabled": True} | in_context(context)
        if self._folder is not None:
            params |= {"behavior": "allowAndName", "downloadPath": str(self._folder)}
        elif context:
            # Left to itself, Chrome cancels the downloads of a context that a client has made.
            params |= {"behavior": "allowAndName", "downloadPath": str(self._staging)}
        self._root.call("Browser.setDownloadBehavior", params, budget)
        self._watched.add(context)

    def forget(self, context: str) -> None:
        self._watched.discard(context)
        for guid in [guid for guid, (_, where) in self._running.items() if where == context]:
            self._running.pop(guid)[0].done.fail(DownloadFailed("The session was closed during the download."))

    def _on_event(self, method: str, params: Params) -> None:
        if method == "Browser.downloadWillBegin":
            self._begin(params)
        elif method == "Browser.downloadProgress" and params["guid"] in self._running:
            self._progress(params)

    def _begin(self, params: Params) -> None:
        guid, ours = params["guid"], self._folder is not None
        tab, context = next((held for held in self._tabs() if params["frameId"] in held[0].frames), (None, None))
        transfer = Transfer(params["url"][:2000], params["suggestedFilename"], users=not ours)
        transfer.staged = not ours and context is not None and context in self._watched
        self._running[guid] = transfer, context
        if tab is not None:
            # A popup that is opened only for its file closes again, and the file is its opener's.
            for_opener = tab.opener and not tab.opener.closed and not tab.main.url.startswith("http")
            (tab.opener if tab.opener and for_opener else tab).emit(TabEvent.DOWNLOAD, transfer)
        if not transfer.taken:
            transfer.done.fail(DownloadFailed("No session holds the tab that began the download."))
        if ours:
            contexts = [context] if tab else list(self._watched)
            transfer.done.when_done(lambda: self._cancel(guid, contexts) if transfer.done.error else None)

    def _cancel(self, guid: str, contexts: list[str | None]) -> None:
        for context in contexts:
            self._root.send("Browser.cancelDownload", {"guid": guid} | in_context(context))

    def _progress(self, params: Params) -> None:
        guid, state = params["guid"], params["state"]
        transfer = self._running[guid][0]
        if "receivedBytes" in params:
            announced = 0 if state == "completed" else params["totalBytes"]
            transfer.size = int(max(params["receivedBytes"], announced))
            transfer.on_progress()
        if state == "inProgress":
            return
        del self._running[guid]
        path = self._folder / guid if self._folder else params.get("filePath")
        if state == "completed" and path and not transfer.done.done:
            transfer.done.set(Path(path))
        else:
            gevent.spawn(self._clear_away, guid, transfer)

    def _clear_away(self, guid: str, transfer: Transfer) -> None:
        folder, budget, cause = self._folder, Budget(CLEANUP_MS), None
        if folder is not None:
            with contextlib.suppress(Interrupted):
                cause = None if transfer.done.done else in_thread(lambda: _why_broken(folder, transfer), budget)
                in_thread(lambda: remove_incoming(folder, guid), budget)
        transfer.done.fail(cause or DownloadFailed("The download was cancelled or broke off.", url=transfer.url))

    def _fail_all(self) -> None:
        while self._running:
            self._running.popitem()[1][0].done.fail(DownloadFailed("The browser went away during the download."))
