"""The Keeper: one for each browser. It keeps what its sessions need after a restart of the browser or the runtime.

The Supervisor makes it, so that it outlasts a BrowserActor. Lost tabs are noted for every browser. Logins, options and
ref numbers are written only for a managed browser with a profile.

A session of an earlier run sleeps: it is in no list and takes no slot until a command names it. Its logins are put
back only when it needs a tab.
"""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import Any

import attrs
import gevent

from ...protocol.budget import Budget, Interrupted
from ...protocol.catalogue import Action, Lane
from ...protocol.catalogue.marks import Power
from ...protocol.catalogue.options import SessionOptions
from ...protocol.catalogue.sessions import Configure
from ..actions.state.saved_state import load_state, read_state
from ..core.future import Future
from ..drivers.interface import BrowserDriver, Connector, TabDriver, TabSetup
from ..drivers.profile import kept_folder
from ..services.environment import Environment
from ..services.kept_files import SHARED, KeptFiles, Unreadable, owner_of
from ..services.origins import JarOrigins
from ..session.context import SessionContext, perform_here
from ..session.memory import SessionMemory
from .kept_logins import KeptLogins
from .kept_session import KeptSession, SessionFile
from .registry import SessionRecord, TabRecord

# With the live ones, this bounds the sessions on disk. The one that was written longest ago goes first.
SLEEPING = 256


