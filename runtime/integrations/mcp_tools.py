"""MCP's list of tools, made from the catalogue and kept short."""

from __future__ import annotations

from typing import Any

import attrs
from mcp import types

from ...protocol.catalogue import CATALOGUE, Action
from ...protocol.catalogue.base import SELECTOR
from ...protocol.catalogue.marks import Offer
from ...protocol.schema import fields_of, summary
from ...protocol.wire import wire_name
from .model_policy import Policy

# The instructions describe the first two once, and the others explain themselves.
_UNDESCRIBED = ("tabId", "observe", "newTab", "group_title", "x", "y", "fields", "maxChars", "maxSide")
# A shorter description says no more than the argument's name, or than its list of choices.
_SHORT_NOTE = 40
_SHORT_NOTE_OF_CHOICES = 45


def _lean(schema: dict[str, Any], name: str = "") -> dict[str, Any]:
    """Return a schema without what a model can do without. It pays for every character in every request."""
    note = schema.get("description", "")
    says_little = len(note) < (_SHORT_NOTE_OF_CHOICES if "enum" in schema else _SHORT_NOTE)
    left_out = ["minimum", "maximum", "additionalProperties", "default"]
    left_out += ["description"] * (name in _UNDESCRIBED or says_little or note == SELECTOR)
    lean = {key: value for key, value in schema.items() if key not in left_out}
    if "properties" in lean:
        lean["properties"] = {key: _lean(field, key) for key, field in lean["properties"].items()}
    return lean | ({"items": _lean(lean["items"])} if "items" in lean else {})


def _annotations(action: type[Action]) -> types.ToolAnnotations | None:
    """Return the hints that differ from MCP's defaults, which are: it writes, destroys, and reaches the open world."""
    hints: dict[str, Any] = {} if action.open_world else {"open_world_hint": False}
    if action.read_only:
        hints["read_only_hint"] = True
    else:
        hints |= {} if action.destructive else {"destructive_hint": False}
        hints |= {"idempotent_hint": True} if action.idempotent else {}
    return types.ToolAnnotations(**hints) if hints else None


def _tool(name: str, policy: Policy) -> types.Tool:
    schema = _lean(policy.input_schema(name))
    properties = schema["properties"] | {"session": {"type": "string"}}
    return types.Tool(
        name=name,
        description=summary(CATALOGUE[name]),
        input_schema=schema | {"properties": properties},
        annotations=_annotations(CATALOGUE[name]),
    )


def _call_tool(others: list[str]) -> types.Tool:
    def signature(name: str) -> str:
        fields = [field for field in fields_of(CATALOGUE[name]) if field.default is attrs.NOTHING]
        return f"{name}({','.join(map(wire_name, fields))})" if fields else name

    properties = {
        "action": {"type": "string"},
        "args": {"type": "object"},
        "describe": {"type": "boolean", "description": "Only show the action's arguments."},
        "session": {"type": "string"},
        "timeoutMs": {"type": "integer"},
    }
    description = f"Any other action: {' '.join(map(signature, others))}"
    return types.Tool(
        name="call",
        description=description,
        input_schema={"type": "object", "properties": properties, "required": ["action"]},
    )


def tool_list(policy: Policy, *, everything: bool) -> list[types.Tool]:
    """Return a tool for each allowed action, or for the core ones with `call` for the rest."""
    listed = [name for name in policy.actions if everything or CATALOGUE[name].offer is Offer.CORE]
    others = sorted(set(policy.actions) - set(listed))
    return [_tool(name, policy) for name in listed] + ([_call_tool(others)] if others else [])
