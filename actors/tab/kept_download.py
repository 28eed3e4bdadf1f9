"""Brings a finished download to where its session can read it."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

import gevent

from ...protocol.budget import Budget, Interrupted
from ...protocol.catalogue.results import DownloadInfo
from ...protocol.faults import DownloadFailed, Fault, disk_fault
from ..core.future import Future, in_thread
from ..drivers.capabilities import Capabilities, Transfer
from ..services import artifacts

_MOVE_MS = 600_000
# Some file systems keep times only to this many seconds.
_CLOCK_S = 2


class KeptDownload(Future[DownloadInfo]):
    """A download's outcome. It settles only once the whole file is on our disk, so its path can be trusted."""

    def __init__(self, transfer: Transfer, wanted: Path, browser: Capabilities) -> None:
        super().__init__()
        self.transfer = transfer
        self._wanted = wanted
        self._browser = browser
        transfer.done.when_done(lambda: gevent.spawn(self._keep))

    def _keep(self) -> None:
        transfer, budget = self.transfer, Budget(_MOVE_MS)
        try:
            path = self._bring(transfer.done.result(), budget)
            size = in_thread(lambda: path.stat().st_size, budget)
        except Fault as fault:
            self.fail(fault)
        except (OSError, Interrupted) as error:
            self.fail(self._give_up(error, transfer.done.result()))
        else:
            self.set({"url": transfer.url, "filename": transfer.filename, "path": str(path), "size": size})

    def _bring(self, source: Path, budget: Budget) -> Path:
        if not self.transfer.users:
            return in_thread(lambda: artifacts.move_new(source, self._wanted), budget)
        if in_thread(lambda: self._is_here(source), budget):
            return (
                in_thread(lambda: artifacts.move_new(source, self._wanted), budget) if self.transfer.staged else source
            )
        with in_thread(lambda: artifacts.Draft(self._wanted), budget) as draft:
            for piece in self._browser.read_download(source, budget):
                in_thread(lambda piece=piece: draft.file.write(piece), budget)  # type: ignore[misc]
            if self.transfer.size not in (None, draft.file.tell()):
                raise DownloadFailed(f"The download is at {source} on the browser's disk, and only part of it came.")
            return in_thread(draft.keep, budget)

    def _is_here(self, path: Path) -> bool:
        """Whether our disk has the download at the browser's path, and not an older file of that name."""
        if not os.access(path, os.R_OK):
            return False
        found = path.stat()
        return self.transfer.size in (None, found.st_size) and found.st_ctime > self.transfer.began - _CLOCK_S

    def _give_up(self, error: Exception, source: Path) -> Fault:
        """Make the fault for a file that could not be moved. It is removed unless a command or a user wants it."""
        if self.transfer.asked or self.transfer.users:
            where, details = f" It is at {source} for now.", {"path": str(source)}
        else:
            where, details = "", {}
            with contextlib.suppress(OSError, Interrupted):
                in_thread(source.unlink, Budget(_MOVE_MS))
        fault = disk_fault(error, self._wanted, **details) or DownloadFailed(
            f"The download could not be kept: {error}.", **details
        )
        return type(fault)(fault.message + where, **fault.details)
