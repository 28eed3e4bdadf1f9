"""What follows from a held tab's events when no command is running: files are kept, ads hidden, events told."""

from __future__ import annotations

import contextlib
from typing import Any

import gevent

from ...protocol.budget import Budget, Interrupted
from ...protocol.faults import Fault
from ..browser.registry import HeldTab, SessionRecord
from ..drivers.capabilities import Transfer
from ..drivers.interface import DocumentGone, Frame, TabEvent
from ..services import artifacts
from ..services.environment import Environment
from ..services.request_filters import AntiAd
from .kept_download import KeptDownload

_HIDE_MS = 30_000


class TabWatcher:
    """A listener on one held tab. Pages act between commands too, when no action is there to see it."""

    def __init__(self, env: Environment, session: SessionRecord, tab: HeldTab) -> None:
        self._env = env
        self._session = session
        self._tab = tab
        memory = session.memory
        self._limit = env.download_limits.of_session(memory)
        self._origins = env.origins.of_browser(memory.browser) if tab.borrowed else env.origins.of_session(memory)
        for frame in tab.driver.frames.values():
            self._origins.add_frame(tab.driver, frame)
        self._publish(
            "tab", state="borrowed" if tab.borrowed else "opened", url=tab.driver.main.navigating or tab.driver.main.url
        )

    def _publish(self, kind: str, **facts: Any) -> None:
        event = {"event": kind, "session": self._session.name, "tabId": self._tab.id, **facts}
        self._env.events.publish(self._session.memory.secrets.mask(event))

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
            self._publish("tab", state="released" if self._tab.borrowed and self._session.closed else "closed")
        elif event is TabEvent.DOWNLOAD:
            self._download_began(detail)

    def _navigated(self, frame: Frame) -> None:
        self._origins.add_frame(self._tab.driver, frame)
        if frame.parent is None:
            self._publish("tab", state="navigated", url=frame.url)
            if frame.url != "about:blank":
                self._limit.page_arrived()
        preset = self._session.memory.preset
        if isinstance(preset, AntiAd) and not self._tab.borrowed and frame.parsing:
            gevent.spawn(self._hide_ads, frame, preset)

    def _hide_ads(self, frame: Frame, preset: AntiAd) -> None:
        driver, budget = self._tab.driver, Budget(_HIDE_MS)
        with contextlib.suppress(DocumentGone, Interrupted, Fault):
            for state in ("interactive", "complete"):
                driver.call(frame, "loaded", [state, _HIDE_MS / 3], None, budget)
                classes, ids = driver.call(frame, "classesAndIds", [], None, budget)["value"]
                driver.post(frame, "hideAll", preset.hidden(frame.url, classes, ids))

    def _download_began(self, transfer: Transfer) -> None:
        transfer.taken = True
        # A browser that is not ours has its own rules, and its user may be the one who clicks.
        if not transfer.users:
            self._limit.watch(transfer)
        wanted = artifacts.artifact(self._env.settings, self._session.name, transfer.filename)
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
