"""A tab's frame tree, kept from the events of its sessions: one for the tab, one per out-of-process frame."""

from __future__ import annotations

import time
from collections.abc import Callable

import attrs
import gevent

from ....protocol.budget import Budget
from ..interface import Frame, TabDriver, TabEvent
from .cdp import CdpSession, Params
from .streams import Streams

# With the frame's id added: frames that shared a world would get each other's wrappers, which fail `instanceof`.
WORLD = "tabwarden-"

_STREAMS = ("EventSource", "Media", "WebSocket")
# A page can ask for a navigation that the browser then never begins.
_STARTS_WITHIN_S = 0.5


@attrs.define(eq=False)
class ChromeFrame(Frame):
    """A frame, with the CDP session that reaches it and the state of its navigation."""

    session: CdpSession = attrs.field(kw_only=True)
    # Our page script in the current document, and what it has been told.
    entry: str | None = None
    context: int = 0
    page_document: str | None = None
    page_window: str | None = None
    # The request of the navigation that is under way.
    loader: str | None = None
    # The outcome of that navigation's request.
    answer: int | None = None
    failure: str = ""
    # The last request for a document that was a POST, after any redirects.
    post: str | None = None
    # How often the frame has navigated, within a document too.
    moves: int = 0
    # Our isolated world, where Chrome has made it unasked.
    world: int | None = None
    page_world: int | None = None
    # The session that gives each of its new documents the page script.
    has_script_from: CdpSession | None = None
    revealed: set[object] = attrs.field(factory=set)

    def new_document(self) -> None:
        self.document += 1
        self.forget_handles()

    def forget_handles(self) -> None:
        self.entry = self.page_document = self.page_window = self.world = None
        self.listens_widely = True
        self.revealed = set()

    def own_world(self, budget: Budget) -> int:
        """Return the id of our isolated world in the frame's document, which is made if need be."""
        wanted = {"frameId": self.id, "worldName": WORLD + self.id}
        return self.world or int(self.session.call("Page.createIsolatedWorld", wanted, budget)["executionContextId"])

    @property
    def root(self) -> ChromeFrame:
        """The outermost frame of its session. That frame's id is the session's target id."""
        parent = self.parent
        return parent.root if isinstance(parent, ChromeFrame) and parent.session is self.session else self


def chrome(frame: Frame) -> ChromeFrame:
    assert isinstance(frame, ChromeFrame)
    return frame


