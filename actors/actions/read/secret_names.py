"""The line of a snapshot that tells a model which secrets it can use on the page."""

from __future__ import annotations

from ....protocol.catalogue.network import origin_of
from ...tab.context import TabContext


def secrets_line(page: TabContext) -> str:
    """Return the line with its line break, or nothing if no secret is for any of the tab's frames."""
    listed = page.state.env.vault.status(page.budget)["secrets"]
    origins = {origin_of(frame.url) for frame in page.tab.frames.values()} if listed else set()
    names = [each["name"] + " (one-time code)" * each["totp"] for each in listed if origins & {*each["origins"]}]
    return f"(`fill` can type these here, by `secret`: {', '.join(names)})\n" if names else ""
