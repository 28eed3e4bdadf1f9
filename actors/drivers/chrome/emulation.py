"""A session's options, as commands to each of a tab's sessions."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import attrs

from ....protocol.budget import Budget
from ....protocol.catalogue.base import overlay
from ....protocol.catalogue.options import DEFAULT_VIEWPORT, SessionOptions
from ....protocol.catalogue.state import Emulate
from ....protocol.faults import InvalidArgs
from ...core.future import Future
from .cdp import CdpError, CdpSession, Detached, Params, remove_script
from .overrides import offline_commands, user_agent_override

_METRICS = "Emulation.setDeviceMetricsOverride"
_UNDO: dict[str, tuple[str, Params]] = {
    "Emulation.setLocaleOverride": ("Emulation.setLocaleOverride", {}),
    "Emulation.setUserAgentOverride": ("Emulation.setUserAgentOverride", {"userAgent": ""}),
    "Emulation.setTimezoneOverride": ("Emulation.setTimezoneOverride", {"timezoneId": ""}),
}


class Emulation:
    """One tab's viewport, locale and other overrides, and a record of which its sessions have been sent."""

    def __init__(self, options: SessionOptions, *, fits_screen: bool) -> None:
        self.options = options
        # Without a display, Chrome makes up a screen that is smaller than the viewport.
        self._screen = DEFAULT_VIEWPORT if fits_screen else (0, 0)
        # What `emulate` has set for this tab alone. It wins over the session's options.
        self._own = Emulate()
        self._sent_metrics: Params | None = None
        self._applied: WeakKeyDictionary[CdpSession, set[str]] = WeakKeyDictionary()
        self._scripts: WeakKeyDictionary[CdpSession, list[Future[Any]]] = WeakKeyDictionary()

    @contextlib.contextmanager
    def merging(self, changes: Emulate) -> Iterator[None]:
        """Add to the tab's own settings, and keep the changes only if the block that applies them succeeds."""
        before, self._own = self._own, overlay(self._own, changes)
        try:
            yield
        except BaseException:
            self._own = before
            raise

    def _metrics(self) -> Params:
        view = self._own.viewport or self.options.viewport
        # Zeros keep the window's own.
        size = attrs.astuple(view) if view else (0, 0, 0)
        metrics = dict(zip(("width", "height", "deviceScaleFactor"), size, strict=True))
        metrics |= dict(zip(("screenWidth", "screenHeight"), size if view else self._screen, strict=False))
        return metrics | {"mobile": bool(self._own.mobile)}

    def stretch(self, session: CdpSession, height: int | None) -> None:
        metrics = self._metrics() | ({"height": height} if height else {})
        if any(metrics.values()):
            session.send(_METRICS, metrics)
        else:
            session.send("Emulation.clearDeviceMetricsOverride")

    def _commands(self, *, main: bool) -> Iterator[tuple[str, Params]]:
        own = self._own
        view, locale = own.viewport or self.options.viewport, own.locale or self.options.locale
        if main and (view or any(self._screen) or own.mobile is not None):
            yield _METRICS, self._metrics()
        if own.mobile is not None:
            yield "Emulation.setTouchEmulationEnabled", {"enabled": own.mobile}
        # Locale and time zone belong to the process, and a popup finds them set by its opener.
        if locale:
            yield "Emulation.setLocaleOverride", {"locale": locale}
        if locale or own.user_agent is not None:
            yield "Emulation.setUserAgentOverride", user_agent_override(own.user_agent or "", locale or "")
        if timezone := own.timezone or self.options.timezone:
            yield "Emulation.setTimezoneOverride", {"timezoneId": timezone}
        if own.media or own.color_scheme or own.reduced_motion is not None:
            features = {
                "prefers-color-scheme": own.color_scheme,
                "prefers-reduced-motion": own.reduced_motion and "reduce",
            }
            listed = [{"name": name, "value": value or ""} for name, value in features.items()]
            yield "Emulation.setEmulatedMedia", {"media": own.media or "", "features": listed}
        if main and own.geolocation:
            yield "Emulation.setGeolocationOverride", attrs.asdict(own.geolocation)
        if own.offline is not None:
            yield from offline_commands(own.offline)

    def apply(self, session: CdpSession, *, main: bool) -> list[Future[Any]]:
        options = self.options
        commands = dict(self._commands(main=main))
        # What is no longer wanted is taken back, as after options that did not hold in every tab.
        for method in self._applied.get(session, set()) & _UNDO.keys() - commands.keys():
            session.send(*_UNDO[method])
        self._applied[session] = set(commands)
        if main:
            before, self._sent_metrics = self._sent_metrics, commands.get(_METRICS)
            # Zeros alone would leave the tab at the size that it was last given.
            if before not in (None, self._sent_metrics) and not self._metrics()["width"]:
                session.send("Emulation.clearDeviceMetricsOverride")
        sent = [session.send(method, params) for method, params in commands.items()]
        for old in self._scripts.pop(session, ()):
            remove_script(session, old)
        self._scripts[session] = [
            session.send("Page.addScriptToEvaluateOnNewDocument", {"source": source})
            for source in options.init_scripts or ()
        ]
        return sent + self._scripts[session]

    @staticmethod
    def confirm(sent: list[Future[Any]], budget: Budget) -> None:
        for reply in sent:
            try:
                reply.wait(budget)
            except Detached:
                raise
            except CdpError as error:
                if "already in effect" not in str(error):
                    raise InvalidArgs(f"The browser refused the session's options: {error}.") from None
