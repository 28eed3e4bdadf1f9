"""A session's options, as one value.

To add one, add its field here and apply it in the drivers. `configure`, a request's `options`, `session()`, the
schemas and the reference all follow from this class.
"""

from __future__ import annotations

import re
import zoneinfo
from typing import Any

import attrs

from ..wire import Between, doc, wire_name
from .marks import RUNS_SCRIPT, SECRET, Power

# A fixed option is given to a tab as it is made, so it cannot change while the session has tabs.
FIXED: dict[str, Any] = {"live": False}
# A live option also reaches the tabs that are open.
LIVE: dict[str, Any] = {"live": True}

_LOCALE = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*")
# The system's time zone folder has these files too, and browsers do not know them.
_NO_ZONES = re.compile(r"localtime|posixrules|Factory|(right|posix)/.*")


def is_locale(_owner: object, field: attrs.Attribute[Any], value: str | None) -> None:
    """Check a locale now. A browser would refuse a bad one only later, when a tab is opened."""
    if value is not None and not _LOCALE.fullmatch(value):
        raise ValueError(f"`{field.name}` must be a language tag such as de-DE")


def is_time_zone(_owner: object, field: attrs.Attribute[Any], value: str | None) -> None:
    try:
        known = value is None or (zoneinfo.ZoneInfo(value) and not _NO_ZONES.fullmatch(value))
    except (KeyError, ValueError, OSError):
        known = False
    if not known:
        raise ValueError(f"`{field.name}` must be a name such as Europe/Berlin")


@attrs.frozen
class Viewport:
    """The size of a page."""

    width: int = attrs.field(validator=Between(1, 16384), metadata=doc("In CSS pixels."))
    height: int = attrs.field(validator=Between(1, 16384), metadata=doc("In CSS pixels."))
    device_scale_factor: float = attrs.field(
        default=1, validator=Between(0.1, 8), metadata=doc("Device pixels to a CSS pixel.")
    )


@attrs.frozen
class SessionOptions:
    """The options of a session's own tabs. None stands for the browser's default."""

    isolated: bool | None = attrs.field(
        default=None, metadata=doc("Cookies and storage of its own. Set it before opening a tab.") | FIXED
    )
    viewport: Viewport | None = attrs.field(default=None, metadata=doc("The page's size.") | LIVE)
    locale: str | None = attrs.field(default=None, validator=is_locale, metadata=doc("Such as `de-DE`.") | LIVE)
    timezone: str | None = attrs.field(
        default=None, validator=is_time_zone, metadata=doc("Such as `Europe/Berlin`.") | LIVE
    )
    init_scripts: list[str] | None = attrs.field(
        default=None, metadata=doc("Scripts that run in each new document, before the page's own.") | LIVE | RUNS_SCRIPT
    )
    state: str | dict[str, Any] | None = attrs.field(
        default=None,
        repr=False,
        metadata=doc("A saved state, or its file, to begin from. It makes the session isolated.")
        | FIXED
        | SECRET
        | {"power": Power.LOGINS, "path": True},
    )

    def _given(self) -> dict[attrs.Attribute[Any], Any]:
        return {
            field: value for field in attrs.fields(SessionOptions) if (value := getattr(self, field.name)) is not None
        }

    def changed_by(self, changes: SessionOptions | None) -> SessionOptions:
        """Return these options, with each one that `changes` gives."""
        given = self._given() | (changes._given() if changes else {})
        values = {field.name: value for field, value in given.items()}
        if "state" in values:
            values["isolated"] = True
        return SessionOptions(**values)

    def fixed_changes(self, changes: SessionOptions) -> list[str]:
        """Name the fixed options to which `changes` gives another value."""
        fixed = {field: value for field, value in changes._given().items() if not field.metadata["live"]}
        return [
            wire_name(field) for field, value in fixed.items() if (value or None) != (getattr(self, field.name) or None)
        ]

    @property
    def runs_script(self) -> bool:
        return any(value and field.metadata.get("power") is Power.SCRIPT for field, value in self._given().items())
