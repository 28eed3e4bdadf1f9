"""Parts that several results share. Results are plain dicts, the same on every way in."""

from typing import Literal, NotRequired, TypedDict


class DialogInfo(TypedDict):
    """An alert, confirm, prompt or beforeunload dialog."""

    tabId: str
    type: Literal["alert", "confirm", "prompt", "beforeunload"]
    message: str
    defaultPrompt: NotRequired[str]


class PageInfo(TypedDict):
    """A tab and its URL."""

    tabId: str
    url: str


class DownloadInfo(TypedDict):
    """A download that a page has begun."""

    url: str
    filename: str
    path: NotRequired[str]
    size: NotRequired[int]


class FileChooserInfo(TypedDict):
    """A file chooser that an action has opened, and that only `upload` can answer."""

    multiple: bool
    hint: str


class Effects(TypedDict, total=False):
    """The side effects that any action on a page may report. Each key is there only if it applies."""

    dialog: DialogInfo
    navigation: PageInfo
    popups: list[PageInfo]
    tabClosed: bool
    download: DownloadInfo
    fileChooser: FileChooserInfo
    # The permissions that the page was denied since the tab's last result, and `passkey` if it was declined one.
    denied: list[str]
    # The requests that a replay has lacked since the session's last result.
    notInHar: list[str]
    recovery: str
    # Why the session's recording has stopped. It is told once.
    recordingStopped: str
    # With `observe`:
    diff: str
    settled: bool
    # What the page still waits for, when it has not settled or its snapshot is empty.
    pending: list[str]


class ElementInfo(TypedDict):
    """An element's ref, role and accessible name."""

    ref: str
    role: str
    name: str
