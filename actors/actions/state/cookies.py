"""The actions `cookies` and `storage`. Each reads back what it wrote."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

import attrs

from ....protocol.budget import Budget
from ....protocol.catalogue.state import Cookie, CookieJar, Cookies, Storage, Stored
from ....protocol.faults import InvalidArgs, StateMismatch
from ...core.future import in_thread
from ...drivers.capabilities import Capabilities
from ...drivers.cookies import ANCESTOR, applies_to, bare_host, has_cross_site_ancestor, host_of, is_within
from ...page_script import calls
from ...session.context import on_page
from ...tab.context import Needs, TabContext

_NAMED = 20


def _is_same(wanted: Cookie, held: dict[str, Any]) -> bool:
    """Tell whether a cookie of the same name and host is the one that was set. A browser respells paths."""
    if (wanted.value, unquote(wanted.path or "/")) != (held["value"], unquote(held["path"])):
        return False
    if not (wanted.partition_key and "partitionKey" in held):
        return not wanted.partition_key and "partitionKey" not in held
    return is_within(wanted.partition_key, held["partitionKey"]) and has_cross_site_ancestor(wanted) == held[ANCESTOR]


def _compare(given: Sequence[Cookie], held: list[dict[str, Any]]) -> tuple[list[dict[str, Any]], list[Cookie]]:
    by_name: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for each in held:
        by_name.setdefault((each["name"], bare_host(each["domain"])), []).append(each)
    # Of two that take the same place in the jar, the later one counts.
    latest = {
        (
            each.name,
            each.domain or host_of(each),
            each.path or "/",
            each.partition_key,
            has_cross_site_ancestor(each),
        ): each
        for each in given
    }
    kept, lost = [], []
    for cookie in latest.values():
        found = [each for each in by_name.get((cookie.name, host_of(cookie)), ()) if _is_same(cookie, each)]
        if found:
            kept.append(next((each for each in found if each["domain"] == cookie.domain), found[0]))
        elif not 0 <= cookie.expires < time.time():
            lost.append(cookie)
    return kept, lost


def set_cookies(
    jar: Capabilities, given: Sequence[Cookie], budget: Budget
) -> tuple[list[dict[str, Any]], list[Cookie]]:
    """Set cookies and read them back. Returns those that the jar holds, and those that it should and does not."""
    jar.set_cookies(given, budget)
    held = jar.cookies(None, budget)
    return in_thread(lambda: _compare(given, held), budget)


def not_kept(lost: Sequence[Cookie], kept: int, field: str) -> InvalidArgs:
    """Make the fault that names the cookies which the browser refused. It never gives their values."""
    named = [{"name": cookie.name[:100], "domain": host_of(cookie)} for cookie in lost[:_NAMED]]
    names = ", ".join("{name} for {domain}".format(**each) for each in named)
    return InvalidArgs(
        f"The browser did not keep {len(lost)} of the cookies in `{field}`: {names}. The rest is set. Check their "
        "size and domain, and `secure`, which SameSite None, a partition and a name in `__Secure-` or `__Host-` need.",
        field=field,
        lost=named,
        kept=kept,
    )


def _clear(jar: Capabilities, found: list[dict[str, Any]], budget: Budget) -> None:
    def identity(cookie: dict[str, Any]) -> tuple[Any, ...]:
        return tuple(map(cookie.get, ("name", "value", "domain", "path", "partitionKey", ANCESTOR)))

    jar.delete_cookies(found, budget)
    cleared = set(map(identity, found))
    if left := [cookie["name"] for cookie in jar.cookies(None, budget) if identity(cookie) in cleared]:
        raise StateMismatch(
            f"These cookies are still there: {', '.join(left[:_NAMED])}. A page may be setting them again.",
            left=left[:_NAMED],
        )


def _as_argument(cookie: dict[str, Any]) -> dict[str, Any]:
    """Return a cookie in the form that `set` takes, which names a partition's ancestors only if they are unusual."""
    if ANCESTOR in cookie and cookie[ANCESTOR] != is_within(cookie["domain"], cookie["partitionKey"]):
        return {field: value for field, value in cookie.items() if field != ANCESTOR}
    return cookie


@on_page(Cookies, Needs.ANSWERS)
def cookies(page: TabContext, args: Cookies) -> CookieJar:
    jar, url = page.tab.capabilities, args.url or page.tab.main.url
    if args.cookies is not None:
        given = [cookie if cookie.url or cookie.domain else attrs.evolve(cookie, url=url) for cookie in args.cookies]
        found, lost = set_cookies(jar, given, page.budget)
        if lost:
            raise not_kept(lost, len(found), "args.cookies")
    else:
        held = jar.cookies(None if args.all else url, page.budget)
        if args.cmd == "clear" and not args.all:
            # A browser gives a URL's cookies from the tab's own partition only, and the server gets the others too.
            partitioned = (cookie for cookie in jar.cookies(None, page.budget) if "partitionKey" in cookie)
            held += [cookie for cookie in partitioned if applies_to(cookie, url) and cookie not in held]
        found = [cookie for cookie in held if args.name in (None, cookie["name"])]
        if args.cmd == "clear":
            _clear(jar, found, page.budget)
    return {"cookies": list(map(_as_argument, found))}


@on_page(Storage)
def storage(page: TabContext, args: Storage) -> Stored:
    items = [(args.key or "", args.value or "")] if args.cmd == "set" else []
    return {"items": dict(page.call(page.frame, calls.use_storage(args.type, args.cmd, args.key, items)))}
