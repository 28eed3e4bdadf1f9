"""A Firefox of our own, started on first use."""

from __future__ import annotations

import contextlib
import re
import subprocess

import orjson

from ....protocol.budget import Budget, Interrupted, Reason
from ....protocol.catalogue.network import Proxy, bracketed
from ....protocol.catalogue.options import DENIALS, SessionOptions
from ....protocol.faults import BrowserOffline, Unsupported
from ...core.actor import CLEANUP_MS
from ...core.future import Future, sleep
from ...page_script import RESTRAINTS
from ...services.environment import Environment
from ..interface import (
    BrowserDriver,
    BrowserEvents,
    Connector,
    DocumentGone,
    Frame,
    TabDriver,
    TabEvent,
    TabSetup,
    TabSummary,
)
from ..profile import Profile, end_process, using_profile
from ..routes import Route
from ..storage import TabStorage
from ..transport.channel import WebSocketChannel
from . import events
from .bidi import Bidi, BidiError, Params
from .capabilities import FirefoxCapabilities, jar_cookies
from .executable import find_firefox
from .tab import FirefoxTab

# Firefox has no pipe whose end would stop it, so a shell holds one: it ends Firefox when its owner has gone.
_WHILE_OWNED = [
    "/bin/sh",
    "-c",
    'exec 3<&0; "$@" </dev/null 3<&- & child=$!; (read _ <&3; kill $child) & wait $child',
    "tabwarden-firefox",
]
# An older one cannot be told to refuse downloads, so any page could write files into its user's folder.
_OLDEST = 149
_TITLE_MS = 200
_OPEN_MS = 60_000
_PREFERENCES = {
    # Else Firefox runs a script again, up to ten times, when its page navigates.
    "remote.retry-on-abort": False,
    # Background tabs at full speed, each in a process of its own.
    "dom.min_background_timeout_value": 0,
    "dom.min_background_timeout_value_without_budget_throttling": 0,
    "dom.timeout.enable_budget_timer_throttling": False,
    "layout.throttled_frame_rate": 60,
    "layout.testing.top-level-always-active": True,
    "dom.ipc.processCount.webIsolated": 256,
    "browser.tabs.loadDivertedInBackground": True,
    "browser.sessionhistory.max_total_viewers": 0,
    "general.smoothScroll": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    # Requests for a permission are denied without a prompt.
    **{f"permissions.default.{name}": 2 for name in ("camera", "microphone", "geo", "desktop-notification")},
}
# Runs in every document. Its argument is the channel on which denials are reported.
_RESTRAIN = f'(report) => {{ window.tabwardenDenied = report; ({RESTRAINTS})("tabwardenDenied", true); }}'
_JAR_OPTIONS = ("proxy", "proxyBypass", "ignoreCertificateErrors")


def _no_proxy(options: SessionOptions) -> list[str]:
    """Write `proxyBypass` for Firefox, to which a leading dot means all names below."""
    return [text.replace("*.", ".", 1) for text in Route().for_session(options).bypass_texts()]


def _user_context(options: SessionOptions) -> Params:
    """Return the parameters of an isolated session's user context."""
    params: Params = {"acceptInsecureCerts": True} if options.ignore_certificate_errors else {}
    if proxy := Proxy.parse(options.proxy):
        address = f"{bracketed(proxy.host)}:{proxy.port}"
        bypass = _no_proxy(options)
        params["proxy"] = {"proxyType": "manual", "httpProxy": address, "sslProxy": address, "noProxy": bypass}
    return params


