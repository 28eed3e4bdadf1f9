"""The `cdp` action: a session of the caller's own on the tab, so that it cannot switch off what we rely on."""

from __future__ import annotations

from ....protocol.budget import Budget
from ....protocol.faults import BorrowedTab, EvaluationFailed, Forbidden, Unsupported
from ..interface import DocumentGone
from .cdp import NOT_AVAILABLE, CdpError, CdpSession, Params

# Domains that stay within one tab. Target, Browser and the like would reach other sessions' tabs.
_DOMAINS = frozenset(
    [
        "Accessibility",
        "Animation",
        "Audits",
        "CSS",
        "CacheStorage",
        "DOM",
        "DOMDebugger",
        "DOMSnapshot",
        "DOMStorage",
        "Debugger",
        "Emulation",
        "Fetch",
        "HeapProfiler",
        "IndexedDB",
        "Input",
        "IO",
        "LayerTree",
        "Log",
        "Media",
        "Network",
        "Overlay",
        "Page",
        "Performance",
        "PerformanceTimeline",
        "Profiler",
        "Runtime",
        "Storage",
        "WebAudio",
        "WebAuthn",
    ]
)
_HARMLESS = {"Browser.getVersion", "SystemInfo.getInfo", "SystemInfo.getProcessInfo", "Schema.getDomains"}
# These reach the file system, another cookie jar, or a URL that has not been checked.
_METHODS = {
    "DOM.getFileInfo",
    "DOM.setFileInputFiles",
    "Input.dispatchDragEvent",
    "Page.navigateToHistoryEntry",
    "Page.setDownloadBehavior",
    "Storage.clearCookies",
    "Storage.getCookies",
    "Storage.setCookies",
}
_NOT_ON_BORROWED = ("Emulation.", "Page.crash", "Page.close")


def stays_in_tab(method: str, params: Params) -> bool:
    return method.partition(".")[0] in _DOMAINS and method not in _METHODS and "browserContextId" not in params


class RawSession:
    """The CDP session for one tab's `cdp` commands. It refuses those that reach beyond the tab."""

    def __init__(self, root: CdpSession, target_id: str) -> None:
        self._root = root
        self._target_id = target_id
        self._session: CdpSession | None = None

    def call(self, method: str, params: Params, budget: Budget, *, borrowed: bool) -> Params:
        if not (stays_in_tab(method, params) or method in _HARMLESS):
            raise Forbidden(f"{method[:80]} reaches beyond the session's tab, so `cdp` does not send it.")
        if borrowed and method.startswith(_NOT_ON_BORROWED):
            raise BorrowedTab(f"{method[:80]} is not sent to a borrowed tab.", tabId=self._target_id)
        if self._session is None or self._session.ended.done:
            self._session = self._root.attach(self._target_id, budget)
        try:
            result: Params = (self._root if method in _HARMLESS else self._session).call(method, params, budget, ())
            return result
        except DocumentGone:
            raise
        except CdpError as error:
            fault = Unsupported if NOT_AVAILABLE in str(error) else EvaluationFailed
            raise fault(f"The browser refused {method[:80]}: {error}.") from None

    def drop(self) -> None:
        if self._session is not None:
            self._session.detach()
            self._session = None
