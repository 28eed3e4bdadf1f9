"""A queue of outgoing messages, so that a writer never blocks on a socket."""

from __future__ import annotations

import contextlib
import math
import socket
import time
from collections import deque

import gevent
import gevent.socket
import gevent.ssl

from ...core.pacing import pause

_SLICE = 1 << 20


class Outbox:
    """One socket's send queue. Messages go out whole and in order, even if the greenlet that put one is killed.

    A peer that lets more than `limit` bytes pile up is cut off; its reader then sees the end.
    """

    def __init__(self, sock: gevent.socket.socket, limit: int = 256 << 20) -> None:
        self._sock = sock
        self.limit = limit
        self._queue: deque[memoryview] = deque()
        self._writer: gevent.Greenlet[[], None] | None = None
        self._closed = False
        self.backlog = 0
        # When the peer was last offered a slice that it has not yet taken.
        self.waiting_since = math.inf

    def put(self, data: bytes | bytearray) -> None:
        if self._closed:
            return None
        sent = 0
        if not self._queue:
            try:
                # TLS cannot take part of a message back, so there the writer sends it all.
                sent = 0 if isinstance(self._sock, gevent.ssl.SSLSocket) else self._sock.send(data, timeout=0.0)  # type: ignore[call-arg]
            except BlockingIOError:
                pass
            except OSError:
                return self.close()
            if sent == len(data):
                return None
            self._writer = gevent.spawn(self._drain)
        self._queue.append(memoryview(data)[sent:])
        self.backlog += len(data) - sent
        if self.backlog > self.limit:
            self.close()

    def _drain(self) -> None:
        try:
            while self._queue:
                head = self._queue[0]
                for start in range(0, len(head), _SLICE):
                    self.waiting_since = time.monotonic()
                    self._sock.sendall(head[start : start + _SLICE])
                    self.waiting_since = math.inf
                    pause()
                self.backlog -= len(self._queue.popleft())
        except OSError:
            self._writer = None
            self.close()

    def flush(self, seconds: float | None) -> None:
        if self._writer is not None:
            self._writer.join(seconds)

    def close(self) -> None:
        self._closed = True
        if self._writer is not None:
            self._writer.kill(block=False)
        with contextlib.suppress(OSError):
            self._sock.shutdown(socket.SHUT_RDWR)
