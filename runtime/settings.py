"""Fills the settings: arguments win over `TABWARDEN_*` variables, and those over the TOML file."""

from __future__ import annotations

import contextlib
import difflib
import os
import re
import shlex
import tomllib
import typing
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

import attrs
import orjson

from ..actors.drivers.firefox.executable import find_firefox
from ..actors.services.certificates import read_certificates
from ..protocol.catalogue.network import HttpCredential
from ..protocol.catalogue.options import Permission
from ..protocol.faults import InvalidArgs
from ..protocol.schema import without_none
from ..protocol.settings import MANAGED, Settings, is_browser_spec
from ..protocol.wire import encode, structure
from .home import home

_PREFIX = "TABWARDEN_"
_PATHS = ("chrome", "shell", "profile", "artifacts", "trace")
_PATH_LISTS = ("file_roots", "filter_lists", "extensions", "trusted_certificates")
_JSON = ("http_credentials", "headers", "endpoint_headers", "clock")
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
    """The fields of `Settings` as keyword arguments, for type checkers."""

    browsers: Mapping[str, str]
    endpoint_headers: Mapping[str, Mapping[str, str]]
    headless: bool
    chrome: str | os.PathLike[str] | None
    shell: str | os.PathLike[str] | None
    chrome_args: Sequence[str]
    extensions: Sequence[str | os.PathLike[str]]
    sandbox: bool | None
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
    proxy: str | None
    proxy_bypass: Sequence[str] | None
    http_credentials: Sequence[HttpCredential | Mapping[str, str]] | None
    headers: Mapping[str, Mapping[str, str]] | None
    trusted_certificates: Sequence[str | os.PathLike[str]] | None
    ignore_certificate_errors: bool | None
    permissions: Sequence[Permission] | None
    passkeys: Literal["decline", "virtual"] | None
    clock: Mapping[str, Any] | None
    seed: int | None


def browser_specs(pairs: Sequence[str]) -> dict[str, str]:
    specs = {}
    for pair in pairs:
        name, is_pair, spec = (part.strip() for part in pair.partition("="))
        if not is_pair or name in specs:
            raise InvalidArgs("Give each browser once, as NAME=SPEC, such as chrome=managed.", field="browsers")
        specs[name] = spec
    return specs


def _split_browsers(text: str) -> list[str]:
    """Split at each comma that begins another NAME=SPEC. Any other is part of a URL, as in `?flags=a,b`."""
    pairs: list[str] = []
    for piece in filter(str.strip, text.split(",")):
        named = re.fullmatch(r"\s*[\w-]+\s*=\s*(.*?)\s*", piece)
        if pairs and not (named and ("?" not in pairs[-1] or is_browser_spec(named[1]))):
            pairs[-1] += f",{piece}"
        else:
            pairs.append(piece)
    return pairs


def _split_list(name: str, text: str) -> Any:
    """Split at commas, and paths also at colons, as in PATH. A list that is written as in the file is read so."""
    with contextlib.suppress(tomllib.TOMLDecodeError):
        if text.startswith("["):
            return tomllib.loads(f"list = {text}")["list"]
    if name == "chrome_args":
        return shlex.split(text)
    if name in ("proxy_bypass", "permissions"):
        return text.replace(",", " ").split()
    if name not in _PATH_LISTS:
        return text.split(",")
    if "-----BEGIN" in text or os.path.exists(os.path.expanduser(text)):
        return [text]
    return [entry.strip() for entry in re.split(r",|:(?=~|/(?!/)|$)", text) if entry.strip()]


def _from_text(name: str, text: str, annotation: Any) -> Any:
    """Convert text to its setting's type. A value that does not convert stays text, and is then refused by name."""
    if name in _JSON:
        return orjson.loads(text)
    annotation = without_none(annotation)
    kinds = {typing.get_origin(annotation), annotation}
    if dict in kinds:
        return browser_specs(_split_browsers(text))
    if list in kinds:
        return _split_list(name, text)
    if bool in kinds:
        return _SWITCHES.get(text.lower(), text)
    if kinds & {int, float} and text.replace(".", "", 1).isdecimal():
        return float(text) if "." in text else int(text)
    return text


def _from_variables() -> dict[str, Any]:
    fields = {field.name.upper(): field for field in attrs.fields(attrs.resolve_types(Settings))}
    values = {}
    for name in [name.removeprefix(_PREFIX) for name in os.environ if name.startswith(_PREFIX)]:
        # Docker's files of variables pass quotes on.
        text = re.sub(r"""^(["'])([^"']*)\1$""", r"\2", os.environ[_PREFIX + name].strip()).strip()
        if text and (field := fields.get(name)):
            try:
                values[field.name] = _from_text(field.name, text, field.type)
            except ValueError as error:
                form = "JSON" if field.name in _JSON else "text"
                raise InvalidArgs(f"{_PREFIX}{name} is not valid {form}: {error}.", field=field.name) from None
        elif text and (meant := difflib.get_close_matches(name, fields, n=1, cutoff=0.95)):
            raise InvalidArgs(f"{_PREFIX}{name} is not a setting (did you mean {_PREFIX}{meant[0]}?).", field=name)
    return values


def _without_blank_paths(values: dict[str, Any]) -> dict[str, Any]:
    """Drop the paths that are blank, because they would stand for the working folder."""
    return {name: value for name, value in values.items() if name not in _PATHS or str(value).strip()}


def _from_file() -> dict[str, Any]:
    named = os.environ.get("TABWARDEN_CONFIG")
    path = Path(named or Path(home(), "settings.toml")).expanduser()
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        if isinstance(error, FileNotFoundError | NotADirectoryError) and not named:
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
        **_without_blank_paths(_from_file()),
        **_from_variables(),
        **_without_blank_paths(orjson.loads(encode(dict(arguments)))),
    }
    settings = structure(values, Settings, InvalidArgs)
    # Headers from the environment may be for browsers that arguments replace, or that only `serve` is given.
    if names_browsers(arguments) and ("browsers" not in arguments or "endpoint_headers" in arguments):
        for name in settings.endpoint_headers.keys() - settings.browsers.keys():
            raise InvalidArgs(f"`endpoint_headers` names {name!r}, which is no browser.", field="endpoint_headers")
    if entries := settings.trusted_certificates:
        return attrs.evolve(settings, trusted_certificates=read_certificates(entries, None, "trusted_certificates"))
    return settings


def names_browsers(arguments: Mapping[str, Any]) -> bool:
    return any("browsers" in source for source in (arguments, _from_file(), _from_variables()))
