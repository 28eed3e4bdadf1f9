"""Which URLs a session may open."""

from __future__ import annotations

import os
from pathlib import Path
from urllib.parse import unquote, urlsplit

from .faults import InvalidArgs, UrlBlocked
from .settings import Settings


def check_url(url: str, settings: Settings) -> None:
    try:
        parts = urlsplit(url.strip())
        parts.port  # noqa: B018 - it raises for a bad port
    except ValueError as error:
        raise InvalidArgs(f"`args.url` is not a URL: {error}.", field="args.url") from None
    if parts.scheme in ("http", "https") and parts.hostname:
        return
    if (parts.scheme, parts.path) == ("about", "blank"):
        return
    if parts.scheme == "file":
        # Browsers read a backslash as a slash, and drop tabs and newlines.
        path = Path(os.path.realpath(unquote(parts.path.replace("\\", "/")).replace("\0", "")))
        roots = (os.path.realpath(os.path.expanduser(root)) for root in settings.file_roots)
        if parts.netloc in ("", "localhost") and parts.path.startswith("/") and any(map(path.is_relative_to, roots)):
            return
        raise UrlBlocked("A file: URL must be under a folder in the setting `file_roots`.", url=url[:200])
    # In "localhost:8000", the host reads as a scheme.
    if parts.scheme in ("", "http", "https") or (parts.scheme != "javascript" and parts.path.split("/")[0].isdecimal()):
        raise InvalidArgs("`args.url` must be a whole URL, such as https://example.com/.", field="args.url")
    raise UrlBlocked(f"{parts.scheme[:40]}: URLs are not allowed. Use http, https or about:blank.", url=url[:200])
