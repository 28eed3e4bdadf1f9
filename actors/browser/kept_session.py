"""What is noted of one live session, so that it outlasts its browser or its runtime."""

from __future__ import annotations

from collections.abc import Callable

import attrs

from ...protocol import limits
from ...protocol.budget import Budget
from ...protocol.catalogue.options import SessionOptions
from ..core.chore import Chore
from ..core.future import Future
from ..drivers.interface import BrowserDriver, TabEvent
from ..services.kept_files import KeptFiles, owner_of
from ..session.lost_tabs import LostTab
from .kept_logins import DELAY_MS, KeptLogins
from .registry import SessionRecord, TabRecord

# The file claims this many ref numbers ahead, so that a snapshot seldom has to wait for the disk.
_REFS_AHEAD = 2000
_URL_CHARS = 32_768
_TITLE_CHARS = 300


@attrs.frozen
class SessionFile:
    """A session's file. No ref has been given a number of `next_ref` or above."""

    name: str
    options: SessionOptions = attrs.field(factory=SessionOptions)
    state_loaded: bool = False
    next_ref: int = 1
    tabs: list[LostTab] = attrs.field(factory=list)


class KeptSession:
    """Notes a session's tabs. With `files` it also writes them, its options and its ref numbers.

    `logins` is the copy of its own cookie jar. `browser` gives the driver while there is one.
    """

    def __init__(
        self,
        record: SessionRecord,
        files: KeptFiles | None,
        logins: KeptLogins | None,
        browser: Callable[[], BrowserDriver | None],
    ) -> None:
        self.record = record
        self.logins = logins
        self._memory = record.memory
        self._files = files
        self._browser = browser
        # Its own tabs with their titles. A browser that is told to exit closes its tabs first, so a closed tab
        # stays here until the browser has answered once more.
        self._titles: dict[TabRecord, str] = {}
        self._current: str | None = None
        # The first ref number that has not been claimed, and the same as far as it is known to be on disk.
        self._next_ref = self._on_disk = self._memory.ledgers.ref_numbers.next
        # The options that are known to be on disk, and whether their `state` has been loaded.
        self._confirmed = SessionOptions(), False
        # What the file was last given, and when that is on disk. A blank session needs no file.
        self._file = SessionFile(record.name)
        self._written: Future[None] = Future()
        self._written.set()
        self._chore = Chore(self._look_at_tabs, DELAY_MS)

    # Tabs

    def follow(self, tab: TabRecord) -> None:
        def on_event(event: TabEvent, _detail: object) -> None:
            if event in (TabEvent.NAVIGATED, TabEvent.LOADED, TabEvent.CLOSED):
                self._chore.soon()

        self._titles[tab] = ""
        tab.state.driver.listeners.append(on_event)
        self._chore.soon()

    def note_title(self, tab_id: object, title: object) -> None:
        """Take a title from a command's result. The browser may die before it is asked."""
        for tab in self._titles:
            if tab.id == tab_id and isinstance(title, str):
                self._titles[tab] = title[:_URL_CHARS]

    def _look_at_tabs(self, budget: Budget) -> None:
        if (browser := self._browser()) and self._titles and not self.record.closed:
            closed = {tab for tab in self._titles if tab.state.driver.closed}
            summaries = browser.tabs(budget)
            self._titles = {tab: title for tab, title in self._titles.items() if tab not in closed}
            for summary in summaries.values():
                self.note_title(summary.id, summary.title)
        self.save()

    def _describe(self, tabs: list[TabRecord]) -> list[LostTab]:
        secrets, described = self._memory.ledgers.secrets, list(self._memory.lost.pending)
        self._current = self.record.current or self._current
        for tab in tabs:
            driver = tab.state.driver
            if not (tab.state.closing and driver.closed):
                url = driver.main.url or "about:blank"
                url = url if len(url) <= _URL_CHARS else url[:_URL_CHARS].partition("#")[0].partition("?")[0]
                title = secrets.mask(self._titles[tab], "title")[:_TITLE_CHARS]
                described.append(LostTab(secrets.mask(url, "url"), title, tab.id == self._current))
        return described[-limits.TABS_PER_SESSION :]

    def note_loss(self) -> None:
        """The link was lost: the tabs that the session does not have again are its lost ones."""
        closed = [tab for tab in self._titles if tab.state.driver.closed or self.record.closed]
        gone = [tab for tab in closed if self.record.tabs.get(tab.id, tab) is tab]
        if gone and (lost := self._describe(gone)):
            self._memory.lost.replace("browser_restarted", lost)
        self._titles = {tab: title for tab, title in self._titles.items() if tab not in closed}

    # The file

    def save(self, *, last: bool = False) -> None:
        """Write the file if it has changed. After the `last` write, no more refs are given out."""
        if self._files is None or self.record.closed:
            return
        memory, next_ref = self._memory, self._memory.ledgers.ref_numbers.next
        if last:
            self._next_ref = next_ref
        elif (self._titles or next_ref > self._next_ref) and next_ref + _REFS_AHEAD // 2 > self._next_ref:
            self._next_ref = next_ref + _REFS_AHEAD
        tabs = self._describe(list(self._titles))
        # A setting that is changed before the next start must reach the session.
        options = memory.options.beyond(memory.defaults)
        file = SessionFile(memory.name, options, memory.began_from is not None, self._next_ref, tabs)
        if file != self._file:
            self._file, self._written = file, self._files.write(owner_of(memory.name), "session", file)

    def resume_from(self, file: SessionFile) -> None:
        self._file = file

    def after_action(self, budget: Budget) -> None:
        """Wait until the file has the options and covers the refs that the action's answer is about to confirm."""
        self._current = self.record.current or self._current
        if self._files is None:
            return
        self._chore.soon()
        options = self._memory.options, self._memory.began_from is not None
        if options != self._confirmed or self._memory.ledgers.ref_numbers.next > self._on_disk:
            self.save()
            next_ref = self._next_ref
            self._written.wait(budget)
            self._on_disk, self._confirmed = next_ref, options

    def catch_up(self, budget: Budget) -> None:
        tabs = self._chore.now()
        if self.logins:
            self.logins.catch_up(budget)
        tabs.wait_done(budget)
