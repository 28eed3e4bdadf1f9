"""Tab groups. CDP has no command for them, so the bundled extension's worker is asked."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import Any, Protocol

import gevent.lock
import orjson

from ....protocol.budget import Budget, Interrupted
from ...core.future import sleep
from .cdp import CdpError, CdpSession

log = logging.getLogger("tabwarden.groups")


class Worker(Protocol):
    """The interface of a way to call functions in the bundled extension's service worker."""

    @property
    def available(self) -> bool: ...

    def call(self, function: str, args: list[Any], budget: Budget) -> Any: ...


class LoadedExtension:
    """The bundled extension in a managed Chrome. It is loaded on need, and again if its worker was killed."""

    def __init__(self, root: CdpSession, folder: Path | None) -> None:
        self._root = root
        self._folder = folder
        self._worker: CdpSession | None = None
        self._loading = gevent.lock.Semaphore()

    @property
    def available(self) -> bool:
        return self._folder is not None

    def _load(self, budget: Budget) -> CdpSession:
        try:
            params = {"path": str(self._folder), "enableInIncognito": True}
            origin = "chrome-extension://" + self._root.call("Extensions.loadUnpacked", params, budget)["id"]
        except CdpError as error:
            log.info("tab groups are off: %s", error)
            self._folder = None
            raise
        while True:
            workers = self._root.call("Target.getTargets", {"filter": [{"type": "service_worker"}]}, budget)
            for info in workers["targetInfos"]:
                if info["url"].startswith(origin):
                    return self._attach(info["targetId"], budget)
            sleep(10, budget)

    def _attach(self, target_id: str, budget: Budget) -> CdpSession:
        worker = self._root.attach(target_id, budget)
        worker.on_event = lambda method, _: worker.detach() if method == "Inspector.targetCrashed" else None
        try:
            # The target exists a little before its script has run.
            while self._run(worker, "typeof groupTab", budget) != "function":
                sleep(10, budget)
        except BaseException:
            worker.detach()
            raise
        return worker

    @staticmethod
    def _run(worker: CdpSession, expression: str, budget: Budget) -> Any:
        params = {"expression": expression, "awaitPromise": True, "returnByValue": True}
        reply = worker.call("Runtime.evaluate", params, budget)
        if "exceptionDetails" in reply:
            raise CdpError(reply["result"].get("description", "the extension failed"))
        return reply["result"].get("value")

    def call(self, function: str, args: list[Any], budget: Budget) -> Any:
        """The function's value, or None if the extension cannot be reached."""
        try:
            with self._loading:
                if not self.available:
                    return None
                if self._worker is None or self._worker.ended.done:
                    self._worker = self._load(budget)
            return self._run(self._worker, f"{function}(...{orjson.dumps(args).decode()})", budget)
        except (CdpError, Interrupted) as error:
            log.info("the extension did not answer: %s", type(error).__name__)
            return None
