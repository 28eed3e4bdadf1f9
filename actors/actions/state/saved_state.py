"""The action `state`. It saves and loads cookies and storage, in Playwright's storage-state format.

Two things are added to that format, where Playwright ignores them: an origin's `sessionStorage`, and the list `frames`
for the storage that frames have in pages of another site.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import attrs

from ....protocol.budget import Budget
from ....protocol.catalogue.state import State, StateMoved, StoredOrigin
from ....protocol.faults import InvalidArgs, NavigationFailed, StateMismatch
from ....protocol.urls import host_allowed
from ....protocol.wire import decode_loosely, encode, structure
from ...core.future import in_thread
from ...drivers.cookies import ANCESTOR, SavedCookie
from ...drivers.interface import TabDriver
from ...drivers.storage import Contents, Place
from ...services.origins import JarOrigins
from ...session.context import SessionContext, in_session
from ...tab.context import TabContext
from ...tab.state import TabView
from ..files import paths
from .cookies import not_kept, set_cookies

T = TypeVar("T")

_NAMED = 20
_ORIGIN = re.compile(r"[^/]*//[^/]*")


@attrs.frozen
class SavedState:
    """A saved state that has been checked."""

    cookies: list[SavedCookie] = attrs.field(factory=list)
    origins: list[StoredOrigin] = attrs.field(factory=list)
    frames: list[StoredOrigin] = attrs.field(factory=list)


def _on_tab(session: SessionContext, tab: TabView, work: Callable[[TabDriver, Budget], T]) -> T:
    done = []

    def job(page: TabContext) -> dict[str, Any]:
        done.append(work(page.tab, page.budget))
        return {}

    session.on_tab(tab, job)
    return done[0]


def _on_spare_tab(session: SessionContext, work: Callable[[TabDriver, Budget], T]) -> T:
    """Run `work` in a spare tab: storage is reached only through a page, and the session's own must not change."""
    with session.spare_tab() as tab:
        return _on_tab(session, tab, work)


def _record(session: SessionContext) -> JarOrigins:
    return session.memory.ledgers.origins(isolated=session.memory.options.isolated)


def _own_tabs(session: SessionContext) -> list[TabView]:
    """The session's own tabs, the current one first."""
    current = session.tabs.all_tabs().current
    return sorted(session.own_tabs(), key=lambda tab: tab.id != current)


# Saving


def _session_storage(session: SessionContext) -> list[Contents]:
    found: dict[Place, Contents] = {}
    for view in _own_tabs(session):
        for contents in _on_tab(session, view, lambda tab, budget: tab.storage.read_session_storage(budget)):
            if (contents.text or contents.skipped) and host_allowed(contents.place.origin, session.env.settings):
                found.setdefault(contents.place, contents)
    return list(found.values())


def _entries(found: Sequence[Contents]) -> dict[str, list[dict[str, Any]]]:
    entries: dict[Place, dict[str, Any]] = {}
    for contents in found:
        if contents.text:
            place = contents.place
            head = {"origin": place.origin} | ({"partitionKey": place.partition} if place.partition else {})
            entries.setdefault(place, head | {"localStorage": []}).update(decode_loosely(contents.text.encode()))
    frames = [entry for place, entry in entries.items() if place.partition]
    origins = [entry for place, entry in entries.items() if not place.partition]
    return {"origins": origins} | ({"frames": frames} if frames else {})


def _save(session: SessionContext, args: State) -> StateMoved:
    record, found = _record(session), _session_storage(session)

    def read(tab: TabDriver, budget: Budget) -> list[dict[str, Any]]:
        for place in [*map(Place, record.visited), *(Place(*frame) for frame in record.frames)]:
            if not host_allowed(place.origin, session.env.settings):
                continue
            try:
                contents = tab.storage.read(place, budget, databases=args.indexed_db)
            except NavigationFailed:
                contents = Contents(place, "", [])  # The browser shows no page of it, as for a port that it bars.
            except StateMismatch as refusal:
                contents = Contents(place, "", [refusal.message])
            if contents.text or contents.skipped:
                found.append(contents)
            elif args.indexed_db:
                record.found_empty(place.origin, place.partition)
        return tab.capabilities.cookies(None, budget)

    cookies = _on_spare_tab(session, read)
    entries = in_thread(lambda: _entries(found), session.budget)
    moved: StateMoved = {"cookies": len(cookies), "origins": sum(map(len, entries.values()))}
    if record.dropped:
        moved["dropped"] = record.dropped
    if skipped := [f"{each.place.origin}: {why[:300]}" for each in found for why in each.skipped]:
        moved["skipped"] = skipped[:_NAMED]
    saved = {"cookies": cookies} | entries
    if args.path is None:
        moved["state"] = saved
    else:
        moved["path"] = paths.save_state(session, saved, args.path)
    return moved


