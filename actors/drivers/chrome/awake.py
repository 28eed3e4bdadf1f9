"""The screencast that keeps a background tab at full speed. A tab that nothing captures draws once a second."""

from __future__ import annotations

import time

import gevent

from .cdp import CdpSession, Gone

_AWAKE_S = 10.0
_TINY_SCREENCAST = {"format": "jpeg", "maxWidth": 1, "maxHeight": 1, "everyNthFrame": 1_000_000}


class KeepAwake:
    """A tab's screencast, which runs until the tab has been unused for `_AWAKE_S`."""

    def __init__(self, session: CdpSession) -> None:
        self._session = session
        self._until: float | None = None
        self._timer = gevent.get_hub().loop.timer(_AWAKE_S / 4, _AWAKE_S / 4)
        session.ended.when_done(self._timer.close)

    def extend(self) -> None:
        if self._until is None and not self._session.ended.done:
            self.start_screencast()
            self._timer.start(self._stop_if_idle)
        self._until = time.monotonic() + _AWAKE_S

    def start_screencast(self, tries: int = 20) -> None:
        def again() -> None:
            # Chrome refuses a screencast while one document gives way to the next.
            if isinstance(reply.error, Gone) and tries and self._until and not self._session.ended.done:
                gevent.spawn_later(0.02, self.start_screencast, tries - 1)

        reply = self._session.send("Page.startScreencast", _TINY_SCREENCAST)
        reply.when_done(again)

    def _stop_if_idle(self) -> None:
        if self._until is not None and time.monotonic() > self._until:
            self._until = None
            self._timer.stop()
            self._session.send("Page.stopScreencast")
