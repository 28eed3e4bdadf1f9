"""`state`: cookies and localStorage, in Playwright's storage-state format."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, cast

import attrs

from ...protocol.catalogue.state import State, StateMoved, StorageState
from ...protocol.faults import Fault, InvalidArgs
from ...protocol.urls import check_url
from ...protocol.wire import structure
from ..drivers.base import TabDriver
from . import files
from .scope import Scope, in_session


@contextlib.contextmanager
def _spare_tab(scope: Scope) -> Iterator[TabDriver]:
    """Storage is reached only through a page of its origin, and the session's own pages must stay as they are."""
    options = attrs.evolve(scope.session.binding.options, init_scripts=None)
    tab = scope.driver().open_tab(scope.session, options, [], window=False, budget=scope.budget)
    try:
        yield tab
    finally:
        tab.close(ask=False)


def _use_storage(scope: Scope, tab: TabDriver, origin: str, items: list[tuple[str, str]]) -> list[list[str]]:
    tab.facilities.visit_blank(origin, scope.budget)
    reply = tab.call(tab.main, "useStorage", ["local", "set", None, items], None, scope.budget)
    if "refusal" in reply:
        raise Fault.from_wire(reply["refusal"])
    return list(reply["value"])


def _save(scope: Scope, args: State) -> StateMoved:
    with _spare_tab(scope) as tab:
        stored = {origin: _use_storage(scope, tab, origin, []) for origin in tuple(scope.session.binding.origins)}
        cookies = tab.facilities.cookies(None, scope.budget)
    origins = [
        {"origin": origin, "localStorage": [{"name": name, "value": value} for name, value in items]}
        for origin, items in stored.items()
        if items
    ]
    state = {"cookies": cookies, "origins": origins}
    moved: StateMoved = {"cookies": len(cookies), "origins": len(origins)}
    moved["state"] = state
    if args.path is not None:
        moved["path"] = files.save(scope, files.content_of(cast(Any, moved)), args.path)
    return moved


def _read(scope: Scope, args: State) -> StorageState:
    raw: Any = args.state if args.path is None else files.read_json(scope, args.path)
    if isinstance(raw, dict) and isinstance(raw.get("cookies"), list):
        # Playwright's own notes begin with an underscore.
        cookies = [
            {k: v for k, v in each.items() if k[:1] != "_"} if isinstance(each, dict) else each
            for each in raw["cookies"]
        ]
        raw = raw | {"cookies": cookies}
    state = structure(raw, StorageState, InvalidArgs, "state")
    for stored in state.origins:
        check_url(stored.origin, scope.env.settings)
    return state


@in_session(State)
def state(scope: Scope, args: State) -> StateMoved:
    if args.cmd == "save":
        return _save(scope, args)
    loaded = _read(scope, args)
    scope.command.start()
    with _spare_tab(scope) as tab:
        tab.facilities.set_cookies(loaded.cookies, scope.budget)
        for stored in loaded.origins:
            _use_storage(scope, tab, stored.origin, [(item.name, item.value) for item in stored.local_storage])
            scope.session.binding.origins[stored.origin] = None
    return {"cookies": len(loaded.cookies), "origins": len(loaded.origins)}
