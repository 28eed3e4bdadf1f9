"""Results and faults as text for a model or a person: long text as it is, and the rest as compact JSON."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .faults import Fault
from .large import encode_in_slices

_LONG = ("tree", "markdown", "lines", "diff")
# A longer `value` is shown as text, because JSON's escapes can make it several times as long.
_SHORT_VALUE = 2000


def as_json(value: Any) -> str:
    """Return a value as compact JSON, also one that has parts which were never decoded."""
    return b"".join(encode_in_slices(value)).decode()


def render(outcome: Mapping[str, Any] | Fault) -> str:
    """Return a result or a fault as text. A screenshot's bytes are left out."""
    if isinstance(outcome, Fault):
        done = outcome.details.get("results")
        return f"{outcome.code}: {outcome.message}" + (f"\n{render({'results': done})}" if done else "")
    if "results" in outcome:
        steps = (render(result) if isinstance(result, Mapping) else result for result in outcome["results"])
        return "\n".join(f"[{index}] {text}" for index, text in enumerate(steps))
    value = outcome.get("value")
    long = ("value", *_LONG) if isinstance(value, str) and len(value) > _SHORT_VALUE else _LONG
    # A cut text ends with its cursor.
    hidden = (*long, "data", "engine", "cursor", *(["truncated"] if not outcome.get("truncated") else []))
    facts = {key: value for key, value in outcome.items() if key not in hidden}
    texts = [outcome[key] for key in long if key in outcome]
    return "\n".join([as_json(facts), *(text if isinstance(text, str) else "\n".join(text) for text in texts)])
