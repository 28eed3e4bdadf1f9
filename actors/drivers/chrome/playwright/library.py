"""The calls into the Playwright library. This module is imported, and all of it runs, on the asyncio thread."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from playwright.async_api import ElementHandle, Error, FileChooser, FilePayload, JSHandle, Page, async_playwright
from playwright.async_api import Frame as PlaywrightFrame

from .....protocol.catalogue.files import SaveAsPdf
from .....protocol.faults import ElementActionFailed, EvaluationFailed, Fault, InvalidArgs, StaleRef, StateMismatch
from .....protocol.large import decode_in_slices, no_pause
from ...interface import DocumentGone, KeyVerb
from .relay import PING

_FRAME_MS = 1000
_CLAIM = """key => {
  let element = null;
  addEventListener(key + "!", (event) => { element = event.composedPath()[0]; }, {capture: true, once: true});
  dispatchEvent(new Event(key));
  return element;
}"""


@contextlib.contextmanager
def _failing_as(fault: type[Fault]) -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise fault(error.message.split("\n")[0].partition(": ")[2]) from None


async def _claim(page: Page, key: str, frames: int) -> tuple[PlaywrightFrame, JSHandle]:
    """Find the element that our page script has offered under `key`. It is the very element, so nothing is guessed.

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


async def _give(handle: ElementHandle, files: Sequence[Path] | Sequence[FilePayload]) -> list[str]:
    # The files are noted as the page gets them, because many a handler empties the input at once.
    note = "(el, got = []) => (el.addEventListener('input', () => got.push(...el.files), {once: true}), got)"
    got = await handle.evaluate_handle(note)
    await handle.set_input_files(files)
    try:
        return list(
            await got.evaluate("(got, el) => [...(got.length ? got : el.files)].map((file) => file.name)", handle)
        )
    except Error:
        # The page took them, and left.
        return [file.name if isinstance(file, Path) else file["name"] for file in files]


class LibraryPage:
    """Playwright's page for one tab. Its methods turn Playwright's errors into ours."""

    def __init__(self, page: Page) -> None:
        self._page = page

    async def key(self, verb: KeyVerb, strokes: Sequence[Sequence[str]], chord: list[str]) -> None:
        """Send keys. `chord` holds the modifiers of a press for as long as they are down."""
        keyboard = self._page.keyboard
        try:
            # A chord that a dialog or a deadline cut short would turn the next "a" into Control+A.
            while chord:
                await keyboard.up(chord.pop())
            for stroke in strokes:
                if verb == "press":
                    chord[:] = stroke[:-1]
                    await keyboard.press("+".join(stroke))
                    chord.clear()
                else:
                    for keys in ["".join(stroke)] if verb == "type" else stroke:
                        await getattr(keyboard, verb)(keys)
        except Error as error:
            if "Unknown key" in error.message:
                raise InvalidArgs(f"{error.message.partition(': ')[2]}. Keys are named as in KeyboardEvent.") from None
            raise DocumentGone from None

    async def pdf(self, options: SaveAsPdf) -> bytes:
        with _failing_as(StateMismatch):
            return await self._page.pdf(
                format=options.paper, landscape=options.landscape, print_background=options.print_background
            )

    async def set_files(self, key: str, frames: int, files: Sequence[Path] | Sequence[FilePayload]) -> list[str]:
        with _failing_as(ElementActionFailed):
            handle = (await _claim(self._page, key, frames))[1].as_element()
            assert handle is not None
            return await _give(handle, files)

    async def watch_choosers(self, note: Callable[[FileChooser], None]) -> None:
        self._page.on("filechooser", note)
        with _failing_as(ElementActionFailed):
            # The round trip tells that Playwright has begun to intercept.
            await self._page.evaluate("0")

    async def unwatch_choosers(self, note: Callable[[FileChooser], None]) -> None:
        self._page.remove_listener("filechooser", note)

    async def choose(
        self, choosers: asyncio.Queue[FileChooser], files: Sequence[Path] | Sequence[FilePayload], wait_ms: float
    ) -> list[str]:
        chooser = await asyncio.wait_for(choosers.get(), wait_ms / 1000)
        with _failing_as(ElementActionFailed):
            return await _give(chooser.element, files)

    async def evaluate(self, function: str, key: str | None, frames: int) -> Any:
        frame, handle = await _claim(self._page, key, frames) if key else (self._page.main_frame, None)
        try:
            # The value comes as text, because Playwright's own serialiser drops keys named __proto__.
            text = await frame.evaluate(f"async (...args) => JSON.stringify(await ({function})(...args))", handle)
        except Error as error:
            if "context was destroyed" in error.message or "closed" in error.message:
                raise DocumentGone from None
            raise EvaluationFailed(error.message.split("\n")[0].removeprefix("Frame.evaluate: ")) from None
        if handle is not None:
            await handle.dispose()
        return decode_in_slices(text.encode(), no_pause, ("value",))


class Connection:
    """Playwright's connection to the relay. `on_page` gets each page that it is shown, with its target's id."""

    def __init__(self, on_page: Callable[[str, LibraryPage], object]) -> None:
        self._on_page = on_page
        self._started = False

    async def start(self) -> None:
        self._playwright = await async_playwright().start()
        self._started = True

    async def attach(self, url: str, local: bool) -> None:
        browser = await self._playwright.chromium.connect_over_cdp(url, is_local=local, no_defaults=True)
        self._pings = await browser.new_browser_cdp_session()
        context = browser.contexts[0]
        context.set_default_timeout(0)
        # With no listener, Playwright dismisses dialogs.
        context.on("dialog", lambda _dialog: None)
        context.on("page", self._identify)

    async def _identify(self, page: Page) -> None:
        with contextlib.suppress(Error):
            session = await page.context.new_cdp_session(page)
            info = await session.send("Target.getTargetInfo")
            self._on_page(info["targetInfo"]["targetId"], LibraryPage(page))
            await session.detach()

    async def ping(self) -> None:
        await self._pings.send(PING)

    async def stop(self) -> None:
        if self._started:
            await self._playwright.stop()