class Firefox(BrowserDriver):
    """One running Firefox: its process, its connection and its held tabs."""

    has_groups = False

    def __init__(self, process: subprocess.Popen[bytes], url: str, hooks: BrowserEvents, budget: Budget) -> None:
        self._process = process
        self.pid = process.pid
        self._hooks = hooks
        # The held tabs, by the id of their present browsing context.
        self._held: dict[str, FirefoxTab] = {}
        # Each isolated session's user context, and the options that it was made with.
        self._user_contexts: dict[object, tuple[str, SessionOptions]] = {}
        self._bidi = Bidi(WebSocketChannel(url, budget), self._on_event)
        wanted = {"alwaysMatch": {"unhandledPromptBehavior": {"default": "ignore", "beforeUnload": "ignore"}}}
        self.version = (
            "Firefox/"
            + self._bidi.call("session.new", {"capabilities": wanted}, budget)["capabilities"]["browserVersion"]
        )
        if int(re.findall(r"\d+", self.version)[0]) < _OLDEST:
            self._bidi.channel.close()
            raise BidiError(f"it is {self.version}, and tabwarden needs Firefox {_OLDEST} or later")
        names = [*events.HANDLERS, "browsingContext.contextCreated", "browsingContext.contextDestroyed"]
        self._bidi.call("session.subscribe", {"events": [*names, "script.message"]}, budget)
        channel = {"type": "channel", "value": {"channel": "denied"}}
        self._bidi.call("script.addPreloadScript", {"functionDeclaration": _RESTRAIN, "arguments": [channel]}, budget)
        self._bidi.call("browser.setDownloadBehavior", {"downloadBehavior": {"type": "denied"}}, budget)
        self._bidi.ended.when_done(self._disconnected)

    def _find(self, context: str | None) -> tuple[FirefoxTab, Frame] | None:
        if tab := self._held.get(context or ""):
            return tab, tab.main
        return next(
            ((tab, tab.frames[context]) for tab in self._held.values() if context in tab.frames and context != tab.id),
            None,
        )

    def _on_event(self, method: str, params: Params) -> None:
        if method == "browsingContext.contextCreated":
            if found := self._find(params["parent"]):
                found[0].frames[params["context"]] = Frame(params["context"], found[1])
            elif found := self._find(params.get("originalOpener")):
                popup = self._hold(params["context"], params["userContext"])
                self._hooks.on_popup(found[0], popup)
                found[0].emit(TabEvent.POPUP, popup)
        elif method == "script.message":
            if found := self._find(params["source"].get("context")):
                found[0].denied |= DENIALS & {str(params["data"].get("value"))}
        elif found := self._find(params.get("context")):
            tab, frame = found
            tab.storage.on_activity()
            if method != "browsingContext.contextDestroyed":
                events.HANDLERS[method](tab, frame, params)
            elif frame is tab.main:
                self._closed(tab, None)
            else:
                events.drop(tab, frame)

    def _hold(self, context: str, user_context: str) -> FirefoxTab:
        tab = self._held[context] = FirefoxTab(self._bidi, context, user_context, self._reopen)
        tab.capabilities = FirefoxCapabilities(tab)
        tab.storage = TabStorage("Firefox")
        return tab

    def _closed(self, tab: FirefoxTab, reason: Reason | None) -> None:
        del self._held[tab.context]
        tab.closed, tab.dialog = True, None
        tab.drop_preloads()
        tab.emit(TabEvent.CLOSED, reason)
        self._bidi.fail_scripts(tab.context)

    def _disconnected(self) -> None:
        for tab in tuple(self._held.values()):
            self._closed(tab, Reason.BROWSER_DISCONNECTED)
        self._hooks.on_disconnect(self)

    def _create(self, user_context: str, kind: str, budget: Budget) -> str:
        params = {"type": kind, "background": True, "userContext": user_context}
        return str(self._bidi.call("browsingContext.create", params, budget)["context"])

    def _reopen(self, tab: FirefoxTab, budget: Budget) -> None:
        """Replace a tab's browsing context with a new one, under the same tab id."""
        context, old = self._create(tab.user_context, "tab", Budget(CLEANUP_MS)), tab.context
        self._bidi.send("browsingContext.close", {"context": old})
        if self._held.pop(old, None) is None:
            self._bidi.send("browsingContext.close", {"context": context})
            raise DocumentGone
        tab.context, self._held[context] = context, tab
        events.drop_children(tab, tab.main)
        tab.main.document += 1
        self._bidi.fail_scripts(old)
        tab.configure(tab.options, budget)

    def check_options(self, options: SessionOptions) -> None:
        lacking = [f"`{name}`" for name in options.of_jar if name not in _JAR_OPTIONS]
        proxy = Proxy.parse(options.proxy)
        if proxy and (proxy.username or proxy.scheme != "http"):
            lacking.append("a `proxy` that has a login or is not http")
        if options.proxy_bypass and not proxy:
            lacking.append("`proxyBypass` without `proxy`")
        if not all(re.fullmatch(r"\.?[\w-]+(\.[\w-]+)*", text) for text in _no_proxy(options)):
            lacking.append("a `proxyBypass` with more than hosts and `*.` before a domain")
        if options.passkeys == "virtual":
            lacking.append("`passkeys`")
        if lacking:
            raise Unsupported(f"Firefox cannot take this session option: {lacking[0]}. Use a managed Chrome.")

    def _own_context(self, owner: object, options: SessionOptions, budget: Budget) -> str:
        if owner not in self._user_contexts or self._user_contexts[owner][1].jar_changes(options):
            self.forget_owner(owner, budget)
            made = self._bidi.call("browser.createUserContext", _user_context(options), budget)
            self._user_contexts[owner] = made["userContext"], options
        return self._user_contexts[owner][0]

    def open_tab(self, setup: TabSetup, *, window: bool, budget: Budget) -> TabDriver:
        owner, options = setup.owner, setup.options
        if setup.filters:
            raise Unsupported("Firefox cannot block requests here, as a preset or `allowed_hosts` needs.")
        self.check_options(options)
        user_context = self._own_context(owner, options, budget) if options.isolated else "default"
        # The command's deadline does not apply: a tab that arrives after its caller has left would belong to nobody.
        tab = self._hold(self._create(user_context, "window" if window else "tab", Budget(_OPEN_MS)), user_context)
        try:
            tab.configure(options, budget)
        except BaseException:
            tab.close(ask=False)
            raise
        return tab

    def attach_tab(self, tab_id: str, setup: TabSetup, budget: Budget) -> TabDriver:
        raise Unsupported("Tabs cannot be borrowed in Firefox.")

    def forget_owner(self, owner: object, budget: Budget) -> None:
        if made := self._user_contexts.pop(owner, None):
            self._bidi.send("browser.removeUserContext", {"userContext": made[0]}).wait_done(budget)

    def cookies(self, owner: object, budget: Budget) -> list[Params]:
        return jar_cookies(self._bidi, "default" if owner is None else self._user_contexts[owner][0], budget)

    def tabs(self, budget: Budget) -> dict[str, TabSummary]:
        """List the held tabs. Only a page can tell its title here, so a hung one keeps the last that it gave."""
        patience = budget.within(_TITLE_MS)
        tabs = tuple(self._held.values())
        for tab, probe in [(tab, tab.probe(tab.main)) for tab in tabs]:
            if probe.wait_done(patience):
                with contextlib.suppress(Interrupted, BidiError):
                    tab.title(budget.within(_TITLE_MS))
        return {tab.id: TabSummary(tab.id, tab.main.url, tab.last_title) for tab in tabs}

    def front_tabs(self, budget: Budget, *, focused_window: bool = False) -> set[str]:
        if focused_window:
            raise Unsupported("Tabs cannot be borrowed in Firefox: BiDi does not tell which one is in front.")
        return set()

    def group(self, tab_id: str, siblings: list[str], title: str, old_title: str) -> Future[bool]:
        done: Future[bool] = Future()
        done.set(False)
        return done

    def close(self, budget: Budget) -> None:
        self._bidi.send("browser.close", {})
        end_process(self._process, budget)
        self._bidi.channel.close()
        self._bidi.reader.join(1)


