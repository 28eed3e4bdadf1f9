"""A browser's downloads, each handed to the held tab that began it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path

from ....protocol.budget import Budget
from ....protocol.faults import DownloadFailed
from ..base import TabDriver, TabEvent
from ..facilities import Transfer
from .cdp import Params, Session


class Downloads:
    """With no `folder` the browser is not ours: it saves where it always does, and we only listen."""

    def __init__(self, root: Session, folder: Path | None, tabs: Callable[[], Iterable[TabDriver]]) -> None:
        self._root = root
        self._folder = folder
        self._tabs = tabs
        self._watched: set[str | None] = set()
        self._running: dict[str, Transfer] = {}
        root.on_event = self._on_event
        root.ended.when_done(self._fail_all)

    def watch(self, context: str | None, budget: Budget) -> None:
        """`context` is None for the browser's default one."""
        if context in self._watched:
            return
        params: Params = {"behavior": "default", "eventsEnabled": True} | (
            {"browserContextId": context} if context else {}
        )
        if self._folder is not None:
            params |= {"behavior": "allowAndName", "downloadPath": str(self._folder)}
        self._root.call("Browser.setDownloadBehavior", params, budget)
        self._watched.add(context)

    def forget(self, context: str) -> None:
        self._watched.discard(context)

    def _on_event(self, method: str, params: Params) -> None:
        if method == "Browser.downloadWillBegin":
            if tab := next((tab for tab in self._tabs() if params["frameId"] in tab.frames), None):
                transfer = Transfer(params["url"][:2000], params["suggestedFilename"], users=self._folder is None)
                self._running[params["guid"]] = transfer
                # A popup that is opened only for its file closes again, and the file is its opener's.
                if tab.opener and not tab.opener.closed and not tab.main.url.startswith("http"):
                    tab = tab.opener
                tab.emit(TabEvent.DOWNLOAD, transfer)
        elif method == "Browser.downloadProgress" and params["state"] != "inProgress":
            if (ended := self._running.pop(params["guid"], None)) is None:
                return
            path = self._folder / params["guid"] if self._folder else params.get("filePath")
            if params["state"] == "completed" and path:
                ended.done.set(Path(path))
            else:
                ended.done.fail(DownloadFailed("The download was cancelled or broke off.", url=ended.url))

    def _fail_all(self) -> None:
        while self._running:
            self._running.popitem()[1].done.fail(DownloadFailed("The browser went away during the download."))
