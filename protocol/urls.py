"""The checks on which URLs a session may open."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import unquote, urlsplit

from .faults import InvalidArgs, UrlBlocked
from .hosts import ascii_host, host_pattern
from .settings import Settings

LOOPBACK = ("127.0.0.1", "localhost", "::1")
LIVE_VIEW = "/tabwarden-live-view/"

_PLAIN_WEB_URL = re.compile(r"https?://[\w.-]+(?::[1-5]?\d{1,4})?/")


def host_allowed(url: str, settings: Settings) -> bool:
    if not settings.allowed_hosts:
        return True
    try:
        # A browser ends the host at a backslash too.
        parts = urlsplit(url.strip().replace("\\", "/"))
        port = parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        return False
    host = ascii_host(parts.hostname or "")
    return any(each and each.matches(parts.scheme, host, port) for each in map(host_pattern, settings.allowed_hosts))


def url_matches(url: str, pattern: str) -> bool:
    """Tell whether the pattern is part of the URL. A pattern with `*` must match the whole URL."""
    if "*" not in pattern:
        return pattern in url
    return fnmatchcase(url, pattern.replace("[", "[[]").replace("?", "[?]"))


def shortened(url: str, length: int = 200) -> str:
    """Return a URL for a message. A long one loses its query, because a secret that is cut would not be masked."""
    return url if len(url) <= length else re.split("[?#]", url[:length])[0]


def is_site_icon(url: str) -> bool:
    """Whether it is the icon that a browser asks for by itself, which is no request of the page's."""
    return url.endswith("/favicon.ico")


def live_view_port(url: str) -> int | None:
    """Return the port of a URL that leads to some runtime's live view, and None for any other."""
    path = url.find("/", len("https://"))
    if not unquote(url[path : path + 3 * len(LIVE_VIEW)]).startswith(LIVE_VIEW):
        return None
    port = url[:path].rpartition(":")[2]
    return int(port) if port.isdecimal() and len(port) < 10 else 80


def check_url(url: str, settings: Settings) -> None:
    # A fast path: every command checks its tab's URL, which is nearly always a plain web address.
    if not settings.allowed_hosts and _PLAIN_WEB_URL.match(url):
        return
    try:
        parts = urlsplit(url.strip())
        parts.port  # noqa: B018 - it raises for a bad port
    except ValueError as error:
        raise InvalidArgs(f"`args.url` is not a URL: {error}.", field="args.url") from None
    if parts.scheme in ("http", "https") and parts.hostname:
        if not host_allowed(url, settings):
            raise UrlBlocked("The URL's host is not in the setting `allowed_hosts`.", url=shortened(url))
        return
    if (parts.scheme, parts.path) == ("about", "blank"):
        return
    if parts.scheme == "file":
        # Browsers read a backslash as a slash, and drop tabs and newlines.
        path = Path(os.path.realpath(unquote(parts.path.replace("\\", "/")).replace("\0", "")))
        roots = (os.path.realpath(os.path.expanduser(root)) for root in settings.file_roots)
        if parts.netloc in ("", "localhost") and parts.path.startswith("/") and any(map(path.is_relative_to, roots)):
            return
        raise UrlBlocked("A file: URL must be under a folder in the setting `file_roots`.", url=shortened(url))
    # In "localhost:8000", the host reads as a scheme.
    if parts.scheme in ("", "http", "https") or (parts.scheme != "javascript" and parts.path.split("/")[0].isdecimal()):
        raise InvalidArgs("`args.url` must be a whole URL, such as https://example.com/.", field="args.url")
    raise UrlBlocked(f"{parts.scheme[:40]}: URLs are not allowed. Use http, https or about:blank.", url=shortened(url))
