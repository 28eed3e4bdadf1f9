"""The relay of the action `endpoint`. It shows a caller's own CDP client a browser that has only one cookie jar.

A command to a page passes through if it stays within that page. A command to the browser is looked up in a short
list, and is held to the jar and its targets. Anything else is refused, so what a later Chrome adds stays out.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any

import gevent
import orjson

from .....protocol.budget import Budget, Interrupted
from .....protocol.faults import Fault
from ....core.future import Future
from ....core.pacing import from_json, to_json
from ...transport.channel import Message
from ...transport.websocket_server import AcceptedSocket, MessageTooLarge
from ..cdp import CdpError, CdpSession, Link, Params
from ..raw import stays_in_tab
from .secret_server import SecretServer

_CLIENTS = 16
_MESSAGE_BYTES = 96 << 20
_COMMAND_MS = 60_000
# What clients need of a page, besides what the action `cdp` may send.
_FOR_PAGES = {"Target.setAutoAttach", "Page.navigateToHistoryEntry", "Inspector.enable", "Input.dispatchDragEvent"}
_FOR_PAGES |= {"DOM.setFileInputFiles"}
_WITH_URL = {"Page.navigate", "Network.loadNetworkResource", "Fetch.continueRequest", "Target.createTarget"}
_ON_JAR = {"Storage.getCookies", "Storage.setCookies", "Storage.clearCookies"}
_ON_JAR |= {"Browser.grantPermissions", "Browser.resetPermissions", "Browser.setPermission"}
_ON_TARGET = {"Target.attachToTarget", "Target.closeTarget", "Target.activateTarget", "Target.getTargetInfo"}
_ON_TARGET |= {"Browser.getWindowForTarget", "Browser.getVersion"}
# The session keeps its downloads and its windows' size, and the browser is not the client's to close.
_IGNORED = {"Browser.setDownloadBehavior", "Browser.setWindowBounds", "Browser.setContentsSize", "Browser.close"}
_IGNORED |= {"Runtime.runIfWaitingForDebugger"}


class Endpoint:
    """One session's CDP address. It ends with its session, or with the link to the browser."""

    def __init__(
        self,
        link: Link,
        context: str,
        open_tab: Callable[[Budget], str],
        check_url: Callable[[str], None],
        wake: Callable[[str], None],
    ) -> None:
        self.wake = wake
        self.link, self.context, self.open_tab, self.check_url = link, context, open_tab, check_url
        self.ended: Future[None] = Future()
        self._sockets: set[AcceptedSocket] = set()
        self._server = SecretServer(self._serve)
        self.url = self._server.url
        # A callback on the link would keep every endpoint that has ever been opened.
        self._life = Budget(1e12)
        gevent.spawn(self._end_with_link)

    def _end_with_link(self) -> None:
        self.link.root.ended.wait_done(self._life)
        self.close()

    def _serve(self, ws: AcceptedSocket) -> None:
        if self.ended.done or len(self._sockets) >= _CLIENTS:
            return
        ws.limit = _MESSAGE_BYTES
        self._sockets.add(ws)
        try:
            with contextlib.suppress(Interrupted, CdpError, MessageTooLarge):
                _Client(self, ws).serve()
        finally:
            self._sockets.discard(ws)

    def close(self) -> None:
        self.ended.set()
        self._server.close()
        for ws in self._sockets:
            ws.outbox.close()
        self._life.cancel()


class _PageSession(CdpSession):
    """A client's session on a page, a frame or a worker. Chrome's messages go to the client unparsed."""

    def __init__(self, client: _Client, session_id: str, parent: CdpSession, target: str) -> None:
        super().__init__(parent.link, session_id, parent)
        self.tab_id: str = parent.tab_id if isinstance(parent, _PageSession) else target
        self._client = client
        self.link.sessions[session_id] = self
        parent.children.add(self)

    def take(self, raw: Message) -> None:
        if raw.startswith(b'{"method":"Target.'):
            self.receive(orjson.loads(raw))
        else:
            self._client.ws.send(raw)

    def receive(self, message: Params) -> None:
        self._client.follow_sessions(self, message.get("method", ""), message.get("params", {}))
        self._client.ws.send(orjson.dumps(message))