class FirefoxConnector(Connector):
    """The connector that starts a Firefox, and holds its profile from one start to the next."""

    kind = "firefox"
    managed = True
    lazy = True

    def __init__(self, env: Environment, name: str) -> None:
        self._settings = env.settings
        self._name = name
        self._profile: Profile | None = None

    def connect(self, hooks: BrowserEvents, budget: Budget) -> BrowserDriver:
        if (executable := find_firefox()) is None:
            raise BrowserOffline("No Firefox was found on PATH.")
        self._profile = self._profile or Profile.take(self._settings.profile, f"{self._name}.firefox", budget)
        folder = self._profile.folder
        marker = folder / "WebDriverBiDiServer.json"
        # This lets a session's proxy have loopback addresses too. It would also give them to a proxy of the variables.
        variables = Route.from_variables()
        preferences = _PREFERENCES | {
            "network.proxy.allow_hijacking_localhost": not (variables.http or variables.https)
        }
        lines = (f'user_pref("{name}", {orjson.dumps(value).decode()});\n' for name, value in preferences.items())
        with using_profile(folder):
            marker.unlink(missing_ok=True)
            (folder / "user.js").write_text("".join(lines))
        command = [
            executable,
            "--no-remote",
            "--profile",
            str(folder),
            "--remote-debugging-port=0",
            *["--headless"] * self._settings.headless,
        ]
        process = subprocess.Popen(
            _WHILE_OWNED + command,
            stdin=subprocess.PIPE,
            stdout=self._profile.lock,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            while not (marker.exists() and marker.read_bytes().endswith(b"}")):
                if process.poll() is not None:
                    raise ConnectionError(f"it exited with {process.returncode}")
                sleep(20, budget)
            return Firefox(
                process, "ws://127.0.0.1:{ws_port}/session".format(**orjson.loads(marker.read_bytes())), hooks, budget
            )
        except (ConnectionError, BidiError, Interrupted) as error:
            end_process(process, Budget(0))
            raise BrowserOffline(f"{executable} did not start: {error}.") from None

    def close(self, budget: Budget) -> None:
        if self._profile is not None:
            self._profile.give_back(budget)
