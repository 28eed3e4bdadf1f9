"""The narrow interface between actions and a browser.

Actions are written once, against these classes and the page scripts. A method that takes a budget may
wait, and raises `Interrupted` when the budget ends; no other method blocks. Listeners run in the link's
reader, so they must not block either.
"""

from __future__ import annotations

import abc
import enum
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, TypeVar, cast

import attrs
from gevent.lock import Semaphore

from ...protocol.budget import Budget
from ...protocol.catalogue.options import SessionOptions
from ...protocol.catalogue.results import DialogInfo
from ...protocol.faults import Unsupported
from ..core.future import Future
from ..page_script.call import PageCall
from ..services.conditions import Conditions
from ..services.request_filters import RequestFilter
from .capabilities import Capabilities
from .live_picture import Screencast
from .storage import TabStorage

T = TypeVar("T")

# The session's next ref number, and the highest that this frame is known to have issued.
Numbering = tuple[int, int]

KeyVerb = Literal["press", "down", "up", "type"]

_DIALOG_CHARS = 4000


class DocumentGone(Exception):
    """The frame's document went away during a call. The frame may have a new one."""


class BecameDownload(Exception):
    """A navigation's URL turned out to be a file. The page stays as it was."""


class CannotAttach(Exception):
    """The private connection could not reach the page. The code has not been sent."""


class TabEvent(enum.Enum):
    """Something that has happened in a tab, as its listeners are told."""

    DIALOG = enum.auto()
    DIALOG_CLOSED = enum.auto()
    # Another tab of the session has opened a dialog. If they share a renderer, that blocks this tab too.
    SIBLING_DIALOG = enum.auto()
    NAVIGATING = enum.auto()
    NOT_NAVIGATING = enum.auto()
    NAVIGATED = enum.auto()
    POPUP = enum.auto()
    DOWNLOAD = enum.auto()
    # Its detail is whether the chooser takes several files.
    FILE_CHOOSER = enum.auto()
    # Its detail is the text and the markup.
    COPIED = enum.auto()
    # A script that may read the clipboard wants to. The detail is a function that takes the text.
    CLIPBOARD_ASKED = enum.auto()
    LOADED = enum.auto()
    CRASHED = enum.auto()
    CLOSED = enum.auto()


@attrs.define(eq=False)
class Frame:
    """One frame of a tab. Its attributes follow the browser's events."""

    id: str
    parent: Frame | None
    url: str = ""
    name: str = ""
    # Counts this frame's documents.
    document: int = 0
    # The URL that it is on its way to.
    navigating: str | None = None
    # Between a document's arrival and the end of its markup.
    parsing: bool = False
    # Until its `load` event.
    loading: bool = False
    # The HTTP status that its document came with.
    status: int | None = None
    # Whether its document is the answer to a POST, which a reload would send again.
    posted: bool = False
    # Unless `reveal` has found otherwise, its window or a framework's root may listen for every press.
    listens_widely: bool = True


@attrs.frozen
class TabSetup:
    """What a tab is given when it is taken. `owner` stands for its session."""

    owner: object
    options: SessionOptions
    filters: Sequence[RequestFilter]
    borrowed: bool = False
    conditions: Conditions = attrs.field(factory=Conditions)


@attrs.frozen
class TabSummary:
    """What the browser knows of a tab without asking its page."""

    id: str
    url: str
    title: str


@attrs.frozen
class MouseStep:
    """One event of the mouse, at a point of the tab's viewport."""

    kind: Literal["move", "down", "up", "wheel"]
    x: float
    y: float
    button: str = "left"
    count: int = 1
    delta: tuple[float, float] = (0, 0)
    # The child frame that is meant, and where its origin is, for a browser that does not route input there itself.
    inside: tuple[Frame, float, float] | None = None


# An AxNode's fields, in their order. A tree has a great many, and the garbage collector skips plain tuples.
AxRow = tuple[str, str, str, tuple[str, ...], int | None, tuple[str, ...]]


@attrs.frozen
class AxNode:
    """A view of one node of the browser's accessibility tree."""

    role: str
    name: str
    value: str
    states: tuple[str, ...]
    node_id: int | None
    _child_ids: tuple[str, ...]
    _rows: dict[str, AxRow] = attrs.field(repr=False)

    @property
    def children(self) -> Iterator[AxNode]:
        return (AxNode(*self._rows[key], self._rows) for key in self._child_ids if key in self._rows)


