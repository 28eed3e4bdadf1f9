"""Every setting, defined once. The runtime fills them from arguments, the environment and a file."""

from __future__ import annotations

import re
from typing import Any, Literal
from urllib.parse import urlsplit

import attrs

from .catalogue.network import HttpCredential, bare_origin
from .catalogue.options import ClockOption, Permission, SessionOptions
from .hosts import host_pattern
from .wire import Between, doc, not_blank, wire_name

MANAGED = "managed"
_ENDPOINTS = ("ws://", "wss://", "http://", "https://")
_PREFIXES = (*_ENDPOINTS, "node:http://", "node:https://", "/", "~", "./")
_OUR_FLAGS = {
    "--user-data-dir": "use the setting `profile`",
    "--headless": "use the setting `headless`",
    "--no-sandbox": "use the setting `sandbox`",
    "--load-extension": "use the setting `extensions`",
    "--remote-debugging-pipe": "tabwarden gives it itself",
}


def is_browser_spec(spec: str) -> bool:
    return spec in (MANAGED, "shell", "extension", "firefox") or spec.startswith(_PREFIXES)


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


def _allowed_origins(entries: list[str]) -> list[str]:
    origins = []
    for word in _words(entries):
        if not (origin := bare_origin(word)):
            raise ValueError(f"`allowed_origins` has {word!r}; write one whole origin, such as http://localhost:5173")
        origins.append(origin)
    return origins


def is_endpoint_url(spec: str) -> bool:
    try:
        parts = urlsplit(spec)
        return bool(parts.hostname) and parts.port != 0 and not parts.fragment and not re.search(r"[\0- ]", spec)
    except ValueError:
        return False


def _endpoint_headers(_owner: object, _field: object, by_browser: dict[str, dict[str, str]]) -> None:
    # The messages name no header, which may be a secret in the wrong place.
    for browser, headers in by_browser.items():
        for name, value in headers.items():
            if not (re.fullmatch(r"[\w.-]+", name, re.ASCII) and re.fullmatch(r"[\t -~]*", value)):
                raise ValueError(f"`endpoint_headers` gives {browser} a header that is not one line of ASCII")
            if re.fullmatch(r"(?i)host|connection|upgrade|sec-websocket-.*", name):
                raise ValueError(f"`endpoint_headers` cannot have {name}, which belongs to the connection")


def _browser_specs(_owner: object, _field: object, browsers: dict[str, str]) -> None:
    for name, spec in browsers.items():
        if not name.replace("-", "_").isidentifier():
            raise ValueError(f"`browsers` has the name {name!r}; a name is letters, digits, _ and -")
        if not is_browser_spec(spec):
            known = "managed, shell, extension, firefox, node:URL, a CDP endpoint's URL, or a DevToolsActivePort's path"
            raise ValueError(f"`browsers` gives {name} an unknown spec; use {known}")
        if spec.startswith(_ENDPOINTS) and not is_endpoint_url(spec):
            raise ValueError(
                f"`browsers` gives {name} a malformed URL; percent-encode a space, and / ? # in a password"
            )


def _token(_owner: object, _field: object, token: str | None) -> None:
    if token is not None and not re.fullmatch(r"[A-Za-z0-9._~-]{16,}", token):
        raise ValueError("`token` must be at least 16 letters, digits, dots, dashes or underscores")


def _chrome_args(_owner: object, _field: object, args: list[str]) -> None:
    for index, arg in enumerate(args):
        # The message names no value, which may be a password.
        name = arg.partition("=")[0]
        if not re.fullmatch(r"--\w[\w-]*", name) or "\0" in arg:
            raise ValueError(f"`chrome_args` has no flag at [{index}]; write each as --name or --name=value")
        if name in _OUR_FLAGS:
            raise ValueError(f"`chrome_args` cannot have {name}; {_OUR_FLAGS[name]}")
        if name == "--proxy-server" and "@" in arg:
            raise ValueError("`chrome_args` has a proxy's login, which all users could read; use the setting `proxy`")


def _default_for(name: str) -> dict[str, Any]:
    """Define the setting that is the default of the session option of that name."""
    option = attrs.fields_dict(SessionOptions)[name]
    text = f"The default of the session option `{wire_name(option)}`."
    metadata = doc(text, name) | {"option": True}
    return {"repr": False, "validator": option.validator, "metadata": metadata}


@attrs.frozen(kw_only=True)
class Settings:
    """The settings of one runtime. Each entry is read as it was meant or refused, so that none is ignored unseen."""

    browsers: dict[str, str] = attrs.field(
        factory=lambda: {"chrome": MANAGED},
        repr=False,
        converter=_stripped,
        validator=[not_blank, _browser_specs],
        metadata=doc("Browsers by name. By default a managed `chrome`, and `firefox` if it is installed."),
    )
    endpoint_headers: dict[str, dict[str, str]] = attrs.field(
        factory=dict,
        repr=False,
        validator=_endpoint_headers,
        metadata=doc("Headers for the endpoints of hosted browsers, by the browser's name.", "endpoint_headers"),
    )
    headless: bool = attrs.field(default=True, metadata=doc("Run managed browsers without a window."))
    chrome: str | None = attrs.field(default=None, metadata=doc("Chrome's executable. By default it is searched for."))
    shell: str | None = attrs.field(
        default=None, metadata=doc("The headless shell's executable. By default it is searched for.")
    )
    chrome_args: list[str] = attrs.field(
        factory=list, validator=_chrome_args, metadata=doc("More flags for a managed Chrome.", "chrome_args")
    )
    extensions: list[str] = attrs.field(
        factory=list, converter=_paths, metadata=doc("Folders of unpacked extensions, for a managed Chrome.")
    )
    sandbox: bool | None = attrs.field(
        default=None, metadata=doc("Run a managed Chrome in its sandbox. By default it is on, except as root.")
    )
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
    allowed_origins: list[str] = attrs.field(
        factory=list,
        converter=_allowed_origins,
        metadata=doc("Origins of web pages that may be the daemon's clients, with its token.", "allowed_origins"),
    )
    proxy: str | None = attrs.field(default=None, **_default_for("proxy"))
    proxy_bypass: list[str] | None = attrs.field(default=None, **_default_for("proxy_bypass"))
    http_credentials: list[HttpCredential] | None = attrs.field(default=None, **_default_for("http_credentials"))
    headers: dict[str, dict[str, str]] | None = attrs.field(default=None, **_default_for("headers"))
    trusted_certificates: list[str] | None = attrs.field(default=None, **_default_for("trusted_certificates"))
    ignore_certificate_errors: bool | None = attrs.field(default=None, **_default_for("ignore_certificate_errors"))
    permissions: list[Permission] | None = attrs.field(default=None, **_default_for("permissions"))
    passkeys: Literal["decline", "virtual"] | None = attrs.field(default=None, **_default_for("passkeys"))
    clock: ClockOption | None = attrs.field(default=None, **_default_for("clock"))
    seed: int | None = attrs.field(default=None, **_default_for("seed"))

    @property
    def session_defaults(self) -> SessionOptions:
        """The options with which a session begins."""
        names = [field.name for field in attrs.fields(Settings) if "option" in field.metadata]
        return SessionOptions().changed_by(SessionOptions(**{name: getattr(self, name) for name in names}))
