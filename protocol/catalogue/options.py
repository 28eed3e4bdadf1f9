"""A session's options, as one value.

To add one, add its field here and apply it in the drivers. `configure`, a request's `options`, `session()`, the
schemas and the reference all follow from this class.
"""

from __future__ import annotations

import datetime
import os
import re
import zoneinfo
from typing import Any, Literal, get_args

import attrs

from ..wire import Between, doc, not_blank, wire_name
from .marks import RUNS_SCRIPT, SECRET, Power
from .network import HttpCredential, Proxy, are_bypass_rules, are_headers, is_proxy, one_for_each_origin

# A fixed option is given to a tab as it is made, so it cannot change while the session has tabs.
FIXED: dict[str, Any] = {"live": False}
# A live option also reaches the tabs that are open.
LIVE: dict[str, Any] = {"live": True}
# An option that only the session's owner may set, and no model.
OWNERS: dict[str, Any] = {"power": Power.ACCESS}
# An option of the session's own cookie jar. It implies `isolated`, and cannot change once that jar has been used.
OF_JAR: dict[str, Any] = FIXED | OWNERS | {"jar": True}

# A shorter value of a header is taken for a plain word, such as a tenant's name, which pages and URLs also use.
_SHORTEST_TOKEN = 16
_YEAR_3000_MS = 32_503_680_000_000

Permission = Literal[
    "camera",
    "clipboard-read",
    "clipboard-write",
    "geolocation",
    "idle-detection",
    "microphone",
    "midi",
    "notifications",
    "persistent-storage",
    "window-management",
]
# What a result's `denied` can name.
DENIALS = {*get_args(Permission), "passkey", "display-capture"}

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


# The width and height of a page in a browser that we start, unless a session has a `viewport`.
DEFAULT_VIEWPORT = (1280, 720)


@attrs.frozen
class Viewport:
    """The size of a page."""

    width: int = attrs.field(validator=Between(1, 16384), metadata=doc("In CSS pixels."))
    height: int = attrs.field(validator=Between(1, 16384), metadata=doc("In CSS pixels."))
    device_scale_factor: float = attrs.field(
        default=1, validator=Between(0.1, 8), metadata=doc("Device pixels to a CSS pixel.")
    )


@attrs.frozen
class ClockOption:
    """The time of a session's pages."""

    time: str | int | None = attrs.field(
        default=None,
        metadata=doc("Such as `2030-01-31T09:00:00Z`, in UTC without a zone, or ms since 1970. By default, now."),
    )
    paused: bool = attrs.field(default=False, metadata=doc("Move only by `clock`, `wait` with `ms`, and `observe`."))

    def __attrs_post_init__(self) -> None:
        try:
            valid = 0 <= self.start_ms < _YEAR_3000_MS
        except ValueError:
            valid = False
        if not valid:
            raise ValueError("`time` must be such as 2030-01-31T09:00:00Z, or ms since 1970, and before the year 3000")

    @property
    def start_ms(self) -> int:
        if not isinstance(self.time, str):
            return self.time or 0
        given = datetime.datetime.fromisoformat(self.time)
        return round(given.replace(tzinfo=given.tzinfo or datetime.UTC).timestamp() * 1000)


def _set(value: Any) -> Any:
    """Return None for a value that leaves an option off. The number 0 does not."""
    return value if type(value) is int else value or None


def _as_text(path: Any) -> Any:
    return os.fspath(path) if isinstance(path, os.PathLike) else path


