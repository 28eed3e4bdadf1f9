"""A cookie's host and partition, which drivers need to set it and actions need to find it again."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import urlsplit

import attrs

from ...protocol.catalogue.state import Cookie
from ...protocol.hosts import ascii_host

# Playwright's name for the second half of a partition's key.
ANCESTOR = "_crHasCrossSiteAncestor"

_HOST = re.compile(r"(?:\w+://(?:[^/@]*@)?)?\.?(\[[^]]*\]|[^/:?#]*)")


@attrs.frozen
class SavedCookie(Cookie):
    """A cookie in a saved state. A site has two partitions: for its own pages, and for those inside a foreign frame."""

    cross_site_ancestor: bool | None = attrs.field(default=None, metadata={"wire": ANCESTOR})


def bare_host(place: str) -> str:
    """The host of a URL, or a cookie's domain without its dot."""
    if place.count(":") > 1 and "/" not in place:
        return place.strip("[]").lower()  # An IPv6 address.
    found = _HOST.match(place.strip())
    return ascii_host(found[1].strip("[]")) if found else ""


def host_of(cookie: Cookie) -> str:
    return bare_host(cookie.domain or cookie.url or "")


def is_within(place: str, site: str) -> bool:
    """Whether a URL or domain belongs to a site."""
    return f".{bare_host(place)}".endswith(f".{bare_host(site)}")


def applies_to(cookie: dict[str, Any], url: str) -> bool:
    """Whether a held cookie's domain and path cover a URL."""
    domain = cookie["domain"]
    at_host = is_within(url, domain) if domain.startswith(".") else bare_host(url) == domain.strip("[]")
    return at_host and f"{urlsplit(url).path}/".startswith(cookie["path"].rstrip("/") + "/")


def has_cross_site_ancestor(cookie: Cookie) -> bool:
    """Where that is not given, a cookie of the top-level site is taken to be set by its own pages."""
    if isinstance(cookie, SavedCookie) and cookie.cross_site_ancestor is not None:
        return cookie.cross_site_ancestor
    return bool(cookie.partition_key) and not is_within(host_of(cookie), cookie.partition_key or "")
