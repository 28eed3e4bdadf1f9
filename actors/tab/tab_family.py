"""Which of a session's tabs can reach into each other by script, and where a caller's script has run in them."""

from __future__ import annotations

import time
from typing import Any

import attrs

from ...protocol.catalogue import Action
from ...protocol.catalogue.options import SessionOptions
from ...protocol.faults import Forbidden
from ..drivers.interface import TabDriver, TabEvent

_ORIGINS_KEPT = 1000


@attrs.define(eq=False)
class TabFamily:
    """A tab, its popups and theirs."""

    open_tabs: list[TabDriver] = attrs.field(factory=list)
    has_had_popups: bool = False
    # By origin: when a caller's script last ran there, and the count of the main frame's documents then.
    # The key None is for a document that took its origin from another, and so stands for any.
    scripts: dict[str | None, tuple[float, int]] = attrs.field(factory=dict)

    def note_script(self, origin: str | None, tab: TabDriver) -> None:
        if len(self.scripts) > _ORIGINS_KEPT:
            self.scripts, origin = {}, None
        self.scripts[origin] = time.monotonic(), tab.main.document


class ScriptLedger:
    """A session's tab families. It also keeps `init_scripts`, which run in every page, apart from secrets."""

    def __init__(self) -> None:
        self._families: dict[str, TabFamily] = {}
        self.has_had_init_scripts = False
        self.has_typed_secret = False

    def family_of(self, tab: TabDriver) -> TabFamily:
        return self._families.get(tab.id) or self._join(tab, TabFamily())

    def _join(self, tab: TabDriver, family: TabFamily) -> TabFamily:
        def on_event(event: TabEvent, detail: Any) -> None:
            if event is TabEvent.POPUP:
                family.has_had_popups = True
                self._join(detail, family)
            elif event is TabEvent.CLOSED and tab in family.open_tabs:
                self._families.pop(tab.id, None)
                family.open_tabs.remove(tab)

        self._families[tab.id] = family
        family.open_tabs.append(tab)
        tab.listeners.append(on_event)
        return family

    def before(self, action: Action, options: SessionOptions) -> None:
        """Note the options under which an action begins, and refuse new ones that could read a secret."""
        self.has_had_init_scripts |= options.runs_script
        if self.has_typed_secret and isinstance(action, SessionOptions) and action.runs_script:
            raise Forbidden("The session has typed a secret, which `init_scripts` could read. Use another session.")
