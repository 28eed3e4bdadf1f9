"""gevent-websocket's server side, mended.

Its last release has no size limit, unmasks and validates byte by byte (186 ms for 2 MiB, while the hub
serves no deadline), lets two writers interleave, leaves the status code out of its close frames, and
knows too few of those codes.
"""

from __future__ import annotations

import codecs
import contextlib
import math
import socket
import struct
import time
from collections.abc import Iterator
from typing import Any

import gevent
from geventwebsocket.exceptions import ProtocolError, WebSocketError
from geventwebsocket.handler import WebSocketHandler
from geventwebsocket.websocket import Header, Stream, WebSocket
from websockets.frames import apply_mask  # type: ignore[attr-defined]

from ...core.pacing import paced, pause
from .outbox import Outbox

_CHECKED_BYTES = 1 << 18


class MessageTooLarge(Exception):
    """The error of a client's message that is past the size limit."""


class AcceptedSocket(WebSocket):  # type: ignore[misc]
    """A `Channel` on a WebSocket that a client opened. `messages` raises MessageTooLarge past `limit`."""

    def __init__(self, handler: Handler) -> None:
        super().__init__(handler.environ, Stream(handler), handler)
        self.outbox = Outbox(handler.socket)
        self.limit = 1 << 30
        self._size = 0
        self._reading_since = math.inf

    @property
    def waiting_since(self) -> float:
        """Since when the client has left a message unfinished, or one of ours untaken. Being idle is neither."""
        return min(self._reading_since, self.outbox.waiting_since)

    def read_frame(self) -> tuple[Any, bytes]:
        header = Header.decode_header(self.stream)
        if header.flags or len(header.mask) != 4:
            raise ProtocolError("a client's frames are masked and have no extension bits")
        if header.opcode < self.OPCODE_CLOSE:
            self._reading_since = min(self._reading_since, time.monotonic())
            self._size += header.length
            if self._size > self.limit:
                raise MessageTooLarge
        payload = self.raw_read(header.length)
        if len(payload) != header.length:
            raise WebSocketError("the connection ended inside a frame")
        # Reading does not yield while data is buffered.
        pause()
        return header, apply_mask(payload, header.mask)

    def validate_utf8(self, payload: bytes) -> None:
        """Skip the library's slow check of each frame. `_decode_bytes` checks the whole message."""

    def _decode_bytes(self, bytestring: bytearray) -> bytearray:
        decoder = codecs.getincrementaldecoder("utf-8")()
        for at in paced(range(0, len(bytestring), _CHECKED_BYTES)):
            decoder.decode(bytestring[at : at + _CHECKED_BYTES])
        decoder.decode(b"", final=True)
        return bytestring

    def handle_close(self, header: Any, payload: bytes) -> None:
        """Answer a close frame with its own code, if RFC 6455 and its registry let a peer send that one."""
        code = int.from_bytes(payload[:2]) if payload else 1000
        if not (1000 <= code <= 1003 or 1007 <= code <= 1014 or 3000 <= code <= 4999):
            raise ProtocolError("no peer may send this close code")
        payload[2:].decode()
        self.close(code)

    def messages(self) -> Iterator[bytes]:
        try:
            while not self.closed and (message := self.read_message()) is not None:
                self._size, self._reading_since = 0, math.inf
                yield bytes(message)
        except ProtocolError:
            self.close(1002)
        except UnicodeError:
            self.close(1007)
        except (WebSocketError, OSError):
            return

    def send_frame(self, message: bytes | bytearray, opcode: int) -> None:
        if not self.closed:
            header = bytes(Header.encode_header(True, opcode, b"", len(message), 0))
            # A long message is not copied. A short one goes out in one write.
            for part in (header, message) if len(message) > 1 << 16 else (header + message,):
                self.outbox.put(part)

    def send(self, message: bytes | bytearray) -> None:
        self.send_frame(message, self.OPCODE_TEXT)

    def close(self, code: int = 1000, message: object = None) -> None:
        self.send_frame(struct.pack("!H", code), self.OPCODE_CLOSE)
        self.closed = True

    def linger(self) -> None:
        """Read on for a moment. Closing on unread data resets the connection, and the client may lose our answer."""
        if self._size > self.limit:
            with gevent.Timeout(2, False), contextlib.suppress(OSError):
                self.outbox.flush(1)
                self.handler.socket.shutdown(socket.SHUT_WR)
                while self.handler.socket.recv(1 << 16):
                    pause()

    def __del__(self) -> None:
        """The collector may run in any thread, so it must not touch the socket."""


class Handler(WebSocketHandler):  # type: ignore[misc]
    """A request handler that gives the WebSockets that `may_upgrade` allows to `serve_socket`, and the rest to WSGI."""

    def may_upgrade(self) -> bool:
        raise NotImplementedError

    def serve_socket(self, ws: AcceptedSocket) -> None:
        raise NotImplementedError

    def handle(self) -> None:
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with self.rfile:
            super().handle()

    def upgrade_websocket(self) -> Any:
        return super().upgrade_websocket() if "HTTP_UPGRADE" in self.environ and self.may_upgrade() else None

    def run_websocket(self) -> None:
        # The library's own socket would write a close frame when it is collected.
        self.websocket.__class__ = _Discarded
        ws = AcceptedSocket(self)
        try:
            self.serve_socket(ws)
            ws.close()
            ws.outbox.flush(1)
        finally:
            ws.outbox.close()

    def log_request(self) -> None:
        """Log nothing, because a request line may hold a secret."""

    def log_error(self, *_args: object) -> None:
        """Log nothing, because an error quotes the request line, which may hold a secret."""


class _Discarded(WebSocket):  # type: ignore[misc]
    """A library socket that we have replaced, and that writes nothing when it is collected."""

    __slots__ = ()

    def __del__(self) -> None:
        pass