@attrs.frozen
class HarOption:
    """A HAR file, and what is done with it."""

    path: str = attrs.field(converter=_as_text, validator=not_blank, metadata=doc("The file."))
    mode: Literal["record", "replay"] = attrs.field(metadata=doc("Write it, or answer every request from it."))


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
        | {"power": Power.LOGINS, "paths": True},
    )
    proxy: str | None = attrs.field(
        default=None,
        repr=False,
        validator=is_proxy,
        metadata=doc("A proxy's URL, with or without `user:password@`.") | OF_JAR | SECRET,
    )
    proxy_bypass: list[str] | None = attrs.field(
        default=None,
        validator=are_bypass_rules,
        metadata=doc("Hosts that go past the proxy, such as `*.example.com` or `10.0.0.0/8`.") | OF_JAR,
    )
    http_credentials: list[HttpCredential] | None = attrs.field(
        default=None,
        validator=one_for_each_origin,
        metadata=doc("Answers to HTTP logins, each for one origin.") | OF_JAR | SECRET,
    )
    headers: dict[str, dict[str, str]] | None = attrs.field(
        default=None,
        repr=False,
        validator=are_headers,
        metadata=doc("Headers to add to requests, as `{ORIGIN: {NAME: VALUE}}`.") | OF_JAR | LIVE | SECRET,
    )
    trusted_certificates: list[str] | None = attrs.field(
        default=None,
        # A text may have a private key beside its certificate.
        repr=False,
        metadata=doc("PEM files or texts of certificates to trust too.") | OF_JAR | SECRET | {"paths": True},
    )
    ignore_certificate_errors: bool | None = attrs.field(default=None, metadata=doc("Accept any certificate.") | OF_JAR)
    permissions: list[Permission] | None = attrs.field(
        default=None, metadata=doc("Granted to every page. Any other is denied.") | OF_JAR
    )
    passkeys: Literal["decline", "virtual"] | None = attrs.field(
        default=None,
        metadata=doc("Decline requests for a passkey, or serve them by a virtual authenticator.") | FIXED | OWNERS,
    )
    record: str | None = attrs.field(
        default=None, metadata=doc("A folder to record each step in. Empty ends the recording.") | LIVE | OWNERS
    )
    clock: ClockOption | None = attrs.field(
        default=None, metadata=doc("The pages' date, and whether their time stands still.") | FIXED | OWNERS
    )
    seed: int | None = attrs.field(
        default=None,
        validator=Between(0, 2**53 - 1),
        metadata=doc("Makes the pages' random numbers repeatable, and so unfit for real keys.") | FIXED | OWNERS,
    )
    har: HarOption | None = attrs.field(
        default=None, metadata=doc("Record requests to a HAR file, or replay them from one.") | OF_JAR
    )

    def _given(self) -> dict[attrs.Attribute[Any], Any]:
        return {
            field: value for field in attrs.fields(SessionOptions) if (value := getattr(self, field.name)) is not None
        }

    def changed_by(self, changes: SessionOptions | None) -> SessionOptions:
        """Return these options, with each one that `changes` gives, and `isolated` if one of them implies it."""
        given = self._given() | (changes._given() if changes else {})
        options = SessionOptions(**{field.name: value for field, value in given.items()})
        return attrs.evolve(options, isolated=True) if options.of_jar or options.state is not None else options

    def beyond(self, defaults: SessionOptions) -> SessionOptions:
        """Return only the options that differ from the defaults."""
        given = self._given().items()
        return SessionOptions(**{field.name: value for field, value in given if value != getattr(defaults, field.name)})

    @property
    def of_jar(self) -> dict[str, Any]:
        """The options that a cookie jar is made with, by their wire names. Of a live one, only that it is in use."""
        given = {field: value for field, value in self._given().items() if value and "jar" in field.metadata}
        return {wire_name(field): field.metadata["live"] or value for field, value in given.items()}

    def jar_changes(self, new: SessionOptions) -> list[str]:
        """Name the options for which `new` needs another cookie jar than these."""
        before, after = self.of_jar, new.of_jar
        return [name for name in before | after if before.get(name) != after.get(name)]

    @property
    def has_own_trust(self) -> bool:
        return bool(self.trusted_certificates or self.ignore_certificate_errors)

    @property
    def passwords(self) -> list[str]:
        """The passwords and tokens in these options, to be masked where a page or a server repeats them."""
        words = [word for each in (self.headers or {}).values() for value in each.values() for word in value.split()]
        logins: list[HttpCredential | Proxy | None] = [*(self.http_credentials or ()), Proxy.parse(self.proxy)]
        return [word for word in words if len(word) >= _SHORTEST_TOKEN] + [each.password for each in logins if each]

    def fixed_changes(self, changes: SessionOptions) -> list[str]:
        """Name the fixed options to which `changes` gives another value."""
        fixed = {field: value for field, value in changes._given().items() if not field.metadata["live"]}
        return [wire_name(field) for field, value in fixed.items() if _set(value) != _set(getattr(self, field.name))]

    @property
    def replays(self) -> bool:
        return bool(self.har and self.har.mode == "replay")

    @property
    def runs_script(self) -> bool:
        """Whether they put a caller's script into pages. A HAR can hold any, for any origin."""
        given = self._given().items()
        return self.replays or any(value and field.metadata.get("power") is Power.SCRIPT for field, value in given)
