"""One Chrome tab, through its control session.

Only a session that was attached before a script hung can terminate it, so the tab and each of its
out-of-process frames has one from the start.
"""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import attrs
import gevent

from ....protocol.budget import Budget, Reason
from ....protocol.catalogue.options import SessionOptions
from ....protocol.faults import FrameUnavailable, NoDialog
from ...core.future import Future
from ...page_script import calls
from ..interface import (
    AxNode,
    Evaluator,
    Frame,
    KeyVerb,
    MouseStep,
    Numbering,
    TabDriver,
    TabEvent,
    TabSetup,
)
from . import ax, clipboard, navigation, world
from .awake import KeepAwake
from .camera import Camera
from .cdp import RENEWED, CdpError, CdpSession, Detached, Params, auto_attach
from .console import Console
from .controls import ChromeControls
from .debugger import Debugger, Renderers
from .downloads import Downloads
from .emulation import Emulation
from .evaluator import ChromeEvaluator
from .frames import ChromeFrame, FrameTree, chrome
from .input import Input
from .intercept import Interceptor
from .network.jars import Jars
from .playwright.link import PlaywrightLink
from .playwright.tab import PlaywrightTab
from .prompts import Passkeys, Prompts
from .service_workers import ServiceWorkers
from .storage import ChromeStorage
from .web_mcp import WebMcp

_TIDY_MS = 500
# Chrome holds back a page's workers whatever the filter says, so we must hear of them to let them run.
_FRAME_TARGETS = auto_attach("iframe", "worker")


@attrs.frozen
class Services:
    """The parts of a browser that its tabs share. `private` opens an evaluator's private connection."""

    playwright: PlaywrightLink
    private: Callable[[Budget], CdpSession]
    downloads: Downloads
    workers: ServiceWorkers
    held: Callable[[], Iterable[ChromeTab]]
    # Through the extension, a script can be stopped only by pausing it.
    must_pause: bool
    # Whether the browser has no display, and so no user whose clipboard it shares.
    is_headless: Callable[[], bool]
    is_own_view: Callable[[str], bool]
    is_ours: bool
    jars: Jars
    slows_background_tabs: bool
    renderers: Renderers = attrs.field(factory=Renderers)
    # By the owner of each session that has a virtual authenticator.
    passkeys: defaultdict[object, Passkeys] = attrs.field(factory=lambda: defaultdict(Passkeys))


