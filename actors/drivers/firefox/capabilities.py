"""The optional features of a Firefox tab: history, cookies and scripts for new documents."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import urlsplit

from ....protocol.budget import Budget
from ....protocol.catalogue.state import Cookie
from ....protocol.faults import HistoryMissing
from ..capabilities import Capabilities
from ..cookies import applies_to
from .bidi import Bidi, BidiError, Params
from .tab import FirefoxTab


def jar_cookies(bidi: Bidi, user_context: str, budget: Budget) -> list[dict[str, Any]]:
    partition = {"type": "storageKey", "userContext": user_context}
    return [
        {field: cookie[field] for field in ("name", "domain", "path", "httpOnly", "secure")}
        | {"value": cookie["value"]["value"], "expires": cookie.get("expiry", -1)}
        | {"sameSite": cookie["sameSite"].title().replace("Default", "Lax")}
        for cookie in bidi.call("storage.getCookies", {"partition": partition}, budget)["cookies"]
    ]


class FirefoxCapabilities(Capabilities):
    """The capabilities of one Firefox tab. The browser makes them right after the tab."""

    def __init__(self, tab: FirefoxTab) -> None:
        super().__init__("Firefox")
        self._tab = tab
        self._bidi = tab.bidi

    def traverse(self, steps: int, budget: Budget) -> None:
        method, params = ("traverseHistory", {"delta": steps}) if steps else ("reload", {"wait": "none"})
        try:
            self._tab.go(f"browsingContext.{method}", params, budget)
        except BidiError:
            raise HistoryMissing("The tab has no such page in its history.", tabId=self._tab.id) from None

    def _jar(self, method: str, params: Params, budget: Budget) -> Any:
        partition = {"type": "storageKey", "userContext": self._tab.user_context}
        return self._bidi.call(f"storage.{method}", params | {"partition": partition}, budget)

    def cookies(self, url: str | None, budget: Budget) -> list[dict[str, Any]]:
        held = jar_cookies(self._bidi, self._tab.user_context, budget)
        return [cookie for cookie in held if url is None or applies_to(cookie, url)]

    def set_cookies(self, cookies: Sequence[Cookie], budget: Budget) -> None:
        if any(cookie.partition_key for cookie in cookies):
            self._lacks("set partitioned cookies")
        for cookie in cookies:
            params: Params = {"name": cookie.name, "value": {"type": "string", "value": cookie.value}}
            params |= {"domain": cookie.domain or urlsplit(cookie.url or "").hostname, "path": cookie.path or "/"}
            params |= {
                "httpOnly": cookie.http_only,
                "secure": cookie.secure,
                "sameSite": (cookie.same_site or "Lax").lower(),
            }
            with contextlib.suppress(BidiError):
                self._jar(
                    "setCookie",
                    {"cookie": params | ({"expiry": int(cookie.expires)} if cookie.expires >= 0 else {})},
                    budget,
                )

    def delete_cookies(self, cookies: Sequence[dict[str, Any]], budget: Budget) -> None:
        for cookie in cookies:
            self._jar(
                "deleteCookies", {"filter": {field: cookie[field] for field in ("name", "domain", "path")}}, budget
            )

    def run_in_documents(self, source: str) -> Callable[[], object]:
        for frame in self._tab.frames.values():
            self._bidi.send(
                "script.evaluate",
                {"expression": source, "target": self._tab.target(frame, own=False), "awaitPromise": False},
            )
        added = self._bidi.send(
            "script.addPreloadScript", {"functionDeclaration": f"() => {source}", "contexts": [self._tab.context]}
        )
        return lambda: added.when_done(
            lambda: None if added.error else self._bidi.send("script.removePreloadScript", added.result())
        )
