"""Results and faults as text for a model or a person.

An element reads as in a snapshot, long text stays as it is, and the rest is compact JSON. A result may have been
cut by a `Shortener`, so any key may be missing, and a list may end with a note in place of its members.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from . import limits
from .faults import Fault
from .large import encode_in_slices

_LONG = ("tree", "markdown", "lines", "diff")
# A longer `value` is shown as text, because JSON's escapes can make it several times as long.
_SHORT_VALUE = 2000
# After input, this much of the end of a field is shown.
_VALUE_END = 200
_RANDOM_ID = 32
# The keys that name what an action was done to.
_ELEMENTS = ("hit", "element", "source", "target", "submitted")
# The keys that hold tabs, or something with a tab's id.
_WITH_TABS = ("tabs", "popups", "navigation", "dialog", "answered")
# These go without saying.
_USUAL = (("truncated", False), ("settled", True), ("status", 200), ("cursor", None))


def as_json(value: Any) -> str:
    """Return a value as compact JSON, also one that has parts which were never decoded."""
    return b"".join(encode_in_slices(value)).decode()


def render(outcome: Mapping[str, Any] | Fault) -> str:
    """Return a result or a fault as text. A screenshot's bytes are left out."""
    if isinstance(outcome, Fault):
        done = outcome.details.get("results")
        return f"{outcome.code}: {outcome.message}" + (f"\n{render({'results': done})}" if done else "")
    if "results" in outcome:
        return "\n".join(f"[{index}] {text}" for index, text in enumerate(_steps(outcome["results"])))
    elements = [_element(outcome[key]) for key in _ELEMENTS if key in outcome]
    acted = bool(elements) or "fields" in outcome
    outcome = _short_ids(_news_of(outcome) if acted else _as_lines(outcome) if "columns" in outcome else outcome)
    value = outcome.get("value")
    long = ("value", *_LONG) if isinstance(value, str) and len(value) > _SHORT_VALUE else _LONG
    # A cut text ends with its cursor.
    hidden = (*long, "data", "engine", "waitedMs", *["cursor"] * ("total" not in outcome))
    facts = {key: value for key, value in outcome.items() if key not in hidden and (key, value) not in _USUAL}
    texts = [outcome[key] for key in long if key in outcome]
    head = " ".join(["ok", *elements, *([as_json(facts)] if facts else [])]) if acted or not facts else as_json(facts)
    return "\n".join([head, *(text if isinstance(text, str) else "\n".join(text) for text in texts)])


def _steps(results: list[Any]) -> Iterator[str]:
    """Yield each step's text. A page's URL and title are told once, and again when they change."""
    told: dict[str, Any] = {}
    for result in results:
        if not isinstance(result, Mapping):
            yield result
            continue
        place = {key: result[key] for key in ("url", "title") if key in result}
        yield render({key: value for key, value in result.items() if key not in place or told.get(key) != value})
        told |= place


def _as_lines(table: Mapping[str, Any]) -> dict[str, Any]:
    """Return a table's result with its rows as a snapshot has them."""

    def line(row: list[str] | str) -> str:
        cells = (cell.replace("|", "\\|").replace("\n", "\\n") for cell in row)
        return row if isinstance(row, str) else f"| {' | '.join(cells)} |"

    rows = [table["columns"]] * bool(table["columns"]) + table.get("rows", [])
    rest = {key: value for key, value in table.items() if key not in ("columns", "rows")}
    return rest | {"lines": list(map(line, rows))}


def _element(element: Mapping[str, str]) -> str:
    name = element.get("name")
    return " ".join(filter(None, [element.get("role"), name and as_json(name), element.get("ref")]))


def _news_of(result: Mapping[str, Any]) -> dict[str, Any]:
    """Return an action's result without what only repeats the request."""
    known = {*_ELEMENTS, "fields", *["exact"] * bool(result.get("exact"))}
    # A diff shows a field that has changed.
    if result.get("exact") or result.get("partial") or ("diff" in result and "exact" not in result):
        known |= {"value", "partial"}
    known |= {"x", "y"} if "hit" in result else set()
    known |= {"values"} if "labels" in result else set()
    known |= {"shown"} if "labels" in result and result.get("shown") == ", ".join(result["labels"]) else set()
    news = {key: value for key, value in sorted(result.items()) if key not in known}
    if "navigation" in news:
        news["navigation"] = news["navigation"].get("url", "…")
    if len(news.get("value", "")) > _VALUE_END:
        news["valueEnds"] = news.pop("value")[-_VALUE_END:]
    inexact = [each for each in result.get("fields", ()) if isinstance(each, Mapping) and each.get("exact") is False]
    changed = {each.get("element", {}).get("ref", "…"): each.get("value") for each in inexact}
    return news | ({"reformatted": changed} if changed else {})


def _short_ids(value: Any) -> Any:
    """Cut each tab's id to its start, which names the tab as well."""
    if isinstance(value, list):
        return [_short_ids(each) for each in value]
    if not isinstance(value, Mapping):
        return value
    short = {key: _short_ids(part) if key in _WITH_TABS else part for key, part in value.items()}
    # Ids that count up are short already, and share their starts.
    if isinstance(tab_id := short.get("tabId"), str) and len(tab_id) >= _RANDOM_ID:
        short["tabId"] = tab_id[: limits.SHORT_TAB_ID]
    return short
