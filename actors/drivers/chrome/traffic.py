"""A record of a tab's requests, on a session of its own.

Not through Playwright: it fetches a body again when Chrome has none, and holds 10,000 requests in two processes.
"""

from __future__ import annotations

import base64
import itertools
from typing import Any

from ....protocol.budget import Budget
from ....protocol.catalogue.state import RequestRecord
from ....protocol.masking import MASK
from ....protocol.urls import is_site_icon
from ...core.future import Future
from .cdp import CdpSession, Params, auto_attach

_KEPT = 1000
_BODY_BYTES = 1 << 20
_ALL_BODIES_BYTES = 16 << 20
_URL_CHARS = 4000
_CREDENTIALS = ("authorization", "proxy-authorization", "cookie", "set-cookie")
_BUFFERS = {"maxTotalBufferSize": 2 * _ALL_BODIES_BYTES, "maxResourceBufferSize": 8 * _BODY_BYTES}
_LAST_EVENT_MS = 100
_BODIES_MS = 1000


def _headers(headers: dict[str, str]) -> dict[str, str]:
    return {name.lower(): MASK if name.lower() in _CREDENTIALS else value for name, value in headers.items()}


def _weight(record: RequestRecord) -> int:
    return len(record.get("body", "")) + len(record.get("postData", ""))


class Recorder:
    """A recorder of one tab's requests and their bodies, with a cap on both."""

    def __init__(self, session: CdpSession, budget: Budget) -> None:
        self.session = session
        self.dropped = 0
        self._ids = itertools.count(1)
        self._records: dict[str, RequestRecord] = {}
        # By Chrome's id, which a redirect shares with its request: our id, and whether it has ended.
        self._open: dict[str, tuple[str, Future[None]]] = {}
        self._reading: set[Future[Any]] = set()
        self._bytes = 0
        self._listen(session).wait(budget)

    def _listen(self, session: CdpSession) -> Future[Any]:
        session.on_event = lambda method, params: self._on_event(session, method, params)
        session.send("Network.enable", _BUFFERS | {"maxPostDataSize": _BODY_BYTES})
        ready = session.send("Target.setAutoAttach", auto_attach("iframe", "worker"))
        session.send("Runtime.runIfWaitingForDebugger")
        return ready

    def _on_event(self, session: CdpSession, method: str, params: Params) -> None:
        if method == "Target.attachedToTarget":
            self._listen(session.child(params["sessionId"]))
        if not method.startswith("Network."):
            return
        key = params.get("requestId", "")
        record = self._records.get(self._open[key][0]) if key in self._open else None
        if record and (response := params.get("response") or params.get("redirectResponse")):
            record["status"], record["responseHeaders"] = response["status"], _headers(response["headers"])
        if method == "Network.requestWillBeSent" and (record is None or "redirectResponse" in params):
            self._began(key, params)
        elif record and method in ("Network.loadingFinished", "Network.loadingFailed"):
            if "errorText" in params:
                record["error"] = params["errorText"]
            else:
                self._read_body(session, key, record)
            self._open.pop(key)[1].set()

    def _began(self, key: str, params: Params) -> None:
        request = params["request"]
        if request["url"].startswith("data:") or is_site_icon(request["url"]):
            return
        record: RequestRecord = {
            "requestId": str(next(self._ids)),
            "method": request["method"],
            "url": request["url"][:_URL_CHARS],
            "resourceType": params.get("type", "other").lower(),
            "requestHeaders": _headers(request["headers"]),
        }
        if request.get("postData"):
            record["postData"] = request["postData"]
        self._records[record["requestId"]] = record
        self._open[key] = record["requestId"], Future()
        if len(self._open) > _KEPT:
            del self._open[next(iter(self._open))]
        self._grew(_weight(record))

    def _grew(self, size: int) -> None:
        self._bytes += size
        while len(self._records) > _KEPT or self._bytes > _ALL_BODIES_BYTES:
            self._bytes -= _weight(self._records.pop(next(iter(self._records))))
            self.dropped += 1

    def _read_body(self, session: CdpSession, key: str, record: RequestRecord) -> None:
        """Read a response's body at once, because the browser forgets it when the page navigates."""
        reply = session.send("Network.getResponseBody", {"requestId": key})

        def keep() -> None:
            self._reading.discard(reply)
            if record["requestId"] not in self._records:
                return
            found = {"body": ""} if reply.error else reply.result()
            body = base64.b64decode(found["body"]) if found.get("base64Encoded") else found["body"].encode()
            if b"\0" in (kept := body[:_BODY_BYTES]):
                record["body"], record["base64"] = base64.b64encode(kept).decode(), True
            else:
                record["body"] = kept.decode(errors="replace")
            if len(body) > len(kept) or "evicted" in str(reply.error):
                record["bodyTruncated"] = True
            self._grew(len(record["body"]))

        self._reading.add(reply)
        reply.when_done(keep)

    def records(self, budget: Budget) -> list[RequestRecord]:
        """Return the records, after a short wait for the events and bodies that are still on their way."""
        bodies = budget.within(min(_BODIES_MS, budget.remaining_ms() / 2))
        self.session.send("Runtime.getIsolateId").wait_done(bodies)
        events = bodies.within(_LAST_EVENT_MS)
        for _, ended in () if self.session.ended.done else tuple(self._open.values()):
            ended.wait_done(events)
        for reply in tuple(self._reading):
            reply.wait_done(bodies)
        return [record.copy() for record in self._records.values()]
