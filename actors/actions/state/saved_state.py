"""`state`: cookies and localStorage, in Playwright's storage-state format."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, cast

import attrs

from ....protocol.catalogue.state import State, StateMoved, StoredOrigin
from ....protocol.faults import Fault, InvalidArgs, NavigationFailed, StateMismatch
from ....protocol.urls import check_url, host_allowed
from ....protocol.wire import structure
from ...core.future import in_thread
from ...drivers.cookies import ANCESTOR, SavedCookie
from ...drivers.interface import TabDriver, TabSetup
from ...session.context import SessionContext, in_session
from ..files import paths
from .cookies import not_kept, set_cookies


@attrs.frozen
class _SavedState:
    cookies: list[SavedCookie] = attrs.field(factory=list)
    origins: list[StoredOrigin] = attrs.field(factory=list)


@contextlib.contextmanager
def _spare_tab(scope: SessionContext) -> Iterator[TabDriver]:
    """Storage is reached only through a page of its origin, and the session's own pages must stay as they are."""
    options = attrs.evolve(scope.session.memory.options, init_scripts=None)
    tab = scope.driver().open_tab(TabSetup(scope.session, options, []), window=False, budget=scope.budget)
    try:
        yield tab
    finally:
        tab.close(ask=False)


def _use_storage(scope: SessionContext, tab: TabDriver, origin: str, items: dict[str, str]) -> dict[str, str]:
    """Add items to an origin's localStorage, and return all that it then holds."""
    tab.capabilities.visit_blank(origin, scope.budget)
    reply = tab.call(tab.main, "useStorage", ["local", "set", None, list(items.items())], None, scope.budget)
    if "refusal" in reply:
        raise Fault.from_wire(reply["refusal"])
    return dict(reply["value"])


def _stored_origins(scope: SessionContext, tab: TabDriver) -> Iterator[dict[str, Any]]:
    record = scope.env.origins.of_session(scope.session.memory)
    for origin in [origin for origin in record.visited if host_allowed(origin, scope.env.settings)]:
        try:
            items = _use_storage(scope, tab, origin, {})
        except NavigationFailed:
            items = {}  # The browser shows no page of it, as for a port that it bars.
        if items:
            yield {"origin": origin, "localStorage": [{"name": name, "value": value} for name, value in items.items()]}
        else:
            record.found_empty(origin)


def _save(scope: SessionContext, args: State) -> StateMoved:
    with _spare_tab(scope) as tab:
        origins = list(_stored_origins(scope, tab))
        state = {"cookies": tab.capabilities.cookies(None, scope.budget), "origins": origins}
    moved: dict[str, Any] = {part: len(entries) for part, entries in state.items()}
    if dropped := scope.env.origins.of_session(scope.session.memory).dropped:
        moved["dropped"] = dropped
    moved |= {"state": state} if args.path is None else {"path": paths.save_state(scope, state, args.path)}
    return cast(StateMoved, moved)


def _parse(raw: Any) -> _SavedState:
    if isinstance(raw, dict) and isinstance(raw.get("cookies"), list):
        # Playwright's own notes begin with an underscore.
        cookies = [
            {k: v for k, v in each.items() if k[:1] != "_" or k == ANCESTOR} if isinstance(each, dict) else each
            for each in raw["cookies"]
        ]
        raw = raw | {"cookies": cookies}
    return structure(raw, _SavedState, InvalidArgs, "state")


def _load_origin(scope: SessionContext, tab: TabDriver, stored: StoredOrigin) -> None:
    wanted = {item.name: item.value for item in stored.local_storage}
    try:
        held = _use_storage(scope, tab, stored.origin, wanted)
        if lost := [name for name, value in wanted.items() if held.get(name) != value]:
            raise StateMismatch(f"The browser did not keep {', '.join(lost)[:500]}.")
    except (StateMismatch, NavigationFailed) as fault:
        message = f"The cookies and earlier origins are loaded, but not the storage of {stored.origin}. {fault.message}"
        raise StateMismatch(message, origin=stored.origin) from None
    finally:
        scope.env.origins.of_session(scope.session.memory).add(tab.main.url)


@in_session(State)
def state(scope: SessionContext, args: State) -> StateMoved:
    if args.cmd == "save":
        return _save(scope, args)
    raw = args.state if args.path is None else paths.read_json(scope, args.path)
    loaded = in_thread(lambda: _parse(raw), scope.budget)
    for stored in loaded.origins:
        check_url(stored.origin, scope.env.settings)
    scope.command.start()
    with _spare_tab(scope) as tab:
        kept, lost = set_cookies(tab.capabilities, loaded.cookies, scope.budget)
        for stored in loaded.origins:
            _load_origin(scope, tab, stored)
    if lost:
        raise not_kept(lost, len(kept), "state.cookies")
    return {"cookies": len(kept), "origins": len({stored.origin for stored in loaded.origins})}
