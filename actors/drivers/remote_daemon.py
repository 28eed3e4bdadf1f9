"""A browser behind another tabwarden daemon. Commands cross whole, with what is left of their budgets."""

from __future__ import annotations

import hashlib
import math
import secrets
import shutil
import ssl
import urllib.error
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import parse_qs, quote, unquote, urlsplit

import gevent
import orjson

from ...protocol.budget import Budget, Interrupted, Reason
from ...protocol.faults import BrowserOffline, DiskFailed, Fault, disk_fault
from ...protocol.large import SLICE
from ..core.future import Future, in_thread
from ..core.pacing import from_json
from ..services.environment import Environment
from .interface import BrowserEvents, Connected, Connector
from .pending import PendingReplies
from .transport.channel import Message, WebSocketChannel, read_all

# How long a node keeps our sessions without a link. A cut link is tried again every 5 s.
_GRACE_MS = 30_000


class RemoteDaemon(Connected):
    """The link to another daemon, which is called a node. Its sessions stand in for ours."""

    version = "tabwarden"
    has_groups = False

    def __init__(self, connector: RemoteDaemonConnector, budget: Budget) -> None:
        self._connector = connector
        self._channel = WebSocketChannel("ws" + connector.url.removeprefix("http") + "/ws", budget, connector.headers)
        self._pending = PendingReplies()
        self._subscribers: dict[str, Callable[[dict[str, Any]], object]] = {}
        self.ended: Future[None] = Future()
        self._reader = gevent.spawn(read_all, self._channel, self._read, self._end)
        for session in connector.tabs:
            self._claim(self._there(session))

    def _read(self, raw: Message) -> None:
        if len(raw) > SLICE:
            # In a greenlet of its own, so that other sessions' replies do not wait for it.
            gevent.spawn(lambda: self._take(from_json(raw, ("result", "value"))))
        else:
            self._take(orjson.loads(raw))

    def _take(self, message: dict[str, Any]) -> None:
        if "event" in message:
            self._subscribers.get(message["session"], bool)(message)
        elif reply := self._pending.get(message["id"]):
            reply.fail(Fault.from_wire(message["error"])) if "error" in message else reply.set(message["result"])

    def _end(self) -> None:
        self.ended.set()
        self._pending.close(Interrupted(Reason.BROWSER_DISCONNECTED))

    def _there(self, session: str) -> str:
        """Return a session's name on the node, where other daemons and users may have one of the same name."""
        return f"{session[:80]}.{hashlib.blake2s(session.encode(), key=self._connector.key, digest_size=5).hexdigest()}"

    def check(self, allowed_hosts: list[str], budget: Budget) -> None:
        status, wanted = self.send({"action": "status"}, budget), self._connector.browser
        browsers = {info["name"]: info for info in status["browsers"]}
        if wanted is not None and wanted not in browsers:
            raise ConnectionError(f"it has no browser {wanted!r}, only {', '.join(browsers)}")
        # Redirects, links and frames are followed there, where only its own list can stop them.
        if allowed_hosts and not set(status.get("allowedHosts") or ["*"]) <= set(allowed_hosts):
            raise ConnectionError("its `allowed_hosts` must be this daemon's, or a part of them")
        self.has_groups = browsers.get(wanted or "chrome", next(iter(browsers.values())))["groups"]

    def send(self, request: dict[str, Any], budget: Budget) -> Any:
        """Send a request and wait. The node gets no more time than is left here, and an abort follows the request."""
        budget.check()
        reply = self._pending.expect()
        serial = reply.id
        if "session" in request:
            request = request | {"session": self._there(request["session"]), "browser": self._connector.browser}
        self._channel.send(orjson.dumps(request | {"id": serial, "timeoutMs": math.ceil(budget.remaining_ms()) or 1}))
        try:
            return reply.wait(budget)
        finally:
            if not reply.done:
                reply.fail(Interrupted(Reason.CANCELLED))
                self._channel.send(orjson.dumps({"cancel": serial}))

    def _claim(self, name: str) -> None:
        """Have the node end the session if this daemon dies. Nobody else knows its name."""
        self._channel.send(orjson.dumps({"own": name, "graceMs": _GRACE_MS}))

    def tab_ids(self, session: str) -> list[str]:
        return list(self._connector.tabs.get(session, ()))

    def follow(self, session: str, on_event: Callable[[dict[str, Any]], object]) -> None:
        """Subscribe to a session's events, and keep the list of its tabs by them."""
        name = self._there(session)

        def take(event: dict[str, Any]) -> None:
            if event["event"] == "tab" and event["state"] in ("closed", "released"):
                self._connector.tabs.get(session, {}).pop(event["tabId"], None)
            elif event["event"] == "tab" and session in self._connector.tabs:
                self._connector.tabs[session][event["tabId"]] = None
            on_event(event | {"session": session})

        if name not in self._subscribers:
            self._channel.send(orjson.dumps({"subscribe": name}))
            self._claim(name)
        self._connector.tabs.setdefault(session, {})
        self._subscribers[name] = take

    def unfollow(self, session: str) -> None:
        if self._subscribers.pop(self._there(session), None):
            self._channel.send(orjson.dumps({"unsubscribe": self._there(session)}))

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
            if isinstance(error, urllib.error.HTTPError) and error.code == DiskFailed.status:
                raise DiskFailed("The node cannot write the file: its disk is full or read-only.") from None
            offline = BrowserOffline(f"A file could not be passed to or from the node: {error}.")
            raise (source is None and disk_fault(error, "The file from the node")) or offline from None

    def put_file(self, session: str, source: Path, budget: Budget) -> str:
        """Send a file, and return its path on the node."""
        query = f"/files?session={quote(self._there(session))}&name={quote(source.name)}"
        return str(self._http(query, budget, lambda response: orjson.loads(response.read())["path"], source))

    def get_file(self, session: str, path: str, target: BinaryIO, budget: Budget) -> None:
        query = f"/files?session={quote(self._there(session))}&path={quote(path)}"
        self._http(query, budget, lambda response: shutil.copyfileobj(response, target))

    def close(self, budget: Budget) -> None:
        self._channel.close()
        self._reader.join(budget.remaining_ms() / 1000)


class RemoteDaemonConnector(Connector):
    """Connects to a node. Its URL may have the token as its user, and `?browser=NAME`."""

    kind = "node"
    managed = False

    def __init__(self, env: Environment, url: str) -> None:
        parts = urlsplit(url)
        self.url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
        self.headers = {"Authorization": f"Bearer {unquote(parts.username or '') or env.settings.token}"}
        self.browser = parse_qs(parts.query).get("browser", [None])[0]
        # The tabs that each of our sessions has on the node. They outlast a cut link.
        self.tabs: dict[str, dict[str, None]] = {}
        self.key = secrets.token_bytes(16)
        self._allowed_hosts = env.settings.allowed_hosts

    def connect(self, events: BrowserEvents, budget: Budget) -> Connected:
        node = None
        try:
            node = RemoteDaemon(self, budget)
            node.check(self._allowed_hosts, budget)
        except (ConnectionError, Interrupted, Fault) as error:
            if node is not None:
                node.close(budget)
            cause = "it does not accept the token" if "HTTP 401" in str(error) else error
            raise BrowserOffline(f"The node at {self.url} cannot be used: {cause}. It is tried again.") from None
        node.ended.when_done(lambda: events.on_disconnect(node))
        return node
