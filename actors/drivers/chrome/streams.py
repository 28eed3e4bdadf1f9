"""Tells whether a tab's WebSockets and event streams still owe an answer to an action.

A stream never ends, so its messages have to tell. One that the page sends after input is a question, and the next
one that comes back is its answer. Heartbeats and tickers are neither. They are known by their shape, which is the
start of a message without its numbers, and by coming again and again when nobody has done anything.
"""

from __future__ import annotations

import math
import re
import time
from collections.abc import Callable
from urllib.parse import urlsplit

import attrs

from ..interface import Frame
from .cdp import CdpSession, Params

_NUMBERS = re.compile(r"[a-f.-]*\d[\da-f.-]*")
_SHAPE_CHARS = 160
_SHAPES = 64
_STREAMS = 64
_TEXT_FRAME = 1
# For how long after an action a message may be its doing.
_AFTER_INPUT_S = 1.0
# How long a stream gets that may have nothing to say: a new one, or one beside a request that changed something.
_MAY_ANSWER_S = 0.75
# An answer may come in pieces.
_NEXT_PIECE_S = 0.1
_MISSED_BEATS = 3
_ACCEPTED = 202


class _Beats:
    """The shapes of message that recur by themselves, in one direction of one stream."""

    def __init__(self) -> None:
        # When each was last seen, and the time between the last two.
        self._seen: dict[int, tuple[float, float]] = {}

    def has(self, text: str, *, learn: bool) -> bool:
        """Whether a message is a beat. With `learn`, nothing has prompted it, so it counts towards becoming one."""
        shape, now = hash(_NUMBERS.sub("0", text[:_SHAPE_CHARS])[: _SHAPE_CHARS // 2]), time.monotonic()
        last, gap = self._seen.get(shape, (None, 0.0))
        is_beat = last is not None and now - last < gap * _MISSED_BEATS
        if is_beat or learn:
            self._seen.pop(shape, None)
            # Beats that were held up come in a burst, which must not shorten the gap at once.
            self._seen[shape] = now, 0.0 if last is None else max(now - last, gap * 0.9)
            if len(self._seen) > _SHAPES:
                del self._seen[next(iter(self._seen))]
        return is_beat


@attrs.define
class _Stream:
    kind: str
    url: str
    # The document that has it. For a WebSocket, Chrome tells only the session.
    frame: Frame
    document: int
    sent: _Beats = attrs.field(factory=_Beats)
    received: _Beats = attrs.field(factory=_Beats)
    # When it was last given a reason to speak, and until when it is waited for.
    asked: float = attrs.field(factory=time.monotonic)
    due: float = attrs.field(factory=lambda: time.monotonic() + _MAY_ANSWER_S)
    answered: float = 0.0

    def ask(self, patience: float) -> None:
        self.asked = time.monotonic()
        self.due = self.asked + patience


def _text(frame: Params) -> str:
    """Return what a message's shape is taken from. Binary ones are told apart only by their size."""
    data: str = frame["payloadData"]
    return data if frame["opcode"] == _TEXT_FRAME else "#" * min(len(data) // 4, _SHAPE_CHARS)


class Streams:
    """The open WebSockets and event streams of one tab. It keeps no message."""

    def __init__(self, frames: dict[str, Frame], root_of: Callable[[CdpSession], Frame]) -> None:
        self._frames = frames
        self._root_of = root_of
        self._open: dict[str, _Stream] = {}
        # The requests under way that may be answered on an event stream: their hosts, and when they began.
        self._writes: dict[str, tuple[str, float]] = {}
        self._prompted_until = 0.0
        self.handlers: dict[str, Callable[[CdpSession, Params], object]] = {
            "Network.webSocketCreated": self._socket_opened,
            "Network.webSocketFrameSent": self._sent,
            "Network.webSocketFrameReceived": lambda _, p: self._received(p["requestId"], _text(p["response"])),
            "Network.webSocketClosed": lambda _, p: self.request_ended(p),
            "Network.eventSourceMessageReceived": lambda _, p: self._received(p["requestId"], p["data"]),
        }

    def note_input(self, *, ended: bool) -> None:
        self._prompted_until = time.monotonic() + _AFTER_INPUT_S if ended else math.inf

    def awaited(self, since: float) -> list[tuple[str, str]]:
        """List the kind and URL of each stream that owes an answer to what happened after a monotonic time."""
        now = time.monotonic()
        return [
            (each.kind, each.url)
            for each in self._open.values()
            if each.asked >= since and now < each.due and each.frame.document == each.document
        ]

    def _add(self, key: str, kind: str, url: str, frame: Frame) -> None:
        self._open = {other: each for other, each in self._open.items() if each.frame.document == each.document}
        if len(self._open) < _STREAMS:
            self._open[key] = _Stream(kind, url, frame, frame.document)

    def _socket_opened(self, session: CdpSession, params: Params) -> None:
        self._add(params["requestId"], "WebSocket", params["url"], self._root_of(session))

    def _sent(self, _session: CdpSession, params: Params) -> None:
        stream, unprompted = self._open.get(params["requestId"]), time.monotonic() > self._prompted_until
        if stream and not stream.sent.has(_text(params["response"]), learn=unprompted):
            stream.ask(math.inf)

    def _received(self, key: str, text: str) -> None:
        stream, now = self._open.get(key), time.monotonic()
        if stream is None:
            return
        expected = now < stream.due and stream.answered < stream.asked
        if not stream.received.has(text, learn=not expected and now > self._prompted_until):
            stream.answered = now
            if now < stream.due:
                stream.due = now + _NEXT_PIECE_S

    def request_began(self, params: Params) -> None:
        request, kind = params["request"], params.get("type")
        if kind == "EventSource" and (frame := self._frames.get(params.get("frameId", ""))):
            self._add(params["requestId"], "event stream", request["url"], frame)
        elif self._open and kind in ("Fetch", "XHR") and request["method"] != "GET" and len(self._writes) < _STREAMS:
            self._writes[params["requestId"]] = urlsplit(request["url"]).netloc, time.monotonic()

    def request_answered(self, params: Params) -> None:
        """Expect an event after a request that changed something, because a page cannot send on an event stream."""
        host, began = self._writes.pop(params["requestId"], (None, 0.0))
        for stream in self._open.values() if host else ():
            if stream.kind == "event stream" and stream.answered < began and urlsplit(stream.url).netloc == host:
                stream.ask(math.inf if params["response"]["status"] == _ACCEPTED else _MAY_ANSWER_S)
                stream.asked = began

    def request_ended(self, params: Params) -> None:
        self._open.pop(params["requestId"], None)
        self._writes.pop(params["requestId"], None)
