"""Actions on what surrounds a page: its requests, console, cookies, storage and device."""

from typing import Any, ClassVar, Literal, NotRequired, TypedDict

import attrs

from ..wire import Between, doc, not_blank
from .base import Action, Returns, TabAction, exactly_one, needs
from .marks import READS_FILE, SECRET, Content, Power, Trigger
from .options import Viewport, is_locale, is_time_zone
from .results import Effects


class RequestRecord(TypedDict, total=False):
    """One recorded network request and its response."""

    requestId: str
    method: str
    url: str
    resourceType: str
    status: int
    error: str
    requestHeaders: dict[str, str]
    postData: str
    responseHeaders: dict[str, str]
    body: str
    base64: bool
    bodyTruncated: bool


class Traffic(Effects, RequestRecord, total=False):
    """The result of `network`: the recorded requests."""

    recording: bool
    requests: list[RequestRecord]
    dropped: int


@attrs.frozen
class Network(TabAction, Returns[Traffic]):
    """Record the tab's requests, list them, or read one with its headers and bodies."""

    action = "network"
    positional = ("cmd",)
    contents: ClassVar = {
        "requestHeaders": Content.MESSAGE,
        "responseHeaders": Content.MESSAGE,
        "postData": Content.MESSAGE,
        "body": Content.MESSAGE,
    }
    for_less = "To see the rest, list with a `filter`, or `download` a long body by its URL."
    cmd: Literal["start", "stop", "list", "detail"] = attrs.field(default="list", metadata=doc("`start` begins anew."))
    filter: str | None = attrs.field(default=None, metadata=doc("For `list`: part of the URL, or a pattern."))
    request_id: str | None = attrs.field(default=None, metadata=doc("For `detail`."))

    def __attrs_post_init__(self) -> None:
        if self.cmd == "detail":
            needs("detail", requestId=self.request_id)


Level = Literal["debug", "log", "info", "warning", "error"]


class ConsoleMessage(TypedDict):
    """One message of a page's console."""

    level: Level
    text: str
    url: NotRequired[str]


class ConsoleLog(Effects):
    """The result of `console`: the messages that were kept, and how many were dropped."""

    messages: list[ConsoleMessage]
    dropped: int


@attrs.frozen
class Console(TabAction, Returns[ConsoleLog]):
    """Read what the tab has logged, with its uncaught errors and failed loads."""

    action = "console"
    positional = ("cmd",)
    contents: ClassVar = {"text": Content.MESSAGE}
    for_less = "To see the rest, give a smaller `limit` or a higher `level`."
    cmd: Literal["list", "clear"] = attrs.field(default="list", metadata=doc("`clear` lists, and then forgets."))
    level: Level = attrs.field(default="debug", metadata=doc("Only this level and above."))
    limit: int = attrs.field(default=100, validator=Between(1), metadata=doc("Only the newest this many."))


@attrs.frozen
class Cookie:
    """A cookie to set, or one in a saved state."""

    name: str = attrs.field(metadata=doc("Its name."))
    value: str = attrs.field(repr=False, metadata=doc("Its value."))
    url: str | None = attrs.field(default=None, metadata=doc("By default the tab's, unless `domain` is given."))
    domain: str | None = attrs.field(default=None, metadata=doc("With a leading dot, subdomains too."))
    path: str | None = attrs.field(default=None, metadata=doc("By default `/`."))
    expires: float = attrs.field(default=-1, metadata=doc("Unix time in seconds; -1 for the browser's session."))
    http_only: bool = attrs.field(default=False, metadata=doc("Hidden from scripts."))
    secure: bool = attrs.field(default=False, metadata=doc("Sent over https only."))
    same_site: Literal["Strict", "Lax", "None"] | None = attrs.field(default=None, metadata=doc("SameSite."))
    partition_key: str | None = attrs.field(default=None, metadata=doc("The top-level site, if it is partitioned."))


class CookieJar(Effects):
    """The result of `cookies`."""

    cookies: list[dict[str, Any]]


