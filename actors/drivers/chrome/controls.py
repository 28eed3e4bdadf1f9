"""A session's clock and seed in one Chrome tab: the script for each new document and worker, and the calls to it."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any, cast
from weakref import WeakKeyDictionary

from ....protocol.budget import Budget
from ....protocol.catalogue.options import SessionOptions
from ...core.future import Future
from ...page_script import CLOCK, SEED
from ...services.conditions import Conditions, OpenEndpoint
from ..controls import PageControls
from ..interface import TabDriver
from .cdp import CdpError, CdpSession, Params, auto_attach, remove_script
from .frames import chrome
from .intercept import Interceptor
from .playwright.endpoint import Endpoint

_HANDLE = "__tabwardenControls"
# What is waited for a page that may be hung, where the action does not depend on it.
_OTHERS_MS = 1000


def _value(reply: Future[Any]) -> Any:
    return reply.result()["result"].get("value") if reply.done and not reply.error else None


class ChromeControls(PageControls):
    """The controls of one tab. They cost nothing unless its session has `clock`, `seed` or `har`."""

    def __init__(
        self, tab: TabDriver, options: SessionOptions, conditions: Conditions, interceptor: Interceptor
    ) -> None:
        self._tab = tab
        self._options = options
        self._interceptor = interceptor
        self.conditions = conditions
        # The ids of the page's own worlds in each session. A worker has one, which needs no id.
        self._worlds: dict[CdpSession, set[int | None]] = {}
        self._settings: WeakKeyDictionary[CdpSession, Future[Any]] = WeakKeyDictionary()

    def _sessions(self) -> set[CdpSession]:
        return {chrome(frame).session for frame in self._tab.frames.values()}

    def _source(self) -> str:
        options, clock, parts = self._options, self.conditions.clock, []
        if options.seed is not None:
            parts.append(f'({SEED})("{options.seed}");')
        if options.har:
            # A service worker's requests pass the tab by, so they could be neither recorded nor answered.
            parts.append("delete globalThis.Navigator?.prototype.serviceWorker;")
        if not parts and not clock:
            return ""
        time = clock and f"({CLOCK})({self.conditions.clock_library}, {str(clock.paused).lower()}, {clock.setting})"
        parts.append(f'Object.defineProperty(globalThis, "{_HANDLE}", {{value: {time or "null"}}});')
        # A frame's first document may inherit the window of the empty one before it.
        return f'if (!Object.hasOwn(globalThis, "{_HANDLE}")) {{{"".join(parts)}}}'

    def apply(self, session: CdpSession) -> None:
        if source := self._source():
            self._follow(session, set())
            session.send("Page.addScriptToEvaluateOnNewDocument", {"source": source, "runImmediately": True})

    def start_worker(self, session: CdpSession) -> None:
        """Let a worker run, after giving it the script."""

        def on_event(method: str, params: Params) -> None:
            if method == "Target.attachedToTarget":
                self.start_worker(session.child(params["sessionId"]))
            elif method == "Debugger.paused":
                self._follow(session, {None})
                session.send("Runtime.evaluate", {"expression": self._source()})
                session.send("Debugger.disable")

        if self._source():
            session.on_event = on_event
            # Until its first statement, a worker's globals are half made, and to touch some crashes the page.
            session.send("Debugger.enable")
            session.send("Debugger.setInstrumentationBreakpoint", {"instrumentation": "beforeScriptExecution"})
            session.send("Target.setAutoAttach", auto_attach("worker"))
        session.send("Runtime.runIfWaitingForDebugger")

    def _follow(self, session: CdpSession, worlds: set[int | None]) -> None:
        self._worlds[session] = worlds
        session.ended.when_done(lambda: self._worlds.pop(session, None))

    def on_event(self, session: CdpSession, method: str, params: Params) -> None:
        if method == "Network.responseReceivedExtraInfo" and self.conditions.recording:
            self._interceptor.cookies.on_extra_info(params)
        if (worlds := self._worlds.get(session)) is None:
            return
        if method == "Runtime.executionContextCreated" and params["context"].get("auxData", {}).get("isDefault"):
            worlds.add(params["context"]["id"])
        elif method == "Runtime.executionContextDestroyed":
            worlds.discard(params["executionContextId"])
        elif method == "Runtime.executionContextsCleared":
            worlds.clear()

    def _call(self, call: str, *, in_workers: bool) -> list[Future[Any]]:
        params = {"expression": f"globalThis.{_HANDLE}?.{call}", "awaitPromise": True, "silent": True}
        return [
            session.send("Runtime.evaluate", params | ({} if world is None else {"contextId": world}))
            for session, worlds in self._worlds.items()
            for world in worlds
            if in_workers or world is not None
        ]

    def _set_for_new_documents(self, setting: int) -> None:
        script = {"source": f"globalThis.{_HANDLE}?.begin({setting})"}
        for session in self._sessions():
            old = self._settings.get(session)
            self._settings[session] = session.send("Page.addScriptToEvaluateOnNewDocument", script)
            if old is not None:
                remove_script(session, old)

    def advance(self, ms: int, budget: Budget) -> bool:
        clock = self.conditions.clock
        assert clock is not None
        budget.check()
        clock.setting += ms
        call = f"advance({clock.setting}, {budget.remaining_ms() * 0.7})"
        own: list[Future[Any]] = []
        others: list[Future[Any]] = []
        for tab in (self._tab, *self._tab.siblings()):
            controls = cast(ChromeControls, tab.capabilities.controls())
            controls._set_for_new_documents(clock.setting)
            (own if tab is self._tab else others).extend(controls._call(call, in_workers=True))
        for reply in own:
            # A document that has gone has no timers left.
            with contextlib.suppress(CdpError):
                reply.wait(budget)
        self._collect(others, budget)
        return all(_value(reply) is not False for reply in own + others)

    @staticmethod
    def _collect(replies: list[Future[Any]], budget: Budget) -> list[Any]:
        patience = budget.within(min(_OTHERS_MS, budget.remaining_ms() / 4))
        return [_value(reply) for reply in replies if reply.wait_done(patience)]

    def mark_timers(self, budget: Budget) -> None:
        self._collect(self._call("mark()", in_workers=False), budget)

    def time_needed(self, patience_ms: int, budget: Budget) -> int:
        told = self._collect(self._call(f"needed({patience_ms})", in_workers=False), budget)
        return min((each for each in told if isinstance(each, int) and each > 0), default=0)

    def apply_routes(self, budget: Budget) -> None:
        for session in self._sessions():
            self._interceptor.apply(session)
        self._tab.ping_browser().wait(budget)

    def open_endpoint(self, open_tab: Callable[[Budget], str], check_url: Callable[[str], None]) -> OpenEndpoint:
        context = self._interceptor.jar.context
        assert context is not None
        return Endpoint(chrome(self._tab.main).session.link, context, open_tab, check_url, self._wake)

    def _wake(self, tab_id: str) -> None:
        for tab in (self._tab, *self._tab.siblings()):
            if tab.id == tab_id and not tab.closed:
                tab.keep_awake()
