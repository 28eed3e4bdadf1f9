"""What follows from a held tab's events when no command is running: files are kept, ads hidden, events told."""

from __future__ import annotations

import contextlib
from typing import Any
from urllib.parse import urlsplit

import gevent

from ..protocol.budget import Budget, Interrupted
from ..protocol.catalogue.results import DownloadInfo
from ..protocol.faults import DownloadFailed, Fault
from . import storage
from .drivers.base import DocumentGone, Frame, TabEvent
from .drivers.facilities import Transfer
from .environment import Environment
from .filters import AntiAd
from .future import Future, in_thread
from .roster import HeldTab, Session

_ORIGINS = 200
_MOVE_MS = 600_000
_HIDE_MS = 30_000


class TabWatcher:
    def __init__(self, env: Environment, session: Session, tab: HeldTab) -> None:
        self._env = env
        self._session = session
        self._tab = tab
        self._note_origin(tab.driver.main)
        self._publish(
            "tab", state="borrowed" if tab.borrowed else "opened", url=tab.driver.main.navigating or tab.driver.main.url
        )

    def _publish(self, kind: str, **facts: Any) -> None:
        event = {"event": kind, "session": self._session.name, "tabId": self._tab.id, **facts}
        self._env.events.publish(self._session.binding.secrets.mask(event))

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
            kept: Future[DownloadInfo] = Future()
            self._tab.downloads.append(kept)
            self._publish("download", state="started", url=detail.url, filename=detail.filename)
            detail.done.when_done(lambda: gevent.spawn(self._keep, detail, kept))

    def _navigated(self, frame: Frame) -> None:
        self._note_origin(frame)
        if frame.parent is None:
            self._publish("tab", state="navigated", url=frame.url)
        preset = self._session.binding.preset
        if isinstance(preset, AntiAd) and not self._tab.borrowed and frame.parsing:
            gevent.spawn(self._hide_ads, frame, preset)

    def _note_origin(self, frame: Frame) -> None:
        if frame.parent is None and frame.url.startswith("http"):
            parts, origins = urlsplit(frame.url), self._session.binding.origins
            origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
            origins[origin] = origins.pop(origin, None)
            if len(origins) > _ORIGINS:
                del origins[next(iter(origins))]

    def _hide_ads(self, frame: Frame, preset: AntiAd) -> None:
        driver, budget = self._tab.driver, Budget(_HIDE_MS)
        with contextlib.suppress(DocumentGone, Interrupted, Fault):
            for state in ("interactive", "complete"):
                driver.call(frame, "loaded", [state, _HIDE_MS / 3], None, budget)
                classes, ids = driver.call(frame, "classesAndIds", [], None, budget)["value"]
                driver.post(frame, "hideAll", preset.hidden(frame.url, classes, ids))

    def _keep(self, transfer: Transfer, kept: Future[DownloadInfo]) -> None:
        def move() -> DownloadInfo:
            path = transfer.done.result()
            if not transfer.users:
                path = storage.move_new(
                    path, storage.artifact(self._env.settings, self._session.name, transfer.filename)
                )
            return {"url": transfer.url, "filename": transfer.filename, "path": str(path), "size": path.stat().st_size}

        try:
            kept.set(in_thread(move, Budget(_MOVE_MS)))
        except (OSError, Interrupted, DownloadFailed) as error:
            if isinstance(error, Fault):
                fault = error
            else:
                left = str(transfer.done.result())
                fault = DownloadFailed(f"The download could not be kept: {error}. It is at {left} for now.", path=left)
            kept.fail(fault)
            self._publish("download", state="failed", url=transfer.url, message=fault.message)
        else:
            self._publish("download", state="finished", **kept.result())
