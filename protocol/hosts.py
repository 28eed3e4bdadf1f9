"""Host names and patterns of them, spelled as a browser spells them, so that what a user typed can be compared."""

from __future__ import annotations

import functools
import re
import unicodedata
from fnmatch import fnmatchcase

import attrs

_IPV6 = r"[0-9a-f*]*:[0-9a-f*]*:[0-9a-f:.*]*"
_PATTERN = re.compile(
    rf"(?:(?P<scheme>https?|\*)://)?(?:(?P<bare>{_IPV6})|"
    rf"(?:\[(?P<bracketed>{_IPV6})\]|(?P<name>[^\s/:@#\\%\"',;]+))(?::(?P<port>[0-9]{{1,5}}|\*))?)(?:/\*?)?"
)


def ascii_host(host: str) -> str:
    """A host name in lower case and Punycode, without a final dot.

    Python's `idna` codec is not used: it turns `faß.de` into `fass.de`, which to a browser is another host.
    """
    labels = unicodedata.normalize("NFKC", host).lower().replace("。", ".").rstrip(".").split(".")
    return ".".join(label if label.isascii() else "xn--" + label.encode("punycode").decode() for label in labels)


@attrs.frozen
class HostPattern:
    """A host name with wildcards. A scheme or a port narrows it, so that an entry never allows more than it says."""

    host: str
    scheme: str | None
    port: int | None

    def matches(self, scheme: str, host: str, port: int) -> bool:
        # A leading dot stands for the domain and all below it, as in a cookie.
        named = fnmatchcase(f".{host}", f"*{self.host}") if self.host[0] == "." else fnmatchcase(host, self.host)
        return named and self.scheme in (None, scheme) and self.port in (None, port)


@functools.lru_cache(maxsize=4096)
def host_pattern(text: str) -> HostPattern | None:
    """The pattern that a text such as `https://*.example.com:8443` stands for, or None if no host could match it."""
    found = _PATTERN.fullmatch(text.lower())
    if found is None:
        return None
    host = ascii_host(found["bare"] or found["bracketed"] or found["name"])
    port = None if found["port"] in (None, "*") else int(found["port"])
    # Punycode moves a label's letters about, so a wildcard inside such a label means nothing.
    if not host or ".." in host or re.search(r"xn--[^.]*[*?][^.]*-", host) or (port or 0) > 65535:
        return None
    return HostPattern(host, None if found["scheme"] == "*" else found["scheme"], port)
