"""A session's options, as commands to each of a tab's sessions."""

from __future__ import annotations

from typing import Any
from weakref import WeakKeyDictionary

from ....protocol.budget import Budget
from ....protocol.catalogue.sessions import Configure
from ....protocol.faults import InvalidArgs
from ...future import Future
from .cdp import CdpError, Detached, Session


class Emulation:
    def __init__(self, options: Configure) -> None:
        self.options = options
        self._scripts: WeakKeyDictionary[Session, list[Future[Any]]] = WeakKeyDictionary()

    def apply(self, session: Session, *, main: bool) -> list[Future[Any]]:
        options, sent = self.options, []
        if main and (view := options.viewport):
            size = {"width": view.width, "height": view.height, "deviceScaleFactor": view.device_scale_factor}
            sent.append(session.send("Emulation.setDeviceMetricsOverride", size | {"mobile": False}))
        # Locale and time zone belong to the process, and a popup finds them set by its opener.
        if options.locale:
            sent.append(session.send("Emulation.setLocaleOverride", {"locale": options.locale}))
            agent = {"userAgent": "", "acceptLanguage": options.locale}
            sent.append(session.send("Emulation.setUserAgentOverride", agent))
        if options.timezone:
            sent.append(session.send("Emulation.setTimezoneOverride", {"timezoneId": options.timezone}))
        for old in self._scripts.pop(session, ()):
            if old.done and not old.error:
                session.send("Page.removeScriptToEvaluateOnNewDocument", old.result())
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
