"""What is known of one held tab: the state that its TabActor owns, and the view that others get."""

from __future__ import annotations

from collections import deque
from typing import Literal

import attrs

from ...protocol.faults import TabMissing
from ..core.actor import Child
from ..core.future import Future
from ..core.pacing import pause
from ..drivers.interface import Frame, TabDriver, TabEvent
from ..services.environment import Environment
from ..services.request_filters import RequestFilter
from .kept_download import KeptDownload
from .ladder import CallerScript
from .ledgers import Ledgers
from .pager import Pager
from .recovery import Recovery
from .refs import RefTable
from .secret_guard import SecretGuard

Trouble = Literal["dialog", "unresponsive", "crashed"]


def tab_missing(tab_id: str) -> TabMissing:
    return TabMissing("The tab has closed. `list_tabs` shows the others.", tabId=tab_id)


class TabState:
    """A tab's state between jobs. Only its TabActor and that actor's workers write it. It outlasts a restart."""

    def __init__(
        self, env: Environment, driver: TabDriver, ledgers: Ledgers, preset: RequestFilter | None, *, borrowed: bool
    ) -> None:
        self.env = env
        self.driver = driver
        self.ledgers = ledgers
        self.preset = preset
        self.borrowed = borrowed
        self.recovery = Recovery(driver, env.metrics, borrowed=borrowed)
        self.refs = RefTable(ledgers.ref_numbers)
        self.pager = Pager(lambda text: ledgers.secrets.hide(text, pause))
        self.guard = SecretGuard(driver, ledgers)
        # The caller's script that has been sent, and has neither ended nor been recovered from.
        self.script: CallerScript | None = None
        # The frame that the action `frame` has chosen.
        self.selected: Frame | None = None
        # The last snapshot of each kind, for `diff`.
        self.baselines: dict[object, str] = {}
        # The last document of which the caller was shown a whole snapshot.
        self.seen: object = None
        # The key and the text of the baseline that a modal dialog has covered.
        self.covered: tuple[object, str] | None = None
        self.mouse = (0.0, 0.0)
        # The child frames in which a mouse button that is still down came down.
        self.pressed_in: list[Frame] = []
        # Set once input has not arrived, as behind a prompt of the browser's own.
        self.ignores_input = False
        # Settled when the viewport that a screenshot stretched is as it was.
        self.restoring: Future[None] | None = None
        # Set when `close_tab` was asked for, though the page may still be asking its user.
        self.closing = False
        # The downloads that no result has reported as finished, the oldest first.
        self.downloads: deque[KeptDownload] = deque(maxlen=32)
        driver.listeners.append(lambda event, _: self.recovery.stop() if event is TabEvent.CLOSED else None)

    def check_place(self, frame: Frame) -> None:
        """Refuse a frame at a forbidden URL, however it got there: by a person, history or a request."""
        url = frame.url
        if url.startswith("file:") or not (frame.parent or not url or url.startswith(("about:", "blob:", "data:"))):
            self.env.check_url(url)

    @property
    def trouble(self) -> Trouble | None:
        """What keeps the page from being used."""
        if self.driver.crashed:
            return "crashed"
        return "unresponsive" if self.recovery.unresponsive else "dialog" if self.driver.dialog else None


@attrs.frozen
class TabView:
    """One tab as it was at a moment, for whoever only looks. To act on it, send its actor a message."""

    id: str
    actor: Child
    borrowed: bool
    url: str
    trouble: Trouble | None
    # Settles with whether the tab is in its session's group.
    grouped: Future[bool] | None
