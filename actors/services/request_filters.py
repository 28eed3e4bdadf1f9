"""Which requests a tab may make: the settings' allowed hosts, and a session's preset."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import attrs
import gevent

from ...protocol.budget import Budget
from ...protocol.faults import InvalidArgs, Unsupported
from ...protocol.settings import Settings
from ...protocol.urls import host_allowed
from ..core.future import in_thread

ZEN_KINDS = {"images": "Image", "fonts": "Font", "css": "Stylesheet", "javascript": "Script"}
_ADBLOCK_KINDS = {"Document": "sub_frame", "XHR": "xmlhttprequest", "Fetch": "xmlhttprequest"}
_LINES_AT_ONCE = 2000
# The start of a file that is a failed download and no list: HTML, JSON, or a line such as "404 Not Found".
_NOT_A_LIST = re.compile(r"\s*(<[!?a-zA-Z]|\{|[45]\d\d:? [A-Z])")
_HOSTS_LINE = re.compile(r"(?:0\.0\.0\.0|127\.0\.0\.1|::1?)\s+([^#]*)")
_HOST_NAME = re.compile(r"[\w-]+(?:\.[\w-]+)+")


class RequestFilter(Protocol):
    """Decides which requests are made. Kinds are named as in CDP: Document, Image, Script and so on."""

    @property
    def kinds(self) -> frozenset[str] | None:
        """The kinds that it must see, or None for all."""

    def blocks(self, url: str, kind: str, page_url: str, *, top: bool) -> bool: ...


@attrs.frozen
class AllowedHosts:
    """The filter of the setting `allowed_hosts`. It catches what `navigate` cannot: redirects, popups and frames."""

    settings: Settings
    kinds: frozenset[str] | None = frozenset(["Document"])

    def blocks(self, url: str, kind: str, page_url: str, *, top: bool) -> bool:
        return kind == "Document" and url.startswith("http") and not host_allowed(url, self.settings)


@attrs.frozen
class Zen:
    """The filter of the preset `zen`, which blocks whole kinds of request."""

    kinds: frozenset[str] | None

    def blocks(self, url: str, kind: str, page_url: str, *, top: bool) -> bool:
        return kind in (self.kinds or ())


@attrs.frozen
class AntiAd:
    """The filter of the preset `anti-ad`, which blocks and hides what the filter lists name."""

    engine: Any
    kinds: frozenset[str] | None = None

    def blocks(self, url: str, kind: str, page_url: str, *, top: bool) -> bool:
        # The page that the session asked for always loads.
        return not top and self.engine.check_network_urls(url, page_url, _ADBLOCK_KINDS.get(kind, kind.lower())).matched

    def hidden(self, url: str, classes: list[str], ids: list[str]) -> list[str]:
        """Return the selectors of what the lists hide on that page."""
        rules = self.engine.url_cosmetic_resources(url)
        generic = [] if rules.generichide else self.engine.hidden_class_id_selectors(classes, ids, rules.exceptions)
        return [*rules.hide_selectors, *generic]


def _read_rules(name: str) -> list[str]:
    """Read one filter list. The engine skips what it cannot parse, so a wrong file would block nothing."""
    try:
        text = Path(name).expanduser().read_text("utf-8-sig")
        if _NOT_A_LIST.match(text) or "\0" in text:
            raise ValueError(f"it is not in Adblock format, and begins with {text.lstrip()[:40]!r}")
    except (OSError, ValueError) as error:
        raise InvalidArgs(
            f"{name} in the setting `filter_lists` cannot be read: {error}.", field="filter_lists"
        ) from None
    lines = (line.strip() for line in text.splitlines())
    return [rule for line in lines if line and not line.startswith(("!", "[Adblock")) for rule in _rules_in(line)]


def _rules_in(line: str) -> list[str]:
    """Return a line as Adblock rules. One of a hosts file may name several hosts."""
    hosts = _HOSTS_LINE.match(line)
    return [f"||{name}^" for name in hosts[1].split() if _HOST_NAME.fullmatch(name)] if hosts else [line]


class AdLists:
    """A runtime's filter lists. They are read into one engine on first use."""

    def __init__(self) -> None:
        self._filter: AntiAd | None = None

    def load(self, settings: Settings, budget: Budget) -> AntiAd:
        if self._filter is None:
            try:
                import adblock
            except ImportError:
                raise Unsupported("`anti-ad` needs the extra `adblock`: install tabwarden[adblock].") from None
            if not settings.filter_lists:
                raise Unsupported("`anti-ad` needs files in Adblock format, named in the setting `filter_lists`.")
            lines = in_thread(lambda: [rule for name in settings.filter_lists for rule in _read_rules(name)], budget)
            if not lines:
                names = ", ".join(settings.filter_lists)
                raise InvalidArgs(f"The setting `filter_lists` has no rules in {names}.", field="filter_lists")
            rules = adblock.FilterSet()
            # The engine holds the interpreter while it parses, and other sessions' deadlines are due meanwhile.
            for start in range(0, len(lines), _LINES_AT_ONCE):
                rules.add_filters(lines[start : start + _LINES_AT_ONCE])
                gevent.sleep(0.001)
            self._filter = AntiAd(adblock.Engine(rules, optimize=False))
        return self._filter


def base_filters(settings: Settings) -> list[RequestFilter]:
    return [AllowedHosts(settings)] if settings.allowed_hosts else []


def filters_for(settings: Settings, preset: RequestFilter | None) -> Sequence[RequestFilter]:
    return base_filters(settings) + ([preset] if preset else [])
