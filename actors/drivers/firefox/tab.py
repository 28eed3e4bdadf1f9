"""One Firefox tab. Its id outlives its browsing context, because a hung page can only be closed."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import attrs
import orjson

from ....protocol.budget import Budget
from ....protocol.catalogue.options import SessionOptions
from ....protocol.faults import EvaluationFailed, NavigationFailed, NoDialog, Unsupported
from ...core.future import Future
from ...core.pacing import from_json
from ...page_script import BUNDLE, calls
from ..interface import AxNode, DocumentGone, Evaluator, Frame, KeyVerb, MouseStep, Numbering, TabDriver, TabEvent
from .bidi import Bidi, BidiError, Params
from .input import key_actions, mouse_actions

_ENTRY = "globalThis[Symbol.for('tabwarden')]"
# Values cross as JSON text, which is far quicker than BiDi's own form.
_CALL = f"async (json) => {_ENTRY} ? JSON.stringify(await {_ENTRY}.call(...JSON.parse(json))) : ''"
# In the page's own world, JSON text can be used only while the page has left `JSON` alone.
_AS_TEXT = "(v) => ![].toJSON && `${globalThis.JSON?.stringify}`.includes('[native code]') ? JSON.stringify(v) : v"
# Firefox runs our calls inside a page's dialog or synchronous request, but no timer. This one takes no timer id.
_PROBE = "() => new Promise((free) => { AbortSignal.timeout(0).onabort = () => free(0) })"
_DOCUMENT = -1
_ERROR_PAGES = ("about:neterror", "about:certerror", "about:blocked")
_ACTIVATE_MS = 500
_NAME_MS = 500
_ERROR_PAGE_MS = 1000


def _plain(remote: Params) -> Any:
    if remote["type"] == "array":
        return [_plain(item) for item in remote["value"]]
    if remote["type"] == "object":
        return {key: _plain(item) for key, item in remote["value"]}
    return remote.get("value")


class _Evaluator(Evaluator):
    """An evaluator on the shared connection, since Firefox allows only one. A node's id is its ref's number."""

    def __init__(self, tab: FirefoxTab) -> None:
        self._tab = tab

    def run(self, function: str, frame: Frame, node_id: int | None, budget: Budget) -> Any:
        nodes = []
        if node_id not in (None, _DOCUMENT):
            nodes = [
                {"sharedId": self._tab.script(frame, f"() => {_ENTRY}.node({node_id})", [], budget).get("sharedId", "")}
            ]
        source = f"async (...args) => ({_AS_TEXT})(await ({function})(...args))"
        outcome = _plain(self._tab.script(frame, source, nodes, budget, own=False))
        return from_json(outcome.encode(), ("value",)) if isinstance(outcome, str) else outcome

    def close(self) -> None:
        pass


class FirefoxTab(TabDriver):
    """The driver of one held Firefox tab. The handlers in `events` keep its attributes up to date."""

    engine = "bidi"
    drops_natively = reposts = stops_scripts = False

    def __init__(
        self, bidi: Bidi, context: str, user_context: str, reopen: Callable[[FirefoxTab, Budget], None]
    ) -> None:
        super().__init__(context, Frame(context, None, "about:blank"))
        self.bidi = bidi
        self.context = context
        self.user_context = user_context
        self.options = SessionOptions()
        self.last_title = ""
        self.moves = self.downloads = 0
        # The id of each frame's latest navigation.
        self.navigations: WeakKeyDictionary[Frame, str] = WeakKeyDictionary()
        # A navigation that waits for the answer to `beforeunload` has no URL yet.
        self.held_back = False
        self.requests: dict[str, tuple[float, str]] = {}
        self.quiet_since = 0.0
        self._reopen = reopen
        self._preloads: list[Params] = []

    def target(self, frame: Frame, *, own: bool = True) -> Params:
        return {"context": self.context if frame is self.main else frame.id} | ({"sandbox": "tabwarden"} if own else {})

    # Page scripts

    def _send(self, frame: Frame, function: str, arguments: list[Params], *, own: bool = True) -> Future[Any]:
        params = {"functionDeclaration": function, "arguments": arguments, "awaitPromise": True}
        shallow = {"serializationOptions": {"maxDomDepth": 0, "maxObjectDepth": 1 if own else None}}
        return self.bidi.send("script.callFunction", params | shallow | {"target": self.target(frame, own=own)})

    def script(
        self, frame: Frame, function: str, arguments: list[Params], budget: Budget, *, own: bool = True
    ) -> Params:
        budget.check()
        reply = self._send(frame, function, arguments, own=own).wait(budget)
        if reply["type"] == "exception":
            text = reply["exceptionDetails"]["text"]
            raise (
                RuntimeError(f"the page script failed: {reply['exceptionDetails']}") if own else EvaluationFailed(text)
            )
        return dict(reply["result"])

    @staticmethod
    def _json(*values: Any) -> list[Params]:
        return [{"type": "string", "value": orjson.dumps(values).decode()}]

    def call(self, frame: Frame, name: str, args: Sequence[Any], numbering: Numbering | None, budget: Budget) -> Any:
        while not (text := self.script(frame, _CALL, self._json(name, args, numbering), budget)["value"]):
            self.script(frame, f"() => void ({_ENTRY} ??= {BUNDLE})", [], budget)
        return from_json(text.encode())

    def post(self, frame: Frame, name: str, *args: Any) -> None:
        self._send(frame, _CALL, self._json(name, args, None))

    def reveal(self, frame: Frame, shared: dict[Any, Any], budget: Budget) -> None:
        """Reveal only frames. BiDi tells neither listeners nor, at a bearable cost, closed shadow roots."""
        self.reveal_frames(frame, budget)

    def reveal_frames(self, frame: Frame, budget: Budget) -> None:
        if self.children(frame):
            self.run_call(frame, calls.page_info(), budget)
            windows = self.script(frame, f"() => {_ENTRY}.frameWindows()", [], budget)["value"]
            ids = [window["value"]["context"] if window["type"] == "window" else "" for window in windows]
            self.run_call(frame, calls.name_frames(ids), budget)

    def name_frames(self, budget: Budget) -> None:
        asked = {frame: self._send(frame, "() => name", []) for frame in self.frames.values() if frame.parent}
        patience = budget.within(_NAME_MS)
        for frame, reply in asked.items():
            if reply.wait_done(patience) and not reply.error:
                frame.name = reply.result().get("result", {}).get("value", "")

    def node_id(self, frame: Frame, ref: int, budget: Budget) -> int | None:
        return ref or _DOCUMENT

    def refs_for(self, frame: Frame, node_ids: Sequence[int], numbering: Numbering, budget: Budget) -> Any:
        raise Unsupported("Firefox has no node ids. Use a ref.")

    def ax_tree(self, frame: Frame, node_id: int | None, budget: Budget) -> AxNode:
        raise Unsupported("Firefox does not give its accessibility tree over BiDi. Leave out `source`.")

    def evaluator(self) -> Evaluator:
        return _Evaluator(self)

    def evaluate_by_library(self, function: str, frame: Frame, key: str | None, budget: Budget) -> Any:
        raise Unsupported("Playwright cannot drive a stock Firefox. Set `engine` to auto.")

    # Recovery

    def probe(self, frame: Frame) -> Future[Any]:
        return self._send(frame, _PROBE, [])

    def ping_browser(self) -> Future[Any]:
        return self.bidi.send("session.status", {})

    def stop_script(self, frame: Frame, *, callers_only: bool) -> Future[bool]:
        """Stop nothing: BiDi has no such command."""
        stopped: Future[bool] = Future()
        stopped.set(False)
        return stopped

    def replace_renderer(self, budget: Budget) -> None:
        self._reopen(self, budget)
        self.crashed, self.dialog = False, None

    def answer_page_dialog(self, accept: bool, text: str | None, budget: Budget) -> None:
        params = {"context": self.context, "accept": accept} | ({} if text is None else {"userText": text})
        try:
            self.bidi.call("browsingContext.handleUserPrompt", params, budget)
        except DocumentGone:
            pass
        except BidiError:
            raise NoDialog("The dialog has been answered already.") from None

    # Navigation, input and pixels

    def go(self, method: str, params: Params, budget: Budget) -> None:
        before = self.moves
        self.bidi.call(method, params | {"context": self.context}, budget)
        self.until(lambda: self.moves != before, budget)
        budget.check()

    def navigate(self, url: str, budget: Budget) -> None:
        before, downloads, document = self.moves, self.downloads, self.main.document
        # Only with a wait does Firefox tell of a failure. The wait itself is left to run.
        reply = self.bidi.send("browsingContext.navigate", {"context": self.context, "url": url, "wait": "interactive"})
        reply.when_done(lambda: self.emit(TabEvent.LOADED))

        def arrived() -> bool:
            return self.main.document != document and self.main.status is not None

        self.until(lambda: reply.done or arrived() or self.downloads != downloads, budget)
        budget.check()
        if self.downloads != downloads:
            raise Unsupported("The URL is a file, and Firefox cannot download files here. Use Chrome for that.")
        if not arrived() and (reply.error or self.main.url.startswith(_ERROR_PAGES)):
            # Its error page is on its way, and would be taken for the next navigation's document.
            self.until(lambda: self.moves != before and not self.main.parsing, budget.within(_ERROR_PAGE_MS))
            self.main.navigating = None
            cause = str(reply.error or self.main.url[:200])
            hint = " Use `ignoreCertificateErrors`, or `trustedCertificates` in Chrome." * ("MODULE_SECURITY" in cause)
            raise NavigationFailed(f"The page could not be loaded: {cause}.{hint}", tabId=self.id, url=url)

    def title(self, budget: Budget) -> str:
        self.last_title = str(self.script(self.main, "() => document.title", [], budget)["value"])
        return self.last_title

    def stop_loading(self) -> None:
        self._send(self.main, "() => stop()", [])
        self.main.navigating = None

    def open_requests(self, since: float) -> list[str]:
        return [url for began, url in self.requests.values() if began >= since]

    def network_quiet_ms(self, since: float = 0) -> float:
        return (
            0
            if any(began >= since for began, _ in self.requests.values())
            else (time.monotonic() - self.quiet_since) * 1000
        )

    def _perform(self, actions: list[Params], budget: Budget, frame: Frame | None = None) -> None:
        where = self.target(frame or self.main, own=False)
        self.bidi.call("input.performActions", where | {"actions": actions}, budget)

    def mouse(self, steps: Sequence[MouseStep], modifiers: Sequence[str], budget: Budget) -> None:
        frame, left, top = steps[0].inside or (None, 0, 0)
        local = [attrs.evolve(step, x=step.x - left, y=step.y - top) for step in steps]
        self._perform(mouse_actions(local, modifiers), budget, frame)

    def _focused(self, budget: Budget) -> Frame:
        """Find the focused frame, because Firefox does not pass input on to a frame of another process."""
        frame = self.main
        while self.children(frame):
            self.reveal_frames(frame, budget)
            if (inner := self.frames.get(self.run_call(frame, calls.focused_frame(), budget) or "")) is None:
                break
            frame = inner
        return frame

    def insert_text(self, text: str, budget: Budget) -> None:
        self.run_call(self._focused(budget), calls.insert_text(text), budget)

    def key(self, verb: KeyVerb, strokes: Sequence[Sequence[str]], budget: Budget) -> None:
        for actions in [key_actions(verb, stroke) for stroke in strokes]:
            self._perform(actions, budget, self._focused(budget))

    def screenshot(
        self, image_format: str, quality: int | None, clip: dict[str, float] | None, beyond: bool, budget: Budget
    ) -> str:
        if clip and "scale" in clip:
            raise Unsupported("Firefox cannot scale a picture down. Leave out `fullPage`, or take one element.")
        kind = {"type": f"image/{image_format}"} | ({} if quality is None else {"quality": quality / 100})
        area = {"origin": "document", "clip": {"type": "box", **clip}} if clip else {}
        return str(
            self.bidi.call(
                "browsingContext.captureScreenshot", {"context": self.context, "format": kind} | area, budget
            )["data"]
        )

    # Life

    def keep_awake(self) -> None:
        """Bring the tab to the front. Background tabs run at full speed, but have no focus and no caret."""
        if self.bidi.front != self.context:
            self.bidi.front = self.context
            self.bidi.send("browsingContext.activate", {"context": self.context}).wait_done(Budget(_ACTIVATE_MS))

    def configure(self, options: SessionOptions, budget: Budget) -> None:
        before, self.options, here = self.options, options, {"contexts": [self.context]}
        if before.viewport and not options.viewport:
            unset = {"context": self.context, "viewport": None, "devicePixelRatio": None}
            self.bidi.call("browsingContext.setViewport", unset, budget)
        if view := options.viewport:
            size = {
                "viewport": {"width": view.width, "height": view.height},
                "devicePixelRatio": view.device_scale_factor,
            }
            self.bidi.call("browsingContext.setViewport", {"context": self.context} | size, budget)
        for name, value in (("locale", options.locale), ("timezone", options.timezone)):
            try:
                if value or getattr(before, name):
                    self.bidi.call(f"emulation.set{name.title()}Override", here | {name: value}, budget)
            except BidiError as error:
                raise Unsupported(f"This Firefox cannot set the {name}: {error}.") from None
        self.drop_preloads()
        for source in options.init_scripts or ():
            params = here | {"functionDeclaration": f"() => {{{source}\n}}"}
            self._preloads.append(self.bidi.call("script.addPreloadScript", params, budget))

    def drop_preloads(self) -> None:
        while self._preloads:
            self.bidi.send("script.removePreloadScript", self._preloads.pop())

    def close(self, *, ask: bool) -> None:
        self.bidi.send("browsingContext.close", {"context": self.context, "promptUnload": ask})

    def release(self) -> None:
        self.close(ask=False)
