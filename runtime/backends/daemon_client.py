"""The client of a daemon's `/ws`. One reader thread hands replies to whoever waits. Nothing is ever sent again."""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
import os
import re
import threading
import time
import urllib.request
from collections.abc import Callable
from socket import SHUT_RDWR
from typing import Any
from urllib.parse import quote, urlsplit

import orjson
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from ...protocol import limits
from ...protocol.command import Outcome
from ...protocol.faults import BrowserOffline, Fault, OutcomeUnknown
from ...protocol.large import SLICE, decode_in_slices, no_pause
from ...protocol.samples import parse_samples
from ...protocol.wire import check_size, encode
from .interface import Backend, Event

# A daemon answers by the deadline, so this much more means that it is frozen or cut off.
_SILENCE_S = 2.0
_CONNECT_S = 10.0
_REPLY = re.compile(rb'\{"id":(\d+),')
# How long the sessions that a client owns outlast its connection. It may be about to make a new one.
_OWNED_GRACE_MS = 3000


def _claim(session: str) -> bytes:
    return orjson.dumps({"own": session, "graceMs": _OWNED_GRACE_MS})


def _outcome_of(reply: dict[str, Any]) -> Outcome:
    outcome: Outcome = Fault.from_wire(reply["error"]) if "error" in reply else reply["result"]
    return outcome


class _Connection(ClientConnection):
    def ping(self, data: Any = None, ack_on_close: bool = False) -> threading.Event:
        """Ping with our own random bytes. The library would use the global `random`, which a host may seed."""
        return super().ping(data or os.urandom(4), ack_on_close=ack_on_close)


class _Socket:
    """One connection, and the requests that are in flight on it."""

    def __init__(self, url: str, token: str, on_event: Callable[[Event], object], seconds: float) -> None:
        self._stack = contextlib.ExitStack()
        try:
            # No proxy from the environment: it would see the token. No compression: it costs more than loopback.
            self.ws: ClientConnection = self._stack.enter_context(
                connect(
                    url,
                    additional_headers={"Authorization": f"Bearer {token}"},
                    max_size=None,
                    proxy=None,
                    compression=None,
                    open_timeout=seconds,
                    close_timeout=1,
                    create_connection=_Connection,
                )
            )
        except InvalidStatus as refusal:
            with contextlib.suppress(ValueError, KeyError):
                raise Fault.from_wire(orjson.loads(refusal.response.body)["error"]) from None
            raise BrowserOffline(f"The daemon refused the connection: {refusal}.") from None
        except (OSError, WebSocketException) as error:
            raise BrowserOffline(f"No daemon answers at {urlsplit(url).netloc}: {error}.") from None
        self.pending: dict[int, tuple[Callable[[Outcome], object], float]] = {}
        self.lock = threading.Lock()
        self.open = True
        self._on_event = on_event
        self.reader = threading.Thread(target=self._read, name="tabwarden-client", daemon=True)
        self.reader.start()

    def send(self, message: bytes) -> None:
        # If the send fails, the reader finds the connection closed and answers what is pending.
        with contextlib.suppress(WebSocketException, OSError):
            self.ws.send(message, text=True)

    def _read(self) -> None:
        with self._stack, contextlib.suppress(WebSocketException, OSError):
            while self.open and self._is_heard():
                with contextlib.suppress(TimeoutError):
                    self._receive(self.ws.recv(_SILENCE_S / 2, decode=False))
            if self.open:
                # A writer that a frozen daemon holds up would hold up the closing too.
                self.ws.socket.shutdown(SHUT_RDWR)
        with self.lock:
            self.open, lost, self.pending = False, self.pending, {}
        message = "The connection to the daemon was lost. Look at the page before you send this again."
        for on_outcome, _ in lost.values():
            on_outcome(OutcomeUnknown(message, reason="browser_disconnected", started=True))

    def _is_heard(self) -> bool:
        overdue = time.monotonic() - _SILENCE_S
        return all(deadline > overdue for _, deadline in tuple(self.pending.values()))

    def _receive(self, raw: bytes) -> None:
        if len(raw) <= SLICE:
            self._take(orjson.loads(raw))
        elif (serial := _REPLY.match(raw)) and (waiting := self.pending.pop(int(serial[1]), None)):
            # A large reply is decoded in its own thread and in slices, so that other replies do not wait for it.
            decoding = threading.Thread(target=lambda: waiting[0](_outcome_of(decode_in_slices(raw, no_pause))))
            decoding.start()
        else:
            self._take(decode_in_slices(raw, no_pause))

    def _take(self, message: dict[str, Any]) -> None:
        if "event" in message:
            self._on_event(message)
        elif waiting := self.pending.pop(message["id"], None):
            waiting[0](_outcome_of(message))


