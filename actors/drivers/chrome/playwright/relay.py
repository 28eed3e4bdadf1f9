"""The relay that shows Playwright a browser with only the tabs that sessions hold.

Attached directly, Playwright takes over every tab: one hung tab keeps it from connecting, and it dismisses
dialogs in tabs that a person is using. Here it gets a browser session of its own, its request to attach to
everything is answered without reaching Chrome, and tabs are announced to it one by one.
"""

from __future__ import annotations

from typing import Any

import orjson

from .....protocol.budget import Budget
from .....protocol.wire import decode_loosely
from ....core.future import Future
from ...transport.websocket_server import AcceptedSocket
from ..cdp import Link
from .secret_server import SecretServer

# Far above Playwright's own ids, so that the replies can be told apart.
_OWN_ID = 2_000_000_000
# The relay answers this command itself, so that a slow browser is not taken for a stuck driver.
PING = "Relay.ping"


class Relay:
    """A WebSocket server on a secret loopback URL. It serves one connection, and then stops listening."""

    def __init__(self, link: Link, budget: Budget) -> None:
        self._link = link
        self._session = link.root.attach(None, budget)
        # Its messages are Playwright's, so the link must not parse them as ours.
        del link.sessions[self._session.id]
        link.foreign = self._from_chrome
        self._ws: AcceptedSocket | None = None
        self._announced: dict[str, str] = {}
        self.ended: Future[None] = Future()
        self._server = SecretServer(self.serve)
        self.url = self._server.url

    def serve(self, ws: AcceptedSocket) -> None:
        if self._ws is not None or self.ended.done:
            return
        self._ws = ws
        self._server.close()
        try:
            for raw in ws.messages():
                self._from_playwright(ws, raw)
        finally:
            self.close()

    def _from_playwright(self, ws: AcceptedSocket, raw: bytes) -> None:
        message = decode_loosely(raw)
        if message["method"] == PING:
            ws.send(orjson.dumps({"id": message["id"], "result": {}, "sessionId": message["sessionId"]}))
        elif "sessionId" in message:
            self._link.channel.send(raw)
        elif message["method"] in ("Target.setAutoAttach", "Browser.close"):
            ws.send(orjson.dumps({"id": message["id"], "result": {}}))
        else:
            self._link.channel.send(orjson.dumps(message | {"sessionId": self._session.id}))

    def _from_chrome(self, session_id: str, raw: bytes | bytearray) -> None:
        if self._ws is None:
            return
        if session_id != self._session.id:
            self._ws.send(raw)
            return
        message = decode_loosely(raw)
        del message["sessionId"]
        params = message.get("params", {})
        if message.get("method") == "Target.attachedToTarget":
            self._announced[params["targetInfo"]["targetId"]] = params["sessionId"]
        elif message.get("method") == "Target.detachedFromTarget":
            self._announced = {key: value for key, value in self._announced.items() if value != params["sessionId"]}
        if message.get("id") != _OWN_ID:
            self._ws.send(orjson.dumps(message))

    def _send(self, method: str, params: dict[str, Any]) -> None:
        message = {"id": _OWN_ID, "method": method, "params": params, "sessionId": self._session.id}
        self._link.channel.send(orjson.dumps(message))

    def announce(self, target_id: str) -> None:
        self._send("Target.attachToTarget", {"targetId": target_id, "flatten": True})

    def withdraw(self, target_id: str) -> None:
        # The target's id stands in while Chrome has not yet told the session's.
        session_id = self._announced.pop(target_id, None)
        self._send("Target.detachFromTarget", {"sessionId": session_id} if session_id else {"targetId": target_id})

    def close(self) -> None:
        if self.ended.done:
            return
        self._server.close()
        self._session.detach()
        if self._ws is not None:
            self._ws.outbox.close()
            self._ws = None
        self.ended.set()
