"""The values of the session options that concern the network: proxies, logins and headers.

No message here repeats a value, because any of them may hold a password.
"""

from __future__ import annotations

import contextlib
import ipaddress
import re
from typing import Any, NoReturn
from urllib.parse import unquote, urlsplit

import attrs

from ..hosts import HostPattern, ascii_host, host_pattern
from ..wire import doc, wire_name

Network = ipaddress.IPv4Network | ipaddress.IPv6Network

_PORTS = {"http": 80, "https": 443, "socks5": 1080}
_HOST = re.compile(r"[a-z0-9_.-]+|[0-9a-f:.]+")
HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"[\t -~]*")
# The browser writes these itself, and would drop ours or fail the request.
_BROWSERS_HEADERS = re.compile(
    r"host|cookie2?|referer|content-length|connection|keep-alive|te|trailer|transfer-encoding|upgrade|(proxy|sec)-.*"
)


def _refuse(field: attrs.Attribute[Any], problem: str) -> NoReturn:
    raise ValueError(f"`{wire_name(field)}` {problem}")


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _address(url: str) -> tuple[str, str, int] | None:
    """Return a URL's scheme, host and port as a browser spells them, or None if it lacks one."""
    with contextlib.suppress(ValueError, KeyError):
        parts = urlsplit(url)
        # To a browser, a name with a final dot is another origin.
        host = ascii_host(parts.hostname or "") + "." * (parts.hostname or "").endswith(".")
        if _HOST.fullmatch(host) and parts.port != 0:
            host = str(ipaddress.IPv6Address(host)) if ":" in host else host
            usual = _PORTS[parts.scheme]
            return parts.scheme, host, parts.port or usual
    return None


def origin_of(url: str) -> str | None:
    """Return a web address's origin as a browser spells it, or None for any other URL."""
    if (address := _address(url)) is None or not address[0].startswith("http"):
        return None
    scheme, host, port = address
    return f"{scheme}://{bracketed(host)}" + (f":{port}" if port != _PORTS[scheme] else "")


def bare_origin(text: str) -> str | None:
    """Return the origin that a text names, or None if it is no web origin or has more, such as a path or a login."""
    return origin_of(text) if re.fullmatch(r"(?i:https?)://[^\s/?#@\\]+/?", text) else None


@attrs.frozen
class Proxy:
    """A proxy's address, and the login that it needs if any."""

    scheme: str
    host: str
    port: int
    username: str = attrs.field(default="", repr=False)
    password: str = attrs.field(default="", repr=False)

    @classmethod
    def parse(cls, text: str | None) -> Proxy | None:
        """Read `[scheme://][user:password@]host[:port]`. The login may be percent-encoded, or written as it is."""
        found = re.fullmatch(r"(?:(\w+)://)?(?:([^:]*)(?::(.*))?@)?([^\s/?#@]+)/?", (text or "").strip())
        if found is None or (address := _address(f"{found[1] or 'http'}://{found[4]}")) is None:
            return None
        return cls(*address, unquote(found[2] or ""), unquote(found[3] or ""))

    @property
    def server(self) -> str:
        """Its URL without the login."""
        return f"{self.scheme}://{bracketed(self.host)}:{self.port}"


def bypass_rule(text: str) -> HostPattern | Network | None:
    """Read a host that goes past the proxy: a name or address with wildcards and a port, or a range of addresses."""
    if "/" in text:
        with contextlib.suppress(ValueError):
            return ipaddress.ip_network(text.strip(), strict=False)
        return None
    pattern = host_pattern(text.strip())
    return pattern if pattern and _HOST.fullmatch(pattern.host.replace("*", "a")) else None


@attrs.frozen
class HttpCredential:
    """The answer to one origin's HTTP login."""

    origin: str = attrs.field(metadata=doc("Such as `https://intranet.example:8443`."))
    username: str = attrs.field(metadata=doc("The user's name."))
    password: str = attrs.field(repr=False, metadata=doc("The password."))

    @origin.validator
    def _check(self, field: attrs.Attribute[Any], origin: str) -> None:
        if not bare_origin(origin):
            _refuse(field, "must be an origin such as https://example.com, without a path or a wildcard")


def is_proxy(_owner: object, field: attrs.Attribute[Any], text: str | None) -> None:
    if not text:
        return
    if (proxy := Proxy.parse(text)) is None:
        _refuse(field, "must be an http, https or socks5 URL, such as http://user:password@proxy.example:3128")
    if proxy.scheme == "socks5" and proxy.username:
        _refuse(field, "cannot have a login with socks5, because browsers do not send it. Use an http proxy")


def are_bypass_rules(_owner: object, field: attrs.Attribute[Any], entries: list[str] | None) -> None:
    for index, entry in enumerate(entries or ()):
        if bypass_rule(entry) is None:
            _refuse(field, f"has no host at [{index}]; write one such as example.com, *.example.com or 10.0.0.0/8")


def one_for_each_origin(_owner: object, field: attrs.Attribute[Any], logins: list[HttpCredential] | None) -> None:
    if logins and len({origin_of(each.origin) for each in logins}) < len(logins):
        _refuse(field, "names an origin twice")


def is_header(name: str, value: str) -> bool:
    return bool(HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(value))


def are_headers(_owner: object, field: attrs.Attribute[Any], by_origin: dict[str, dict[str, str]] | None) -> None:
    if by_origin and not all(map(bare_origin, by_origin)):
        _refuse(field, "must have origins as its keys, such as https://example.com, without a path or a wildcard")
    if by_origin and len(set(map(origin_of, by_origin))) < len(by_origin):
        _refuse(field, "names an origin twice")
    for origin, headers in (by_origin or {}).items():
        for name, value in headers.items():
            if not HEADER_NAME.fullmatch(name):
                _refuse(field, f"gives {origin} a header whose name is not valid")
            if _BROWSERS_HEADERS.fullmatch(name.lower()):
                _refuse(field, f"gives {origin} the header {name}, which only the browser may write")
            if not _HEADER_VALUE.fullmatch(value):
                _refuse(field, f"gives {origin} a {name} with a line break, or another character outside plain ASCII")
