"""A Chrome that is already running, reached by its WebSocket endpoint."""

from __future__ import annotations

from urllib.parse import urlsplit

from ....protocol.budget import Budget, Interrupted
from ....protocol.faults import BrowserOffline
from ...base import CLEANUP_MS
from ...environment import Environment
from ...net.channel import WebSocketChannel
from ..base import BrowserDriver, BrowserEvents, Connector
from .browser import Chrome
from .cdp import CdpError, Link


class EndpointConnector(Connector):
    kind = "endpoint"
    managed = False

    def __init__(self, env: Environment, url: str) -> None:
        self._env = env
        self._url = url

    def _link(self, budget: Budget) -> Link:
        return Link(WebSocketChannel(self._url, budget))

    def connect(self, events: BrowserEvents, budget: Budget) -> BrowserDriver:
        try:
            # The extension is not loaded: it would be left in a browser that is not ours.
            browser = Chrome(self._env, self._link(budget), lambda budget: self._link(budget).root)
            try:
                browser.start(events, budget)
            except BaseException:
                browser.close(Budget(CLEANUP_MS))
                raise
        except (ConnectionError, CdpError, Interrupted) as error:
            # The rest of the URL may be a secret.
            place = urlsplit(self._url).netloc.rpartition("@")[2]
            raise BrowserOffline(f"No browser answers at {place}: {error}. It is tried again.") from None
        return browser
