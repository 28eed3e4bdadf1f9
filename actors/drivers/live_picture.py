"""A tab's pictures for the live view."""

from __future__ import annotations

from typing import Protocol, TypedDict

from ...protocol.budget import Budget

QUALITY = 70


class LivePicture(TypedDict):
    """A JPEG of the viewport in base64, the viewport's size in CSS pixels, and a number that tells it from others."""

    data: str
    width: float
    height: float
    serial: int


class Screencast(Protocol):
    """A browser's own stream of a tab's pictures. It runs only while pictures are asked for."""

    def next_picture(self, after: int, budget: Budget) -> LivePicture | None:
        """Return a picture whose serial is not `after`, or None if the page has not changed when the budget ends."""
