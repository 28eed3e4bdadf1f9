"""The tabs that a session lost with its browser or its runtime, until `restore` opens them again."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal
from urllib.parse import urlsplit

import attrs

from ...protocol.catalogue.tabs import LostTabInfo
from ...protocol.masking import MASK

Cause = Literal["browser_restarted", "runtime_restarted"]


@attrs.frozen
class LostTab:
    """One tab. Its URL and title are masked: after a restart, nothing would know the passwords in them."""

    url: str
    title: str = ""
    current: bool = False

    @property
    def info(self) -> LostTabInfo:
        return {"url": self.url, "title": self.title}

    @property
    def url_to_open(self) -> str:
        """Its URL, without the parts that held a password. Those are a login form's, which is not sent again."""
        if MASK not in self.url:
            return self.url
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{'/' if MASK in parts.path else parts.path}"


@attrs.define
class LostTabs:
    """A session's lost tabs. The BrowserActor and the SessionActor both change it, and no method waits."""

    cause: Cause = "runtime_restarted"
    tabs: tuple[LostTab, ...] = ()
    # Whether the session has gone on in a new tab. `restore` still works then, until the next loss.
    passed_over: bool = False

    @property
    def pending(self) -> tuple[LostTab, ...]:
        return () if self.passed_over else self.tabs

    def replace(self, cause: Cause, tabs: Sequence[LostTab]) -> None:
        self.cause, self.tabs, self.passed_over = cause, tuple(tabs), False

    @property
    def advice(self) -> str:
        what = "The browser" if self.cause == "browser_restarted" else "tabwarden"
        return f"{what} was restarted, and the session's tabs were lost. Call `restore` to open them again."

    @property
    def details(self) -> dict[str, Any]:
        return {"cause": self.cause, "lost": [tab.info for tab in self.tabs]}