@attrs.frozen
class Cookies(TabAction, Returns[CookieJar]):
    """Get, set or clear the cookies of the tab's URL, or of another. Returns those that it got, set or cleared."""

    action = "cookies"
    positional = ("cmd",)
    powers = (Power.LOGINS,)
    contents: ClassVar = {"cookies": Content.SECRET}
    for_less = "To see the rest, give a `name` or a `url`."
    cmd: Literal["get", "set", "clear"] = attrs.field(default="get", metadata=doc("What to do."))
    cookies: list[Cookie] | None = attrs.field(default=None, metadata=doc("For `set`.") | SECRET)
    url: str | None = attrs.field(default=None, validator=not_blank, metadata=doc("By default the tab's."))
    name: str | None = attrs.field(default=None, metadata=doc("Only cookies of this name."))
    all: bool = attrs.field(default=False, metadata=doc("Those of every site."))

    def __attrs_post_init__(self) -> None:
        if self.cmd == "set":
            needs("set", cookies=self.cookies)
        elif self.cookies is not None:
            raise ValueError("`cookies` needs the cmd set")


class Stored(Effects):
    """The result of `storage`: the items, by key."""

    items: dict[str, str]


@attrs.frozen
class Storage(TabAction, Returns[Stored]):
    """Get or change the page's localStorage or sessionStorage. Returns what it then holds."""

    action = "storage"
    positional = ("cmd", "key", "value")
    powers = (Power.LOGINS,)
    contents: ClassVar = {"items": Content.SECRET}
    for_less = "To see the rest, give a `key`."
    cmd: Literal["get", "set", "remove", "clear"] = attrs.field(default="get", metadata=doc("What to do."))
    key: str | None = attrs.field(default=None, metadata=doc("Only this item."))
    value: str | None = attrs.field(default=None, repr=False, metadata=doc("For `set`.") | SECRET)
    type: Literal["local", "session"] = attrs.field(default="local", metadata=doc("Which storage."))

    def __attrs_post_init__(self) -> None:
        if self.cmd == "set":
            needs("set", key=self.key, value=self.value)
        elif self.cmd == "remove":
            needs("remove", key=self.key)
        elif self.cmd == "clear" and self.key is not None:
            raise ValueError("`key` cannot be used with clear; use remove")


@attrs.frozen
class StoredItem:
    """One key and its value in a saved local storage."""

    name: str
    value: str = attrs.field(repr=False)


@attrs.frozen
class StoredIndex:
    """One index of an object store in a saved state."""

    name: str
    key_path: str | None = None
    key_path_array: list[str] | None = None
    multi_entry: bool = False
    unique: bool = False


@attrs.frozen
class StoredTable:
    """One IndexedDB object store in a saved state."""

    name: str
    key_path: str | None = None
    key_path_array: list[str] | None = None
    auto_increment: bool = False
    indexes: list[StoredIndex] = attrs.field(factory=list)
    records: list[dict[str, Any]] = attrs.field(factory=list, repr=False)


@attrs.frozen
class StoredDatabase:
    """One IndexedDB database in a saved state."""

    name: str
    version: int = attrs.field(validator=Between(1))
    stores: list[StoredTable] = attrs.field(factory=list)


@attrs.frozen
class StoredOrigin:
    """One origin's storage in a saved state. With `partition_key`, it is the one that it has in frames on that site."""

    origin: str
    partition_key: str | None = None
    local_storage: list[StoredItem] = attrs.field(factory=list)
    session_storage: list[StoredItem] = attrs.field(factory=list)
    indexed_db: list[StoredDatabase] = attrs.field(factory=list, metadata={"wire": "indexedDB"})


class StateMoved(TypedDict):
    """The result of `state`: how many cookies and origins were saved or loaded."""

    cookies: int
    origins: int
    # How many of the origins that were visited longest ago were not looked at.
    dropped: NotRequired[int]
    # What could not be copied, each with its origin and the cause.
    skipped: NotRequired[list[str]]
    path: NotRequired[str]
    state: NotRequired[dict[str, Any]]


