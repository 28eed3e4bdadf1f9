"""The user's everyday Chrome, through the bundled extension, which connects to the daemon."""

from __future__ import annotations

from typing import Any

from .....protocol.budget import Budget, Interrupted
from .....protocol.catalogue.options import SessionOptions
from .....protocol.faults import BrowserOffline, Unsupported
from ....core.actor import CLEANUP_MS
from ....core.future import Future
from ....services.environment import Environment
from ...interface import BrowserDriver, BrowserEvents, Connector
from ...transport.channel import Channel
from ..browser import Chrome
from ..cdp import CdpError, Link
from .extension_cdp import ExtensionCdp


class _Worker:
    """The extension's service worker, called over the extension's own socket."""

    available = True

    def __init__(self, bridge: ExtensionCdp) -> None:
        self._bridge = bridge

    def call(self, function: str, args: list[Any], budget: Budget) -> Any:
        reply = self._bridge.ask(function, *args)
        return reply.result() if reply.wait_done(budget) and not reply.error else None


class ExtensionChrome(Chrome):
    """A Chrome that is driven through the extension's `chrome.debugger`."""

    def __init__(self, env: Environment, bridge: ExtensionCdp) -> None:
        link = Link(bridge)
        super().__init__(env, link, lambda budget: link.root.attach(None, budget), must_pause=True)
        self._bridge = bridge
        self._extension = _Worker(bridge)

    def check_options(self, options: SessionOptions) -> None:
        if options.isolated:
            name = next(iter(options.of_jar), "isolated")
            raise Unsupported(f"An extension cannot make a separate cookie jar. Use a managed browser for `{name}`.")

    def check_controls(self, what: str) -> None:
        # It reaches a popup or a worker only after that has begun to run.
        raise Unsupported(f"An extension cannot control its pages, which {what} needs. Use a managed Chrome.")

    def front_tabs(self, budget: Budget, *, focused_window: bool = False) -> set[str]:
        return {
            info["targetId"]
            for info in self._targets("page", budget)
            if info["focused" if focused_window else "active"]
        }

    def label(self, tab_id: str, session: str) -> None:
        self._bridge.ask("label", tab_id, session)


class ExtensionConnector(Connector):
    """The connector that waits for the extension to connect to the daemon."""

    kind = "extension"
    managed = False
    # `connect` does its own waiting.
    longest_pause_ms = 1

    def __init__(self, env: Environment) -> None:
        self._env = env
        self._latest: ExtensionCdp | None = None
        self._arrival: Future[None] = Future()
        self._tried_before = False

    def serve(self, socket: Channel) -> None:
        """Serve the extension's socket until it closes. A newer connection takes the place of an older one."""
        if self._latest is not None:
            self._latest.close()
        bridge = self._latest = ExtensionCdp(socket)
        self._arrival.set()
        bridge.read()

    def connect(self, events: BrowserEvents, budget: Budget) -> BrowserDriver:
        # The first time, commands must learn at once that the extension is not there.
        if self._tried_before:
            self._arrival.wait_done(budget)
        self._tried_before = True
        bridge, came, self._arrival = self._latest, self._arrival.done, Future()
        if bridge is None or not came:
            raise BrowserOffline("The extension is not connected. Start Chrome, or run `tabwarden pair`.")
        browser = ExtensionChrome(self._env, bridge)
        try:
            browser.start(events, Budget(6 * CLEANUP_MS))
        except (CdpError, Interrupted, BrowserOffline) as error:
            browser.close(Budget(CLEANUP_MS))
            raise BrowserOffline(f"The extension's connection failed: {error}.") from None
        return browser