# Loading


def _without_extras(entry: Any, extra: str) -> Any:
    """Drop a part that Playwright saves on request, if it is empty. Otherwise it is refused by name."""
    return {key: part for key, part in entry.items() if key != extra or part} if isinstance(entry, dict) else entry


def _parse(raw: Any) -> SavedState:
    raw = _without_extras(raw, "credentials")
    if isinstance(raw, dict) and isinstance(raw.get("origins"), list):
        raw["origins"] = [_without_extras(each, "opfs") for each in raw["origins"]]
    if isinstance(raw, dict) and isinstance(raw.get("cookies"), list):
        # Playwright's own notes begin with an underscore.
        raw["cookies"] = [
            {k: v for k, v in each.items() if k[:1] != "_" or k == ANCESTOR} if isinstance(each, dict) else each
            for each in raw["cookies"]
        ]
    return structure(raw, SavedState, InvalidArgs, "state")


def read_state(session: SessionContext, given: str | dict[str, Any], field: str) -> SavedState:
    """Check a saved state, or the one in a file. `field` is the argument that has the path."""
    raw = paths.read_json(session, given, field) if isinstance(given, str) else given
    saved = in_thread(lambda: _parse(raw), session.budget)
    for stored in (*saved.origins, *saved.frames):
        session.env.check_url(stored.origin)
        if stored.partition_key is not None and not re.fullmatch(r"https?://[\w.:\[\]-]+", stored.partition_key):
            raise InvalidArgs("A frame's `partitionKey` must be a site, such as https://example.com.", field="state")
    return saved


def _load_origin(session: SessionContext, tab: TabDriver, stored: StoredOrigin, budget: Budget) -> None:
    place = Place(stored.origin.rstrip("/"), stored.partition_key)
    try:
        tab.storage.write(place, in_thread(lambda: encode(stored).decode(), budget), budget, replace=False)
    except (StateMismatch, NavigationFailed) as fault:
        message = f"The cookies and earlier origins are loaded, but not the storage of {stored.origin}. {fault.message}"
        raise StateMismatch(message, origin=stored.origin) from None
    finally:
        _record(session).add_frame(place.origin if place.partition else tab.main.url, tab.main.url)
    # The origin is taken as the browser spells it.
    if stored.session_storage and not place.partition and (origin := _ORIGIN.match(tab.main.url)):
        session.memory.session_storage.add(origin[0], {item.name: item.value for item in stored.session_storage})


def load_state(session: SessionContext, saved: SavedState) -> StateMoved:
    everywhere = (*saved.origins, *saved.frames)

    def load(tab: TabDriver, budget: Budget) -> int:
        kept, lost = set_cookies(tab.capabilities, saved.cookies, budget)
        for stored in everywhere:
            _load_origin(session, tab, stored, budget)
        if lost:
            raise not_kept(lost, len(kept), "state.cookies")
        return len(kept)

    def offer(tab: TabDriver, _budget: Budget) -> None:
        session.memory.session_storage.offer_to(tab)

    cookies = _on_spare_tab(session, load)
    for tab in _own_tabs(session):
        _on_tab(session, tab, offer)
    return {"cookies": cookies, "origins": len({(stored.origin, stored.partition_key) for stored in everywhere})}


@in_session(State)
def state(session: SessionContext, args: State) -> StateMoved:
    if args.cmd == "save":
        return _save(session, args)
    return load_state(session, read_state(session, args.path or cast(dict[str, Any], args.state), "path"))