class _Client:
    """One connection. It has a browser session of its own, whose end undoes all that the client has set up."""

    def __init__(self, endpoint: Endpoint, ws: AcceptedSocket) -> None:
        self._endpoint = endpoint
        self.ws = ws
        # The jar's targets, and the sessions that the client may use. Its first one has no id.
        self._targets: dict[str, Params] = {}
        self._sessions: dict[str | None, CdpSession] = {}
        self._attaching: dict[str, Future[Any]] = {}
        self._discovers = self._attaches = False

    def serve(self) -> None:
        budget = Budget(_COMMAND_MS)
        root = self._sessions[None] = self._endpoint.link.root.attach(None, budget)
        try:
            root.on_event = lambda method, params: self._on_browser_event(None, method, params)
            root.call("Target.setDiscoverTargets", {"discover": True}, budget)
            for raw in self.ws.messages():
                if (message := _command_in(raw)) is None:
                    return self.ws.close(1007)
                self._take(message)
        finally:
            for session in tuple(self._sessions.values()):
                if session.parent is root.parent:
                    session.detach()
        return None

    def _send(self, session_id: str | None, message: Params) -> None:
        self.ws.send(orjson.dumps(message | ({"sessionId": session_id} if session_id else {})))

    # From the browser

    def follow_sessions(self, parent: CdpSession, method: str, params: Params) -> None:
        if method == "Target.attachedToTarget":
            session = _PageSession(self, params["sessionId"], parent, params["targetInfo"]["targetId"])
            self._sessions[session.id] = session
            session.ended.when_done(lambda: self._sessions.pop(session.id, None))
        elif method == "Target.detachedFromTarget" and (gone := self._sessions.get(params["sessionId"])):
            gone.end(CdpError("the target closed"))

    def _on_browser_event(self, session_id: str | None, method: str, params: Params) -> None:
        info = params.get("targetInfo", {})
        target = info.get("targetId") or params.get("targetId")
        if info.get("browserContextId") == self._endpoint.context:
            self._targets[info["targetId"]] = info
        if method in ("Target.attachedToTarget", "Target.detachedFromTarget"):
            self.follow_sessions(self._sessions[session_id], method, params)
        elif target not in self._targets:
            return
        elif method == "Target.targetDestroyed":
            del self._targets[target]
            self._attaching.pop(target, None)
        if self._discovers or method.endswith("Target"):
            self._send(session_id, {"method": method, "params": params})
        if method == "Target.targetCreated":
            self._attach_pages()

    def _attach_pages(self) -> list[Future[Any]]:
        for target, info in self._targets.items() if self._attaches else ():
            if info["type"] == "page" and not info.get("subtype") and target not in self._attaching:
                params = {"targetId": target, "flatten": True}
                self._attaching[target] = self._sessions[None].send("Target.attachToTarget", params)
        return list(self._attaching.values())

    # From the client

    def _take(self, message: Params) -> None:
        session, method, params = self._sessions.get(message.get("sessionId")), message["method"], message["params"]
        try:
            if session is None:
                raise CdpError("Session with given id not found.")
            if method in _WITH_URL and params.get("url"):
                self._endpoint.check_url(str(params["url"]))
            if isinstance(session, _PageSession) and self._is_for_page(method, params):
                # A tab in the background draws nothing, and a screenshot or a click would wait for that.
                self._endpoint.wake(session.tab_id)
                self._endpoint.link.channel.send(to_json(message))
            else:
                gevent.spawn(self._answer, session, message)
        except (CdpError, Fault) as error:
            self._refuse(message, error)

    def _is_for_page(self, method: str, params: Params) -> bool:
        if method in ("Target.getTargetInfo", "Browser.getWindowForTarget"):
            return "targetId" not in params
        if method == "Target.detachFromTarget":
            # Chrome looks for it among this session's own children.
            return True
        if method == "Target.setAutoAttach" and params.get("flatten") is not True:
            return False
        return method in _FOR_PAGES or stays_in_tab(method, params)

    def _refuse(self, message: Params, error: Exception) -> None:
        text = error.message if isinstance(error, Fault) else str(error) or "The browser did not answer."
        self._send(message.get("sessionId"), {"id": message["id"], "error": {"code": -32000, "message": text}})

    def _answer(self, session: CdpSession, message: Params) -> None:
        browser = self._sessions[None] if isinstance(session, _PageSession) else session
        try:
            result = self._for_browser(browser, message["method"], message["params"], Budget(_COMMAND_MS))
        except (CdpError, Fault, Interrupted) as error:
            return self._refuse(message, error)
        self._send(message.get("sessionId"), {"id": message["id"], "result": result})
        if message["method"] == "Browser.close":
            self.ws.close()
        return None

    def _for_browser(self, browser: CdpSession, method: str, params: Params, budget: Budget) -> Any:
        if method in _ON_JAR:
            return browser.call(method, params | {"browserContextId": self._endpoint.context}, budget)
        if method in _ON_TARGET:
            if "targetId" in params and str(params["targetId"]) not in self._targets:
                raise CdpError("No target with given id found")
            flat = {"flatten": True} if method == "Target.attachToTarget" else {}
            return browser.call(method, params | flat, budget)
        match method:
            case "Target.getTargets":
                return {"targetInfos": list(self._targets.values())}
            case "Target.getBrowserContexts":
                return {"browserContextIds": []}
            case "Target.setDiscoverTargets":
                self._discovers = bool(params.get("discover"))
                for info in self._targets.values() if self._discovers else ():
                    self._send(None, {"method": "Target.targetCreated", "params": {"targetInfo": info}})
            case "Target.setAutoAttach":
                self._attaches = bool(params.get("autoAttach"))
                for attached in self._attach_pages():
                    attached.wait_done(budget)
            case "Target.detachFromTarget":
                session = self._sessions.get(str(params.get("sessionId")))
                if session is not None and not isinstance(session, _PageSession):
                    self._sessions.pop(session.id).detach()
                else:
                    return browser.call(method, {"sessionId": params.get("sessionId")}, budget)
            case "Target.attachToBrowserTarget":
                more = self._endpoint.link.root.attach(None, budget)
                if self._sessions[None].ended.done:
                    more.detach()
                self._sessions[more.id] = more
                more.on_event = lambda event, details: self._on_browser_event(more.id, event, details)
                return {"sessionId": more.id}
            case "Target.createTarget":
                return {"targetId": self._open(str(params.get("url") or "about:blank"), budget)}
            case "Target.createBrowserContext":
                raise CdpError("A session's endpoint has one browser context. Use the one that is there.")
            case _ if method not in _IGNORED:
                raise CdpError(f"{method[:80]} reaches beyond the session, so its endpoint does not send it.")
        return {}

    def _open(self, url: str, budget: Budget) -> str:
        target = self._endpoint.open_tab(budget)
        if attached := self._attaching.get(target):
            attached.wait_done(budget)
        if url != "about:blank":
            session = self._endpoint.link.root.attach(target, budget)
            session.send("Page.navigate", {"url": url}).when_done(session.detach)
        return target


def _command_in(raw: bytes) -> Params | None:
    """Return a client's command with only the keys that were checked, or None if it is no command."""
    try:
        given = from_json(raw)
    except ValueError:
        return None
    if not isinstance(given, dict):
        return None
    message = {"id": given.get("id"), "method": given.get("method"), "params": given.get("params") or {}}
    message |= {"sessionId": given["sessionId"]} if given.get("sessionId") else {}
    kinds = {"id": int, "method": str, "params": dict, "sessionId": str}
    well_formed = all(type(value) is kinds[key] for key, value in message.items())
    return message if well_formed and abs(given["id"]) < 1 << 31 else None
