"""A copy of one cookie jar's logins, which is kept in step with it and is put back into the next browser.

An isolated session's jar exists only in the browser's memory, so all of it is copied. The browser's own jar is on disk,
but never with its session cookies, and with other changes only some time later. So its copy has the session cookies
and the latest changes. A removal is such a change: without it, the profile would undo a logout.

Tabs report when something may have changed, and it is read a moment later. With no report, nothing runs.
"""

from __future__ import annotations

import contextlib
import logging
import time
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlsplit

import attrs
import gevent
import orjson

from ...protocol.budget import Budget, Interrupted
from ...protocol.catalogue.options import SessionOptions
from ...protocol.faults import InvalidArgs, NavigationFailed, StateMismatch
from ...protocol.settings import Settings
from ...protocol.urls import host_allowed
from ...protocol.wire import encode, structure
from ..core.actor import CLEANUP_MS
from ..core.chore import Chore
from ..core.future import Future, in_thread
from ..drivers.cookies import SavedCookie
from ..drivers.interface import BrowserDriver, TabDriver, TabEvent, TabSetup
from ..drivers.storage import Place
from ..services.kept_files import SHARED, KeptFiles, Unreadable
from ..services.origins import JarOrigins

log = logging.getLogger("tabwarden.actors")

DELAY_MS = 300
# Where no event tells of a cookie that a script sets, as on plain HTTP, it mostly follows some other activity.
_SECOND_LOOK_MS = 1200
# Chrome writes its cookies every 30 s.
_UNWRITTEN_S = 120
_PLACES, _SHARED_PLACES = 100, 30
_CHARS = 32 << 20
# Large storage is read less often, because its page has to wait meanwhile.
_CHARS_PER_MS = 2000
_SHOWN_MS = 5000
_PUT_BACK_MS = 120_000


@attrs.frozen
class KeptStorage:
    """What one place holds, as JSON text."""

    origin: str
    partition_key: str | None = None
    text: str = attrs.field(default="", repr=False)

    def __attrs_post_init__(self) -> None:
        # This raises for text that is no URL, so that its file counts as damaged.
        for origin in (self.origin, self.partition_key or ""):
            urlsplit(origin)


@attrs.frozen
class LoginsFile:
    """A jar's file. `removed` are cookies that the browser's profile may still have."""

    cookies: list[SavedCookie] = attrs.field(factory=list)
    removed: list[SavedCookie] = attrs.field(factory=list)
    storage: list[KeptStorage] = attrs.field(factory=list)


def _slot(cookie: SavedCookie) -> tuple[str, ...]:
    """What a cookie shares with the one that it would replace."""
    parts = cookie.domain, cookie.path, cookie.name, cookie.partition_key, cookie.cross_site_ancestor
    return tuple(map(str, parts))


@attrs.frozen
class CookieCopy:
    """A jar's cookies when they were last read, and the slots that changed lately, each with the time and cookie."""

    held: dict[tuple[str, ...], SavedCookie] = attrs.field(factory=dict)
    changes: dict[tuple[str, ...], tuple[float, SavedCookie]] = attrs.field(factory=dict)

    def followed_by(self, found: list[dict[str, Any]], now: float) -> CookieCopy:
        held = {_slot(cookie): cookie for cookie in structure(found, list[SavedCookie], InvalidArgs)}
        changes = {slot: change for slot, change in self.changes.items() if change[0] > now - _UNWRITTEN_S}
        changes |= {slot: (now, attrs.evolve(old, value="")) for slot, old in self.held.items() if slot not in held}
        changes |= {slot: (now, new) for slot, new in held.items() if self.held.get(slot) != new}
        return CookieCopy(held, changes)

    def to_keep(self, *, everything: bool) -> tuple[list[SavedCookie], list[SavedCookie]]:
        """Return the cookies to set in the next browser, and those to remove from it."""
        held, changes = sorted(self.held.items()), () if everything else sorted(self.changes.items())
        wanted = [cookie for slot, cookie in held if everything or cookie.expires < 0 or slot in self.changes]
        return wanted, [cookie for slot, (_, cookie) in changes if slot not in self.held]