@attrs.frozen
class State(Action, Returns[StateMoved]):
    """Save or load cookies, localStorage, sessionStorage and IndexedDB, in Playwright's storage-state format."""

    action = "state"
    positional = ("path",)
    powers = (Power.LOGINS, Power.READ_FILES, Power.WRITE_FILES)
    contents: ClassVar = {"state": Content.SECRET}
    for_less = "To keep all of it, give a `path`."
    cmd: Literal["save", "load"] = attrs.field(metadata=doc("What to do."))
    path: str | None = attrs.field(
        default=None, validator=not_blank, metadata=doc("The file. Without it, `save` returns the state.") | READS_FILE
    )
    state: dict[str, Any] | None = attrs.field(
        default=None, repr=False, metadata=doc("For `load`, in place of a file.") | SECRET
    )
    indexed_db: bool = attrs.field(default=True, metadata=doc("For `save`: false leaves IndexedDB out.", "indexedDB"))

    def __attrs_post_init__(self) -> None:
        if self.cmd == "load":
            exactly_one(path=self.path, state=self.state)

    def powers_used(self) -> dict[str, Power]:
        return {"path": Power.WRITE_FILES if self.cmd == "save" else Power.READ_FILES} if self.path else {}


@attrs.frozen
class Position:
    """A place on Earth, for emulated geolocation."""

    latitude: float = attrs.field(validator=Between(-90, 90), metadata=doc("Degrees north."))
    longitude: float = attrs.field(validator=Between(-180, 180), metadata=doc("Degrees east."))
    accuracy: float = attrs.field(default=10, validator=Between(0), metadata=doc("Metres."))


class Emulated(Effects):
    """The result of `emulate`: the page's size and scale."""

    width: int
    height: int
    scale: float


@attrs.frozen(kw_only=True)
class Emulate(TabAction, Returns[Emulated]):
    """Make one tab pass for another device or place. What is not given stays as it is."""

    action = "emulate"
    viewport: Viewport | None = attrs.field(default=None, metadata=doc("The page's size."))
    mobile: bool | None = attrs.field(default=None, metadata=doc("Touch, and a phone's way of laying out."))
    user_agent: str | None = attrs.field(default=None, metadata=doc("Empty for the browser's own."))
    locale: str | None = attrs.field(default=None, validator=is_locale, metadata=doc("Such as `de-DE`."))
    timezone: str | None = attrs.field(default=None, validator=is_time_zone, metadata=doc("Such as `Europe/Berlin`."))
    color_scheme: Literal["light", "dark"] | None = attrs.field(default=None, metadata=doc("The user's preference."))
    reduced_motion: bool | None = attrs.field(default=None, metadata=doc("The user's preference."))
    media: Literal["screen", "print"] | None = attrs.field(default=None, metadata=doc("Which styles apply."))
    geolocation: Position | None = attrs.field(default=None, metadata=doc("The tab's origin is allowed to read it."))
    offline: bool | None = attrs.field(default=None, metadata=doc("Fail every request."))


ResourceKind = Literal["images", "fonts", "css", "javascript"]


class PresetSet(TypedDict):
    """The result of `preset`: the preset in force, and what it blocks."""

    preset: str
    block: list[ResourceKind]


@attrs.frozen
class Preset(Action, Returns[PresetSet]):
    """Block requests in the session's own tabs: by kind with `zen`, by the settings' filter lists with `anti-ad`."""

    action = "preset"
    preset: Literal["none", "zen", "anti-ad"] = attrs.field(metadata=doc("Which one."))
    block: list[ResourceKind] | None = attrs.field(
        default=None, metadata=doc("For `zen`; by default images and fonts.")
    )

    def __attrs_post_init__(self) -> None:
        if self.block is not None and self.preset != "zen":
            raise ValueError("`block` needs the preset zen")


class CdpAnswer(Effects):
    """The result of `cdp`: the browser's reply."""

    result: dict[str, Any]


@attrs.frozen
class Cdp(TabAction, Returns[CdpAnswer]):
    """Send one DevTools Protocol command to the tab. Commands that reach beyond the tab are refused."""

    action = "cdp"
    sets_off = Trigger.SCRIPT
    powers = (Power.SCRIPT, Power.LOGINS)
    contents: ClassVar = {"result": Content.SECRET}
    method: str = attrs.field(validator=not_blank, metadata=doc("Such as `Page.getLayoutMetrics`."))
    params: dict[str, Any] = attrs.field(factory=dict, metadata=doc("Its parameters.") | SECRET)

    @property
    def url_opened(self) -> str | None:
        return str(self.params.get("url")) if self.method in ("Page.navigate", "Network.loadNetworkResource") else None
