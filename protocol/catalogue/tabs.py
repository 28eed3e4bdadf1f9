"""Actions that open, find, choose and close tabs."""

from typing import Literal, NotRequired, TypedDict

import attrs

from ..wire import doc, not_blank
from .base import Action, Observable, Returns, TabAction, exactly_one
from .marks import Offer, Trigger
from .results import Effects

LoadState = Literal["commit", "domcontentloaded", "load", "networkidle"]


class Navigated(Effects):
    """The result of a navigation: the tab, and the page that it now shows."""

    tabId: str
    url: str
    title: str
    status: int | None
    loading: NotRequired[bool]


@attrs.frozen
class Navigate(Observable, Returns[Navigated]):
    """Load a URL in the current tab, or in a new background tab if there is none."""

    action = "navigate"
    alias = "open"
    sets_off = Trigger.NAVIGATION
    offer = Offer.CORE
    url: str = attrs.field(validator=not_blank, metadata=doc("An http or https URL, or `about:blank`."))
    new_tab: bool = attrs.field(default=False, metadata=doc("Open a new tab, which becomes current."))
    group_title: str | None = attrs.field(
        default=None, metadata=doc("The tab group's title, when a tab is opened.", "group_title")
    )
    wait_until: LoadState | None = attrs.field(
        default=None, metadata=doc("By default: the DOM, then at most 2 s more for `load`.")
    )

    def __attrs_post_init__(self) -> None:
        if self.new_tab and self.tab_id is not None:
            raise ValueError("`newTab` cannot be used with `tabId`")

    @property
    def url_opened(self) -> str:
        return self.url


@attrs.frozen
class WindowNew(Action, Returns[Navigated]):
    """Open a tab in a new window and make it current."""

    action = "window_new"
    destructive = False
    positional = ("url",)
    sets_off = Trigger.NAVIGATION
    url: str = attrs.field(default="about:blank", validator=not_blank, metadata=doc("What to load."))

    @property
    def url_opened(self) -> str:
        return self.url


class TabInfo(TypedDict):
    """One tab, as a session sees it."""

    tabId: str
    url: str
    title: str
    active: bool
    current: bool
    groupTitle: str | None
    borrowed: bool
    state: NotRequired[Literal["dialog", "unresponsive", "crashed"]]


class LostTabInfo(TypedDict):
    """A tab that went with its browser or its runtime."""

    url: str
    title: str


class TabList(TypedDict):
    """The result of `list_tabs`. `lost` are the tabs that `restore` would open."""

    tabs: list[TabInfo]
    lost: NotRequired[list[LostTabInfo]]


@attrs.frozen
class ListTabs(Action, Returns[TabList]):
    """List the session's tabs. `current` marks the one it acts on, `active` one that is in front."""

    action = "list_tabs"
    alias = "tabs"
    offer = Offer.CORE
    read_only = True


@attrs.frozen
class FindTab(Action, Returns[TabInfo]):
    """Make one of the session's tabs current, or borrow the tab that the user is looking at."""

    action = "find_tab"
    url: str = attrs.field(validator=not_blank, metadata=doc("The tab's whole URL, or its host name."))
    active: bool = attrs.field(default=False, metadata=doc("Borrow the active tab of the last focused window."))


@attrs.frozen
class SwitchTab(Action, Returns[TabInfo]):
    """Make one of the session's tabs current. It stays in the background."""

    action = "switch_tab"
    destructive = False
    idempotent = True
    offer = Offer.CORE
    tab_id: str = attrs.field(metadata=doc("The tab."))


class NotRestored(LostTabInfo):
    """A lost tab whose page could not be loaded, with the cause."""

    message: str


class Restored(TypedDict):
    """The result of `restore`: the tabs that it opened, and the pages that did not load."""

    tabs: list[Navigated]
    currentTab: str | None
    failed: NotRequired[list[NotRestored]]


@attrs.frozen
class Restore(Action, Returns[Restored]):
    """Open again the tabs that were lost in a restart. It sends no form again."""

    action = "restore"
    sets_off = Trigger.NAVIGATION
    offer = Offer.USUAL


class TabClosed(Effects):
    """The result of `close_tab`: the tab, and the one that is now current."""

    tabId: str
    closed: bool
    currentTab: str | None


@attrs.frozen
class CloseTab(TabAction, Returns[TabClosed]):
    """Close a tab that the session opened. A page that asks before unloading gives a dialog instead."""

    action = "close_tab"
    positional = ("tab_id",)
    offer = Offer.USUAL


class HistoryEntry(TypedDict):
    """One entry in a tab's history."""

    url: str
    title: str
    current: bool


class Travelled(Navigated):
    """The result of `history`: the current page, and for `list` the entries."""

    entries: NotRequired[list[HistoryEntry]]


@attrs.frozen
class History(Observable, Returns[Travelled]):
    """List the tab's history, go back or forward in it, or reload."""

    action = "history"
    positional = ("cmd",)
    sets_off = Trigger.NAVIGATION
    offer = Offer.USUAL
    cmd: Literal["list", "back", "forward", "reload"] = attrs.field(default="list", metadata=doc("What to do."))


class FrameInfo(TypedDict):
    """One frame of a page."""

    frameId: str
    parentId: str | None
    name: str
    url: str
    selected: bool


class FrameList(Effects):
    """The result of `frame`: the selected frame, and the page's frames."""

    frameId: str
    frames: list[FrameInfo]


@attrs.frozen
class SelectFrame(TabAction, Returns[FrameList]):
    """Choose the frame in which selectors, `snapshot` and `evaluate` work. Refs work across frames without this."""

    action = "frame"
    destructive = False
    positional = ("cmd",)
    cmd: Literal["select", "list", "main"] | None = attrs.field(
        default=None, metadata=doc("By default `select` if a frame is named, else `list`.")
    )
    selector: str | None = attrs.field(default=None, validator=not_blank, metadata=doc("The iframe element."))
    frame_id: str | None = attrs.field(default=None, metadata=doc("An id from the list."))
    name: str | None = attrs.field(default=None, validator=not_blank, metadata=doc("The frame's name."))
    url: str | None = attrs.field(default=None, validator=not_blank, metadata=doc("Part of its URL, or a pattern."))

    @property
    def selects(self) -> bool:
        return any(value is not None for value in (self.selector, self.frame_id, self.name, self.url))

    def __attrs_post_init__(self) -> None:
        if self.selects or self.cmd == "select":
            exactly_one(selector=self.selector, frameId=self.frame_id, name=self.name, url=self.url)
            if self.cmd not in (None, "select"):
                raise ValueError(f"`cmd` {self.cmd} takes no frame")
