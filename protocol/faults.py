"""The faults: one exception class for each code, with its HTTP status.

Each belongs to one family, a class without a code that is there to be caught and is never raised itself.
"""

from __future__ import annotations

import errno
from typing import Any, ClassVar

BY_CODE: dict[str, type[Fault]] = {}


class Fault(Exception):
    """A command's failure. The message says what happened and what to do next."""

    code: ClassVar[str]
    status: ClassVar[int]

    def __init_subclass__(cls, code: str | None = None, status: int = 422) -> None:
        # What the page did gets the status 422 and not 502, because proxies retry a 502.
        if code is not None:
            cls.code, cls.status = code, status
            BY_CODE[code] = cls

    def __init__(self, message: str, /, **details: Any) -> None:
        super().__init__(message)
        self.message = message
        self.details = details

    def to_wire(self) -> dict[str, Any]:
        return {"code": self.code, "message": self.message, "details": self.details}

    @staticmethod
    def from_wire(error: dict[str, Any]) -> Fault:
        return BY_CODE[error["code"]](error["message"], **error.get("details", {}))


class RequestFault(Fault):
    """The request is wrong as it stands. Correct it before sending it again."""


class InvalidRequest(RequestFault, code="invalid_request", status=400):
    """The request is malformed. Nothing ran."""


class InvalidArgs(RequestFault, code="invalid_args", status=400):
    """The action's arguments are malformed. Nothing ran."""


class TooLarge(RequestFault, code="too_large", status=413):
    """The request is over the size limit."""


class SessionBrowser(RequestFault, code="session_browser", status=409):
    """The session is bound to another browser."""


class AccessFault(Fault):
    """The caller is not allowed to do this."""


class Unauthorized(AccessFault, code="unauthorized", status=401):
    """The token is missing or wrong."""


class Forbidden(AccessFault, code="forbidden", status=403):
    """The request came with a foreign Host or Origin, or asks for something out of bounds."""


class EvaluateDisabled(AccessFault, code="evaluate_disabled", status=403):
    """The settings do not allow running script."""


class UrlBlocked(AccessFault, code="url_blocked", status=403):
    """The settings do not allow this URL."""


class UnfinishedFault(Fault):
    """The command ran out of time or was cut short."""


class WaitTimeout(UnfinishedFault, code="wait_timeout", status=408):
    """The condition did not come true in time."""


class OutcomeUnknown(UnfinishedFault, code="outcome_unknown", status=504):
    """The command was cut short. `details` gives the `reason`, and whether it had `started`."""


class TabFault(Fault):
    """The tab is missing, broken or not this session's to use."""


class NoTab(TabFault, code="no_tab"):
    """The session has no current tab."""


class TabMissing(TabFault, code="tab_missing"):
    """No such tab is open."""


class TabBusy(TabFault, code="tab_busy", status=409):
    """Another session holds the tab."""


class Paused(TabFault, code="paused", status=409):
    """A person holds the session. `ask_human` waits until they hand it back."""


class BorrowedTab(TabFault, code="borrowed_tab"):
    """That cannot be done to a borrowed tab."""


class TabUnresponsive(TabFault, code="tab_unresponsive"):
    """The page does not answer and could not be freed."""


class TabCrashed(TabFault, code="tab_crashed"):
    """The tab's renderer died."""


class PageFault(Fault):
    """The page, or a frame or script in it, did not do what the action needs."""


class DialogOpen(PageFault, code="dialog_open", status=409):
    """A dialog blocks the page."""


class NoDialog(PageFault, code="no_dialog"):
    """No dialog is open."""


class NavigationFailed(PageFault, code="navigation_failed"):
    """The page could not be loaded."""


class StateMismatch(PageFault, code="state_mismatch"):
    """The page or session is not in the state that the action needs."""


class EvaluationFailed(PageFault, code="evaluation_failed"):
    """The script threw, or did not compile."""


class FrameMissing(PageFault, code="frame_missing"):
    """No frame matches."""


class FrameUnavailable(PageFault, code="frame_unavailable"):
    """The frame does not answer."""


class HistoryMissing(PageFault, code="history_missing"):
    """There is no such history entry."""


class DownloadFailed(PageFault, code="download_failed"):
    """The download did not start or did not finish."""


class ResultTooLarge(PageFault, code="result_too_large"):
    """The result is over the size limit."""


class ElementFault(Fault):
    """The selector or ref gives no element that can take the action."""


class StaleRef(ElementFault, code="stale_ref", status=409):
    """The ref's element is gone, or now stands for something else."""


class ElementMissing(ElementFault, code="element_missing"):
    """Nothing matches the selector."""


class ElementAmbiguous(ElementFault, code="element_ambiguous"):
    """Several visible elements match the selector."""


class ElementHidden(ElementFault, code="element_hidden"):
    """The element is not visible."""


class ElementCovered(ElementFault, code="element_covered"):
    """Another element would take the input."""


class ElementActionFailed(ElementFault, code="element_action_failed"):
    """The element cannot take the action, or did not keep its effect."""


class ServiceFault(Fault):
    """The runtime, its browser or its disk cannot serve the request."""


class Busy(ServiceFault, code="busy", status=429):
    """A limit on sessions, tabs or commands is reached. Nothing ran."""


class Internal(ServiceFault, code="internal", status=500):
    """A bug in tabwarden."""


class Unsupported(ServiceFault, code="unsupported", status=501):
    """This browser cannot do that."""


class BrowserOffline(ServiceFault, code="browser_offline", status=503):
    """The browser cannot be reached or started."""


class DiskFailed(ServiceFault, code="disk_failed", status=507):
    """A file could not be written: the disk is full, read-only or closed to this user. No partial file is left."""


def disk_fault(error: BaseException, place: object, /, **details: Any) -> DiskFailed | None:
    """Return the fault for a write that failed, if the disk is the cause and not the file's name."""
    causes = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EIO, errno.EACCES, errno.EPERM)
    if not (isinstance(error, OSError) and error.errno in causes):
        return None
    message = f"{place} cannot be written: {error.strerror}. Make room or allow writing there, or use another place."
    return DiskFailed(message, cause=errno.errorcode[error.errno], **details)
