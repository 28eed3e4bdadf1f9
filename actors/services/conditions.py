"""The conditions under which a session's pages run: their time, their random numbers, and who answers their requests.

A session has one `Conditions` among its ledgers, and lends it to the driver of each of its own tabs.
"""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import attrs

from ...protocol.budget import Budget, Interrupted
from ...protocol.catalogue.options import ClockOption, HarOption, SessionOptions
from ...protocol.catalogue.sessions import HarWritten
from ...protocol.faults import Fault
from ...protocol.har import Answer, Replay
from ...protocol.masking import Masker
from ...protocol.urls import is_site_icon, shortened, url_matches
from ..core.future import Future, in_thread
from . import har_files

log = logging.getLogger("tabwarden.actors")

_MISSES_KEPT = 100
_URL_CHARS = 500
_WRITE_MS = 120_000


class PageClock:
    """The one time of all of a session's pages, in milliseconds since 1970."""

    def __init__(self, option: ClockOption) -> None:
        self.option = option
        self.paused = option.paused
        now = round(time.time() * 1000)
        start = now if option.time is None else option.start_ms
        # A paused clock's time, or how far a running one is ahead of the real time.
        self.setting = start if self.paused else start - now

    @property
    def now_ms(self) -> float:
        return self.setting + (0 if self.paused else time.time() * 1000)


@attrs.define
class StandIn:
    """One route: the answer to the requests that match `url`."""

    url: str
    answer: Answer
    hits: int = 0


class OpenEndpoint(Protocol):
    """A session's CDP address, for as long as it is served."""

    url: str
    ended: Future[None]

    def close(self) -> None: ...


class Conditions:
    """One session's clock, routes, HAR and endpoint. Only `follow` and `end` wait."""

    def __init__(self) -> None:
        self.clock: PageClock | None = None
        # The script that fakes a page's time.
        self.clock_library = ""
        self.routes: list[StandIn] = []
        self.replay: Replay | None = None
        self.recording: har_files.Recording | None = None
        self.endpoint: OpenEndpoint | None = None
        # Whether the session was already recording its HAR before a restart, or before the idle limit ended it.
        self.resumed = False
        # The requests that the replay lacked, and those of them that no result has told of.
        self.misses: list[str] = []
        self._untold: list[str] = []
        self._har: HarOption | None = None

    def follow(self, options: SessionOptions, clock_library: Callable[[], str], budget: Budget) -> None:
        """Read what the options need, unless that has been done."""
        if options.clock and not (self.clock and self.clock.option == options.clock):
            self.clock_library = in_thread(clock_library, budget)
            self.clock = PageClock(options.clock)
        if options.har and options.har != self._har:
            path = Path(options.har.path)
            if options.har.mode == "replay":
                self.replay, self.recording = in_thread(lambda: Replay(har_files.read(path)), budget), None
            else:
                recording = har_files.Recording(path)
                in_thread(lambda: recording.begin(resumed=self.resumed), budget)
                self.replay, self.recording = None, recording
            self._har = options.har
        if self.recording:
            self.recording.keep_out(options)

    @property
    def sees_requests(self) -> bool:
        return bool(self.routes or self._har)

    def route_for(self, url: str) -> StandIn | None:
        return next((each for each in reversed(self.routes) if url_matches(url, each.url)), None)

    def note_miss(self, method: str, url: str) -> None:
        if not is_site_icon(url):
            miss = f"{method} {shortened(url, _URL_CHARS)}"
            for misses in (self.misses, self._untold):
                misses[:] = [*(each for each in misses if each != miss), miss][-_MISSES_KEPT:]

    def take_misses(self) -> list[str]:
        untold, self._untold = self._untold, []
        return sorted(untold)

    def end(self, masker: Masker) -> HarWritten | None:
        """Close the endpoint, and write the recording."""
        if self.endpoint:
            self.endpoint.close()
        if (recording := self.recording) is None:
            return None
        exchanges = list(recording.exchanges)
        told: HarWritten = {"path": str(recording.path), "entries": len(exchanges), "dropped": recording.dropped}
        try:
            in_thread(lambda: recording.write(exchanges, masker), Budget(_WRITE_MS))
        except (Fault, Interrupted) as error:
            told["error"] = error.message if isinstance(error, Fault) else "The disk did not answer."
            log.warning("%s", told["error"])
        return told
