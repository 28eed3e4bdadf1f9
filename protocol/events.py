"""The events that a subscriber to a session gets. They are plain dicts, the same on every way in."""

from typing import Literal, NotRequired, TypedDict

from .catalogue.results import DialogInfo


class _OfSession(TypedDict):
    session: str


class _OfTab(_OfSession):
    tabId: str


class TabEvent(_OfTab):
    """A tab has joined or left the session, or its page has changed."""

    event: Literal["tab"]
    state: Literal["opened", "borrowed", "navigated", "closed", "released"]
    url: NotRequired[str]


class DialogEvent(_OfTab):
    """A dialog has opened or closed."""

    event: Literal["dialog"]
    state: Literal["opened", "closed"]
    dialog: NotRequired[DialogInfo]


class DownloadEvent(_OfTab):
    """A download has begun or ended."""

    event: Literal["download"]
    state: Literal["started", "finished", "failed"]
    url: str
    filename: NotRequired[str]
    path: NotRequired[str]
    size: NotRequired[int]
    message: NotRequired[str]


class CrashEvent(_OfTab):
    """A tab's renderer has died."""

    event: Literal["crash"]


class HelpEvent(_OfSession):
    """The agent has asked for a person, or a person has taken the session or left it."""

    event: Literal["help"]
    state: Literal["asked", "expired", "taken", "handed_back", "abandoned"]
    message: NotRequired[str]
    url: NotRequired[str]


class DroppedEvent(_OfSession):
    """The subscriber fell behind, and has lost events."""

    event: Literal["dropped"]
    count: int


EVENTS = {
    "tab": TabEvent,
    "dialog": DialogEvent,
    "download": DownloadEvent,
    "crash": CrashEvent,
    "help": HelpEvent,
    "dropped": DroppedEvent,
}
