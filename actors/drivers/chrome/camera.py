"""Screenshots of one tab, taken one at a time."""

from __future__ import annotations

from ....protocol.budget import Budget
from ....protocol.faults import FrameUnavailable
from ...core.future import Future
from ..interface import DocumentGone
from .cdp import CdpError, CdpSession, Params
from .emulation import Emulation


class Camera:
    """The lock on a tab's size, and the captures that take it.

    A capture changes the tab's size and puts it back at its end, even if its caller has given up on it.
    So nothing else captures or resizes until then.
    """

    def __init__(self, session: CdpSession, emulation: Emulation) -> None:
        self._session = session
        self._emulation = emulation
        self._free: Future[None] = Future()
        self._free.set()

    def page_left(self) -> None:
        """Give up the capture that is under way. Chrome may never answer one of a page that has gone."""
        self._free.set()

    def wait_until_free(self, budget: Budget) -> None:
        budget.check()
        while not self._free.done:
            self._free.wait(budget)

    def screenshot(
        self, image_format: str, quality: int | None, clip: dict[str, float] | None, beyond: bool, budget: Budget
    ) -> str:
        params: Params = {"format": image_format, "captureBeyondViewport": beyond, "optimizeForSpeed": True}
        if quality is not None:
            params["quality"] = quality
        if clip is not None:
            params["clip"] = {"scale": 1} | clip
        self.wait_until_free(budget)
        picture = self._session.send("Page.captureScreenshot", params)
        # The lock is a future of its own, so that the tab does not keep the picture.
        self._free = free = Future[None]()
        picture.when_done(free.set)
        free.wait(budget)
        if not picture.done:
            raise DocumentGone
        if isinstance(picture.error, CdpError) and not isinstance(picture.error, DocumentGone):
            raise FrameUnavailable(f"The browser could not draw the page ({picture.error}). Try again.")
        return str(picture.result()["data"])

    def stretch(self, height: int | None, budget: Budget) -> None:
        if height is None:
            # The size is reset again after a capture that is under way, which puts back the size that it found.
            self._emulation.stretch(self._session, None)
            self._free.when_done(lambda: self._emulation.stretch(self._session, None))
        self.wait_until_free(budget)
        if height is not None:
            self._emulation.stretch(self._session, height)
