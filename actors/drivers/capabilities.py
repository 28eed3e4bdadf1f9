"""The optional part of a tab's interface. A driver overrides what its browser has; the rest is `unsupported`."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NoReturn

import attrs

from ...protocol.budget import Budget
from ...protocol.catalogue.files import SaveAsPdf
from ...protocol.catalogue.page_tools import PageTool
from ...protocol.catalogue.state import ConsoleMessage, Cookie, Emulate, RequestRecord
from ...protocol.catalogue.tabs import HistoryEntry
from ...protocol.faults import Unsupported
from ..core.future import Future
from ..services.request_filters import RequestFilter
from .controls import PageControls


class NoFileChooser(Exception):
    """A click that was to open a file chooser opened none."""


@attrs.define(eq=False)
class Transfer:
    """A download. `done` settles with the file, or fails. Failing it cancels a managed browser's download."""

    url: str
    filename: str
    done: Future[Path] = attrs.field(factory=Future)
    # Whether the file is in the download folder of the browser's own user, where it stays.
    users: bool = False
    # Whether such a browser has put the file in a temporary folder, from which it is to be taken.
    staged: bool = False
    began: float = attrs.field(factory=time.time)
    # The bytes that the server announced or that have come, whichever is more, where the browser tells.
    size: int | None = None
    on_progress: Callable[[], object] = lambda: None
    # Whether a session has taken charge of the download.
    taken: bool = False
    # Whether a command asked for the download, so no cap applies.
    asked: bool = False


class Capabilities:
    """A tab's optional features. Each raises `Unsupported` unless a driver overrides it."""

    def __init__(self, browser: str) -> None:
        self._browser = browser

    def _lacks(self, what: str) -> NoReturn:
        raise Unsupported(f"{self._browser} cannot {what} here. Use a managed Chrome for that.")

    def history(self, budget: Budget) -> list[HistoryEntry]:
        self._lacks("list a tab's history")

    def traverse(self, steps: int, budget: Budget) -> None:
        """Go back or forward, or with 0 reload, as `navigate` does."""
        self._lacks("move through a tab's history")

    def pdf(self, options: SaveAsPdf, budget: Budget) -> bytes:
        self._lacks("print to PDF")

    def set_files(self, key: str, files: Sequence[Path], budget: Budget) -> list[str]:
        """Put files into the input that the page script has offered under `key`. Returns the names that it holds."""
        self._lacks("upload files")

    def choose_files(self, opens: Callable[[], object], files: Sequence[Path], budget: Budget) -> list[str]:
        """Put files into the file chooser that `opens` brings up. Raises NoFileChooser if none comes."""
        self._lacks("upload files")

    def drop_files(
        self, x: float, y: float, files: Sequence[Path], is_wanted: Callable[[], bool], budget: Budget
    ) -> bool:
        """Drag files over a point of the viewport, and let go if `is_wanted` then. Returns whether they were let go."""
        self._lacks("upload files")

    def saving_files(self) -> AbstractContextManager[None]:
        """Within this, a navigation to anything but a web page is a download, also where the browser could show it."""
        self._lacks("download files")

    def watch_downloads(self, budget: Budget) -> None:
        """From now on, the tab emits DOWNLOAD with each Transfer."""
        self._lacks("download files")

    def download(self, url: str, budget: Budget) -> str:
        """Make a download of a URL, whatever its type, and leave the page as it is. Returns the URL that it led to."""
        self._lacks("download files")

    def read_download(self, path: Path, budget: Budget) -> Iterator[bytes]:
        """The bytes of a download that is on the browser's disk and not on ours."""
        self._lacks("hand over a download")

    def record_requests(self, on: bool, budget: Budget) -> None:
        self._lacks("record requests")

    def requests(self, budget: Budget) -> tuple[bool, list[RequestRecord], int]:
        """Whether it is recording, the records, and how many were dropped."""
        self._lacks("record requests")

    def console(self, *, clear: bool) -> tuple[list[ConsoleMessage], int]:
        self._lacks("read the console")

    def cookies(self, url: str | None, budget: Budget) -> list[dict[str, Any]]:
        """Return a URL's cookies, or all in the tab's cookie jar, in Playwright's format."""
        self._lacks("read cookies")

    def set_cookies(self, cookies: Sequence[Cookie], budget: Budget) -> None:
        """Set those that the browser accepts. Only reading them back tells which."""
        self._lacks("set cookies")

    def delete_cookies(self, cookies: Sequence[dict[str, Any]], budget: Budget) -> None:
        self._lacks("delete cookies")

    def visit_blank(self, origin: str, budget: Budget) -> None:
        """Show an empty page of that origin without asking its server."""
        self._lacks("save or load storage")

    def emulate(self, options: Emulate, budget: Budget) -> None:
        self._lacks("emulate devices")

    def filter_requests(self, filters: Sequence[RequestFilter]) -> None:
        if filters:
            self._lacks("block requests")

    def run_in_documents(self, source: str) -> Callable[[], object]:
        """Run a script in the page's own world, and in each new document until the result is called."""
        return lambda: None

    def controls(self) -> PageControls:
        self._lacks("control its pages")

    def page_tools(self, budget: Budget) -> list[PageTool]:
        self._lacks("use a page's tools")

    def call_page_tool(self, frame_id: str, name: str, arguments: dict[str, Any], budget: Budget) -> Any:
        """Return the tool's output. Raises DocumentGone if its page leaves first."""
        self._lacks("use a page's tools")

    def raw(self, method: str, params: dict[str, Any], budget: Budget, *, borrowed: bool) -> dict[str, Any]:
        self._lacks("take DevTools Protocol commands")

    def drop_raw(self) -> None:
        """Undo whatever raw commands have set up, which may be what blocks the page."""
