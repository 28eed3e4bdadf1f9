"""An adapter that makes the extension's socket look like a browser's CDP link, so the code above it stays the same.

`chrome.debugger` gives one real session per tab and none on the browser. So the browser's commands are answered here,
from the extension's own functions, and any number of made-up sessions on a tab share its real one. A target's first
session is its control session: only that one may change the real session's settings, and the two end together.

Commands come down from the `Link` through `send`. Replies and events come from the extension through `read`, and go up
through the queue behind `messages`. One `ExtensionCdp` owns the targets and sessions of one connection, on the hub.
"""

from __future__ import annotations

import contextlib
import secrets
from collections.abc import Iterator
from typing import Any

import attrs
import gevent
import gevent.queue
import orjson

from .....protocol.budget import Budget, Interrupted, Reason
from .....protocol.large import decode_texts
from .....protocol.wire import decode_loosely
from ....core.future import Future
from ....core.pacing import from_json, pause, to_json
from ...pending import PendingReplies
from ...transport.channel import Channel, read_all
from ..cdp import NOT_AVAILABLE, RENEWED, CdpError, Params

_CALL_MS = 20_000
# Only a target's first session, the control session, gets the events of these domains.
_CONTROL_ONLY = ("Fetch.", "Target.", "Input.", "Debugger.")


@attrs.define(eq=False)
class _Target:
    """A tab or an out-of-process frame, with the real session that it has."""

    info: Params
    tab: str
    child: str | None
    parent: _Target | None = None
    sessions: list[str] = attrs.field(factory=list)
    # The sessions, besides the control session, that have asked to be attached to the target's frames.
    followers: list[str] = attrs.field(factory=list)
    contexts: dict[int, Params] = attrs.field(factory=dict)


