"""The oldest Chrome that has the commands which the driver relies on."""

from __future__ import annotations

import re

from .cdp import CdpError

OLDEST_CHROME = 142


class TooOld(CdpError):
    """The error of a browser that is older than that."""


def check_version(product: str) -> None:
    if (found := re.search(r"(?:Chrome|Edg)/(\d+)", product)) and int(found[1]) < OLDEST_CHROME:
        raise TooOld(f"it is {product}, and tabwarden needs Chrome {OLDEST_CHROME} or later")
