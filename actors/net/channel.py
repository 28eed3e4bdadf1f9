"""Two-way streams of whole messages: NUL-separated on a pipe, or over a WebSocket that we open."""

from __future__ import annotations

import contextlib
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

from ...protocol.budget import Budget
from .outbox import Outbox

log = logging.getLogger("tabwarden.links")

_READ = 1 << 18
_PING_S = 20.0


class Refused(ConnectionError):
    """The server has answered the handshake with 403."""


class Channel(Protocol):
    def send(self, message: bytes) -> None:
        """Never blocks."""

    def messages(self) -> Iterator[bytes]:
        """For one reader. Ends when either side closes."""

    def close(self) -> None: ...


def read_all(channel: Channel, take: Callable[[bytes], object], on_end: Callable[[], object]) -> None:
    """A link's reader. A bug on one message must not cost the link."""
    try:
        for raw in channel.messages():
            try:
                take(raw)
            except Exception:
                log.exception("a browser's message could not be handled")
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
                    gevent.sleep(0)
        except OSError:
            return


class PipeChannel:
    def __init__(self, sock: gevent.socket.socket) -> None:
        self._sock = sock
        self._outbox = Outbox(sock)

    def send(self, message: bytes) -> None:
        self._outbox.put(message + b"\0")

    def messages(self) -> Iterator[bytes]:
        parts: list[bytes] = []
        for chunk in _chunks(self._sock):
            *whole, rest = chunk.split(b"\0")
            if whole and parts:
                whole[0] = b"".join([*parts, whole[0]])
                parts = []
            if rest:
                parts.append(rest)
            yield from whole

    def close(self) -> None:
        self._outbox.close()


class WebSocketChannel:
    """Raises ConnectionError if the handshake fails, and `Interrupted` if the budget ends first."""

    def __init__(self, url: str, budget: Budget, headers: Mapping[str, str] | None = None) -> None:
        self._unanswered = False
        try:
            uri = parse_uri(url)
            self._protocol = ClientProtocol(uri, max_size=None)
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
            refused = isinstance(error, InvalidStatus) and error.response.status_code == 403
            raise (Refused if refused else ConnectionError)(str(error).replace(url, "the URL")) from None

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

    def messages(self) -> Iterator[bytes]:
        watch = gevent.get_hub().loop.timer(_PING_S, _PING_S)
        watch.start(self._ping)
        with contextlib.closing(watch):
            yield from self._messages()

    def _ping(self) -> None:
        """A tunnel can stall without closing. The pong may be behind a long upload, for as long as that moves."""
        uploading = self._outbox.backlog and self._outbox.waiting_since > time.monotonic() - _PING_S
        if self._unanswered and not uploading:
            self.close()
        elif self._protocol.state is State.OPEN:
            self._unanswered = not uploading
            self._protocol.send_ping(b"")
            self._flush()

    def _messages(self) -> Iterator[bytes]:
        parts: list[bytes | bytearray | memoryview] = []
        for chunk in _chunks(self._sock):
            self._unanswered = False
            self._protocol.receive_data(chunk)
            self._flush()
            for event in self._protocol.events_received():
                if isinstance(event, Frame) and event.opcode in DATA_OPCODES:
                    parts.append(event.data)
                    if event.fin:
                        message, parts = b"".join(parts), []
                        yield message
            if self._protocol.state is not State.OPEN:
                self.close()

    def close(self) -> None:
        self._outbox.close()