class ExtensionCdp:
    """A `Channel` that speaks CDP to a `Link`, and the extension's own calls to its socket."""

    def __init__(self, socket: Channel) -> None:
        self._socket = socket
        self._inbox: gevent.queue.Queue[bytes | None] = gevent.queue.Queue()
        self._pending = PendingReplies()
        self._targets: dict[str, _Target] = {}
        # Each session's parent, and its target unless it is on the browser.
        self._sessions: dict[str, tuple[str | None, _Target | None]] = {}
        self._watcher: str | None = None
        self.ended: Future[None] = Future()

    def messages(self) -> Iterator[bytes]:
        return iter(self._inbox.get, None)

    def close(self) -> None:
        self._socket.close()
        self._inbox.put(None)
        self.ended.set()
        self._pending.close(Interrupted(Reason.BROWSER_DISCONNECTED))

    def ask(self, name: str, *args: Any) -> Future[Any]:
        """Call one of the extension's functions."""
        reply = self._pending.expect()
        if not reply.done:
            self._socket.send(orjson.dumps({"id": reply.id, "call": name, "args": args}))
        return reply

    def _up(self, session: str | None, message: Params) -> None:
        self._inbox.put(to_json(message | ({"sessionId": session} if session else {})))

    # From the link

    def send(self, raw: bytes) -> None:
        message = decode_loosely(raw)
        session, method, params = message.get("sessionId"), message["method"], message.get("params", {})
        reply: Future[Any] = Future()

        def answer() -> None:
            outcome = {"error": {"message": str(reply.error)}} if reply.error else {"result": reply.result() or {}}
            self._up(session, {"id": message["id"]} | outcome)

        def on_browser() -> None:
            try:
                reply.set(self._on_browser(session, method, params))
            except Exception as error:
                reply.fail(error)

        reply.when_done(answer)
        if session is not None and session not in self._sessions:
            reply.fail(CdpError("Session with given id not found"))
        elif session is not None and (target := self._sessions[session][1]):
            self._on_target(session, target, method, params, reply)
        else:
            gevent.spawn(on_browser)

    def _real(self, target: _Target, method: str, params: Params | None = None) -> Future[Any]:
        return self.ask("send", target.tab, target.child, method, params or {})

    def _on_target(self, session: str, target: _Target, method: str, params: Params, reply: Future[Any]) -> None:
        control = session == target.sessions[0]
        if method == "Target.getTargetInfo":
            reply.set({"targetInfo": target.info})
        elif method in ("Runtime.enable", "Target.setAutoAttach") and not control:
            # The answer waits for a round trip: the session must first have the frame tree that it has asked for.
            self._real(target, "Runtime.enable").when_done(lambda: self._catch_up(session, target, method, reply))
        elif method == "Target.detachFromTarget" and not control:
            self._end(params.get("sessionId", ""))
            reply.set()
        # These would undo the control session's settings, `allowed_hosts` among them.
        elif not control and (
            method in ("Runtime.runIfWaitingForDebugger", "Page.enable") or method.endswith(".disable")
        ):
            reply.set()
        elif not control and method.startswith("Fetch."):
            reply.fail(CdpError(f"{method} {NOT_AVAILABLE}"))
        else:
            reply.follow(self._real(target, method, params))

    def _catch_up(self, session: str, target: _Target, method: str, reply: Future[Any]) -> None:
        """Tell a session of the contexts or frames that exist already, as Chrome would tell a real one."""
        if method == "Runtime.enable":
            for context in target.contexts.values():
                self._up(session, {"method": "Runtime.executionContextCreated", "params": {"context": context}})
        elif session in target.sessions:
            target.followers.append(session)
            for child in self._children(target):
                self._open(session, child)
        reply.set()

    def _on_browser(self, session: str | None, method: str, params: Params) -> Params:
        def ask(name: str, *args: Any) -> Any:
            return decode_texts(self.ask(name, *args).wait(Budget(_CALL_MS)), pause)

        target_id = params.get("targetId", "")
        match method:
            case "Browser.getVersion":
                return dict(ask("version"))
            case "Target.attachToBrowserTarget":
                return {"sessionId": self._open(session, None)}
            case "Target.attachToTarget":
                target = self._targets.get(target_id) or self._add(ask("attach", target_id), target_id, None)
                return {"sessionId": self._open(session, target)}
            case "Target.detachFromTarget":
                found = self._targets.get(target_id)
                named = [name for name in (found.sessions if found else ()) if self._sessions[name][0] == session]
                for name in named or [params.get("sessionId", "")]:
                    self._end(name)
            case "Target.setAutoAttach":
                self._watcher = session
            case "Target.createTarget":
                return {"targetId": ask("open", bool(params.get("newWindow")))}
            case "Target.closeTarget":
                ask("close", target_id)
            case "Target.getTargets":
                return {"targetInfos": ask("list")}
            case "Target.getTargetInfo":
                infos = [info for info in ask("list") if info["targetId"] == target_id]
                if target_id and not infos:
                    raise CdpError("No target with given id found")
                return {"targetInfo": infos[0] if infos else {"type": "browser"}}
            case "Browser.setDownloadBehavior":
                pass
            case _:
                raise CdpError(f"{method} {NOT_AVAILABLE}")
        return {}

    # Sessions

    def _add(self, info: Params, tab: str, child: str | None, parent: _Target | None = None) -> _Target:
        target = self._targets[info["targetId"]] = _Target(info, tab, child, parent)
        return target

    def _children(self, target: _Target) -> list[_Target]:
        return [each for each in self._targets.values() if each.parent is target]

    def _renew(self, target: _Target) -> None:
        for session in [*target.sessions[1:], *(child.sessions[0] for child in self._children(target))]:
            self._end(session)
        target.contexts.clear()
        self._up(target.sessions[0], {"method": RENEWED, "params": {}})

    def _open(self, parent: str | None, target: _Target | None, *, waiting: bool = False) -> str:
        session = secrets.token_hex(16).upper()
        self._sessions[session] = parent, target
        if target is not None:
            target.sessions.append(session)
            params = {"sessionId": session, "targetInfo": target.info, "waitingForDebugger": waiting}
            self._up(parent, {"method": "Target.attachedToTarget", "params": params})
        return session

    def _end(self, session: str) -> None:
        if session not in self._sessions:
            return
        for child in [name for name, (parent, _) in self._sessions.items() if parent == session]:
            self._end(child)
        parent, target = self._sessions.pop(session)
        ended = {"sessionId": session} | ({"targetId": target.info["targetId"]} if target else {})
        self._up(parent, {"method": "Target.detachedFromTarget", "params": ended})
        if target is None:
            return
        control = session == target.sessions[0]
        target.sessions.remove(session)
        target.followers = [each for each in target.followers if each != session]
        # The real session lasts as long as the control session does.
        if control and self._targets.get(target.info["targetId"]) is target:
            del self._targets[target.info["targetId"]]
            for other in tuple(target.sessions):
                self._end(other)
            if target.child is None:
                self.ask("detach", target.tab)

    # From the extension

    def read(self) -> None:
        read_all(self._socket, lambda raw: self._take(from_json(raw, ("result",))), self.close)

    def _take(self, message: Params) -> None:
        if reply := self._pending.get(message.get("id")):
            reply.fail(CdpError(message["error"])) if "error" in message else reply.set(message.get("result"))
        elif "method" in message:
            key = message["tab"], message.get("child")
            if target := next((each for each in self._targets.values() if (each.tab, each.child) == key), None):
                self._on_event(target, message["method"], message.get("params") or {})
        elif "popup" in message:
            self._open(self._watcher, self._add(message["popup"], message["popup"]["targetId"], None))
        elif "detached" in message:
            with contextlib.suppress(KeyError, IndexError):
                self._end(self._targets[message["detached"]].sessions[0])
        elif message.get("renewed") in self._targets:
            self._renew(self._targets[message["renewed"]])
        elif "download" in message:
            if "frameId" in message["download"]:
                self._up(None, {"method": "Browser.downloadWillBegin", "params": message["download"]})
            self._up(None, {"method": "Browser.downloadProgress", "params": message["download"]})

    def _on_event(self, target: _Target, method: str, params: Params) -> None:
        if method == "Target.attachedToTarget":
            frame = self._add(params["targetInfo"], target.tab, params["sessionId"], target)
            for session in (target.sessions[0], *target.followers):
                self._open(session, frame, waiting=True)
        elif method == "Target.detachedFromTarget":
            for child in [each for each in self._targets.values() if each.child == params["sessionId"]]:
                self._end(child.sessions[0])
        else:
            if method == "Runtime.executionContextCreated":
                target.contexts[params["context"]["id"]] = params["context"]
            elif method == "Runtime.executionContextDestroyed":
                target.contexts.pop(params["executionContextId"], None)
            elif method == "Runtime.executionContextsCleared":
                target.contexts.clear()
            elif method == "Page.downloadWillBegin":
                self._up(None, {"method": "Browser.downloadWillBegin", "params": params})
            for session in target.sessions[: 1 if method.startswith(_CONTROL_ONLY) else None]:
                self._up(session, {"method": method, "params": params})
