"""Answers paused requests from a session's routes or its HAR, and records the answers of real servers."""

from __future__ import annotations

import datetime
from collections.abc import Callable
from http import HTTPStatus

import gevent

from ....protocol.har import Answer, Exchange, header
from ...core.pacing import from_base64
from ...services.conditions import Conditions
from ...services.har_files import Recording
from .cdp import CdpSession, Params

_BODY_BYTES = 16 << 20
_UNPAIRED = 500
# The page gets an answer only once we have all of it, and these may never end.
_STREAMS = ("text/event-stream", "multipart/x-mixed-replace", "application/x-ndjson", "application/grpc")
_PHRASES = {each.value: each.phrase for each in HTTPStatus}


def _sent(request: Params) -> bytes | None:
    """Return a request's body. Chrome leaves out the files of a form."""
    return b"".join(from_base64(each.get("bytes", "")) for each in request.get("postDataEntries", ())) or None


def _preflight(request: Params) -> Answer | None:
    """Allow what a CORS preflight asks for. The answer to the request itself still has to allow its origin."""
    asked = request["headers"].items()
    if request["method"] != "OPTIONS" or not header(asked, "access-control-request-method"):
        return None
    allowed = {
        "Origin": header(asked, "origin"),
        "Methods": header(asked, "access-control-request-method"),
        "Headers": header(asked, "access-control-request-headers"),
        "Credentials": "true",
    }
    return Answer(204, [(f"Access-Control-Allow-{name}", value) for name, value in allowed.items()])


def _give(session: CdpSession, paused: Params, answer: Answer) -> None:
    request = {"requestId": paused["requestId"]}

    def fail() -> None:
        session.send("Fetch.failRequest", request | {"errorReason": "Failed"})

    if answer.status < 200:
        return fail()
    response = {
        "responseCode": answer.status,
        "responsePhrase": _PHRASES.get(answer.status, "Unknown"),
        "responseHeaders": [{"name": name, "value": value} for name, value in answer.headers],
        "body": answer.body,
    }
    reply = session.send("Fetch.fulfillRequest", request | response)
    # A request whose answer Chrome refuses would stay paused.
    return reply.when_done(lambda: fail() if reply.error else None)


def stand_in(conditions: Conditions, session: CdpSession, paused: Params) -> bool:
    """Answer a request in its server's place if the session wants that, and tell whether it does."""
    request, replay = paused["request"], conditions.replay
    if route := conditions.route_for(request["url"]):
        preflight = _preflight(request)
        route.hits += preflight is None
        _give(session, paused, preflight or route.answer)
        return True
    if replay is None:
        return False

    def from_har() -> None:
        answer = replay.take(request["method"], request["url"], _sent(request)) or _preflight(request)
        if answer is None:
            conditions.note_miss(request["method"], request["url"])
        _give(session, paused, answer or Answer(0))

    gevent.spawn(from_har)
    return True


class SetCookies:
    """Puts a response's cookies back among its headers. Chrome tells of them apart, a little before or after."""

    def __init__(self) -> None:
        # By request, and by where it redirects to: the headers or the cookies, whichever came first.
        self._headers: dict[tuple[str, str], list[tuple[str, str]]] = {}
        self._cookies: dict[tuple[str, str], list[tuple[str, str]]] = {}

    def on_extra_info(self, params: Params) -> None:
        headers = params["headers"].items()
        if lines := header(headers, "set-cookie"):
            key = params["requestId"], header(headers, "location")
            self._cookies[key] = [("Set-Cookie", line) for line in lines.split("\n")]
            self._join(key)

    def add_to(self, headers: list[tuple[str, str]], request_id: str) -> None:
        if not header(headers, "set-cookie"):
            key = request_id, header(headers, "location")
            self._headers[key] = headers
            self._join(key)

    def _join(self, key: tuple[str, str]) -> None:
        if key in self._headers and key in self._cookies:
            self._headers.pop(key).extend(self._cookies.pop(key))
        for waiting in (self._headers, self._cookies):
            if len(waiting) > _UNPAIRED:
                del waiting[next(iter(waiting))]


def record(
    recording: Recording, cookies: SetCookies, session: CdpSession, paused: Params, go_on: Callable[[], object]
) -> None:
    """Keep a paused response, and then let it go on."""
    request, status = paused["request"], paused.get("responseStatusCode", -1)
    headers = [(each["name"], each["value"]) for each in paused.get("responseHeaders", ())]
    cookies.add_to(headers, paused.get("networkId", ""))
    began = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds")
    length = header(headers, "content-length")

    def keep(body: bytes | None) -> None:
        asked = list(request["headers"].items())
        recording.add(Exchange(request["method"], request["url"], _sent(request), status, headers, body, asked, began))
        go_on()

    if status < 200 or (300 <= status < 400 and header(headers, "location")):
        gevent.spawn(keep, b"")
        return
    if length.isdecimal() and len(length) < 20:
        unbounded = int(length) > _BODY_BYTES
    else:
        unbounded = paused["resourceType"] == "Media" or header(headers, "content-disposition").startswith("attachment")
    if unbounded or header(headers, "content-type").lower().startswith(_STREAMS):
        gevent.spawn(keep, None)
        return
    reply = session.send("Fetch.getResponseBody", {"requestId": paused["requestId"]})

    def keep_body() -> None:
        found = None if reply.error else reply.result()
        body = found and (from_base64(found["body"]) if found["base64Encoded"] else found["body"].encode())
        keep(None if body is None or len(body) > _BODY_BYTES else body)

    reply.when_done(lambda: gevent.spawn(keep_body))
