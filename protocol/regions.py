"""Checks locales and time zones. A browser would refuse a bad one only later, when a tab is opened."""

from __future__ import annotations

import re
import zoneinfo

from .faults import InvalidArgs

_LOCALE = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*")
# The system's time zone folder has these files too, and browsers do not know them.
_NO_ZONES = re.compile(r"localtime|posixrules|Factory|(right|posix)/.*")


def _is_zone(name: str) -> bool:
    try:
        zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return False
    return not _NO_ZONES.fullmatch(name)


def check_region(locale: str | None, timezone: str | None, path: str = "args") -> None:
    if locale is not None and not _LOCALE.fullmatch(locale):
        raise InvalidArgs(f"`{path}.locale` must be a language tag such as de-DE.", field=f"{path}.locale")
    if timezone is not None and not _is_zone(timezone):
        raise InvalidArgs(f"`{path}.timezone` must be a name such as Europe/Berlin.", field=f"{path}.timezone")