class KeptLogins:
    """The copy of the jar of `owner`, which is a name from `kept_files`."""

    def __init__(self, files: KeptFiles, owner: str, settings: Settings, origins: JarOrigins) -> None:
        self._files = files
        self._owner = owner
        self._isolated = owner != SHARED
        self._settings = settings
        self._origins = origins
        self._cookies = CookieCopy()
        # What is in the file, or about to be. It is None until the file has been read.
        self._kept: LoginsFile | None = None
        self._changed: dict[Place, None] = {}
        self._tabs: set[TabDriver] = set()
        # The browser that has been given the copy, with the setup of a spare tab in its jar.
        self._jar: tuple[BrowserDriver, TabSetup] | None = None
        self._putting_back: tuple[BrowserDriver, Future[None]] | None = None
        self._unreadable: Unreadable | None = None
        self._ended = False
        self._cookie_chore = Chore(self._copy_cookies, DELAY_MS)
        self._second_look = Chore(lambda _: self._cookie_chore.now(), _SECOND_LOOK_MS)
        self._storage_chore = Chore(self._copy_storage, DELAY_MS)

    @contextlib.contextmanager
    def _spare_tabs(self, browser: BrowserDriver, setup: TabSetup) -> Iterator[Callable[[], TabDriver]]:
        """Give a function that returns a tab in the jar, which it opens on first need."""
        opened: list[TabDriver] = []

        def spare() -> TabDriver:
            if not opened:
                opened.append(browser.open_tab(setup, window=False, budget=Budget(_PUT_BACK_MS)))
            return opened[0]

        try:
            yield spare
        finally:
            for tab in opened:
                tab.close(ask=False)
                if self._ended and self._isolated:
                    # Opening it may have made the jar again.
                    browser.forget_owner(setup.owner, Budget(CLEANUP_MS))

    # Putting back

    def put_back(self, browser: BrowserDriver, setup: TabSetup, budget: Budget) -> None:
        """Give a browser the copy, unless it has had it. `setup` is that of a tab in the jar, which must wait."""
        if self._putting_back is None or self._putting_back[0] is not browser or self._putting_back[1].error:
            self._jar, self._putting_back = None, (browser, Future())
            options = attrs.evolve(setup.options, init_scripts=None) if self._isolated else SessionOptions()
            spare = TabSetup(setup.owner if self._isolated else self, options, [])
            gevent.spawn(self._put_back, browser, spare, self._putting_back[1])
        self._putting_back[1].wait(budget)
        if unreadable := self._unreadable:
            self._unreadable = None
            raise unreadable.fault("You may have to log in again.")

    def _put_back(self, browser: BrowserDriver, setup: TabSetup, done: Future[None]) -> None:
        budget = Budget(_PUT_BACK_MS)
        try:
            kept = self._kept = self._kept or self._read_file(budget)
            with self._spare_tabs(browser, setup) as spare:
                if kept.removed or kept.cookies:
                    spare().capabilities.delete_cookies(orjson.loads(encode(kept.removed)), budget)
                    spare().capabilities.set_cookies(kept.cookies, budget)
                for each in kept.storage:
                    self._put_back_storage(spare, each, budget)
            found = browser.cookies(None, budget) if not self._isolated else []
            # The browser has yet to write what it was just given.
            changes = {_slot(cookie): (time.monotonic(), cookie) for cookie in (*kept.removed, *kept.cookies)}
            self._cookies = CookieCopy(in_thread(lambda: CookieCopy().followed_by(found, 0), budget).held, changes)
            self._jar = browser, setup
            done.set()
        except Exception as error:
            done.fail(error)

    def _read_file(self, budget: Budget) -> LoginsFile:
        found = self._files.read(self._owner, "logins", LoginsFile, budget)
        if isinstance(found, Unreadable):
            self._unreadable = found
            self._files.set_aside(self._owner, found)
        return found if isinstance(found, LoginsFile) else LoginsFile()

    def _put_back_storage(self, spare: Callable[[], TabDriver], kept: KeptStorage, budget: Budget) -> None:
        self._origins.add_frame(kept.origin, kept.partition_key or kept.origin)
        try:
            if host_allowed(kept.origin, self._settings):
                spare().storage.write(Place(kept.origin, kept.partition_key), kept.text, budget, replace=True)
        except (StateMismatch, NavigationFailed) as fault:
            log.warning("the storage of %s did not come back: %s", kept.origin, fault.code)

    # Following

    def follow(self, tab: TabDriver, *, spare: bool) -> None:
        """Follow what a tab in the jar does. A spare tab has no page, and reports only what it is made to write."""
        tab.storage.on_activity, tab.storage.on_change = self.note_activity, self._note_change
        tab.storage.on_clear = self._note_clear
        if not spare and not tab.closed:
            self._tabs.add(tab)
            tab.listeners.append(lambda event, _: self._tabs.discard(tab) if event is TabEvent.CLOSED else None)
            tab.storage.watch(databases=self._isolated)

    def note_activity(self) -> None:
        if self._jar:
            self._cookie_chore.soon()
            self._second_look.soon()

    def _note_change(self, place: Place) -> None:
        self._changed[place] = None
        if len(self._changed) > _PLACES:
            del self._changed[next(iter(self._changed))]
        self._storage_chore.soon()

    def _note_clear(self) -> None:
        for each in self._kept.storage if self._kept else ():
            self._note_change(Place(each.origin, each.partition_key))

    def _keep(self, **parts: Any) -> None:
        if self._kept and not self._ended:
            self._kept = attrs.evolve(self._kept, **parts)
            self._files.write(self._owner, "logins", self._kept)

    def _copy_cookies(self, budget: Budget) -> None:
        if not ((jar := self._jar) and (kept := self._kept)):
            return
        found = jar[0].cookies(jar[1].owner if self._isolated else None, budget)

        def compare() -> tuple[CookieCopy, dict[str, Any]]:
            copy = self._cookies.followed_by(found, time.monotonic())
            cookies, removed = copy.to_keep(everything=self._isolated)
            same = (cookies, removed) == (kept.cookies, kept.removed)
            return copy, {} if same else {"cookies": cookies, "removed": removed}

        copy, changed = in_thread(compare, budget)
        if self._jar is jar:
            self._cookies = copy
            if changed:
                self._keep(**changed)

    def _copy_storage(self, budget: Budget) -> None:
        if not (jar := self._jar):
            return
        chars = 0
        with self._spare_tabs(*jar) as spare:
            for place in tuple(self._changed):
                self._changed.pop(place, None)
                try:
                    text = self._read_place(place, spare, budget)
                except BaseException:
                    self._changed[place] = None
                    raise
                if self._jar is not jar:
                    return
                self._keep_storage(place, text)
                chars += len(text or "")
        self._storage_chore.delay_ms = DELAY_MS + chars / _CHARS_PER_MS

    def _read_place(self, place: Place, spare: Callable[[], TabDriver], budget: Budget) -> str | None:
        """Read a place through a page that shows it, or else in a spare tab. Returns None if it cannot be read."""
        for tab in tuple(self._tabs):
            with contextlib.suppress(Interrupted):
                if shown := tab.storage.read_shown(place, budget.within(_SHOWN_MS), databases=self._isolated):
                    return shown.text
        with contextlib.suppress(StateMismatch, NavigationFailed):
            return spare().storage.read(place, budget, databases=self._isolated).text
        return None

    def _keep_storage(self, place: Place, text: str | None) -> None:
        before = self._kept.storage if self._kept else []
        new = KeptStorage(place.origin, place.partition, text or "")
        if text is not None and new in before:
            return
        storage = [each for each in before if Place(each.origin, each.partition_key) != place]
        # In the browser's own jar, being empty is a change like any other.
        storage += [new] if text or (text == "" and not self._isolated) else []
        most = _PLACES if self._isolated else _SHARED_PLACES
        while len(storage) > most or sum(len(each.text) for each in storage) > _CHARS:
            # Frames go first, as most of them are advertisements.
            storage.remove(min(storage, key=lambda each: each.partition_key is None))
        if storage != before:
            self._keep(storage=storage)

    def catch_up(self, budget: Budget) -> None:
        """Copy at once, as far as the budget allows."""
        cookies = self._cookie_chore.now()
        # A page's last change may not have been reported yet.
        with contextlib.suppress(Interrupted):
            for tab in tuple(self._tabs):
                self._changed |= dict.fromkeys(tab.storage.shown(budget))
        self._storage_chore.now().wait_done(budget)
        cookies.wait_done(budget)

    # The end

    def stop_following(self) -> BrowserDriver | None:
        """Return the browser that has the jar. As it exits, what it tells of the jar is not to be trusted."""
        jar, self._jar = self._jar, None
        return jar[0] if jar else None

    def written_by_browser(self) -> None:
        """Keep only the session cookies of the browser's own jar, because it has exited and written the rest."""
        if (kept := self._kept) and (kept.cookies or kept.removed or kept.storage):
            self._keep(cookies=[each for each in kept.cookies if each.expires < 0], removed=[], storage=[])

    def empty(self) -> None:
        """Forget all that has been copied, because the jar is being replaced."""
        self._jar = self._putting_back = None
        self._kept, self._changed = LoginsFile(), {}
        self._files.write(self._owner, "logins", self._kept)

    def end(self) -> None:
        self._ended, self._jar = True, None
