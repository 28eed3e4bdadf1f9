"""The two ways to run a caller's script: the private CDP connection, and Playwright as the fallback."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable
from typing import Any

from playwright.async_api import Error, JSHandle, Page
from playwright.async_api import Frame as PlaywrightFrame

from ....protocol.budget import Budget, Interrupted
from ....protocol.faults import ElementMissing, EvaluationFailed, StaleRef
from ....protocol.large import decode_in_slices, no_pause
from ..interface import CannotAttach, DocumentGone, Evaluator, Frame
from .cdp import CdpError, CdpSession, Params
from .frames import chrome

# Leaves the fallback time to run. Sooner than the least, a busy machine is the likelier cause, and slows that too.
_ATTACH_MS = 2000
_LEAST_ATTACH_MS = 300
_FRAME_MS = 1000
# Where the script's value is in Chrome's result.
_VALUE = ("result", "value", "value")

_CLAIM = """key => {
  let element = null;
  addEventListener(key + "!", (event) => { element = event.composedPath()[0]; }, {capture: true, once: true});
  dispatchEvent(new Event(key));
  return element;
}"""


class ChromeEvaluator(Evaluator):
    """It stays open between evaluates, which makes one 0.3 ms instead of 2."""

    def __init__(self, connect: Callable[[Budget], CdpSession]) -> None:
        self._connect = connect
        self._browser: CdpSession | None = None
        self._targets: dict[str, CdpSession] = {}

    def _session(self, target_id: str, budget: Budget) -> CdpSession:
        session = self._targets.get(target_id)
        if session is not None and not session.ended.done:
            return session
        attaching = budget.within(min(_ATTACH_MS, max(_LEAST_ATTACH_MS, budget.remaining_ms() / 2)))
        try:
            if self._browser is None or self._browser.ended.done:
                self._browser = self._connect(attaching)
            session = self._browser.attach(target_id, attaching)
        except (CdpError, ConnectionError, Interrupted) as error:
            budget.check()
            raise CannotAttach(str(error)) from None
        self._targets = {key: other for key, other in self._targets.items() if not other.ended.done}
        self._targets[target_id] = session
        return session

    def run(self, function: str, frame: Frame, node_id: int | None, budget: Budget) -> Any:
        session = self._session(chrome(frame).root.id, budget)
        params: Params = {"awaitPromise": True, "returnByValue": True, "userGesture": False}
        try:
            if node_id is None:
                reply = session.call("Runtime.evaluate", params | {"expression": f"({function})()"}, budget, _VALUE)
            else:
                reply = _call_on_node(session, params | {"functionDeclaration": function}, node_id, budget)
        except DocumentGone:
            raise
        except CdpError as error:
            raise EvaluationFailed(f"The script did not finish: {error}.") from None
        if problem := reply.get("exceptionDetails"):
            # The runner catches what the code throws, so this is code that does not compile.
            raise EvaluationFailed(problem.get("exception", {}).get("description", problem["text"]).split("\n")[0])
        return reply["result"].get("value")

    def close(self) -> None:
        if self._browser is not None:
            self._browser.detach()


def _call_on_node(session: CdpSession, params: Params, node_id: int, budget: Budget) -> Any:
    try:
        handle = {"objectId": session.call("DOM.resolveNode", {"backendNodeId": node_id}, budget)["object"]["objectId"]}
    except (CdpError, KeyError):
        raise ElementMissing(f"No node of this page has the id {node_id}. Take a new snapshot.") from None
    try:
        return session.call("Runtime.callFunctionOn", params | handle | {"arguments": [handle]}, budget, _VALUE)
    finally:
        session.send("Runtime.releaseObject", handle)


async def claim(page: Page, key: str, frames: int) -> tuple[PlaywrightFrame, JSHandle]:
    """The element that our page script has offered. It is the very element, so nothing is guessed.

    `frames` is how many the tab has, or 1 if it is known to be in the main one.
    """
    # Playwright learns of a frame in another process only after it has announced the page.
    with contextlib.suppress(Error):
        while len(page.frames) < frames:
            await page.wait_for_event("frameattached", timeout=_FRAME_MS)

    async def ask(frame: PlaywrightFrame) -> tuple[PlaywrightFrame, JSHandle] | None:
        try:
            handle = await frame.evaluate_handle(_CLAIM, key)
        except Error:
            return None
        return (frame, handle) if handle.as_element() else None

    # Playwright does not tell its frames' ids, and a hung frame must not hold up the right one.
    asking = [asyncio.ensure_future(ask(frame)) for frame in page.frames[: 1 if frames == 1 else None]]
    try:
        for answer in asyncio.as_completed(asking):
            if found := await answer:
                return found
    finally:
        for task in asking:
            task.cancel()
    raise StaleRef("The element left the page before the action reached it. Take a new snapshot.")


async def evaluate_in_playwright(page: Page, function: str, key: str | None, frames: int) -> Any:
    frame, handle = await claim(page, key, frames) if key else (page.main_frame, None)
    try:
        # As text, because Playwright's own serialiser drops keys named __proto__.
        text = await frame.evaluate(f"async (...args) => JSON.stringify(await ({function})(...args))", handle)
    except Error as error:
        if "context was destroyed" in error.message or "closed" in error.message:
            raise DocumentGone from None
        raise EvaluationFailed(error.message.split("\n")[0].removeprefix("Frame.evaluate: ")) from None
    if handle is not None:
        await handle.dispose()
    return decode_in_slices(text.encode(), no_pause, ("value",))
