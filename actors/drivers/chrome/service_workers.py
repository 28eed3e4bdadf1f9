"""A check of whether a site's service worker hangs.

All tabs of a cookie jar share one worker for a site, and it gets their requests first. One that loops would hold
up every session's navigations to that site, so those go past it.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from urllib.parse import urlsplit

from ....protocol.budget import Budget, Interrupted
from .cdp import CdpError, CdpSession, Params

_ANSWER_MS = 400


@contextlib.contextmanager
def bypassing_workers(session: CdpSession) -> Iterator[None]:
    """Within this, the session's requests go past any service worker."""
    session.send("Network.setBypassServiceWorker", {"bypass": True})
    try:
        yield
    finally:
        session.send("Network.setBypassServiceWorker", {"bypass": False})


class ServiceWorkers:
    """The running service workers of one browser."""

    def __init__(self, root: CdpSession) -> None:
        self._root = root
        # Each one's scheme and host, by its target id.
        self._origins: dict[str, tuple[str, ...]] = {}

    def follow(self, watcher: CdpSession) -> None:
        """Have the browser report its workers to `watcher`, which passes them to `on_event`."""
        watcher.send("Target.setDiscoverTargets", {"discover": True, "filter": [{"type": "service_worker"}]})

    def on_event(self, method: str, params: Params) -> None:
        if method == "Target.targetCreated":
            self._origins[params["targetInfo"]["targetId"]] = urlsplit(params["targetInfo"]["url"])[:2]
        elif method == "Target.targetDestroyed":
            self._origins.pop(params["targetId"], None)

    def is_hung(self, url: str, budget: Budget) -> bool:
        origin = urlsplit(url)[:2]
        workers = [target_id for target_id, each in self._origins.items() if each == origin]
        return not all(self._answers(target_id, budget) for target_id in workers)

    def _answers(self, target_id: str, budget: Budget) -> bool:
        patience = budget.within(min(_ANSWER_MS, budget.remaining_ms() / 2))
        try:
            # Only for a moment: Chrome never stops a worker that has a session attached.
            session = self._root.attach(target_id, patience)
        except (CdpError, Interrupted):
            return True
        answered = session.send("Runtime.evaluate", {"expression": "0"}).wait_done(patience)
        session.detach()
        return answered