class FrameTree:
    """The event handlers that keep one tab's frames and open requests up to date."""

    def __init__(self, tab: TabDriver) -> None:
        self._tab = tab
        self._frames = tab.frames
        # Request ids, with their frames, when they began, and their URLs.
        self._requests: dict[str, tuple[str | None, float, str]] = {}
        self.streams = Streams(tab.frames, self._root_of)
        self._quiet_since = time.monotonic()
        self.handlers: dict[str, Callable[[CdpSession, Params], object]] = {
            "Page.frameAttached": lambda session, p: self.add(session, p["frameId"], p["parentFrameId"]),
            "Page.frameDetached": self._detached,
            "Page.frameNavigated": lambda session, p: self._navigated(session, p["frame"]),
            "Page.navigatedWithinDocument": self._moved,
            "Page.frameRequestedNavigation": self._requested,
            "Page.frameStartedNavigating": self._started,
            "Page.frameStoppedLoading": self._stopped,
            "Page.lifecycleEvent": self._lifecycle,
            "Network.requestWillBeSent": self._request_began,
            "Runtime.executionContextCreated": self._world_made,
            "Network.responseReceived": self._answered,
            "Network.loadingFinished": self._request_ended,
            "Network.loadingFailed": self._request_failed,
            **self.streams.handlers,
        }

    def _root_of(self, session: CdpSession) -> Frame:
        return next(
            (chrome(each).root for each in self._frames.values() if chrome(each).session is session), self._tab.main
        )

    def add(self, session: CdpSession, frame_id: str, parent_id: str | None) -> ChromeFrame | None:
        """Add a frame, or move a known one to `session`: it keeps its identity when it changes process."""
        if frame_id not in self._frames:
            if parent_id not in self._frames:
                return None
            self._frames[frame_id] = ChromeFrame(frame_id, self._frames[parent_id], session=session)
        frame = chrome(self._frames[frame_id])
        if frame.session is not session:
            frame.session = session
            frame.new_document()
        return frame

    def load(self, session: CdpSession, tree: Params) -> None:
        info = tree["frame"]
        if frame := self.add(session, info["id"], info.get("parentId")):
            frame.url, frame.name = info["url"] + info.get("urlFragment", ""), info.get("name", "")
            if frame.navigating == frame.url:
                self._gave_up(frame)
        for child in tree.get("childFrames", ()):
            self.load(session, child)

    def drop_children(self, frame: Frame) -> None:
        for child in self._tab.children(frame):
            self._drop(child)

    def _drop(self, frame: Frame) -> None:
        self.drop_children(frame)
        self._forget_requests(frame)
        del self._frames[frame.id]
        chrome(frame).new_document()

    def _detached(self, _session: CdpSession, params: Params) -> None:
        if params.get("reason") != "swap" and (frame := self._frames.get(params["frameId"])):
            self._drop(frame)

    def _navigated(self, session: CdpSession, info: Params) -> None:
        if frame := self.add(session, info["id"], info.get("parentId")):
            self.drop_children(frame)
            self._forget_requests(frame)
            frame.new_document()
            frame.url = info.get("unreachableUrl") or info["url"] + info.get("urlFragment", "")
            frame.name, frame.navigating, frame.parsing = info.get("name", ""), None, True
            frame.status, frame.answer, frame.loading = frame.answer, None, True
            frame.posted = frame.post == info["loaderId"]
            frame.moves += 1
            self._tab.emit(TabEvent.NAVIGATED, frame)

    def _world_made(self, session: CdpSession, params: Params) -> None:
        context = params["context"]
        frame = self._frames.get(context.get("auxData", {}).get("frameId"))
        if frame and context["name"] == WORLD + frame.id and chrome(frame).session is session:
            chrome(frame).world = context["id"]
        elif frame and context["auxData"].get("isDefault") and chrome(frame).session is session:
            chrome(frame).page_world = context["id"]

    def _answered(self, _session: CdpSession, params: Params) -> None:
        self.streams.request_answered(params)
        if params["requestId"] == params["loaderId"] and (frame := self._frames.get(params.get("frameId", ""))):
            chrome(frame).answer = params["response"]["status"]

    def _moved(self, _session: CdpSession, params: Params) -> None:
        if frame := self._frames.get(params["frameId"]):
            frame.url = params["url"]
            # A page's own `replaceState` does not end a navigation that is under way.
            chrome(frame).moves += frame.navigating in (None, frame.url)
            if frame.navigating == frame.url:
                frame.navigating = None
            self._tab.emit(TabEvent.NAVIGATED, frame)

    def _requested(self, _session: CdpSession, params: Params) -> None:
        if params["disposition"] == "currentTab":
            self.expect(params)

    def expect(self, params: Params) -> None:
        self._started(None, params)
        gevent.spawn_later(_STARTS_WITHIN_S, self._never_started, params)

    def _never_started(self, params: Params) -> None:
        frame = self._frames.get(params["frameId"])
        if frame and frame.navigating == params["url"] and chrome(frame).loader is None:
            self._gave_up(frame)

    def _gave_up(self, frame: Frame) -> None:
        if frame.navigating is not None:
            frame.navigating = None
            self._tab.emit(TabEvent.NOT_NAVIGATING, frame)

    def _started(self, _session: CdpSession | None, params: Params) -> None:
        frame = self._frames.get(params["frameId"])
        same_document = params.get("navigationType", "").lower().endswith("samedocument")
        if frame and not same_document and not params["url"].startswith("javascript:"):
            frame.navigating, chrome(frame).loader = params["url"], params.get("loaderId")
            self._tab.emit(TabEvent.NAVIGATING, frame)

    def _stopped(self, _session: CdpSession, params: Params) -> None:
        if frame := self._frames.get(params["frameId"]):
            frame.parsing = frame.loading = False
            self._tab.emit(TabEvent.LOADED)
            if chrome(frame).loader is not None:
                self._gave_up(frame)

    def _lifecycle(self, _session: CdpSession, params: Params) -> None:
        if params["name"] in ("DOMContentLoaded", "load") and (frame := self._frames.get(params["frameId"])):
            frame.parsing, frame.loading = False, frame.loading and params["name"] != "load"
            self._tab.emit(TabEvent.LOADED)

    def _request_began(self, _session: CdpSession, params: Params) -> None:
        if params.get("type") == "Document" and (frame := self._frames.get(params.get("frameId", ""))):
            chrome(frame).post = params["loaderId"] if params["request"]["method"] == "POST" else None
        self.streams.request_began(params)
        # A stream never ends, and a worker's script ends in a session that is not ours.
        # Nor does a page wait for what the browser fetches by itself, such as its icon.
        is_browsers = params.get("type") == "Other" and params["initiator"]["type"] == "other"
        if params.get("type") not in _STREAMS and params.get("loaderId") and not is_browsers:
            self._requests[params["requestId"]] = params.get("frameId"), time.monotonic(), params["request"]["url"]

    def _request_failed(self, session: CdpSession, params: Params) -> None:
        for frame in map(chrome, self._frames.values() if params.get("type") == "Document" else ()):
            if frame.loader == params["requestId"]:
                frame.failure = params["errorText"]
                # A download or a 204 leaves the document in place. Any other failure brings an error page.
                if params.get("canceled"):
                    self._gave_up(frame)
        self._request_ended(session, params)

    def _request_ended(self, _session: CdpSession, params: Params) -> None:
        self.streams.request_ended(params)
        if params["requestId"] in self._requests:
            del self._requests[params["requestId"]]
            self._quiet_since = time.monotonic()

    def _forget_requests(self, frame: Frame) -> None:
        for request in [request for request, (owner, *_) in self._requests.items() if owner == frame.id]:
            del self._requests[request]
            self._quiet_since = time.monotonic()

    def open_requests(self, since: float) -> list[str]:
        return [url for _, began, url in self._requests.values() if began >= since]

    def network_quiet_ms(self, since: float) -> float:
        if any(began >= since for _, began, _ in self._requests.values()):
            return 0
        return (time.monotonic() - self._quiet_since) * 1000
