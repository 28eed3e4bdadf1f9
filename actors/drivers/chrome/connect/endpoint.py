"""A Chrome that is already running, or a hosted one, reached by its endpoint."""

from __future__ import annotations

import contextlib
import socket
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

import gevent
import orjson

from .....protocol.budget import Budget, Interrupted
from .....protocol.faults import BrowserOffline
from .....protocol.urls import LOOPBACK
from ....core.actor import CLEANUP_MS
from ....core.future import in_thread
from ....services.environment import Environment
from ...interface import BrowserDriver, BrowserEvents, Connector
from ...transport.channel import Refused, WebSocketChannel, retry_after_ms
from ..browser import Chrome
from ..cdp import CdpError, CdpSession, Link

_KEEP_ALIVE_MS = 1000


def _ask_version(url: str) -> str:
    parts = urlsplit(url)
    url = parts._replace(path=parts.path.rstrip("/") + "/json/version").geturl()
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=10) as response:
        return str(orjson.loads(response.read())["webSocketDebuggerUrl"])


def _connects_freely(url: str) -> bool:
    """Whether a second socket is harmless. It might ask the user for approval again, or start a hosted browser."""
    parts = urlsplit(url)
    if parts.scheme != "ws" or not parts.path.startswith("/devtools/browser/"):
        return False
    try:
        # A Chrome that asks for approval serves no HTTP routes.
        return urlsplit(_ask_version(f"http://{parts.netloc}")).path == parts.path
    except (OSError, ValueError, KeyError):
        return False


def _is_hosted(spec: str) -> bool:
    """Whether an endpoint may be a provider's. A provider bills each connection, so none is made unasked."""
    parts = urlsplit(spec)
    if not parts.scheme or parts.hostname not in LOOPBACK or parts.query:
        return bool(parts.scheme)
    if parts.path.startswith("/devtools/browser/") or (parts.scheme == "http" and parts.path in ("", "/")):
        return False
    # Something of this machine that is no plain Chrome, such as a tunnel. If nothing listens, trying costs nothing.
    with contextlib.suppress(OSError, ValueError), socket.create_connection((parts.hostname, parts.port or 80), 0.1):
        return True
    return False


def _keep_alive(browser: Chrome) -> None:
    """Send a command now and then. Providers close a link without any, tabs and all, and do not count pings."""
    root = browser.link.root
    while not root.ended.wait_done(Budget(_KEEP_ALIVE_MS)):
        if browser.holds_tabs:
            root.send("Browser.getVersion").wait_done(Budget(CLEANUP_MS))


def _socket_url(spec: str) -> str:
    """Find the WebSocket URL. It is looked up for each connection, because a restart of the browser changes it."""
    if spec.startswith(("ws://", "wss://")):
        return spec
    if spec.startswith(("http://", "https://")):
        return _ask_version(spec)
    path = Path(spec).expanduser()
    port, rest = (path / "DevToolsActivePort" if path.is_dir() else path).read_text().split()
    return f"ws://127.0.0.1:{int(port)}{rest}"


class EndpointConnector(Connector):
    """The connector that dials a Chrome by its URL or its `DevToolsActivePort` file."""

    kind = "endpoint"
    managed = False

    def __init__(self, env: Environment, spec: str) -> None:
        self._env = env
        self._spec = spec
        self.lazy = self._hosted = _is_hosted(spec)

    def _open(self, events: BrowserEvents, budget: Budget) -> Chrome:
        url = in_thread(lambda: _socket_url(self._spec), budget)
        plain = in_thread(lambda: _connects_freely(url), budget)
        self.asks_its_user = False
        try:
            link = Link(WebSocketChannel(url, budget))
        except (Refused, Interrupted):
            # The browser's user has said no, or nothing. Each further try would ask again.
            self.lazy, self.asks_its_user = True, not self._hosted
            raise
        self.lazy = self._hosted or not plain

        def private(budget: Budget) -> CdpSession:
            return Link(WebSocketChannel(url, budget)).root if plain else link.root.attach(None, budget)

        # The extension is not loaded: it would be left in a browser that is not ours.
        browser = Chrome(self._env, link, private, local=urlsplit(url).hostname in LOOPBACK)
        try:
            browser.start(events, budget)
        except BaseException:
            browser.close(Budget(CLEANUP_MS))
            raise
        if not plain:
            gevent.spawn(_keep_alive, browser)
        return browser

    def connect(self, events: BrowserEvents, budget: Budget) -> BrowserDriver:
        try:
            return self._open(events, budget)
        except (OSError, ValueError, KeyError, CdpError, Interrupted) as error:
            # The rest of a URL may be a secret.
            place = urlsplit(self._spec).netloc.rpartition("@")[2] or self._spec
            # A server that answers and turns us away is asked again only for a command.
            self.lazy |= bool(getattr(error, "headers", None))
            details = {"retryAfterMs": wait_ms} if (wait_ms := retry_after_ms(error)) else {}
            when = f" in {wait_ms / 1000:.0f} s" if wait_ms else ""
            message = f"No browser answers at {place}: {error}. It can be tried again{when}."
            raise BrowserOffline(message, **details) from None
