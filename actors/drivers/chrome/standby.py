"""A cookie jar and a blank tab, made ahead for the next isolated session.

Starting them is most of what a new session costs. They have never loaded a page, and go to one session only. A
session's other options are applied when its tab is attached, so they hold as in any new tab.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable

import gevent

from ....protocol.budget import Budget, Interrupted
from ....protocol.catalogue.options import SessionOptions
from ...core.actor import CLEANUP_MS
from .cdp import CdpError, CdpSession, Params
from .network.jars import Jars

_PLAIN = SessionOptions(isolated=True)
# The session that has just begun gets the processor first.
_DELAY_S = 0.03
_MAKE_MS = 10_000
# Their memory is given back if no session comes for this long.
_KEPT_S = 120.0


class Standby:
    """One browser's jar and tab in waiting. Until they are taken, this object is the jar's owner."""

    def __init__(self, root: CdpSession, jars: Jars, tab_params: Callable[[str], Params]) -> None:
        self._root = root
        self._jars = jars
        self._tab_params = tab_params
        self._ready: tuple[str, CdpSession] | None = None
        self._keeper: gevent.Greenlet[..., None] | None = None
        root.ended.when_done(lambda: self._keeper.kill(block=False) if self._keeper is not None else None)

    def has(self, context: str | None) -> bool:
        return self in self._jars.own and self._jars.own[self].context == context

    def take(self, owner: object, options: SessionOptions) -> str | None:
        """Give the jar to an owner who has none, and return its tab's id. Either way, prepare for the next owner."""
        # Options such as a proxy are given to a jar as it is made.
        if owner in self._jars.own or _PLAIN.jar_changes(options):
            return None
        tab_id = None
        if self._ready is not None:
            (tab_id, watch), self._ready, self._keeper = self._ready, None, None
            jar = self._jars.own[owner] = self._jars.own.pop(self)
            self._jars.update(jar, options)
            watch.detach()
        if self._keeper is None:
            self._keeper = gevent.spawn_later(_DELAY_S, self._keep)
        return tab_id

    def _keep(self) -> None:
        """Make them and hold them, until they are taken, crash or grow old."""
        with contextlib.suppress(CdpError, Interrupted):
            self._make(Budget(_MAKE_MS)).ended.wait_done(Budget(_KEPT_S * 1000))
        if self._keeper is gevent.getcurrent():
            self._ready = self._keeper = None
            if self in self._jars.own:
                self._jars.forget(self, Budget(CLEANUP_MS))

    def _make(self, budget: Budget) -> CdpSession:
        context = str(self._jars.make(self, _PLAIN, budget).context)
        tab_id = self._root.call("Target.createTarget", self._tab_params(context), budget)["targetId"]
        watch = self._root.attach(tab_id, budget)

        def on_event(method: str, _params: Params) -> None:
            if method == "Inspector.targetCrashed":
                self._ready = None
                watch.detach()

        watch.on_event = on_event
        # The answer shows that the renderer has started.
        watch.call("Runtime.evaluate", {"expression": "0"}, budget)
        self._ready = tab_id, watch
        return watch
