"""Every setting, defined once. The runtime fills them from arguments, the environment and a file."""

from __future__ import annotations

import re
from typing import Literal

import attrs

from .hosts import host_pattern
from .wire import Between, doc, not_blank

MANAGED = "managed"
_PREFIXES = ("ws://", "wss://", "http://", "https://", "node:http://", "node:https://", "/", "~", "./")


def is_browser_spec(spec: str) -> bool:
    return spec in (MANAGED, "extension", "firefox") or spec.startswith(_PREFIXES)


def _stripped(browsers: dict[str, str]) -> dict[str, str]:
    return {name: spec.strip() for name, spec in browsers.items()}


def _paths(entries: list[str]) -> list[str]:
    """Clean a list of paths, and drop the empty entries, each of which would stand for the working folder."""
    return [entry.strip().removeprefix("file://") for entry in entries if entry.strip()]


def _words(entries: list[str]) -> list[str]:
    return [word for entry in entries for word in entry.replace(",", " ").split()]


def _allowed_hosts(entries: list[str]) -> list[str]:
    words = _words(entries)
    if entries and not words:
        raise ValueError("`allowed_hosts` has only empty entries; name a host, or leave it out to allow all")
    for word in words:
        if host_pattern(word) is None:
            example = "example.com, *.example.com or https://example.com:8443"
            raise ValueError(f"`allowed_hosts` has {word!r}, which no host can match; write one such as {example}")
    return words


def _server_names(entries: list[str]) -> list[str]:
    names = []
    for word in _words(entries):
        pattern = host_pattern(word)
        if pattern is None or "*" in pattern.host or pattern.host.startswith("."):
            raise ValueError(f"`server_names` has {word!r}; write one whole host name, such as tabs.example.com")
        names.append(pattern.host)
    return names


def _browser_specs(_owner: object, _field: object, browsers: dict[str, str]) -> None:
    for name, spec in browsers.items():
        if not name.replace("-", "_").isidentifier():
            raise ValueError(f"`browsers` has the name {name!r}; a name is letters, digits, _ and -")
        if not is_browser_spec(spec):
            known = "managed, extension, firefox, node:URL, a CDP endpoint's URL, or the path of a DevToolsActivePort"
            raise ValueError(f"`browsers` gives {name} an unknown spec; use {known}")


def _token(_owner: object, _field: object, token: str | None) -> None:
    if token is not None and not re.fullmatch(r"[A-Za-z0-9._~-]{16,}", token):
        raise ValueError("`token` must be at least 16 letters, digits, dots, dashes or underscores")


@attrs.frozen(kw_only=True)
class Settings:
    """The settings of one runtime. Each entry is read as it was meant or refused, so that none is ignored unseen."""

    browsers: dict[str, str] = attrs.field(
        factory=lambda: {"chrome": MANAGED},
        converter=_stripped,
        validator=[not_blank, _browser_specs],
        metadata=doc("Browsers by name. By default a managed `chrome`, and `firefox` if it is installed."),
    )
    headless: bool = attrs.field(default=True, metadata=doc("Run managed browsers without a window."))
    chrome: str | None = attrs.field(default=None, metadata=doc("Chrome's executable. By default it is searched for."))
    profile: str | None = attrs.field(
        default=None, metadata=doc("A folder that keeps managed browsers' profiles between runs.")
    )
    engine: Literal["auto", "cdp", "playwright"] = attrs.field(
        default="auto", metadata=doc("What runs `evaluate`. `auto` is CDP, and Playwright where that fails.")
    )
    evaluate_enabled: bool = attrs.field(default=True, metadata=doc("Allow callers to run script.", "evaluate_enabled"))
    file_roots: list[str] = attrs.field(
        factory=list, converter=_paths, metadata=doc("Folders under which `file:` URLs may be opened.", "file_roots")
    )
    artifacts: str | None = attrs.field(
        default=None, metadata=doc("Where downloads and PDFs go. By default `artifacts` in the home folder.")
    )
    filter_lists: list[str] = attrs.field(
        factory=list,
        converter=_paths,
        metadata=doc("Files in Adblock format, for the preset `anti-ad`.", "filter_lists"),
    )
    allowed_hosts: list[str] = attrs.field(
        factory=list,
        converter=_allowed_hosts,
        metadata=doc("If any: the only hosts whose pages may load, such as `*.example.com`.", "allowed_hosts"),
    )
    idle_limit_s: float | None = attrs.field(
        default=None,
        validator=Between(0.1),
        metadata=doc("Close a session after this many seconds without a command.", "idle_limit_s"),
    )
    trace: str | None = attrs.field(
        default=None, metadata=doc("A file to which each command and its answer are added, as JSON Lines.")
    )
    port: int = attrs.field(
        default=0,
        validator=Between(0, 65535),
        metadata=doc("The daemon's port on loopback; 0 picks a free one."),
    )
    token: str | None = attrs.field(
        default=None,
        repr=False,
        validator=_token,
        metadata=doc("The daemon's token, and the one that it shows its nodes. By default a new one."),
    )
    server_names: list[str] = attrs.field(
        factory=list,
        converter=_server_names,
        metadata=doc("Host names besides loopback that the daemon answers to, behind a proxy.", "server_names"),
    )
