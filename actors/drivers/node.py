"""A browser behind another tabwarden daemon. Commands cross whole, with what is left of their budgets."""

from __future__ import annotations

import itertools
import math
import shutil
import ssl
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import parse_qs, quote, unquote, urlsplit

import gevent
import orjson

from ...protocol.budget import Budget, Interrupted, Reason
from ...protocol.faults import BrowserOffline, Fault
from ..environment import Environment
from ..future import Future, in_thread
from ..net.channel import WebSocketChannel
from .base import BrowserEvents, Connected, Connector


class Node(Connected):
    version = "tabwarden"
    has_groups = False

    def __init__(self, connector: NodeConnector, budget: Budget) -> None:
        self._connector = connector
        self._channel = WebSocketChannel("ws" + connector.url.removeprefix("http") + "/ws", budget, connector.headers)
        self._ids = itertools.count(1)
        self._pending: dict[int, Future[Any]] = {}
        self._subscribers: dict[str, Callable[[dict[str, Any]], object]] = {}
        self.ended: Future[None] = Future()
        self._reader = gevent.spawn(self._read)

    def _read(self) -> None:
        try:
            for message in map(orjson.loads, self._channel.messages()):
                if "event" in message:
                    self._subscribers.get(message["session"], bool)(message)
                elif reply := self._pending.pop(message["id"], None):
                    reply.fail(Fault.from_wire(message["error"])) if "error" in message else reply.set(
                        message["result"]
                    )
        finally:
            self.ended.set()
            while self._pending:
                self._pending.popitem()[1].fail(Interrupted(Reason.BROWSER_DISCONNECTED))

    def send(self, request: dict[str, Any], budget: Budget) -> Any:
        """The node gets no more time than is left here, and an abort follows the request."""
        budget.check()
        if self.ended.done:
            raise Interrupted(Reason.BROWSER_DISCONNECTED)
        serial = next(self._ids)
        reply = self._pending[serial] = Future()
        where = {"browser": self._connector.browser} if "session" in request else {}
        self._channel.send(
            orjson.dumps(request | where | {"id": serial, "timeoutMs": math.ceil(budget.remaining_ms()) or 1})
        )
        try:
            return reply.wait(budget)
        finally:
            if not reply.done:
                self._channel.send(orjson.dumps({"cancel": serial}))

    def follow(self, session: str, on_event: Callable[[dict[str, Any]], object] | None) -> None:
        """Subscribe to a session's events, or with None end that."""
        if (session in self._subscribers) != (on_event is not None):
            self._channel.send(orjson.dumps({"subscribe" if on_event else "unsubscribe": session}))
        self._subscribers.pop(session, None)
        if on_event:
            self._subscribers[session] = on_event

    # Files go by HTTP, so that they are streamed and need not fit in a request.

    def _http(self, path: str, budget: Budget, use: Callable[[BinaryIO], Any], source: Path | None = None) -> Any:
        connector, seconds = self._connector, budget.remaining_ms() / 1000

        def exchange(data: BinaryIO | None, headers: dict[str, str]) -> Any:
            request = urllib.request.Request(connector.url + path, data, connector.headers | headers)
            direct = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=ssl.create_default_context())
            with urllib.request.build_opener(*direct).open(request, timeout=seconds) as response:
                return use(response)

        def work() -> Any:
            if source is None:
                return exchange(None, {})
            with source.open("rb") as data:
                return exchange(data, {"Content-Length": str(source.stat().st_size)})

        try:
            return in_thread(work, budget)
        except OSError as error:
            raise BrowserOffline(f"A file could not be passed to or from the node: {error}.") from None

    def put_file(self, session: str, source: Path, budget: Budget) -> str:
        """Its path on the node."""
        query = f"/files?session={quote(session)}&name={quote(source.name)}"
        return str(self._http(query, budget, lambda response: orjson.loads(response.read())["path"], source))

    def get_file(self, session: str, path: str, target: BinaryIO, budget: Budget) -> None:
        query = f"/files?session={quote(session)}&path={quote(path)}"
        self._http(query, budget, lambda response: shutil.copyfileobj(response, target))

    def close(self, budget: Budget) -> None:
        self._channel.close()
        self._reader.join(budget.remaining_ms() / 1000)


class NodeConnector(Connector):
    """The URL may have the token as its user, and `?browser=NAME`."""

    kind = "node"
    managed = False

    def __init__(self, env: Environment, url: str) -> None:
        parts = urlsplit(url)
        self.url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
        self.headers = {"Authorization": f"Bearer {unquote(parts.username or '') or env.settings.token}"}
        self.browser = parse_qs(parts.query).get("browser", [None])[0]

    def connect(self, events: BrowserEvents, budget: Budget) -> Connected:
        try:
            node = Node(self, budget)
        except (ConnectionError, Interrupted) as error:
            raise BrowserOffline(f"The node at {self.url} does not answer: {error}. It is tried again.") from None
        node.ended.when_done(lambda: events.on_disconnect(node))
        return node
