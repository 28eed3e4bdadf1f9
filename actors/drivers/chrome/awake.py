"""A tab's one screencast, which keeps it at full speed in the background and gives the live view its pictures.

A tab that nothing captures draws once a second, so a tab in use has a screencast that sends nothing. While a person
watches, it is swapped for one that sends pictures. They are one, because the extension has only one session on a tab.
"""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable

import gevent

from ....protocol.budget import Budget
from ...core.future import Future
from ..live_picture import QUALITY, LivePicture
from .cdp import CdpSession, Gone, Params

_AWAKE_S = 10.0
_WATCHED_S = 2.0
_TINY = {"format": "jpeg", "maxWidth": 1, "maxHeight": 1, "everyNthFrame": 1_000_000}
# Chrome holds its latest frame back until the one before is acknowledged, so it encodes only what the viewer takes.
_LIVE = {"format": "jpeg", "quality": QUALITY, "maxWidth": 2560, "maxHeight": 2560}
_LIVE |= {"maxFramesInFlight": 1, "sendLastFrame": True}

_serials = itertools.count(1)


class KeepAwake:
    """A tab's screencast. It runs until the tab has been unused for `_AWAKE_S`, and unwatched for `_WATCHED_S`."""

    def __init__(self, session: CdpSession, is_in_use: Callable[[], bool]) -> None:
        self._session = session
        self._is_in_use = is_in_use
        self._used_until = self._watched_until = 0.0
        self._running: Params | None = None
        self._latest: LivePicture | None = None
        self._arrived: Future[None] = Future()
        self._unacknowledged: list[int] = []
        self._timer = gevent.get_hub().loop.timer(_AWAKE_S / 4, _AWAKE_S / 4)
        session.ended.when_done(self._timer.close)

    def extend(self) -> None:
        self._used_until = time.monotonic() + _AWAKE_S
        if self._running is None:
            self._adjust()

    def _adjust(self) -> None:
        """Run the screencast that is wanted now, or none."""
        now = time.monotonic()
        if self._is_in_use():
            self._used_until = now + _AWAKE_S
        wanted = _LIVE if now < self._watched_until else _TINY if now < self._used_until else None
        if wanted is self._running or self._session.ended.done:
            return
        if self._running is None:
            self._timer.start(self._adjust)
        else:
            self._session.send("Page.stopScreencast")
        if wanted is None:
            self._timer.stop()
        self._running, self._latest, self._unacknowledged = wanted, None, []
        self.start_screencast()

    def start_screencast(self, tries: int = 20) -> None:
        def again() -> None:
            # Chrome refuses a screencast while one document gives way to the next.
            if isinstance(reply.error, Gone) and tries and not self._session.ended.done:
                gevent.spawn_later(0.02, self.start_screencast, tries - 1)

        if self._running is not None:
            reply = self._session.send("Page.startScreencast", self._running)
            reply.when_done(again)

    def on_frame(self, _session: CdpSession, params: Params) -> None:
        view = params["metadata"]
        if self._running is not _LIVE:
            return
        scale = view["pageScaleFactor"] or 1
        width, height = view["deviceWidth"] / scale, view["deviceHeight"] / scale
        self._latest = {"data": params["data"], "width": width, "height": height, "serial": next(_serials)}
        self._unacknowledged.append(params["sessionId"])
        arrived, self._arrived = self._arrived, Future()
        arrived.set()

    def next_picture(self, after: int, budget: Budget) -> LivePicture | None:
        self._watched_until = time.monotonic() + budget.remaining_ms() / 1000 + _WATCHED_S
        self._adjust()
        while self._latest is None or self._latest["serial"] == after:
            while self._unacknowledged:
                self._session.send("Page.screencastFrameAck", {"sessionId": self._unacknowledged.pop()})
            if not self._arrived.wait_done(budget):
                return None
        return self._latest