class Evaluator(abc.ABC):
    """A private connection to one tab, which shares no queue with anything else."""

    @abc.abstractmethod
    def run(self, function: str, frame: Frame, node_id: int | None, budget: Budget) -> Any:
        """Call `function` in the page's own world, with the node if there is one."""

    @abc.abstractmethod
    def close(self) -> None: ...


class TabDriver(abc.ABC):
    """The driver of one held tab. Its attributes follow the browser's events, and only it writes them."""

    capabilities: Capabilities
    storage: TabStorage
    # What `evaluate` reports that it ran on.
    engine: Literal["cdp", "bidi"] = "cdp"
    # Whether its mouse can finish a drag that the browser itself runs.
    drops_natively = True
    # Whether it can stop a running script, without discarding the page.
    stops_scripts = True
    # Whether it leaves frames that are out of view undrawn, even for a screenshot.
    culls_frames = False
    # Whether it can reload the answer to a form without a prompt of its own, which nobody could answer.
    reposts = True
    # Whether its pages copy to their session's clipboard, and not to the browser's.
    keeps_clipboard = False
    # Without one, the live view takes screenshots.
    screencast: Screencast | None = None

    def __init__(self, tab_id: str, main: Frame) -> None:
        self.id = tab_id
        self.main = main
        self.frames: dict[str, Frame] = {main.id: main}
        self.dialog: DialogInfo | None = None
        # Set while the dialog is our own question. It is what accepting does.
        self._on_accept: Callable[[Budget], object] | None = None
        # The page has asked for a tab that has not come yet.
        self.expects_popup = False
        self.opener: TabDriver | None = None
        # What its pages were denied. A job takes these to report them.
        self.denied: set[str] = set()
        # How many jobs are running. The tab stays awake for as long as one does.
        self.jobs = 0
        self.crashed = False
        self.closed = False
        self.listeners: list[Callable[[TabEvent, Any], object]] = []
        # Settles at the next event.
        self.changed: Future[None] = Future()

    def emit(self, event: TabEvent, detail: Any = None) -> None:
        if event is TabEvent.NAVIGATED and detail is self.main and self._on_accept:
            self.close_dialog(accepted=False)
        for listener in tuple(self.listeners):
            listener(event, detail)
        self.wake_waiters()

    def wake_waiters(self) -> None:
        changed, self.changed = self.changed, Future()
        changed.set()

    def open_dialog(self, kind: Any, message: str, default: str) -> None:
        self._on_accept = None
        self.dialog = {"tabId": self.id, "type": kind, "message": message[:_DIALOG_CHARS]}
        if kind == "prompt":
            self.dialog["defaultPrompt"] = default[:_DIALOG_CHARS]
        self.emit(TabEvent.DIALOG, self.dialog)

    def confirm(self, message: str, on_accept: Callable[[Budget], object]) -> None:
        """Open a dialog that asks what a browser would ask its user."""
        self.open_dialog("confirm", message, "")
        self._on_accept = on_accept

    def answer_dialog(self, accept: bool, text: str | None, budget: Budget) -> None:
        if (on_accept := self._on_accept) is None:
            return self.answer_page_dialog(accept, text, budget)
        self.close_dialog(accepted=accept)
        if accept:
            on_accept(budget)

    def close_dialog(self, *, accepted: bool) -> None:
        self._on_accept = None
        if self.dialog is not None:
            if self.dialog["type"] == "beforeunload" and not accepted:
                self.main.navigating = None
            self.dialog = None
            self.emit(TabEvent.DIALOG_CLOSED)

    def children(self, frame: Frame) -> list[Frame]:
        return [other for other in self.frames.values() if other.parent is frame]

    def until(self, condition: Callable[[], object], budget: Budget) -> bool:
        """Wait for the tab's events to make a condition true. Returns False if the budget ends first."""
        while not condition():
            if not self.changed.wait_done(budget):
                return False
        return True

    # Page scripts

    def run_call(self, frame: Frame, call: PageCall[T], budget: Budget) -> T:
        """Make a call that gives out no refs and refuses nothing. An action uses its TabContext instead."""
        return cast(T, self.call(frame, call.name, call.args, None, budget).get("value"))

    def post_call(self, frame: Frame, call: PageCall[object]) -> None:
        self.post(frame, call.name, *call.args)

    @abc.abstractmethod
    def call(self, frame: Frame, name: str, args: Sequence[Any], numbering: Numbering | None, budget: Budget) -> Any:
        """Call `entry.call` in the frame's isolated world."""

    @abc.abstractmethod
    def post(self, frame: Frame, name: str, *args: Any) -> None:
        """Queue a call behind whatever the frame is running."""

    @abc.abstractmethod
    def reveal(self, frame: Frame, shared: dict[Any, Any], budget: Budget) -> None:
        """Tell the page script what it cannot see: closed shadow roots, listeners and its frames' ids.

        Calls that are part of one reading pass the same `shared`, at first empty, and may run at once.
        """

    @abc.abstractmethod
    def reveal_frames(self, frame: Frame, budget: Budget) -> None:
        """Tell the page script only its frames' ids."""

    def hears_press(self, frame: Frame, x: float, y: float, budget: Budget) -> bool:
        """Tell whether the page listens for a press at a point of the frame, as far as the browser shows that."""
        return False

    def name_frames(self, budget: Budget) -> None:  # noqa: B027
        """Bring the frames' names up to date, where no event tells them."""

    @abc.abstractmethod
    def node_id(self, frame: Frame, ref: int, budget: Budget) -> int | None:
        """Return the browser's id for a ref's element, or with 0 for the document."""

    @abc.abstractmethod
    def refs_for(self, frame: Frame, node_ids: Sequence[int], numbering: Numbering, budget: Budget) -> Any:
        """Give nodes their refs. It answers as `call` does, with each node's ref number or None as the value."""

    @abc.abstractmethod
    def ax_tree(self, frame: Frame, node_id: int | None, budget: Budget) -> AxNode: ...

    # The caller's scripts

    @abc.abstractmethod
    def evaluator(self) -> Evaluator: ...

    @abc.abstractmethod
    def evaluate_by_library(self, function: str, frame: Frame, key: str | None, budget: Budget) -> Any:
        """Run a script by the fallback. `key` names the event with which the page script has offered an element."""

    # Recovery

    @abc.abstractmethod
    def probe(self, frame: Frame) -> Future[Any]:
        """Settles once the frame's thread is free."""

    @abc.abstractmethod
    def ping_browser(self) -> Future[Any]:
        """Settles once the browser has answered, whatever the page is doing."""

    def watch_scripts(self, frame: Frame, on: bool) -> None:  # noqa: B027
        """Be ready to tell a caller's script from the page's own. It takes effect once the frame's thread is free."""

    @abc.abstractmethod
    def stop_script(self, frame: Frame, *, callers_only: bool) -> Future[bool]:
        """Stop the script that the frame is running, and never another session's. Settles with whether it did."""

    def stopper_of_earlier_scripts(self, frame: Frame) -> Callable[[], object]:
        """Return a function that stops a caller's script, unless another has begun since this call."""
        return lambda: None

    def shares_renderer(self) -> bool:
        """Whether another session has a document in the main frame's process."""
        return False

    def input_gaps(self) -> int:
        """Count the moments so far in which the browser dropped input, because a script was being stopped."""
        return 0

    def siblings(self) -> list[TabDriver]:
        """Return the session's other tabs, in a browser where one of those can block this one."""
        return []

    @abc.abstractmethod
    def replace_renderer(self, budget: Budget) -> None:
        """Discard the page, keeping the tab. It may take tabs of the same process with it."""

    @abc.abstractmethod
    def answer_page_dialog(self, accept: bool, text: str | None, budget: Budget) -> None: ...

    # Navigation, input and pixels

    @abc.abstractmethod
    def navigate(self, url: str, budget: Budget) -> None:
        """Load a URL, and return once its document has arrived. Raises NavigationFailed or BecameDownload."""

    @abc.abstractmethod
    def title(self, budget: Budget) -> str: ...

    @abc.abstractmethod
    def stop_loading(self) -> None: ...

    @abc.abstractmethod
    def network_quiet_ms(self, since: float = 0) -> float:
        """Tell for how long no request that began after that monotonic time has been in flight."""

    @abc.abstractmethod
    def open_requests(self, since: float) -> list[str]:
        """List the URLs of the requests in flight that began after that monotonic time."""

    def awaited_streams(self, since: float) -> list[tuple[str, str]]:
        """List the kind and URL of each WebSocket or event stream that owes an answer since that monotonic time."""
        return []

    def note_input(self, *, ended: bool) -> None:  # noqa: B027
        """Learn that an action begins or has ended, to tell the messages that it causes from heartbeats."""

    @abc.abstractmethod
    def mouse(self, steps: Sequence[MouseStep], modifiers: Sequence[str], budget: Budget) -> None: ...

    @abc.abstractmethod
    def insert_text(self, text: str, budget: Budget) -> None: ...

    @abc.abstractmethod
    def key(self, verb: KeyVerb, strokes: Sequence[Sequence[str]], budget: Budget) -> None:
        """Send each stroke in turn: a chord's keys, or for `type` one character. An abort stops between them."""

    @abc.abstractmethod
    def screenshot(
        self,
        image_format: str,
        quality: int | None,
        clip: dict[str, float] | None,
        beyond: bool,
        budget: Budget,
    ) -> str:
        """Take a picture, in base64.

        `clip` is in the page's coordinates, and `beyond` says that it leaves the viewport.
        """

    def stretch(self, height: int | None, budget: Budget) -> None:  # noqa: B027
        """Make the viewport this tall, or with None as it was, if frames are culled. The page learns it later."""

    # Life

    @abc.abstractmethod
    def keep_awake(self) -> None:
        """Draw at full speed for a while, even in the background."""

    @abc.abstractmethod
    def configure(self, options: SessionOptions, budget: Budget) -> None: ...

    @abc.abstractmethod
    def close(self, *, ask: bool) -> None:
        """Begin to close. With `ask`, the page may open a beforeunload dialog instead."""

    @abc.abstractmethod
    def release(self) -> None:
        """Let go, and leave the tab as it would be without us."""


