"""The driver of one connected Chrome: it opens, borrows and lists tabs, and adopts their popups."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable
from pathlib import Path

import gevent

from ....protocol.budget import Budget, Interrupted
from ....protocol.catalogue.options import SessionOptions
from ....protocol.faults import TabMissing
from ...core.future import Future
from ...core.pacing import paced
from ...services.environment import Environment
from ...services.request_filters import base_filters
from ..interface import BrowserDriver, BrowserEvents, TabDriver, TabEvent, TabSetup, TabSummary
from .capabilities import ChromeCapabilities
from .cdp import CdpError, CdpSession, Link, Params, auto_attach, in_context
from .downloads import Downloads
from .emulation import Emulation
from .groups import LoadedExtension, Worker
from .intercept import BrowserInterceptor, Interceptor
from .network.gateway_key import GatewayKey
from .network.jars import Jar, Jars
from .playwright.clock_library import clock_library
from .playwright.link import PlaywrightLink
from .service_workers import ServiceWorkers
from .storage import saved_form
from .tab import ChromeTab, Services
from .version import check_version

_GROUPING_MS = 20_000
_TAB_OPENS_WITHIN_S = 1


class Chrome(BrowserDriver):
    """One connected Chrome. Only a browser of our own gets the `extension`, a `downloads` folder and a `key`."""

    # Whether a tab that is not in front draws only once a second, unless it is kept awake.
    slows_background_tabs = True

    def __init__(
        self,
        env: Environment,
        link: Link,
        private: Callable[[Budget], CdpSession],
        extension: Path | None = None,
        downloads: Path | None = None,
        key: GatewayKey | None = None,
        *,
        local: bool = True,
        must_pause: bool = False,
    ) -> None:
        self.link = link
        self.playwright = PlaywrightLink(env, link, local=local)
        self._root = link.root
        self._held: dict[str, ChromeTab] = {}
        self._ours = downloads is not None
        self._interceptor: BrowserInterceptor
        self._jars = Jars(link.root, key, self._jars_changed)
        self._services = Services(
            self.playwright,
            private,
            Downloads(link.root, downloads, lambda: ((tab, tab.own_context) for tab in self._held.values())),
            ServiceWorkers(link.root),
            self._held.values,
            must_pause,
            lambda: self._headless,
            env.help_desk.is_own_view,
            self._ours,
            self._jars,
            self.slows_background_tabs,
        )
        self._headless = False
        self._base_filters = base_filters(env.settings)
        self._extension: Worker = LoadedExtension(link.root, extension)

    def start(self, events: BrowserEvents, budget: Budget) -> None:
        version = self._root.call("Browser.getVersion", None, budget)
        self.version, self._headless = version["product"], "Headless" in version.get("userAgent", "")
        check_version(self.version)
        # A popup that alerts as it loads can be answered only by a session that it has had from birth.
        watcher = self._root.attach(None, budget)
        self._interceptor = BrowserInterceptor(
            watcher, self._jars, self._base_filters if self._ours else (), self._interceptor_of
        )

        def on_event(method: str, params: Params) -> None:
            if method == "Target.attachedToTarget":
                self._target_attached(watcher.child(params["sessionId"]), params, events)
            elif method == "Fetch.requestPaused":
                self._interceptor.on_paused(params)
            elif method == "Fetch.authRequired":
                self._interceptor.on_login_asked(params)
            else:
                self._services.workers.on_event(method, params)

        watcher.on_event = on_event
        self._services.workers.follow(watcher)
        self._interceptor.apply()
        watcher.call("Target.setAutoAttach", auto_attach("page"), budget)
        self._root.ended.when_done(lambda: events.on_disconnect(self))

    def _interceptor_of(self, frame_id: str) -> Interceptor | None:
        return next(
            (tab.interceptor for tab in self._held.values() if frame_id in tab.frames and not tab.borrowed), None
        )

    def _jars_changed(self) -> None:
        self._interceptor.apply()

    def _target_attached(self, session: CdpSession, params: Params, events: BrowserEvents) -> None:
        info = params["targetInfo"]
        opener = self._opener_of(info)
        if opener is None or info.get("subtype"):
            session.send("Runtime.runIfWaitingForDebugger")
            session.detach()
            return
        options, filters = opener.emulation.options, opener.interceptor.filters
        popup = self._hold(info, session, TabSetup(opener.owner, options, filters, False, opener.controls.conditions))
        popup.opener, opener.asked_for_tab, opener.expects_popup = opener, 0, False
        if opener.popup_url.startswith("http"):
            popup.expect(opener.popup_url)
        opener.popup_url = ""
        events.on_popup(opener, popup)
        opener.emit(TabEvent.POPUP, popup)

    def _opener_of(self, info: Params) -> ChromeTab | None:
        if "openerId" in info or info["url"]:
            return self._held.get(info.get("openerId", ""))
        # A link opened by the middle button or a modifier has no opener, but its page has just asked for a tab.
        recently = time.monotonic() - _TAB_OPENS_WITHIN_S
        asking = [tab for tab in self._held.values() if tab.asked_for_tab > recently]
        opener = min(asking, key=lambda tab: tab.asked_for_tab, default=None)
        if opener is not None:
            opener.asked_for_tab = 0
        return opener

    def _hold(self, info: Params, session: CdpSession, setup: TabSetup) -> ChromeTab:
        tab = self._held[info["targetId"]] = ChromeTab(info, session, self._services, setup)
        tab.capabilities = ChromeCapabilities(tab)
        session.ended.when_done(lambda: self._held.pop(tab.id, None))
        return tab

    def _attach(self, tab_id: str, setup: TabSetup, budget: Budget) -> ChromeTab:
        info = self._root.call("Target.getTargetInfo", {"targetId": tab_id}, budget)["targetInfo"]
        tab = self._hold(info, self._root.attach(tab_id, budget), setup)
        try:
            if self._ours or tab.own_context:
                tab.capabilities.watch_downloads(budget)
            Emulation.confirm(tab.prepared, budget)
            if tab.interceptor.jar.log_in_to_proxy(tab.session, budget):
                tab.console.read(clear=True)
        except BaseException:
            tab.release()
            raise
        return tab

    @property
    def holds_tabs(self) -> bool:
        return bool(self._held)

    @property
    def has_groups(self) -> bool:  # type: ignore[override]
        return self._extension.available

    def check_options(self, options: SessionOptions) -> None:
        self._jars.check(options)

    def check_controls(self, what: str) -> None:
        """Chrome's tabs have them."""

    def clock_library(self) -> str:
        return clock_library()

    def _own_jar(self, owner: object, options: SessionOptions, budget: Budget) -> Jar:
        jar = self._jars.own.get(owner)
        if jar and not jar.options.jar_changes(options):
            self._jars.update(jar, options)
            return jar
        # `configure` lets these options change only while the session has never been given a tab of the jar.
        self._forget_jar(owner, budget)
        return self._jars.make(owner, options, budget)

    def _tab_params(self, context: str | None) -> Params:
        return {"url": "about:blank", "background": True} | in_context(context)

    def open_tab(self, setup: TabSetup, *, window: bool, budget: Budget) -> TabDriver:
        owner, options = setup.owner, setup.options
        self.check_options(options)
        # Chrome makes a passkey only for a tab that is in front in its window.
        window |= options.passkeys == "virtual"
        context = self._own_jar(owner, options, budget).context if options.isolated else None
        params = self._tab_params(context) | ({"newWindow": True} if window else {})
        budget.check()
        created = self._root.send("Target.createTarget", params)
        try:
            return self._attach(created.wait(budget)["targetId"], setup, budget)
        except BaseException:
            # A tab that arrives after its caller has left would belong to nobody.
            created.when_done(lambda: created.error or self._root.send("Target.closeTarget", created.result()))
            raise

    def attach_tab(self, tab_id: str, setup: TabSetup, budget: Budget) -> TabDriver:
        try:
            return self._attach(tab_id, setup, budget)
        except CdpError:
            raise TabMissing("The tab closed before it could be borrowed.", tabId=tab_id) from None

    def forget_owner(self, owner: object, budget: Budget) -> None:
        self._services.passkeys.pop(owner, None)
        self._forget_jar(owner, budget)

    def _forget_jar(self, owner: object, budget: Budget) -> None:
        if (jar := self._jars.own.get(owner)) and jar.context:
            self._services.downloads.forget(jar.context)
            self._jars.forget(owner, budget)

    def cookies(self, owner: object, budget: Budget) -> list[Params]:
        jar = {} if owner is None else {"browserContextId": self._jars.own[owner].context}
        return list(map(saved_form, paced(self._root.call("Storage.getCookies", jar, budget)["cookies"])))

    def _targets(self, kind: str, budget: Budget) -> list[Params]:
        return list(self._root.call("Target.getTargets", {"filter": [{"type": kind}]}, budget)["targetInfos"])

    def tabs(self, budget: Budget) -> dict[str, TabSummary]:
        pages = self._targets("page", budget)
        return {info["targetId"]: TabSummary(info["targetId"], info["url"], info["title"]) for info in pages}

    def front_tabs(self, budget: Budget, *, focused_window: bool = False) -> set[str]:
        active = [info for info in self._targets("tab", budget) if info.get("embedderData", {}).get("tabActive")]
        if focused_window and len(active) > 1 and (tab_id := self._extension.call("focusedTab", [], budget)):
            return {tab_id}
        pages: set[str] = set()
        for info in active:
            # Only by attaching does Chrome tell which page is in a tab. Nothing reaches the page.
            with contextlib.suppress(CdpError):
                session = self._root.attach(info["targetId"], budget)
                session.on_event = lambda method, params: (
                    method == "Target.attachedToTarget" and pages.add(params["targetInfo"]["targetId"])  # type: ignore[func-returns-value]
                )
                try:
                    inside = {"autoAttach": True, "waitForDebuggerOnStart": False, "flatten": True}
                    session.call("Target.setAutoAttach", inside, budget)
                finally:
                    session.detach()
        return pages

    def group(self, tab_id: str, siblings: list[str], title: str, old_title: str) -> Future[bool]:
        done: Future[bool] = Future()
        args = [tab_id, siblings, title, old_title]
        gevent.spawn(lambda: done.set(bool(self._extension.call("groupTab", args, Budget(_GROUPING_MS)))))
        return done

    def close(self, budget: Budget) -> None:
        self.playwright.close(budget)
        with contextlib.suppress(Interrupted, CdpError):
            self.end_browser(budget)
        self._root.detach()
        self.link.reader.join(budget.remaining_ms() / 1000)

    def end_browser(self, budget: Budget) -> None:
        """End the browser's process, if it is ours. This default leaves it running."""
