"""One exception class for each fault code. Each carries its HTTP status."""

from __future__ import annotations

import errno
from typing import Any, ClassVar

BY_CODE: dict[str, type[Fault]] = {}


class Fault(Exception):
    """A command's failure. The message says what happened and what to do next."""

    code: ClassVar[str]
    status: ClassVar[int]

    def __init_subclass__(cls, code: str, status: int = 422) -> None:
        # 422 and not 502 for what the page did: proxies retry a 502.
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


class InvalidRequest(Fault, code="invalid_request", status=400):
    """The request is malformed. Nothing ran."""


class InvalidArgs(Fault, code="invalid_args", status=400):
    """The action's arguments are malformed. Nothing ran."""


class Unauthorized(Fault, code="unauthorized", status=401):
    """The token is missing or wrong."""


class Forbidden(Fault, code="forbidden", status=403):
    """The request came with a foreign Host or Origin, or asks for something out of bounds."""


class EvaluateDisabled(Fault, code="evaluate_disabled", status=403):
    """The settings do not allow running script."""


class UrlBlocked(Fault, code="url_blocked", status=403):
    """The settings do not allow this URL."""


class WaitTimeout(Fault, code="wait_timeout", status=408):
    """The condition did not come true in time."""


class TooLarge(Fault, code="too_large", status=413):
    """The request is over the size limit."""


class Busy(Fault, code="busy", status=429):
    """A limit on sessions, tabs or commands is reached. Nothing ran."""


class SessionBrowser(Fault, code="session_browser", status=409):
    """The session is bound to another browser."""


class TabBusy(Fault, code="tab_busy", status=409):
    """Another session holds the tab."""


class StaleRef(Fault, code="stale_ref", status=409):
    """The ref's element is gone, or now stands for something else."""


class DialogOpen(Fault, code="dialog_open", status=409):
    """A dialog blocks the page."""


class Internal(Fault, code="internal", status=500):
    """A bug in tabwarden."""


class Unsupported(Fault, code="unsupported", status=501):
    """This browser cannot do that."""


class BrowserOffline(Fault, code="browser_offline", status=503):
    """The browser cannot be reached or started."""


class OutcomeUnknown(Fault, code="outcome_unknown", status=504):
    """The command was cut short. `details` gives the `reason`, and whether it had `started`."""


class DiskFailed(Fault, code="disk_failed", status=507):
    """A file could not be written: the disk is full, read-only or closed to this user. No partial file is left."""


def disk_fault(error: BaseException, place: object, /, **details: Any) -> DiskFailed | None:
    """The fault for a write that failed, if the disk is the cause and not the file's name."""
    causes = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EIO, errno.EACCES, errno.EPERM)
    if not (isinstance(error, OSError) and error.errno in causes):
        return None
    message = f"{place} cannot be written: {error.strerror}. Make room or allow writing there, or use another place."
    return DiskFailed(message, cause=errno.errorcode[error.errno], **details)


class NoTab(Fault, code="no_tab"):
    """The session has no current tab."""


class TabMissing(Fault, code="tab_missing"):
    """No such tab is open."""


class BorrowedTab(Fault, code="borrowed_tab"):
    """That cannot be done to a borrowed tab."""


class TabUnresponsive(Fault, code="tab_unresponsive"):
    """The page does not answer and could not be freed."""


class TabCrashed(Fault, code="tab_crashed"):
    """The tab's renderer died."""


class NoDialog(Fault, code="no_dialog"):
    """No dialog is open."""


class NavigationFailed(Fault, code="navigation_failed"):
    """The page could not be loaded."""


class ElementMissing(Fault, code="element_missing"):
    """Nothing matches the selector."""


class ElementAmbiguous(Fault, code="element_ambiguous"):
    """Several visible elements match the selector."""


class ElementHidden(Fault, code="element_hidden"):
    """The element is not visible."""


class ElementCovered(Fault, code="element_covered"):
    """Another element would take the input."""


class ElementActionFailed(Fault, code="element_action_failed"):
    """The element cannot take the action, or did not keep its effect."""


class StateMismatch(Fault, code="state_mismatch"):
    """The page or session is not in the state that the action needs."""


class EvaluationFailed(Fault, code="evaluation_failed"):
    """The script threw, or did not compile."""


class FrameMissing(Fault, code="frame_missing"):
    """No frame matches."""


class FrameUnavailable(Fault, code="frame_unavailable"):
    """The frame does not answer."""


class HistoryMissing(Fault, code="history_missing"):
    """There is no such history entry."""


class DownloadFailed(Fault, code="download_failed"):
    """The download did not start or did not finish."""


class ResultTooLarge(Fault, code="result_too_large"):
    """The result is over the size limit."""
