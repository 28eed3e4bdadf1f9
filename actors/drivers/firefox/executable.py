"""The search for Firefox's executable."""

from __future__ import annotations

import shutil

_PLACES = ("firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox")


def find_firefox() -> str | None:
    return next(filter(None, map(shutil.which, _PLACES)), None)
