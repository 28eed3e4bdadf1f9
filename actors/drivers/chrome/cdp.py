"""A link to Chrome over the DevTools Protocol (CDP), and the sessions that share it.

A `Link` owns one channel and the greenlet that reads it. The reader hands each message to the `CdpSession` whose id it
bears: a reply settles a future in that session's table, and an event goes to its `on_event`, which must not block.
Sessions form a tree under `Link.root`. When one ends, so do its children, and all their pending commands fail.

All of this state lives on the hub. A session belongs to whoever attached it, who sets `on_event` and detaches it.
Nothing here has a timeout: a caller waits for a reply under its own budget.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable
from typing import Any

import gevent
import orjson

from ....protocol.budget import Budget, Interrupted, Reason
from ....protocol.large import SLICE
from ....protocol.wire import decode_loosely
from ...core.future import Future
from ...core.pacing import from_json, pause
from ..interface import DocumentGone
from ..pending import PendingReplies, Reply
from ..transport.channel import Channel, Message, logging_bugs, read_all

Params = dict[str, Any]

# The extension's link adds two things to CDP. This is how its error ends for a command that `chrome.debugger` lacks.
NOT_AVAILABLE = "is not available through the extension"
# This event tells a control session that the real session behind it is new, and has none of its settings.
RENEWED = "Bridge.renewed"

# Chrome ends a session's messages with its 32-digit id, so they can be routed without being parsed.
_SESSION_KEY = b',"sessionId":"'
_REPLY = re.compile(rb'\{"id":(\d+),')
_GONE = (
    "Argument should belong to the same JavaScript world as target object",
    "Cannot find context with specified id",
    "Could not find object with given id",
    "Detached while handling command",
    "Execution context was destroyed",
    "Inspected target navigated or closed",
    "No frame for given id",
    "No frame with given id",
    "Not attached to an active page",
    "Promise was collected",
    "Session with given id not found",
)


class CdpError(Exception):
    """The error of a command that Chrome refused."""


class Gone(CdpError, DocumentGone):
    """The error of a command whose document has gone, or is just being replaced."""


class Detached(Gone):
    """The error of a command whose session has ended: its target closed, or we let go."""


def _error(message: str) -> CdpError:
    return (Gone if any(text in message for text in _GONE) else CdpError)(message)


def in_context(context: str | None) -> Params:
    """Return the parameter that names a browser context. The default one, None, needs none."""
    return {"browserContextId": context} if context else {}


def auto_attach(*kinds: str) -> Params:
    """Return the parameters of `Target.setAutoAttach` for targets of these types, which wait until we let them run."""
    wanted = [{"type": kind} for kind in kinds]
    return {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True, "filter": wanted}


def remove_script(session: CdpSession, added: Future[Any]) -> None:
    """Undo `Page.addScriptToEvaluateOnNewDocument`, as soon as its reply has told the script's id."""
    added.when_done(lambda: added.error or session.send("Page.removeScriptToEvaluateOnNewDocument", added.result()))


def session_of(raw: Message) -> str | None:
    return raw[-34:-2].decode() if raw[-48:-34] == _SESSION_KEY and raw[-2:] == b'"}' else None


