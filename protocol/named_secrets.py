"""A secret that callers use by its name: what it consists of, and the checks on each part.

No message here repeats a value.
"""

from __future__ import annotations

import inspect
import re
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import attrs
import pyotp
from pyotp.exceptions import InsecureSecretWarning

from .catalogue.network import bare_origin
from .faults import InvalidArgs

# A shorter value is a part of too many other texts to be masked.
SHORTEST, LONGEST = 4, 1024
_NAME = re.compile(r"\w[\w.-]{0,63}", re.ASCII)
# A code must outlast the rest of its form, and the way to the server.
_CODE_MARGIN_S = 5


def _origin(given: object) -> str:
    text = given.strip() if isinstance(given, str) else ""
    url = text if "://" in text else f"https://{text}"
    # A path would seem to narrow the secret to some pages, which it cannot do.
    if origin := bare_origin(url):
        return origin
    message = "A secret's origin is a scheme and a host, such as https://example.com, with no path, login or wildcard."
    raise InvalidArgs(message, field="origins")


def checked_origins(given: str | Iterable[str]) -> tuple[str, ...]:
    origins = tuple(dict.fromkeys(map(_origin, given if isinstance(given, list | tuple | set) else [given])))
    if not origins:
        raise InvalidArgs("A secret needs at least one origin.", field="origins")
    return origins


def check_name(name: object) -> None:
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise InvalidArgs("A secret's name has up to 64 letters, digits, `_`, `.` and `-`.", field="name")


def _generator(seed: str) -> pyotp.TOTP:
    seed = seed.strip()
    # The site has chosen the seed's length, and many choose one that pyotp warns of.
    warnings.filterwarnings("ignore", category=InsecureSecretWarning, module="pyotp|tabwarden")
    try:
        found = pyotp.parse_uri(seed) if "://" in seed else pyotp.TOTP(re.sub(r"[\s-]", "", seed))
        if isinstance(found, pyotp.TOTP):
            return found
    except (ValueError, TypeError):
        pass
    raise InvalidArgs(
        "A TOTP secret's value is a base32 seed of 16 letters or more, or an otpauth://totp/ URI.", field="value"
    )


def code_at(seed: str, now: float) -> tuple[str, float]:
    """Return the one-time code to type, and the seconds to wait first if the present one is about to expire."""
    generator = _generator(seed)
    step, spent = divmod(now, generator.interval)
    left = generator.interval - spent
    if left < min(_CODE_MARGIN_S, generator.interval / 2):
        return generator.generate_otp(int(step) + 1), left
    return generator.generate_otp(int(step)), 0


@attrs.frozen
class Secret:
    """A value that `fill` types by name, into frames of these origins only.

    A function is called in a thread each time that the value is needed. With `totp`, the value is a base32 seed or an
    otpauth URI, and the present one-time code is typed.
    """

    value: str | Callable[[], str] = attrs.field(repr=False)
    origins: tuple[str, ...] = attrs.field(converter=checked_origins)
    totp: bool = False

    def __attrs_post_init__(self) -> None:
        if inspect.iscoroutinefunction(self.value):
            raise InvalidArgs("A secret's function is called in a thread, so it cannot be `async`.", field="value")
        if not callable(self.value):
            self.check(self.value)

    def listed(self, name: str) -> dict[str, Any]:
        """Return what anyone may be told of it."""
        return {"name": name, "origins": list(self.origins), "totp": bool(self.totp)}

    def check(self, value: object) -> str:
        """Return the value, or raise if it cannot be this secret's."""
        if not isinstance(value, str):
            raise InvalidArgs("A secret's value is a string.", field="value")
        if len(value.strip()) < SHORTEST or len(value) > LONGEST:
            raise InvalidArgs(f"A secret's value has {SHORTEST} to {LONGEST} characters.", field="value")
        if self.totp:
            _generator(value)
        elif re.search("[\0-\x1f\x7f\ud800-\udfff]", value):
            raise InvalidArgs("A secret's value is one line of text, with no control characters.", field="value")
        return value


def secrets_from(given: object) -> dict[str, Secret]:
    """Check a mapping from names to secrets. Each is a Secret, or a mapping with its fields."""

    def one(name: str, each: Any) -> Secret:
        check_name(name)
        if isinstance(each, Mapping) and {"value", "origins"} <= each.keys() <= attrs.fields_dict(Secret).keys():
            return Secret(**each)
        if not isinstance(each, Secret):
            raise InvalidArgs(f"Give the secret {name!r} as `Secret(value, origins)`.", field="secrets")
        return each

    if not isinstance(given, Mapping):
        raise InvalidArgs("`secrets` maps each name to a `Secret`.", field="secrets")
    return {name: one(name, each) for name, each in given.items()}
