"""Fills the settings: arguments win over `TABWARDEN_*` variables, and those over the TOML file."""

from __future__ import annotations

import os
import tomllib
import typing
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

import attrs
import orjson

from ..actors.drivers.firefox.executable import find_firefox
from ..protocol.faults import InvalidArgs
from ..protocol.settings import MANAGED, Settings
from ..protocol.wire import encode, structure
from .home import home

_SWITCHES = {
    "1": True,
    "true": True,
    "yes": True,
    "on": True,
    "0": False,
    "false": False,
    "no": False,
    "off": False,
}


class SettingsArguments(TypedDict, total=False):
    """`Settings` as keyword arguments, for type checkers."""

    browsers: Mapping[str, str]
    headless: bool
    chrome: str | os.PathLike[str] | None
    profile: str | os.PathLike[str] | None
    engine: Literal["auto", "cdp", "playwright"]
    evaluate_enabled: bool
    file_roots: Sequence[str | os.PathLike[str]]
    artifacts: str | os.PathLike[str] | None
    filter_lists: Sequence[str | os.PathLike[str]]
    allowed_hosts: Sequence[str]
    idle_limit_s: float | None
    token: str | None
    trace: str | os.PathLike[str] | None


def browser_specs(pairs: Sequence[str]) -> dict[str, str]:
    specs = {}
    for pair in pairs:
        name, is_pair, spec = pair.strip().partition("=")
        if not is_pair or name in specs:
            raise InvalidArgs("Give each browser once, as NAME=SPEC, such as chrome=managed.", field="browsers")
        specs[name] = spec
    return specs


def _from_text(text: str, annotation: Any) -> Any:
    """A value that does not convert stays text, and is then refused by name."""
    kinds = {typing.get_origin(annotation), annotation, *typing.get_args(annotation)}
    if dict in kinds:
        return browser_specs(text.split(","))
    if list in kinds:
        return text.split(",")
    if bool in kinds:
        return _SWITCHES.get(text.lower(), text)
    if kinds & {int, float} and text.replace(".", "", 1).isdecimal():
        return float(text) if "." in text else int(text)
    return text


def _from_file() -> dict[str, Any]:
    named = os.environ.get("TABWARDEN_CONFIG")
    path = Path(named or Path(home(), "settings.toml")).expanduser()
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        if isinstance(error, FileNotFoundError) and not named:
            return {}
        raise InvalidArgs(f"The settings file {path} cannot be read: {error}") from None
    try:
        structure(values, Settings, InvalidArgs)
    except InvalidArgs as fault:
        raise InvalidArgs(f"In {path}: {fault.message}", **fault.details) from None
    return values


def load_settings(arguments: Mapping[str, Any], defaults: Mapping[str, Any] | None = None) -> Settings:
    browsers = {"chrome": MANAGED} | ({"firefox": "firefox"} if find_firefox() else {})
    values: dict[str, Any] = {
        "browsers": browsers,
        "artifacts": os.path.join(home(), "artifacts"),
        **(defaults or {}),
        **_from_file(),
    }
    for field in attrs.fields(attrs.resolve_types(Settings)):
        if text := os.environ.get(f"TABWARDEN_{field.name.upper()}"):
            values[field.name] = _from_text(text, field.type)
    return structure(values | orjson.loads(encode(dict(arguments))), Settings, InvalidArgs)


def names_browsers(arguments: Mapping[str, Any]) -> bool:
    return "browsers" in arguments or "browsers" in _from_file() or bool(os.environ.get("TABWARDEN_BROWSERS"))
