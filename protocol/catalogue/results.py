"""Parts that several results share. Results are plain dicts, the same on every way in."""

from typing import Literal, NotRequired, TypedDict


class DialogInfo(TypedDict):
    tabId: str
    type: Literal["alert", "confirm", "prompt", "beforeunload"]
    message: str
    defaultPrompt: NotRequired[str]


class PageInfo(TypedDict):
    tabId: str
    url: str


class DownloadInfo(TypedDict):
    url: str
    filename: str
    path: NotRequired[str]
    size: NotRequired[int]


class Effects(TypedDict, total=False):
    """What an action set off, and how the tab was freed before it. Each key is there only if it applies."""

    dialog: DialogInfo
    navigation: PageInfo
    popups: list[PageInfo]
    tabClosed: bool
    download: DownloadInfo
    recovery: str
    # With `observe`:
    diff: str
    settled: bool


class ElementInfo(TypedDict):
    ref: str
    role: str
    name: str
