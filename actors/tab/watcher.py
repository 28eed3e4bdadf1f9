"""Acts on a held tab's events, also when no command is running: it keeps files, hides ads and tells subscribers."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any

import gevent

from ...protocol.budget import Budget, Interrupted
from ...protocol.faults import Fault
from ..core.pacing import pause
from ..drivers.capabilities import Transfer
from ..drivers.interface import DocumentGone, Frame, TabEvent
from ..page_script import calls
from ..services import artifacts
from ..services.origins import JarOrigins
from ..services.request_filters import AntiAd
from .kept_download import KeptDownload
from .state import TabState

_HIDE_MS = 30_000


class TabWatcher:
    """A listener on one held tab. Pages act between commands too, when no action is there to see it."""

    def __init__(self, tab: TabState, session: str, origins: JarOrigins, session_closed: Callable[[], bool]) -> None:
        self._tab = tab
        self._session = session
        self._origins = origins
        self._session_closed = session_closed
        self._limit = tab.ledgers.downloads
        main = tab.driver.main
        origins.open_tabs.add(self._frame_urls)
        for url in self._frame_urls():
            origins.add_frame(url, main.url)
        self._publish("tab", state="borrowed" if tab.borrowed else "opened", url=main.navigating or main.url)

    def _frame_urls(self) -> list[str]:
        return [frame.url for frame in self._tab.driver.frames.values()]

    def _publish(self, kind: str, **facts: Any) -> None:
        facts = self._tab.env.help_desk.discreet(self._session, facts)
        event = {"event": kind, "session": self._session, "tabId": self._tab.driver.id, **facts}
        self._tab.env.events.publish(self._tab.ledgers.secrets.mask(event))

    def on_event(self, event: TabEvent, detail: Any) -> None:
        if event is TabEvent.NAVIGATED:
            self._navigated(detail)
        elif event is TabEvent.DIALOG:
            self._publish("dialog", state="opened", dialog=detail)
        elif event is TabEvent.DIALOG_CLOSED:
            self._publish("dialog", state="closed")
        elif event is TabEvent.CRASHED:
            self._publish("crash")
        elif event is TabEvent.CLOSED:
            self._origins.open_tabs.discard(self._frame_urls)
            self._publish("tab", state="released" if self._tab.borrowed and self._session_closed() else "closed")
        elif event is TabEvent.DOWNLOAD:
            self._download_began(detail)
        elif event is TabEvent.COPIED:
            gevent.spawn(self._copied, *detail)
        elif event is TabEvent.CLIPBOARD_ASKED:
            detail(self._tab.ledgers.clipboard.text)

    def _copied(self, text: str, html: str) -> None:
        ledgers = self._tab.ledgers
        # A paste would carry a secret to another site.
        if not any(each.is_in(text + html, pause) for each in ledgers.secrets.used.texts):
            ledgers.clipboard.write(text, html)

    def _navigated(self, frame: Frame) -> None:
        self._origins.add_frame(frame.url, self._tab.driver.main.url)
        if frame.parent is None:
            self._publish("tab", state="navigated", url=frame.url)
            if frame.url != "about:blank":
                self._limit.page_arrived()
        preset = self._tab.preset
        if isinstance(preset, AntiAd) and frame.parsing:
            gevent.spawn(self._hide_ads, frame, preset)

    def _hide_ads(self, frame: Frame, preset: AntiAd) -> None:
        driver, budget = self._tab.driver, Budget(_HIDE_MS)
        with contextlib.suppress(DocumentGone, Interrupted, Fault):
            for state in ("interactive", "complete"):
                driver.run_call(frame, calls.loaded(state, _HIDE_MS / 3), budget)
                classes, ids = driver.run_call(frame, calls.classes_and_ids(), budget)
                driver.post_call(frame, calls.hide_all(preset.hidden(frame.url, classes, ids)))

    def _download_began(self, transfer: Transfer) -> None:
        transfer.taken = True
        # A browser that is not ours has its own rules, and its user may be the one who clicks.
        if not transfer.users:
            self._limit.watch(transfer)
        wanted = artifacts.artifact(self._tab.env.settings, self._session, transfer.filename)
        kept = KeptDownload(transfer, wanted, self._tab.driver.capabilities)
        if not transfer.done.error:
            self._tab.downloads.append(kept)
            self._publish("download", state="started", url=transfer.url, filename=transfer.filename)

        def report() -> None:
            if kept.error:
                self._publish("download", state="failed", url=transfer.url, message=str(kept.error))
            else:
                self._publish("download", state="finished", **kept.result())

        kept.when_done(report)