class CdpSession:
    """One CDP session, on the browser or on a target, with its own table of pending replies."""

    def __init__(self, link: Link, session_id: str | None, parent: CdpSession | None) -> None:
        self.link = link
        self.id = session_id
        self.parent = parent
        self.children: set[CdpSession] = set()
        self.on_event: Callable[[str, Params], object] = lambda _method, _params: None
        # Fails when the session ends.
        self.ended: Future[None] = Future()
        # A reply's `about` is the path of the part that stays undecoded if it is large.
        self._pending = PendingReplies()
        # Messages that wait behind a large one, which is being decoded.
        self._backlog: deque[Message] = deque()

    def send(self, method: str, params: Params | None = None) -> Future[Any]:
        """Send a command without waiting, and return the future of its result."""
        reply = self._pending.expect()
        if self.ended.error is not None:
            reply.fail(self.ended.error)
            return reply
        message: Params = {"id": reply.id, "method": method, "params": params or {}}
        if self.id is not None:
            message["sessionId"] = self.id
        self.link.channel.send(orjson.dumps(message))
        return reply

    def call(self, method: str, params: Params | None, budget: Budget, keep: tuple[str, ...] | None = None) -> Any:
        """Send a command and wait. If the result's part at the path `keep` is large, it comes as a JsonText."""
        # Nothing is sent for a command that has been answered.
        budget.check()
        reply = self.send(method, params)
        if keep is not None and isinstance(reply, Reply):
            reply.about = ("result", *keep)
        return reply.wait(budget)

    def attach(self, target_id: str | None, budget: Budget) -> CdpSession:
        """Open a new session on a target, or with None on the browser."""
        budget.check()
        if target_id is None:
            reply = self.send("Target.attachToBrowserTarget")
        else:
            reply = self.send("Target.attachToTarget", {"targetId": target_id, "flatten": True})
        try:
            return self.child(reply.wait(budget)["sessionId"])
        except BaseException:
            # A session that arrives after its caller has left would stay for good.
            reply.when_done(lambda: None if reply.error else self.child(reply.result()["sessionId"]).detach())
            raise

    def child(self, session_id: str) -> CdpSession:
        if session_id not in self.link.sessions:
            self.link.sessions[session_id] = CdpSession(self.link, session_id, self)
            self.children.add(self.link.sessions[session_id])
        return self.link.sessions[session_id]

    def detach(self) -> None:
        if self.parent is None:
            self.link.channel.close()
        elif not self.ended.done:
            self.parent.send("Target.detachFromTarget", {"sessionId": self.id})
        self.end(Detached("detached"))

    def fail_pending(self, error: Exception) -> None:
        self._pending.fail(error)

    def end(self, error: Exception) -> None:
        self.link.sessions.pop(self.id, None)
        if self.parent is not None:
            self.parent.children.discard(self)
        self.ended.fail(error)
        for child in tuple(self.children):
            child.end(error)
        self.fail_pending(error)

    def take(self, raw: Message) -> None:
        """Handle a message in its turn. A large one holds up this session alone, and not the link."""
        if not self._backlog and len(raw) <= SLICE:
            return self.receive(decode_loosely(raw))
        self._backlog.append(raw)
        if len(self._backlog) == 1:
            gevent.spawn(self._take_backlog)

    def _take_backlog(self) -> None:
        while self._backlog:
            raw = self._backlog[0]
            serial = _REPLY.match(raw)
            waiting = self._pending.get(int(serial[1])) if serial else None
            with logging_bugs():
                self.receive(from_json(raw, waiting.about if waiting and waiting.about else ()))
            self._backlog.popleft()
            pause()

    def receive(self, message: Params) -> None:
        if "id" in message:
            if (reply := self._pending.get(message["id"])) is None:
                return
            if "error" in message:
                reply.fail(_error(message["error"]["message"]))
            else:
                reply.set(message["result"])
            return
        method, params = message["method"], message.get("params", {})
        if method == "Target.detachedFromTarget" and params["sessionId"] in self.link.sessions:
            self.link.sessions[params["sessionId"]].end(Detached("the target closed"))
        self.on_event(method, params)


class Link:
    """A connection to Chrome, read by its own greenlet. Messages of sessions that are not ours go to `foreign`."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.root = CdpSession(self, None, None)
        self.sessions: dict[str | None, CdpSession] = {None: self.root}
        self.foreign: Callable[[str, Message], object] = lambda _session, _raw: None
        lost = Interrupted(Reason.BROWSER_DISCONNECTED)
        self.reader = gevent.spawn(read_all, channel, self._route, lambda: self.root.end(lost))

    def _route(self, raw: Message) -> None:
        session_id = session_of(raw)
        if session := self.sessions.get(session_id) if session_id else None:
            return session.take(raw)
        if session_id is None:
            # It is the browser's own, or a proxy has written it anew.
            message = from_json(raw)
            session_id = message.get("sessionId")
            if session := self.sessions.get(session_id):
                return session.receive(message)
        self.foreign(str(session_id), raw)
