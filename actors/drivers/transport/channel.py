"""Two-way streams of whole messages: NUL-separated on a pipe, or over a WebSocket that we open."""

from __future__ import annotations

import contextlib
import email.utils
import logging
import socket
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Protocol

import gevent
import gevent.socket
import gevent.ssl
from websockets.client import ClientProtocol
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.frames import DATA_OPCODES, Frame
from websockets.protocol import State
from websockets.uri import parse_uri

from ....protocol.budget import Budget
from ...core.pacing import paced, pause
from .outbox import Outbox

log = logging.getLogger("tabwarden.links")
# At the debug level the library would log each handshake and message, with their tokens and passwords.
_UNLOGGED = logging.Logger("tabwarden.unlogged", logging.CRITICAL)

# A long message grows in a bytearray as it arrives. Joining its parts at the end would be one long step.
Message = bytes | bytearray

_READ = 1 << 18
_PING_S = 20.0
_LONGEST_RETRY_S = 3600


class HandshakeFailed(ConnectionError):
    """The error of a WebSocket that could not be opened. `headers` are those of the server's answer, if any."""

    def __init__(self, message: str, headers: dict[str, str]) -> None:
        super().__init__(message)
        self.headers = headers


class Refused(HandshakeFailed):
    """The error of a handshake that the server has answered with 403."""


def retry_after_ms(error: Exception) -> float:
    """Read how long the server that caused an error has asked us to stay away: seconds, or until a date."""
    headers = getattr(error, "headers", {})
    text = next((value.strip() for name, value in headers.items() if name.lower() == "retry-after"), "")
    date = email.utils.parsedate_tz(text)
    seconds = int(text[:9]) if text.isdecimal() else email.utils.mktime_tz(date) - time.time() if date else 0
    return min(max(seconds, 0), _LONGEST_RETRY_S) * 1000


class Channel(Protocol):
    """The interface of a two-way stream of whole messages."""

    def send(self, message: bytes) -> None:
        """Queue a message. This never blocks."""

    def messages(self) -> Iterator[Message]:
        """Yield the messages to one reader, until either side closes."""

    def close(self) -> None: ...


@contextlib.contextmanager
def logging_bugs() -> Iterator[None]:
    """Log an error and go on, because a bug on one message must not cost the link."""
    try:
        yield
    except Exception:
        log.exception("a browser's message could not be handled")


def read_all(channel: Channel, take: Callable[[Message], object], on_end: Callable[[], object]) -> None:
    """Pass each of a channel's messages to `take`, then close it and call `on_end`. This is a link's reader."""
    try:
        for raw in channel.messages():
            with logging_bugs():
                take(raw)
    finally:
        channel.close()
        on_end()


def _chunks(sock: gevent.socket.socket) -> Iterator[bytes]:
    # `recv` allocates the whole size and then shrinks it, which fragments the heap.
    buffer = memoryview(bytearray(_READ))
    with sock:
        try:
            while size := sock.recv_into(buffer):
                yield buffer[:size].tobytes()
                # A read does not yield while data is ready, and deadlines are due during a long transfer too.
                if size > 1 << 14:
                    pause()
        except OSError:
            return


class PipeChannel:
    """A `Channel` on Chrome's debugging pipe, where a NUL byte ends each message."""

    def __init__(self, sock: gevent.socket.socket) -> None:
        self._sock = sock
        self._outbox = Outbox(sock)

    def send(self, message: bytes) -> None:
        self._outbox.put(message + b"\0")

    def messages(self) -> Iterator[Message]:
        begun = bytearray()
        for chunk in _chunks(self._sock):
            *whole, rest = chunk.split(b"\0")
            if whole and begun:
                begun += whole.pop(0)
                yield begun
                begun = bytearray()
            begun += rest
            yield from whole

    def close(self) -> None:
        self._outbox.close()


class WebSocketChannel:
    """A `Channel` on a WebSocket that we open. Opening raises ConnectionError, or `Interrupted` at the deadline."""

    def __init__(self, url: str, budget: Budget, headers: Mapping[str, str] | None = None) -> None:
        self._unanswered = False
        try:
            uri = parse_uri(url)
            self._protocol = ClientProtocol(uri, max_size=None, logger=_UNLOGGED)
            with gevent.Timeout(budget.remaining_ms() / 1000, TimeoutError("timed out")):
                self._sock = gevent.socket.create_connection((uri.host, uri.port))
                try:
                    if uri.secure:
                        context = gevent.ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
                        context.load_default_certs()
                        self._sock = context.wrap_socket(self._sock, server_hostname=uri.host)
                    self._shake_hands(headers or {})
                except BaseException:
                    self._sock.close()
                    raise
        except (OSError, WebSocketException) as error:
            budget.check()
            response = error.response if isinstance(error, InvalidStatus) else None
            kind = HandshakeFailed if response is None or response.status_code != 403 else Refused
            raise kind(
                str(error).replace(url, "the URL"), dict(response.headers.raw_items()) if response else {}
            ) from None

    def _shake_hands(self, headers: Mapping[str, str]) -> None:
        self._sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._outbox = Outbox(self._sock)
        request = self._protocol.connect()
        request.headers.update(headers)
        self._protocol.send_request(request)
        self._flush()
        while self._protocol.state is State.CONNECTING:
            chunk = self._sock.recv(_READ)
            if not chunk:
                raise ConnectionError("the server closed the connection")
            self._protocol.receive_data(chunk)
            if self._protocol.handshake_exc is not None:
                raise self._protocol.handshake_exc

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            if data:
                self._outbox.put(data)
            else:
                self.close()

    def send(self, message: bytes) -> None:
        if self._protocol.state is State.OPEN:
            self._protocol.send_text(message)
            self._flush()

    def messages(self) -> Iterator[Message]:
        watch = gevent.get_hub().loop.timer(_PING_S, _PING_S)
        watch.start(self._ping)
        with contextlib.closing(watch):
            yield from self._messages()

    def _ping(self) -> None:
        """Ping the peer, since a tunnel can stall without closing. The pong may be behind an upload that moves."""
        uploading = self._outbox.backlog and self._outbox.waiting_since > time.monotonic() - _PING_S
        if self._unanswered and not uploading:
            self.close()
        elif self._protocol.state is State.OPEN:
            self._unanswered = not uploading
            self._protocol.send_ping(b"")
            self._flush()

    def _messages(self) -> Iterator[Message]:
        begun = bytearray()
        for chunk in _chunks(self._sock):
            self._unanswered = False
            self._protocol.receive_data(chunk)
            self._flush()
            for event in self._protocol.events_received():
                if isinstance(event, Frame) and event.opcode in DATA_OPCODES:
                    for at in paced(range(0, len(event.data), _READ)):
                        begun += event.data[at : at + _READ]
                    if event.fin:
                        yield begun
                        begun = bytearray()
            if self._protocol.state is not State.OPEN:
                self.close()

    def close(self) -> None:
        self._outbox.close()
