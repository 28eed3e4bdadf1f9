"""A session's clipboard. No other session, and no user of the browser, shares it."""

from __future__ import annotations

import attrs


@attrs.define
class SessionClipboard:
    """What was last copied in any of a session's tabs, or written by the action `clipboard`."""

    text: str = ""
    html: str | None = None

    def write(self, text: str, html: str | None = None) -> None:
        self.text, self.html = text, html or None