class Keeper:
    """Keeps one browser's sessions. Only the methods that take a budget wait."""

    def __init__(self, env: Environment, name: str, connector: Connector, origins: JarOrigins) -> None:
        self._settings = settings = env.settings
        self._managed = connector.managed
        profile = settings.profile if connector.managed else None
        self._files = KeptFiles(kept_folder(profile, name, connector.kind)) if profile else None
        self._shared = KeptLogins(self._files, SHARED, settings, origins) if self._files else None
        self._sleeping: dict[str, SessionFile | Unreadable] = {}
        self._live: dict[SessionMemory, KeptSession] = {}
        self._browser: BrowserDriver | None = None
        self._tidied = False
        # Whether the browser that is being ended has been given the copy of its own jar.
        self._exits_with_logins = False

    # Sessions of earlier runs

    def read(self, budget: Budget) -> None:
        with contextlib.suppress(OSError, Interrupted):
            self._sleeping = self._files.read_sessions(SessionFile, budget) if self._files else {}

    def has(self, name: str) -> bool:
        return bool(self._sleeping) and owner_of(name) in self._sleeping

    def wake(self, memory: SessionMemory, given: SessionOptions | None) -> None:
        """Give a new session what was kept under its name. Raises, once, if that cannot be read.

        `given` are the options of its first command, which win over the kept ones.
        """
        owner = owner_of(memory.name)
        if (file := self._sleeping.get(owner)) is None or self._files is None:
            return
        if isinstance(file, Unreadable):
            # It stays in the list, so that the file which is set aside goes in its turn.
            self._sleeping[owner] = SessionFile(memory.name)
            self._files.set_aside(owner, file)
            self._files.write(owner, "session", self._sleeping[owner])
            raise file.fault("The session begins anew, without its options and tabs. Do not use its earlier refs.")
        options = file.options
        if not self._settings.evaluate_enabled:
            scripts = (each.name for each in attrs.fields(SessionOptions) if each.metadata.get("power") is Power.SCRIPT)
            options = attrs.evolve(options, **dict.fromkeys(scripts))
        memory.options = memory.defaults.changed_by(options).changed_by(given)
        memory.ledgers.conditions.resumed = bool(options.har and options.har == memory.options.har)
        memory.began_from = options.state if file.state_loaded else None
        memory.ledgers.ref_numbers.used_up_to(file.next_ref - 1)
        memory.lost.replace("runtime_restarted", file.tabs)

    def remove(self, name: str) -> Future[None] | None:
        """Remove what is kept under a name that no live session has."""
        self._sleeping.pop(owner_of(name), None)
        return self._files.remove(owner_of(name)) if self._files else None

    # Live sessions

    def begin(self, session: SessionRecord) -> None:
        memory, owner = session.memory, owner_of(session.name)
        logins = None
        if earlier := self._live.get(memory):
            # Its BrowserActor has failed, and taken its tabs with it.
            earlier.note_loss()
            logins = earlier.logins
        elif self._files:
            logins = KeptLogins(self._files, owner, self._settings, memory.ledgers.own_origins)
        kept = self._live[memory] = KeptSession(session, self._files, logins, lambda: self._browser)
        if isinstance(file := self._sleeping.pop(owner, None), SessionFile):
            kept.resume_from(file)

    def forget(self, session: SessionRecord) -> Future[None] | None:
        """Remove what is kept of a session that has been closed."""
        if (kept := self._live.pop(session.memory, None)) and kept.logins:
            kept.logins.end()
        return self.remove(session.name)

    def _logins(self, memory: SessionMemory, *, isolated: bool | None) -> KeptLogins | None:
        kept = self._live.get(memory)
        return self._shared if not isolated else kept.logins if kept else None

    def before_tab(self, session: SessionRecord, browser: BrowserDriver, setup: TabSetup, budget: Budget) -> None:
        """Wait until the cookie jar of a tab that is about to be taken has its logins."""
        if logins := self._logins(session.memory, isolated=setup.options.isolated):
            logins.put_back(browser, setup, budget)

    def follow(self, session: SessionRecord, tab: TabRecord) -> None:
        memory = session.memory
        if logins := self._logins(memory, isolated=memory.options.isolated and not tab.borrowed):
            logins.follow(tab.state.driver, spare=False)
        if not tab.borrowed and (kept := self._live.get(memory)):
            memory.session_storage.offer_to(tab.state.driver)
            kept.follow(tab)

    def follow_spare(self, session: SessionRecord, tab: TabDriver) -> None:
        if logins := self._logins(session.memory, isolated=session.memory.options.isolated):
            logins.follow(tab, spare=True)

    # Around each action. This runs in the SessionActor.

    def perform(self, session: SessionContext, action: Action) -> Mapping[str, Any]:
        memory, kept = session.memory, self._live.get(session.memory)
        if kept is None or action.lane is not Lane.QUEUE:
            return perform_here(session, action)
        try:
            if isinstance(action, Configure):
                return self._configure(session, kept, action)
            self._begin_from_state(session, kept)
            result = perform_here(session, action)
            kept.note_title(result.get("tabId"), result.get("title"))
            return result
        finally:
            if logins := self._logins(memory, isolated=memory.options.isolated):
                logins.note_activity()
            kept.after_action(session.budget)

    def _configure(self, session: SessionContext, kept: KeptSession, action: Configure) -> Mapping[str, Any]:
        before = session.memory.options
        result = perform_here(session, action)
        try:
            self._begin_from_state(session, kept)
        except BaseException:
            session.memory.options = before
            raise
        return result

    def _begin_from_state(self, session: SessionContext, kept: KeptSession) -> None:
        """Give the session a new cookie jar with its option `state`, unless it has had that one."""
        memory, state = session.memory, session.memory.options.state
        if state is None or state is memory.began_from or state == memory.began_from:
            return
        saved = read_state(session, state, "state")
        browser = session.driver()
        memory.began_from = None
        memory.session_storage.clear()
        if kept.logins:
            kept.logins.empty()
        browser.forget_owner(kept.record, session.budget)
        load_state(session, saved)
        # The copy must have the state before the file says that it is loaded.
        kept.catch_up(session.budget)
        session.budget.check()
        memory.began_from = state

    # The link

    def connected(self, browser: BrowserDriver) -> None:
        self._browser = browser
        # Only now is the profile known to be this runtime's.
        if self._files and not self._tidied:
            self._tidied = True
            self._files.remove_drafts()
            for owner in list(self._sleeping)[:-SLEEPING]:
                del self._sleeping[owner]
                self._files.remove(owner)

    def disconnected(self) -> None:
        was_connected, self._browser = self._browser is not None, None
        if was_connected and self._managed:
            self.note_losses()

    def note_losses(self) -> None:
        for memory, kept in self._live.items():
            kept.note_loss()
            if kept.logins is None and not kept.record.tabs:
                # Its jar has gone, and there is no copy.
                memory.began_from = None

    # The runtime's end

    def catch_up(self, budget: Budget) -> None:
        """Write everything for the last time, while the tabs are still there."""
        if not (self._files and self._shared):
            return
        parts: list[KeptLogins | KeptSession] = [self._shared, *self._live.values()]
        gevent.joinall([gevent.spawn(part.catch_up, budget) for part in parts])
        for kept in self._live.values():
            kept.save(last=True)
            if kept.logins:
                kept.logins.stop_following()
        self._exits_with_logins = self._browser is not None and self._shared.stop_following() is self._browser

    def finish(self, budget: Budget, *, exited_cleanly: bool) -> None:
        if not (self._files and self._shared):
            return
        if exited_cleanly and self._exits_with_logins:
            self._shared.written_by_browser()
        self._files.wait(budget)
