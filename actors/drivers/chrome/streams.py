"""Tells whether a tab's WebSockets and event streams still owe an answer to an action.

A stream never ends, so its messages have to tell. One that the page sends after input is a question, and the next
one that comes back is its answer. Heartbeats and tickers are neither. They are known by their shape, which is the
start of a message without its numbers: a shape that comes twice with no new cause in between is a beat, for as long
as it keeps coming.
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
# A slow heartbeat is known by its name, before it has come twice.
_HEARTBEAT = re.compile(r"\b(ping|pong|heartbeat|keep.?alive)\b", re.IGNORECASE)
_SHAPE_CHARS = 80
_SHAPES = 64
_STREAMS = 64
_TEXT_FRAME = 1
# Messages that are closer than this are a burst, and no beat.
_SHORTEST_BEAT_S = 0.015
# How long a stream gets that may have nothing to say: a new one, or one beside a request that changed something.
_MAY_ANSWER_S = 0.75
# An answer may come in pieces.
_NEXT_PIECE_S = 0.1
_MISSED_BEATS = 3
_JITTER_S = 0.1
_ACCEPTED = 202


def _shape(text: str) -> int:
    return hash(_NUMBERS.sub("0", text[: 2 * _SHAPE_CHARS])[:_SHAPE_CHARS])


def _names_heartbeat(text: str) -> bool:
    return len(text) <= _SHAPE_CHARS and _HEARTBEAT.search(text) is not None


@attrs.define
class _Run:
    """The messages of one shape. `gap` is the time between them, once they are a beat."""

    first: float
    last: float
    gap: float = 0.0


class _Beats:
    """The shapes of message that recur by themselves, in one direction of one stream."""

    def __init__(self) -> None:
        self._runs: dict[int, _Run] = {}

    def note(self, shape: int, last_cause: float) -> float | None:
        """Note a message. Returns since when its shape has been coming, if it is a beat."""
        now, run = time.monotonic(), self._runs.pop(shape, None)
        if run and run.gap and now - run.last < run.gap * _MISSED_BEATS + _JITTER_S:
            # Beats that were held up come in a burst, which must not shorten the gap at once.
            run = _Run(run.first, now, max(now - run.last, run.gap * 0.9))
        elif run and run.last > last_cause and now - run.last > _SHORTEST_BEAT_S:
            run = _Run(run.last, now, now - run.last)
        else:
            run = _Run(now, now)
        self._runs[shape] = run
        if len(self._runs) > _SHAPES:
            del self._runs[next(iter(self._runs))]
        return run.first if run.gap else None


@attrs.define
class _Stream:
    """One WebSocket or event stream, and how long an answer on it is waited for."""

    kind: str
    url: str
    # The document that has it. For a WebSocket, Chrome tells only the session.
    frame: Frame
    document: int
    # When it was last given a reason to speak, and until when it is waited for.
    asked: float = attrs.field(factory=time.monotonic)
    due: float = attrs.field(factory=lambda: time.monotonic() + _MAY_ANSWER_S)
    answered: float = 0.0
    _was_sent_to: bool = False
    _asked_for_pong: bool = False
    # The shapes that are unanswered, each with when it was sent.
    _questions: dict[int, float] = attrs.field(factory=dict)
    _sent: _Beats = attrs.field(factory=_Beats)
    _received: _Beats = attrs.field(factory=_Beats)

    def ask(self, at: float, patience: float) -> None:
        self.asked, self.due, self._was_sent_to = at, time.monotonic() + patience, True

    def send(self, text: str, input_ended: float | None) -> None:
        shape = _shape(text)
        is_beat = self._sent.note(shape, math.inf if input_ended is None else input_ended) is not None
        if not is_beat and (input_ended is None or not _names_heartbeat(text)):
            self.ask(time.monotonic(), math.inf)
            self._asked_for_pong = _names_heartbeat(text)
            self._questions = dict(list(self._questions.items())[-_SHAPES:]) | {shape: self.asked}
        elif self._questions.pop(shape, None):
            # Its first beat was taken for a question.
            self.asked = max(self._questions.values(), default=0.0)

    def receive(self, text: str) -> None:
        now, since = time.monotonic(), self._received.note(_shape(text), self.asked)
        # A beat that began only after the question may be its answer, in pieces.
        is_ticker = since is not None and (since < self.asked or not self._was_sent_to)
        is_answer = self._asked_for_pong if _names_heartbeat(text) else not is_ticker
        if not is_answer:
            return
        self.answered, self._asked_for_pong = now, False
        self._questions.clear()
        if now < self.due:
            self.due = now + _NEXT_PIECE_S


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
        # When the last action ended, or None during one.
        self._input_ended: float | None = 0.0
        self.handlers: dict[str, Callable[[CdpSession, Params], object]] = {
            "Network.webSocketCreated": self._socket_opened,
            "Network.webSocketFrameSent": self._sent,
            "Network.webSocketFrameReceived": lambda _, p: self._received(p["requestId"], _text(p["response"])),
            "Network.webSocketClosed": lambda _, p: self.request_ended(p),
            "Network.eventSourceMessageReceived": lambda _, p: self._received(p["requestId"], p["data"]),
        }

    def note_input(self, *, ended: bool) -> None:
        self._input_ended = time.monotonic() if ended else None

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
        if stream := self._open.get(params["requestId"]):
            stream.send(_text(params["response"]), self._input_ended)

    def _received(self, key: str, text: str) -> None:
        if stream := self._open.get(key):
            stream.receive(text)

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
                stream.ask(began, math.inf if params["response"]["status"] == _ACCEPTED else _MAY_ANSWER_S)

    def request_ended(self, params: Params) -> None:
        self._open.pop(params["requestId"], None)
        self._writes.pop(params["requestId"], None)
