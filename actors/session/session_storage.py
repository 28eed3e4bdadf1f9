"""The sessionStorage of a loaded state. That storage belongs to a tab, so it waits for one that shows its origin."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

from ..core.pacing import to_json
from ..drivers.interface import TabDriver, TabEvent

_FILL = """((origin, items) => {
  if (location.origin === origin && top.location.origin === origin)
    for (const [name, value] of items) sessionStorage.setItem(name, value);
})"""


class WaitingItems:
    """Items for each origin. They go to the first own tab that shows it, ahead of the page's scripts, and only once.

    So a page that removes them, as a logout does, does not get them again.
    """

    def __init__(self) -> None:
        self._scripts: dict[str, str] = {}
        # For each origin and tab, the function that takes the script out of that tab.
        self._offers: dict[str, dict[TabDriver, Callable[[], object]]] = {}
        self._listened_to: weakref.WeakSet[TabDriver] = weakref.WeakSet()

    def add(self, origin: str, items: dict[str, str]) -> None:
        self._withdraw(origin)
        self._scripts[origin] = f"try {{ {_FILL}(...{to_json([origin, list(items.items())]).decode()}) }} catch {{}}"

    def clear(self) -> None:
        for origin in tuple(self._scripts):
            self._withdraw(origin)

    def _withdraw(self, origin: str) -> None:
        self._scripts.pop(origin, None)
        for remove in self._offers.pop(origin, {}).values():
            remove()

    def offer_to(self, tab: TabDriver) -> None:
        """Let a tab take what waits. A page that it already shows gets its items at once."""

        def on_event(event: TabEvent, _detail: Any = None) -> None:
            for origin, offers in tuple(self._offers.items()):
                if event is TabEvent.CLOSED:
                    offers.pop(tab, None)
                elif event is TabEvent.NAVIGATED and tab in offers and tab.main.url.startswith(f"{origin}/"):
                    # The tab answers this once it has the script, which can only then be taken out.
                    del self._scripts[origin], self._offers[origin]
                    for each, remove in offers.items():
                        each.probe(each.main).when_done(remove)

        new = [origin for origin in self._scripts if tab not in self._offers.get(origin, ())]
        if not new:
            return
        if tab not in self._listened_to:
            self._listened_to.add(tab)
            tab.listeners.append(on_event)
        for origin in new:
            self._offers.setdefault(origin, {})[tab] = tab.capabilities.run_in_documents(self._scripts[origin])
        on_event(TabEvent.NAVIGATED)
