"""The action `state`. It saves and loads cookies and localStorage, in Playwright's storage-state format."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, cast

import attrs

from ....protocol.catalogue.state import State, StateMoved, StoredOrigin
from ....protocol.faults import InvalidArgs, NavigationFailed, StateMismatch
from ....protocol.urls import host_allowed
from ....protocol.wire import structure
from ...core.future import in_thread
from ...drivers.cookies import ANCESTOR, SavedCookie
from ...page_script import calls
from ...services.origins import JarOrigins
from ...session.context import SessionContext, in_session
from ...tab.context import TabContext
from ..files import paths
from .cookies import not_kept, set_cookies


@attrs.frozen
class _SavedState:
    cookies: list[SavedCookie] = attrs.field(factory=list)
    origins: list[StoredOrigin] = attrs.field(factory=list)


def _use_storage(page: TabContext, origin: str, items: dict[str, str]) -> dict[str, str]:
    """Add items to an origin's localStorage, and return all that it then holds."""
    page.tab.capabilities.visit_blank(origin, page.budget)
    return dict(page.call(page.tab.main, calls.use_storage("local", "set", None, list(items.items()))))


def _stored_origins(page: TabContext, record: JarOrigins) -> Iterator[dict[str, Any]]:
    for origin in [origin for origin in record.visited if host_allowed(origin, page.state.env.settings)]:
        try:
            items = _use_storage(page, origin, {})
        except NavigationFailed:
            items = {}  # The browser shows no page of it, as for a port that it bars.
        if items:
            yield {"origin": origin, "localStorage": [{"name": name, "value": value} for name, value in items.items()]}
        else:
            record.found_empty(origin)


def _on_spare_tab(session: SessionContext, work: Callable[[TabContext, JarOrigins], dict[str, Any]]) -> dict[str, Any]:
    """Run `work` in a spare tab: storage is reached only through a page, and the session's own must not change."""
    record, done = session.memory.ledgers.origins(isolated=session.memory.options.isolated), {}

    def job(page: TabContext) -> dict[str, Any]:
        # What the spare tab did on the way is no part of the result.
        done.update(work(page, record))
        return {}

    with session.spare_tab() as tab:
        session.on_tab(tab, job)
    return done


def _save(session: SessionContext, args: State) -> StateMoved:
    def read(page: TabContext, record: JarOrigins) -> dict[str, Any]:
        origins = list(_stored_origins(page, record))
        cookies = page.tab.capabilities.cookies(None, page.budget)
        moved = {"cookies": len(cookies), "origins": len(origins)} | (
            {"dropped": record.dropped} if record.dropped else {}
        )
        return moved | {"state": {"cookies": cookies, "origins": origins}}

    moved = _on_spare_tab(session, read)
    if args.path is not None:
        moved["path"] = paths.save_state(session, moved.pop("state"), args.path)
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


def _load_origin(page: TabContext, record: JarOrigins, stored: StoredOrigin) -> None:
    wanted = {item.name: item.value for item in stored.local_storage}
    try:
        held = _use_storage(page, stored.origin, wanted)
        if lost := [name for name, value in wanted.items() if held.get(name) != value]:
            raise StateMismatch(f"The browser did not keep {', '.join(lost)[:500]}.")
    except (StateMismatch, NavigationFailed) as fault:
        message = f"The cookies and earlier origins are loaded, but not the storage of {stored.origin}. {fault.message}"
        raise StateMismatch(message, origin=stored.origin) from None
    finally:
        record.add(page.tab.main.url)


@in_session(State)
def state(session: SessionContext, args: State) -> StateMoved:
    if args.cmd == "save":
        return _save(session, args)
    raw = args.state if args.path is None else paths.read_json(session, args.path)
    loaded = in_thread(lambda: _parse(raw), session.budget)
    for stored in loaded.origins:
        session.env.check_url(stored.origin)

    def load(page: TabContext, record: JarOrigins) -> dict[str, Any]:
        kept, lost = set_cookies(page.tab.capabilities, loaded.cookies, page.budget)
        for stored in loaded.origins:
            _load_origin(page, record, stored)
        if lost:
            raise not_kept(lost, len(kept), "state.cookies")
        return {"cookies": len(kept), "origins": len({stored.origin for stored in loaded.origins})}

    return cast(StateMoved, _on_spare_tab(session, load))