class ChromeTab(TabDriver):
    """The driver of one held Chrome tab. It follows the tab's events, and hands each job to a helper object."""

    culls_frames = True
    keeps_clipboard = True

    def __init__(self, info: Params, session: CdpSession, services: Services, setup: TabSetup) -> None:
        super().__init__(info["targetId"], ChromeFrame(info["targetId"], None, info["url"], session=session))
        self.session = session
        self.services = services
        self.owner = setup.owner
        self.borrowed = setup.borrowed
        self._debuggers: dict[CdpSession, Debugger] = {}
        # The id of the tab's browser context, unless that is the browser's default one.
        self.own_context: str | None = info["browserContextId"] if setup.options.isolated else None
        jar = services.jars.of_context(self.own_context)
        self.interceptor = Interceptor(self, setup.filters, jar, setup.conditions, answers_logins=not setup.borrowed)
        self.controls: ChromeControls = ChromeControls(self, setup.options, setup.conditions, self.interceptor)
        self._prompts = Prompts(self, services.passkeys[self.owner] if setup.options.passkeys == "virtual" else None)
        self.console = Console()
        self.web_mcp = WebMcp(self)
        self.storage: ChromeStorage = ChromeStorage(self)
        # The URL of the popup that this page last asked for. Chrome announces a popup without one.
        self.popup_url = ""
        self.asked_for_tab = 0.0
        self.emulation = Emulation(
            setup.options, fits_screen=services.is_ours and services.is_headless() and not setup.borrowed
        )
        self.playwright = PlaywrightTab(services.playwright, self.id)
        self._input = Input(session)
        self._tree = FrameTree(self)
        self._closing = False
        self._bypasses_worker = False
        self._camera = Camera(session, self.emulation)
        self._awake = self.screencast = KeepAwake(session, lambda: self.jobs > 0)
        self._handlers = (
            self._tree.handlers
            | self.console.handlers
            | self.web_mcp.handlers
            | self._prompts.handlers
            | {
                "Fetch.requestPaused": self._request_paused,
                "Fetch.authRequired": self.interceptor.on_login_asked,
                "Page.frameNavigated": self._navigated,
                "Page.screencastFrame": self._awake.on_frame,
                "Input.dragIntercepted": self._input.on_drag,
                "Page.javascriptDialogOpening": self._dialog_opening,
                "Page.javascriptDialogClosed": lambda _, p: self.close_dialog(accepted=p["result"]),
                "Page.fileChooserOpened": lambda _, p: self.emit(TabEvent.FILE_CHOOSER, p["mode"] == "selectMultiple"),
                "Page.windowOpen": self._window_requested,
                "Page.frameRequestedNavigation": self._navigation_requested,
                "Runtime.bindingCalled": self._binding_called,
                "Inspector.targetCrashed": self._renderer_gone,
                "Target.attachedToTarget": self._frame_attached,
                RENEWED: self._renewed,
            }
        )
        session.ended.when_done(self._ended)
        self.prepared = self._prepare(session)

    def _prepare(self, session: CdpSession) -> list[Future[Any]]:
        """Set a session up. All is sent before the target may run, and nothing is waited for: it may alert at once."""

        debugger = Debugger(session, self.owner, self.services.renderers, always=self.services.must_pause)
        self._debuggers = {each: kept for each, kept in self._debuggers.items() if not each.ended.done}
        self._debuggers[session] = debugger

        def dispatch(method: str, params: Params) -> None:
            if handler := self._handlers.get(method):
                handler(session, params)
            elif debugging := debugger.handlers.get(method):
                debugging(params)
            self.storage.on_event(method, params)
            self.controls.on_event(session, method, params)

        session.on_event = dispatch
        debugger.find_renderer()
        if session is self.session:
            session.send("Emulation.setFocusEmulationEnabled", {"enabled": True})
        session.send("Page.enable", {"enableFileChooserOpenedEvent": True})
        tree = session.send("Page.getFrameTree")
        tree.when_done(lambda: None if tree.error else self._tree.load(session, tree.result()["frameTree"]))
        session.send("Page.setLifecycleEventsEnabled", {"enabled": True})
        session.send("Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 1})
        session.send("Target.setAutoAttach", _FRAME_TARGETS)
        session.send("Runtime.enable")
        session.send("Log.enable")
        self.storage.apply(session)
        self.interceptor.apply(session, fresh=True)
        clipboard.install(session, has_user=self.borrowed or not self.services.is_headless())
        if not self.borrowed:
            self._prompts.apply(session)
        self.controls.apply(session)
        applied = self.emulation.apply(session, main=session is self.session)
        session.send("Runtime.runIfWaitingForDebugger")
        return [tree, *applied]

    def sessions(self) -> set[CdpSession]:
        return {chrome(frame).session for frame in self.frames.values()}

    # Events

    def _navigated(self, session: CdpSession, params: Params) -> None:
        self._tree.handlers["Page.frameNavigated"](session, params)
        frame = self.frames.get(params["frame"]["id"])
        if frame and chrome(frame).root is frame:
            self._debuggers[session].find_renderer()
        if frame is self.main:
            self._camera.page_left()
            self.spare_uploads(False)

    def _binding_called(self, session: CdpSession, params: Params) -> None:
        granted = self.emulation.options.permissions or ()
        clipboard.on_binding(self, session, params, may_read="clipboard-read" in granted)
        self._prompts.on_binding(params)

    def _request_paused(self, session: CdpSession, params: Params) -> None:
        if self.services.is_own_view(params["request"]["url"]):
            session.send("Fetch.failRequest", {"requestId": params["requestId"], "errorReason": "BlockedByClient"})
        else:
            self.interceptor.on_paused(session, params)

    def spare_uploads(self, on: bool) -> None:
        if self.interceptor.spares_uploads != on:
            self.interceptor.spares_uploads = on
            for session in self.sessions():
                self.interceptor.apply(session)

    def _dialog_opening(self, _session: CdpSession, params: Params) -> None:
        self.open_dialog(params["type"], params["message"], params.get("defaultPrompt", ""))
        for tab in self.siblings():
            tab.emit(TabEvent.SIBLING_DIALOG)

    def siblings(self) -> list[TabDriver]:
        return [tab for tab in self.services.held() if tab.owner is self.owner and tab is not self]

    def _frame_attached(self, parent: CdpSession, params: Params) -> None:
        session, info = parent.child(params["sessionId"]), params["targetInfo"]
        if info["type"] == "worker":
            self.controls.start_worker(session)
            return
        self._tree.add(session, info["targetId"], info.get("parentFrameId"))
        self._prepare(session)

    def _renewed(self, session: CdpSession, _params: Params) -> None:
        self.playwright.withdraw()
        for frame in self.frames.values():
            chrome(frame).forget_handles()
        self.main.navigating = None
        self._prepare(session)
        self._awake.start_screencast()
        self.emit(TabEvent.NOT_NAVIGATING, self.main)

    def _window_requested(self, _session: CdpSession, params: Params) -> None:
        self.popup_url, self.expects_popup = params["url"], True

    def expect(self, url: str) -> None:
        """Note a popup's first navigation, which may begin before its session hears of it."""
        self._tree.expect({"frameId": self.id, "url": url})

    def _navigation_requested(self, session: CdpSession, params: Params) -> None:
        if params["disposition"] in ("newTab", "newWindow"):
            self.popup_url, self.asked_for_tab = params["url"], time.monotonic()
            self.expects_popup = True
        self._tree.handlers["Page.frameRequestedNavigation"](session, params)

    def _renderer_gone(self, session: CdpSession, _params: Params) -> None:
        for frame in map(chrome, self.frames.values()):
            if frame.session is session:
                frame.new_document()
                frame.navigating, frame.parsing, frame.loading = None, False, False
        if session is self.session:
            self.crashed, self.dialog = True, None
            self._tree.drop_children(self.main)
            # Playwright's page stays dead after a crash.
            self.playwright.withdraw()
            self.emit(TabEvent.CRASHED)
        self.services.renderers.move(self._debuggers[session], None)
        session.fail_pending(FrameUnavailable("The frame's process has crashed. Look at the page again."))

    def _ended(self) -> None:
        self.closed, self.dialog = True, None
        self.playwright.withdraw()
        self.emit(
            TabEvent.CLOSED,
            None if isinstance(self.session.ended.error, Detached) else Reason.BROWSER_DISCONNECTED,
        )

    # Page scripts

    def call(self, frame: Frame, name: str, args: Sequence[Any], numbering: Numbering | None, budget: Budget) -> Any:
        return world.call(chrome(frame), name, args, numbering, budget)

    def post(self, frame: Frame, name: str, *args: Any) -> None:
        world.post(chrome(frame), name, args)

    def reveal(self, frame: Frame, shared: dict[Any, Any], budget: Budget) -> None:
        world.reveal(self, chrome(frame), shared, budget)

    def reveal_frames(self, frame: Frame, budget: Budget) -> None:
        world.reveal_frames(self, chrome(frame), budget)

    def hears_press(self, frame: Frame, x: float, y: float, budget: Budget) -> bool:
        return world.hears_press(chrome(frame), x, y, budget)

    def node_id(self, frame: Frame, ref: int, budget: Budget) -> int | None:
        return world.node_id(chrome(frame), ref, budget)

    def refs_for(self, frame: Frame, node_ids: Sequence[int], numbering: Numbering, budget: Budget) -> Any:
        return world.refs_for(chrome(frame), node_ids, numbering, budget)

    def ax_tree(self, frame: Frame, node_id: int | None, budget: Budget) -> AxNode:
        return ax.ax_tree(chrome(frame), node_id, budget)

    def evaluator(self) -> Evaluator:
        return ChromeEvaluator(self.services.private)

    def evaluate_by_library(self, function: str, frame: Frame, key: str | None, budget: Budget) -> Any:
        frames = 1 if frame is self.main else len(self.frames)
        return self.playwright.evaluate(function, key, frames, budget)

    # Recovery

    def _debugger(self, frame: Frame) -> Debugger:
        # A frame's session may have ended since.
        return self._debuggers.get(chrome(frame).session) or self._debuggers[self.session]

    def probe(self, frame: Frame) -> Future[Any]:
        return self._debugger(frame).probe()

    def ping_browser(self) -> Future[Any]:
        return self.session.link.root.send("Browser.getVersion")

    def watch_scripts(self, frame: Frame, on: bool) -> None:
        self._debugger(frame).watch(on)

    def stop_script(self, frame: Frame, *, callers_only: bool) -> Future[bool]:
        return self._debugger(frame).stop_script(callers_only=callers_only)

    def stopper_of_earlier_scripts(self, frame: Frame) -> Callable[[], object]:
        return self._debugger(frame).stopper_of_earlier_scripts()

    def shares_renderer(self) -> bool:
        return self._debuggers[self.session].shared

    def input_gaps(self) -> int:
        return sum(debugger.pauses for debugger in self._debuggers.values())

    def replace_renderer(self, budget: Budget) -> None:
        if not self.crashed:
            self.playwright.withdraw()
            # Chrome never answers this command. The crash fails its reply.
            self.session.send("Page.crash").wait_done(budget)
        # With about:blank, Chrome would start the dead site's process only to end it. A navigation to
        # that site meanwhile is given that process and is aborted after its request has been sent.
        self.capabilities.visit_blank(self.main.url, budget)
        self.crashed = False

    def answer_page_dialog(self, accept: bool, text: str | None, budget: Budget) -> None:
        params = {"accept": accept} | ({} if text is None else {"promptText": text})
        try:
            self.session.call("Page.handleJavaScriptDialog", params, budget)
        except Detached:
            pass  # Accepting beforeunload closed the tab.
        except CdpError:
            raise NoDialog("The dialog has been answered already.") from None

    # Navigation, input and pixels

    def navigate(self, url: str, budget: Budget) -> None:
        bypass = {"bypass": self.services.workers.is_hung(url, budget)}
        if bypass["bypass"] or self._bypasses_worker:
            self._bypasses_worker = bypass["bypass"]
            self.session.send("Network.setBypassServiceWorker", bypass)
        with self.interceptor.explaining(url):
            navigation.navigate(self, "Page.navigate", {"url": url}, url, budget)

    def title(self, budget: Budget) -> str:
        # Our page script is not needed for this, and a page that is only passed through never gets it.
        title = self.session.call("Runtime.evaluate", {"expression": "document.title"}, budget)["result"].get("value")
        return title if isinstance(title, str) else ""

    def stop_loading(self) -> None:
        self.session.send("Page.stopLoading")
        self.main.navigating = None

    def network_quiet_ms(self, since: float = 0) -> float:
        return self._tree.network_quiet_ms(since)

    def open_requests(self, since: float) -> list[str]:
        return self._tree.open_requests(since)

    def awaited_streams(self, since: float) -> list[tuple[str, str]]:
        return self._tree.streams.awaited(since)

    def note_input(self, *, ended: bool) -> None:
        self._tree.streams.note_input(ended=ended)

    def mouse(self, steps: Sequence[MouseStep], modifiers: Sequence[str], budget: Budget) -> None:
        self._input.mouse(steps, modifiers, budget)

    def insert_text(self, text: str, budget: Budget) -> None:
        self._input.insert_text(text, budget)

    def key(self, verb: KeyVerb, strokes: Sequence[Sequence[str]], budget: Budget) -> None:
        for stroke in strokes:
            # With a key held down, only Playwright knows what a key of its layout means.
            if self._input.knows(stroke) and not (self.playwright.holds_keys and stroke[-1].isascii()):
                self._input.key(verb, stroke, budget)
            else:
                self.playwright.key(verb, [stroke], budget)
            for key in stroke if verb in ("down", "up") else ():
                self._input.note_key(verb, key)

    def screenshot(
        self, image_format: str, quality: int | None, clip: dict[str, float] | None, beyond: bool, budget: Budget
    ) -> str:
        return self._camera.screenshot(image_format, quality, clip, beyond, budget)

    def stretch(self, height: int | None, budget: Budget) -> None:
        self._camera.stretch(height, budget)

    # Life

    def keep_awake(self) -> None:
        if self.services.slows_background_tabs:
            self._awake.extend()
        self.storage.on_activity()

    def configure(self, options: SessionOptions, budget: Budget) -> None:
        self._camera.wait_until_free(budget)
        self.emulation.options = options
        self.services.jars.update(self.interceptor.jar, options)
        for session in self.sessions():
            self.emulation.confirm(self.emulation.apply(session, main=session is self.session), budget)

    def close(self, *, ask: bool) -> None:
        if ask:
            self.session.send("Page.close")
        elif not self.closed:
            self.session.link.root.send("Target.closeTarget", {"targetId": self.id})
            # Chrome forgets the request if a navigation commits meanwhile.
            if not self._closing:
                self._closing = True
                self.listeners.append(lambda event, _: self.close(ask=False) if event is TabEvent.NAVIGATED else None)
                gevent.spawn(self._keep_closing)

    def _keep_closing(self) -> None:
        while not self.session.ended.wait_done(Budget(1000)):
            self.close(ask=False)

    def release(self) -> None:
        self.capabilities.drop_raw()
        for frame in self.frames.values():
            self.post_call(frame, calls.forget_all())
        # Detaching drops the calls that the page has not yet taken, and those are what tidy it up.
        tidied = self.probe(self.main)
        gevent.spawn(lambda: tidied.wait_done(Budget(_TIDY_MS))).rawlink(lambda _: self.session.detach())