class DaemonClient(Backend):
    """The backend that sends requests to a daemon over WebSockets.

    With `by_session`, each session has a connection of its own with its name in the URL, for a load balancer.
    `locate` gives the URL and the token, anew for each connection.
    """

    def __init__(
        self,
        locate: Callable[[], tuple[str, str]],
        *,
        by_session: bool = False,
        on_close: Callable[[], object] | None = None,
    ) -> None:
        super().__init__()
        self._owned: set[str] = set()
        self._locate, self._by_session, self._on_close = locate, by_session, on_close
        self._pid = os.getpid()
        self._ids = itertools.count(1)
        self._lock = threading.Lock()
        self._sockets: dict[str, _Socket] = {}
        self._subscribers: dict[str, tuple[Callable[[Event], object], ...]] = {}
        self._socket("")

    def _open_socket(self, session: str) -> _Socket | None:
        socket = self._sockets.get(session if self._by_session else "")
        return socket if socket and socket.open else None

    def would_wait(self, request: dict[str, Any]) -> bool:
        return self._open_socket(str(request.get("session", ""))) is None

    def _socket(self, session: str, deadline: float = math.inf) -> _Socket:
        """Return the connection to use. A lost one is made again, with its subscriptions."""
        if os.getpid() != self._pid:
            raise RuntimeError("This connection was made before a fork. Make a new one in this process.")
        if socket := self._open_socket(session):
            return socket

        def seconds() -> float:
            return min(max(deadline - time.monotonic(), 0.001), _CONNECT_S)

        if not self._lock.acquire(timeout=seconds()):
            raise BrowserOffline("The connection to the daemon is still being made. Nothing was sent.")
        try:
            if self.closed:
                raise RuntimeError("The connection is closed.")
            return self._open_socket(session) or self._connect(session if self._by_session else "", seconds())
        finally:
            self._lock.release()

    def _connect(self, key: str, seconds: float) -> _Socket:
        (url, token), query = self._locate(), f"?session={quote(key)}" if key else ""
        socket = _Socket(f"ws{url.removeprefix('http')}/ws{query}", token, self._tell, seconds)
        for name in self._subscribers:
            if name == key or not self._by_session:
                socket.send(orjson.dumps({"subscribe": name}))
        for name in tuple(self._owned):
            if name == key or not self._by_session:
                socket.send(_claim(name))
        self._sockets[key] = socket
        return socket

    def _tell(self, event: Event) -> None:
        for on_event in self._subscribers.get(event["session"], ()):
            on_event(event)

    def submit(self, request: dict[str, Any], on_outcome: Callable[[Outcome], object]) -> Callable[[], object]:
        serial, session, timeout = next(self._ids), str(request.get("session", "")), request.get("timeoutMs")
        deadline = time.monotonic() + (timeout if isinstance(timeout, int) else limits.DEFAULT_TIMEOUT_MS) / 1000
        if self.would_wait(request):
            self._socket(session, deadline)
            # The daemon counts from the request's arrival, and knows nothing of that wait.
            if type(timeout) is int and timeout > 0:
                request = request | {"timeoutMs": max(1, math.ceil((deadline - time.monotonic()) * 1000))}
        message = encode({"cwd": os.getcwd(), **request, "id": serial})
        check_size(len(message))
        if self._by_session and request.get("action") == "close_session":
            on_outcome = functools.partial(self._closed_session, session, on_outcome)
        while True:
            socket = self._socket(session, deadline)
            with socket.lock:
                if socket.open:
                    socket.pending[serial] = on_outcome, max(deadline, time.monotonic())
                    break
        socket.send(message)
        return lambda: socket.send(orjson.dumps({"cancel": serial}))

    def _closed_session(self, session: str, on_outcome: Callable[[Outcome], object], outcome: Outcome) -> None:
        """Drop a closed session's connection. This runs in the reader, which ends once nothing is in flight."""
        if session not in self._subscribers and (socket := self._sockets.get(session)):
            with socket.lock:
                socket.open = bool(socket.pending)
            if not socket.open:
                self._sockets.pop(session, None)
        on_outcome(outcome)

    def subscribe(self, session: str, on_event: Callable[[Event], object]) -> Callable[[], object]:
        socket = self._socket(session)
        with self._lock:
            self._subscribers[session] = (*self._subscribers.get(session, ()), on_event)
        socket.send(orjson.dumps({"subscribe": session}))

        def unsubscribe() -> None:
            with self._lock:
                if others := tuple(each for each in self._subscribers.pop(session, ()) if each != on_event):
                    self._subscribers[session] = others
                elif current := self._sockets.get(session if self._by_session else ""):
                    current.send(orjson.dumps({"unsubscribe": session}))

        return unsubscribe

    def own(self, session: str) -> None:
        self._owned.add(session)
        if socket := self._open_socket(session):
            socket.send(_claim(session))

    def metrics(self) -> dict[str, float]:
        url, token = self._locate()
        request = urllib.request.Request(f"{url}/metrics", headers={"Authorization": f"Bearer {token}"})
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=10) as response:
                return parse_samples(response.read().decode())
        except OSError as error:
            raise BrowserOffline(f"No daemon gives its metrics at {urlsplit(url).netloc}: {error}.") from None

    def close(self) -> None:
        if os.getpid() != self._pid:
            return
        with self._lock:
            was_closed, self.closed, sockets, self._sockets = self.closed, True, self._sockets, {}
        if self._on_close and not was_closed:
            self._on_close()
        for socket in sockets.values():
            socket.ws.close()
            socket.reader.join(5)
        self.end_subscriptions()
