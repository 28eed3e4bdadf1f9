"""Results and faults as text for a model or a person: long text as it is, and the rest as compact JSON."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import orjson

from .faults import Fault

_LONG = ("tree", "markdown", "lines", "diff")


def _json(value: Any) -> str:
    return orjson.dumps(value).decode()


def render(outcome: Mapping[str, Any] | Fault) -> str:
    """A screenshot's bytes are left out."""
    if isinstance(outcome, Fault):
        done = outcome.details.get("results")
        return f"{outcome.code}: {outcome.message}" + (f"\n{render({'results': done})}" if done else "")
    if "results" in outcome:
        return "\n".join(f"[{index}] {render(result)}" for index, result in enumerate(outcome["results"]))
    # A cut text ends with its cursor.
    hidden = (*_LONG, "data", "engine", "cursor", *(["truncated"] if not outcome.get("truncated") else []))
    facts = {key: value for key, value in outcome.items() if key not in hidden}
    texts = [outcome[key] for key in _LONG if key in outcome]
    return "\n".join([_json(facts), *(text if isinstance(text, str) else "\n".join(text) for text in texts)])


def pictures(outcome: Mapping[str, Any] | Fault) -> list[tuple[str, str]]:
    """The media type and base64 of each screenshot in a result."""
    if isinstance(outcome, Fault):
        return []
    return [(f"image/{each['format']}", each["data"]) for each in outcome.get("results", [outcome]) if "data" in each]
