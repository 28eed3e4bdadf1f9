"""A browser's cookie jars: its own, and a browser context for each isolated session.

A jar also has the session's route, trust and permissions, and Chrome's memory of its logins. That is why those options
imply `isolated`, and why they hold for everything in the jar.
"""

from __future__ import annotations

import socket
from collections.abc import Callable
from typing import Any

import attrs

from .....protocol.budget import Budget
from .....protocol.catalogue.network import Proxy, origin_of
from .....protocol.catalogue.options import SessionOptions
from .....protocol.faults import Unsupported
from ....core.future import Future, in_thread
from ...routes import PROXIES_LOOPBACK, Route
from ..cdp import CdpError, CdpSession, Params
from .gateway import NOWHERE, Gateway
from .gateway_key import GatewayKey

_LOGIN_MS = 2000
# What a name in `permissions` grants, where that is more than the permission of that name.
_DESCRIPTORS: dict[str, list[Params]] = {
    "midi": [{"name": "midi"}, {"name": "midi", "sysex": True}],
}


@attrs.define(eq=False)
class Jar:
    """One cookie jar, and what is sent with its requests. `context` is None for the browser's own."""

    route: Route
    options: SessionOptions = attrs.field(factory=SessionOptions)
    context: str | None = None
    gateway: Gateway | None = None
    # The origins that have asked for a Basic login where Chrome would not answer.
    asked_for_basic: set[str | None] = attrs.field(factory=set)
    # In a replay, a port that refuses connections. As the proxy, it stops what no tab is shown, such as WebSockets.
    dead_end: socket.socket | None = None
    _logged_in: bool = False

    @property
    def proxies(self) -> list[Proxy]:
        return [each for each in (self.gateway and self.gateway.proxy, self.route.http, self.route.https) if each]

    @property
    def origins(self) -> set[str]:
        """The origins that get headers or a login."""
        named = [*(self.options.headers or ()), *(each.origin for each in self.options.http_credentials or ())]
        return set(filter(None, map(origin_of, named)))

    def headers_for(self, url: str) -> dict[str, str]:
        given = self.options.headers or {}
        return next((headers for origin, headers in given.items() if origin_of(origin) == origin_of(url)), {})

    def proxy_settings(self) -> Params:
        route = self.route
        if self.dead_end:
            return {"proxyServer": f"127.0.0.1:{self.dead_end.getsockname()[1]}", "proxyBypassList": PROXIES_LOOPBACK}
        if not (self.gateway or self.options.proxy or self.options.proxy_bypass):
            return {}
        servers = {"http": route.http, "https": self.gateway.proxy if self.gateway else route.https}
        # Every tunnel must reach a gateway, which goes past the proxy itself.
        bypass = route.bypass_texts("http" if self.gateway else None)
        return {
            "proxyServer": ";".join(
                f"{scheme}={each.server if each else 'direct://'}" for scheme, each in servers.items()
            ),
            "proxyBypassList": ";".join([PROXIES_LOOPBACK, *bypass]),
        }

    def log_in_to_proxy(self, tab: CdpSession, budget: Budget) -> bool:
        """Have Chrome learn a proxy's password before a worker or a WebSocket needs it, as those cannot ask us.

        The first page does that by itself, unless it may go past the proxy. Returns whether `tab` made a request.
        """
        schemes = ["https"] if self.gateway else []
        if self.options.proxy_bypass and self.route.http and self.route.http.username:
            schemes.append("http")
        if self._logged_in or not schemes:
            return False
        self._logged_in, patience = True, budget.within(_LOGIN_MS)
        for scheme in schemes:
            code = f"fetch('{scheme}://{NOWHERE}/', {{mode: 'no-cors', credentials: 'include'}}).catch(() => {{}})"
            tab.send("Runtime.evaluate", {"expression": code, "awaitPromise": True}).wait_done(patience)
        return True


class Jars:
    """The jars of one browser. Only a browser of our own has a `key`, and takes its route from our variables."""

    def __init__(self, root: CdpSession, key: GatewayKey | None, on_change: Callable[[], object]) -> None:
        self._root = root
        self._key = key
        self._on_change = on_change
        self.shared = Jar(Route.from_variables() if key else Route())
        self.own: dict[object, Jar] = {}
        root.ended.when_done(lambda: [self._close(self.own.pop(owner)) for owner in tuple(self.own)])

    def of_context(self, context: str | None) -> Jar:
        return next((jar for jar in self.own.values() if jar.context == context), self.shared)

    def check(self, options: SessionOptions) -> None:
        route = self.shared.route.for_session(options)
        if options.has_own_trust and not self._key:
            raise Unsupported("Only a managed Chrome can take `trustedCertificates` or `ignoreCertificateErrors`.")
        if options.has_own_trust and route.https and route.https.scheme == "https":
            raise Unsupported("A session with its own trust in certificates needs an http or socks5 proxy, not https.")
        if options.proxy_bypass and not options.proxy and not self._key:
            raise Unsupported("In a browser that is not managed, `proxyBypass` needs `proxy`.")

    def update(self, jar: Jar, options: SessionOptions) -> None:
        if jar is not self.shared and jar.options != options:
            jar.options = options
            self._on_change()

    def make(self, owner: object, options: SessionOptions, budget: Budget) -> Jar:
        jar, key = Jar(self.shared.route.for_session(options), options), self._key
        try:
            if options.replays:
                jar.dead_end = socket.socket()
                jar.dead_end.bind(("127.0.0.1", 0))
            elif key and options.has_own_trust:
                jar.gateway = in_thread(lambda: Gateway(key, options, jar.route), budget)
            params = {"disposeOnDetach": True} | jar.proxy_settings()
            jar.context = self._root.call("Target.createBrowserContext", params, budget)["browserContextId"]
            for name in options.permissions or ():
                self._grant(jar, name, budget)
        except BaseException:
            self._close(jar)
            raise
        self.own[owner] = jar
        self._on_change()
        return jar

    def _grant(self, jar: Jar, name: str, budget: Budget) -> None:
        for descriptor in _DESCRIPTORS.get(name, [{"name": name}]):
            params = {"permission": descriptor, "setting": "granted", "browserContextId": jar.context}
            try:
                self._root.call("Browser.setPermission", params, budget)
            except CdpError as error:
                raise Unsupported(f"This browser cannot grant the permission {name}: {error}.") from None

    def _close(self, jar: Jar) -> Future[Any] | None:
        if jar.gateway:
            jar.gateway.close()
        if jar.dead_end:
            jar.dead_end.close()
        return (
            self._root.send("Target.disposeBrowserContext", {"browserContextId": jar.context}) if jar.context else None
        )

    def forget(self, owner: object, budget: Budget) -> None:
        disposed = self._close(self.own.pop(owner))
        self._on_change()
        if disposed:
            disposed.wait_done(budget)
