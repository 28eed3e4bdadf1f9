"""Keeps a typed secret out of what masking cannot reach: callers' script, searches in the page, and pictures.

The page script does the work, once it has the secrets' patterns. A document gets those only if it is of the secret's
origins, or already has the secret in it, so that no value is sent to another site's process.
"""

from __future__ import annotations

import contextlib
import itertools
import time
from collections.abc import Iterator
from weakref import WeakKeyDictionary

import gevent

from ...protocol.budget import Budget, Interrupted
from ...protocol.catalogue.network import origin_of
from ...protocol.faults import Forbidden, FrameUnavailable
from ..core.pacing import pause
from ..drivers.interface import DocumentGone, Frame, TabDriver
from ..page_script import calls
from .ledgers import Ledgers

_FRAME_MS = 500
_LOST = (Interrupted, DocumentGone, FrameUnavailable)
_covers = itertools.count(1)


class SecretGuard:
    """The guard of one tab. It costs nothing until the runtime has typed a secret."""

    def __init__(self, tab: TabDriver, ledgers: Ledgers) -> None:
        self._tab = tab
        self._masker = ledgers.secrets
        self._used = ledgers.secrets.used
        self._ledger = ledgers.scripts
        self._family = ledgers.scripts.family_of(tab)
        # For each frame, the document that was told and the version of the secrets then.
        self._told: WeakKeyDictionary[Frame, tuple[int, int]] = WeakKeyDictionary()

    def _may_have_secret(self, frame: Frame) -> bool:
        """Tell by its URL whether a frame may be of a secret's origins. A blank one has its maker's origin."""
        if not (self._used.texts and frame.url):
            return False
        if (origin := origin_of(frame.url.removeprefix("blob:"))) is None:
            return frame.parent is None or self._may_have_secret(frame.parent)
        return any(origin in each.origins for each in self._used.texts)

    def brief(self, frame: Frame, budget: Budget, tab: TabDriver | None = None) -> None:
        """Give a frame's document the patterns of its origin's secrets, unless it has them."""
        now = frame.document, self._used.version
        if self._used.texts and self._told.get(frame) != now and self._may_have_secret(frame):
            tab = tab or self._tab
            origin = tab.run_call(frame, calls.own_origin(), budget)
            if patterns := [each.source for each in self._used.texts if origin in each.origins]:
                tab.run_call(frame, calls.know_secrets(patterns), budget)
            self._told[frame] = now

    # Callers' script

    @contextlib.contextmanager
    def running_script(self, frame: Frame, budget: Budget, *, only_reads: bool = False) -> Iterator[None]:
        """Refuse a caller's script that could reach a secret. Else note that it has run, for `admit_secret`."""
        for tab in tuple(self._family.open_tabs) if self._used.texts else ():
            for each in [] if tab.crashed else list(filter(self._may_have_secret, tab.frames.values())):
                if self._holds_secret(tab, each, budget):
                    where = "The page" if tab is self._tab else f"The tab {tab.id}, which this one can reach,"
                    raise Forbidden(f"{where} holds a secret, so no script runs until that page is left.")
        if only_reads:
            yield
            return
        self._family.note_script(origin_of(frame.url), self._tab)
        try:
            yield
        finally:
            # The frame may have had another document by the time that the script arrived.
            self._family.note_script(origin_of(frame.url), self._tab)

    def admit_markup(self, budget: Budget) -> None:
        """Treat pasted markup as a caller's script, which may run in whichever frame has the focus."""
        with self.running_script(self._tab.main, budget):
            self._family.note_script(None, self._tab)

    def _holds_secret(self, tab: TabDriver, frame: Frame, budget: Budget) -> bool:
        while frame.id in tab.frames and not tab.closed:
            try:
                self.brief(frame, budget, tab)
                return tab.run_call(frame, calls.holds_secret(), budget)
            except DocumentGone:
                tab.changed.wait_done(budget.within(10))
                budget.check()
        return False

    def admit_secret(self, origin: str, budget: Budget) -> None:
        """Refuse to type a secret where a caller's script may have left a listener for it."""
        if self._ledger.has_had_init_scripts:
            raise Forbidden(
                "The session has had `init_scripts`, a route's answer, a replay or an endpoint, which could read the "
                "secret. Use another session."
            )
        family, main = self._family, self._tab.main
        if runs := [family.scripts[key] for key in (origin, None) if key in family.scripts]:
            when, document = max(runs)
            # Script lives on in a popup, and in a page that `history` brings back from the browser's cache.
            age_s = self._tab.run_call(main, calls.document_age(), budget) / 1000
            if family.has_had_popups or main.document == document or time.monotonic() - age_s < when:
                remedy = "Open the page in a new tab" if family.has_had_popups else "Load the page again"
                raise Forbidden(f"A caller's script has run here, and could read the secret. {remedy}, and then fill.")
        self._ledger.has_typed_secret = True

    # Pictures

    @property
    def may_show_secret(self) -> bool:
        return any(map(self._may_have_secret, self._tab.frames.values()))

    @contextlib.contextmanager
    def covered(self, budget: Budget) -> Iterator[None]:
        """Keep passwords and secrets out of a picture or a PDF that is made meanwhile."""
        tab, key = self._tab, next(_covers)
        frames = [frame for frame in tab.frames.values() if frame.url] if self._masker.count else []
        shared: dict[object, object] = {}
        done: set[tuple[Frame, int]] = set()

        def cover(frame: Frame) -> None:
            document = frame.document
            patient = frame.parent is None or self._may_have_secret(frame)
            # Any other frame may be an advertisement that hangs.
            limit = budget if patient else budget.within(_FRAME_MS)
            with contextlib.suppress(*_LOST):
                if self._used.texts:
                    tab.reveal(frame, shared, limit)
                    self._brief_on_contents(frame, limit)
                tab.run_call(frame, calls.cover_secrets(key), limit)
                done.add((frame, document))

        try:
            gevent.joinall([gevent.spawn(cover, frame) for frame in frames], raise_error=True)
            budget.check()
            yield
            at_risk = [frame for frame in tab.frames.values() if frame is tab.main or self._may_have_secret(frame)]
            if self._used.texts and any(frame.url and (frame, frame.document) not in done for frame in at_risk):
                raise FrameUnavailable("The page changed while it was pictured, and might show a secret. Try again.")
        finally:
            for frame in frames:
                tab.post_call(frame, calls.uncover_secrets(key))

    def _brief_on_contents(self, frame: Frame, budget: Budget) -> None:
        """Also give a document the patterns of other origins' secrets that it shows: a site may pass one on."""
        self.brief(frame, budget)
        if others := [each for each in self._used.texts if origin_of(frame.url) not in each.origins]:
            text = self._tab.run_call(frame, calls.drawable_text(), budget)
            if patterns := [each.source for each in others if each.is_in(text, pause)]:
                self._tab.run_call(frame, calls.know_secrets(patterns), budget)

    def require_plain_urls(self) -> None:
        """Refuse a PDF of a page that has a secret in its address, which the file keeps in its title and links."""
        if any(self._masker.hide(frame.url) != frame.url for frame in self._tab.frames.values()):
            raise Forbidden("The page's address holds a secret, which a PDF would keep. Take a screenshot instead.")
