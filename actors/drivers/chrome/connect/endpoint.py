"""A Chrome that is already running, or a hosted one, reached by its endpoint."""

from __future__ import annotations

import contextlib
import socket
from collections.abc import Mapping
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit

import gevent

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
from .address import Address

_KEEP_ALIVE_MS = 1000


def _connects_freely(address: Address) -> bool:
    """Whether a second socket is harmless. It might ask the user for approval again, or start a hosted browser."""
    parts = urlsplit(address.url)
    if parts.scheme != "ws" or parts.query or address.headers or not parts.path.startswith("/devtools/browser/"):
        return False
    try:
        # A Chrome that asks for approval serves no HTTP routes.
        return urlsplit(Address(f"http://{parts.netloc}").socket().url).path == parts.path
    except (OSError, ValueError, HTTPException):
        return False


def _is_hosted(spec: str) -> bool:
    """Whether an endpoint may be a provider's. A provider bills each connection, so none is made unasked."""
    parts = urlsplit(spec)
    if not parts.scheme or parts.hostname not in LOOPBACK or parts.query or parts.username:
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


def _from_port_file(spec: str) -> Address:
    path = Path(spec).expanduser()
    port, rest = (path / "DevToolsActivePort" if path.is_dir() else path).read_text().split()
    return Address(f"ws://127.0.0.1:{int(port)}{rest}")


class EndpointConnector(Connector):
    """The connector that dials a Chrome by its URL or its `DevToolsActivePort` file."""

    kind = "endpoint"
    managed = False

    def __init__(self, env: Environment, spec: str, headers: Mapping[str, str]) -> None:
        self._env = env
        self._spec = spec
        self._headers = headers
        self.lazy = self._hosted = bool(headers) or _is_hosted(spec)

    def _open(self, address: Address, events: BrowserEvents, budget: Budget) -> Chrome:
        url, plain = address.url, in_thread(lambda: _connects_freely(address), budget)
        self.asks_its_user = False
        try:
            link = Link(WebSocketChannel(url, budget, address.headers))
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
        given = found = Address("")
        try:
            # The WebSocket is looked up for each connection, because a restart of the browser changes its URL.
            if urlsplit(self._spec).scheme:
                given = Address.of(self._spec, self._headers)
                found = in_thread(given.socket, budget)
            else:
                found = in_thread(lambda: _from_port_file(self._spec), budget)
            return self._open(found, events, budget)
        except (OSError, ValueError, KeyError, HTTPException, CdpError, Interrupted) as error:
            if isinstance(error, HTTPError):
                error.close()
            # The rest of a URL may be a secret.
            place = urlsplit(self._spec).netloc.rpartition("@")[2] or self._spec
            # A server that answers and turns us away is asked again only for a command.
            self.lazy |= bool(getattr(error, "headers", None))
            details = {"retryAfterMs": wait_ms} if (wait_ms := retry_after_ms(error)) else {}
            when = f" in {wait_ms / 1000:.0f} s" if wait_ms else ""
            message = (
                f"No browser answers at {place}: {found.hide(given.hide(str(error)))}. It can be tried again{when}."
            )
            raise BrowserOffline(message, **details) from None
