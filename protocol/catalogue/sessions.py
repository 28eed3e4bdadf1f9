"""Actions on a session as a whole, and on the runtime."""

from typing import ClassVar, NotRequired, TypedDict

import attrs

from ..wire import doc, not_blank
from .base import Action, Lane, Returns, TabAction
from .marks import SECRET, Content, Offer, Power, Trigger
from .options import SessionOptions
from .results import DialogInfo, Effects
from .tabs import ListTabs

_MESSAGE_CHARS = 2000


class Configured(TypedDict):
    """The result of `configure`."""

    isolated: bool


@attrs.frozen
class Configure(SessionOptions, Action, Returns[Configured]):
    """Set options for the session's own tabs. They hold from a new tab's first request."""

    action = "configure"

    def powers_used(self) -> dict[str, Power]:
        return super().powers_used() | ({"state": Power.READ_FILES} if isinstance(self.state, str) else {})


class HarWritten(TypedDict):
    """A recorded HAR. `dropped` counts the answers that it lacks, and `error` says why it could not be written."""

    path: str
    entries: int
    dropped: int
    error: NotRequired[str]


class SessionClosed(TypedDict):
    """The result of `close_session`: the tabs that were closed, and the borrowed ones that were released."""

    closedTabs: list[str]
    releasedTabs: list[str]
    har: NotRequired[HarWritten]


@attrs.frozen
class CloseSession(Action, Returns[SessionClosed]):
    """Cancel the session's commands, close the tabs it opened and release those it borrowed."""

    action = "close_session"
    idempotent = True
    open_world = False
    lane = Lane.PRIORITY


class Cancelled(TypedDict):
    """The result of `cancel`: whether a command was running, and its action."""

    cancelled: bool
    action: NotRequired[str]


@attrs.frozen
class Cancel(Action, Returns[Cancelled]):
    """Abort the session's running command. Those that wait behind it go on."""

    action = "cancel"
    lane = Lane.PRIORITY
    id: str | int | None = attrs.field(
        default=None, metadata=doc("Abort only the command with this id, whether it runs or waits.")
    )


class DialogAnswered(Effects):
    """The result of `dialog`: the dialog, and the answer that it got."""

    accepted: bool
    answered: DialogInfo


@attrs.frozen
class Dialog(TabAction, Returns[DialogAnswered]):
    """Answer the open alert, confirm, prompt or beforeunload dialog."""

    action = "dialog"
    sets_off = Trigger.INPUT
    offer = Offer.CORE
    lane = Lane.PRIORITY
    accept: bool = attrs.field(metadata=doc("True for OK, false for Cancel."))
    prompt_text: str | None = attrs.field(
        default=None, repr=False, metadata=doc("The answer to a prompt; by default the one it offers.") | SECRET
    )


class DialogState(TypedDict):
    """The result of `dialog_status`: the open dialog, if there is one."""

    open: bool
    dialog: DialogInfo | None


@attrs.frozen
class DialogStatus(TabAction, Returns[DialogState]):
    """Tell whether a dialog is open, and what it says."""

    action = "dialog_status"
    read_only = True
    lane = Lane.PRIORITY


class Helped(TypedDict):
    """The result of `ask_human`: whether a person has handed the session back, and the link for that person."""

    done: bool
    url: str


@attrs.frozen
class AskHuman(Action, Returns[Helped]):
    """Ask a person for help, as at a captcha. If not `done`, give your user `url`, and repeat the call to wait."""

    action = "ask_human"
    offer = Offer.USUAL
    contents: ClassVar = {"url": Content.SECRET}
    message: str = attrs.field(validator=not_blank, metadata=doc("What the person should do."))

    def __attrs_post_init__(self) -> None:
        if len(self.message) > _MESSAGE_CHARS:
            raise ValueError(f"`message` must have at most {_MESSAGE_CHARS} characters")


# Besides `ask_human`, `cancel` and `close_session`, the actions that work while a person holds the session.
WHILE_PAUSED = (ListTabs, DialogStatus)


class HelpState(TypedDict):
    """The message with which a session waits for a person, and whether one holds it."""

    help: NotRequired[str]
    paused: NotRequired[bool]


class RunningCommand(TypedDict):
    """The command that a session is running, and the time that it has left."""

    id: str | int
    action: str
    timeoutMs: int
    remainingMs: int


class SessionInfo(HelpState):
    """One session's tabs and commands."""

    session: str
    browser: str
    tabs: list[str]
    currentTab: str | None
    running: RunningCommand | None
    queued: int
    idleMs: int


class SessionList(TypedDict):
    """The result of `list_sessions`."""

    sessions: list[SessionInfo]


@attrs.frozen
class ListSessions(Action, Returns[SessionList]):
    """List every session with its browser, tabs, queue and idle time."""

    action = "list_sessions"
    open_world = False
    alias = "sessions"
    read_only = True
    lane = Lane.RUNTIME


class BrowserInfo(TypedDict):
    """One browser's kind and the state of its connection."""

    name: str
    kind: str
    connected: bool
    version: str | None
    pid: int | None
    groups: bool
    sessions: int
    problem: str | None


class SecretInfo(TypedDict):
    """One secret that `fill` can type, without its value."""

    name: str
    origins: list[str]
    totp: bool


class RuntimeState(TypedDict):
    """The result of `status`: the browsers, and the settings that a client needs to know."""

    browsers: list[BrowserInfo]
    allowedHosts: list[str]
    artifacts: str
    # The profile, the trace and the settings file, which no model may read or write.
    privatePaths: list[str]
    secrets: list[SecretInfo]
    # Why the store of secrets cannot be read.
    secretsProblem: NotRequired[str]


@attrs.frozen
class Status(Action, Returns[RuntimeState]):
    """Show each browser: whether it is connected, and whether tab groups are on."""

    action = "status"
    open_world = False
    read_only = True
    lane = Lane.RUNTIME
