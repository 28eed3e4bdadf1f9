"""The actions `cookies` and `storage`. Each reads back what it wrote."""

from __future__ import annotations

import time

import attrs

from ...protocol.catalogue.state import CookieJar, Cookies, Storage, Stored
from ...protocol.faults import InvalidArgs
from .page import Needs, Page
from .scope import on_page


@on_page(Cookies, Needs.ANSWERS)
def cookies(page: Page, args: Cookies) -> CookieJar:
    jar, url = page.tab.facilities, args.url or page.tab.main.url
    if args.cookies is not None:
        given = [cookie if cookie.url or cookie.domain else attrs.evolve(cookie, url=url) for cookie in args.cookies]
        jar.set_cookies(given, page.budget)
        pairs = {(cookie.name, cookie.value) for cookie in given}
        stuck = [cookie for cookie in jar.cookies(None, page.budget) if (cookie["name"], cookie["value"]) in pairs]
        held = {cookie["name"] for cookie in stuck}
        if lost := [
            cookie.name for cookie in given if cookie.name not in held and not 0 <= cookie.expires < time.time()
        ]:
            raise InvalidArgs(
                f"The browser did not keep these `args.cookies`: {', '.join(lost)}.", field="args.cookies"
            )
        return {"cookies": stuck}
    found = [
        cookie for cookie in jar.cookies(None if args.all else url, page.budget) if args.name in (None, cookie["name"])
    ]
    if args.cmd == "clear":
        jar.delete_cookies(found, page.budget)
    return {"cookies": found}


@on_page(Storage)
def storage(page: Page, args: Storage) -> Stored:
    items = [[args.key, args.value]] if args.cmd == "set" else []
    return {"items": dict(page.call(page.frame, "useStorage", args.type, args.cmd, args.key, items))}