@attrs.frozen
class BrowserEvents:
    """The callbacks by which a driver reports a popup, and the loss of its link."""

    on_popup: Callable[[TabDriver, TabDriver], object]
    on_disconnect: Callable[[Connected], object]


class Connected(abc.ABC):
    """What a connector gives: a browser, or a daemon that has one."""

    version: str
    has_groups: bool
    pid: int | None = None

    @abc.abstractmethod
    def close(self, budget: Budget) -> None:
        """Disconnect, and end the browser if we started it."""


class BrowserDriver(Connected):
    """The driver of one connected browser. It opens tabs, and tells what needs no page."""

    def check_options(self, options: SessionOptions) -> None:
        """Raise Unsupported for a session's option that this browser cannot honour."""

    def check_controls(self, what: str) -> None:
        """Raise Unsupported unless this browser's tabs have `controls`."""
        raise Unsupported(f"This browser cannot control its pages, which {what} needs. Use a managed Chrome.")

    def clock_library(self) -> str:
        """Return the script that fakes a page's time, if the tabs have `controls`. This blocks."""
        raise NotImplementedError

    @abc.abstractmethod
    def open_tab(self, setup: TabSetup, *, window: bool, budget: Budget) -> TabDriver:
        """Open a blank background tab. Isolated tabs of one owner share their cookies."""

    @abc.abstractmethod
    def attach_tab(self, tab_id: str, setup: TabSetup, budget: Budget) -> TabDriver: ...

    @abc.abstractmethod
    def forget_owner(self, owner: object, budget: Budget) -> None: ...

    @abc.abstractmethod
    def cookies(self, owner: object, budget: Budget) -> list[dict[str, Any]]:
        """List the cookies of an owner's isolated tabs, or with None the browser's own. It needs no tab."""

    @abc.abstractmethod
    def tabs(self, budget: Budget) -> dict[str, TabSummary]:
        """List every tab, held or not. It asks no page, so a hung one does not matter."""

    @abc.abstractmethod
    def front_tabs(self, budget: Budget, *, focused_window: bool = False) -> set[str]:
        """Return the active tab of each window, or of the last focused one where that can be told."""

    @abc.abstractmethod
    def group(self, tab_id: str, siblings: list[str], title: str, old_title: str) -> Future[bool]:
        """Put a tab in its siblings' collapsed group, or in a new one. Settles with whether it is."""

    def label(self, tab_id: str, session: str) -> None:
        """Tell the browser's user which session holds a tab, where there is a place for that."""


class Connector(abc.ABC):
    """The way to reach one named browser. It is used again after each loss of the link."""

    kind: str
    # Whether the browser is ours: commands wait for it to start, and its tabs end with it.
    managed: bool
    # Whether it is tried only when a session needs it.
    lazy = False
    # Its user must approve each attempt, and has not. A command then starts one, but does not wait for it.
    asks_its_user = False
    longest_pause_ms = 5000.0

    @functools.cached_property
    def in_use(self) -> Semaphore:
        """A lock that the one connection which uses this connector holds."""
        return Semaphore()

    @abc.abstractmethod
    def connect(self, events: BrowserEvents, /, budget: Budget) -> Connected:
        """Start or reach the browser. Raises BrowserOffline with the cause."""

    def close(self, budget: Budget) -> None:  # noqa: B027
        """Give back what outlives a connection, such as the profile."""
