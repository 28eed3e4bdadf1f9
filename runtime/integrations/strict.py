"""Schemas for OpenAI's strict mode, in which every argument is required and every object is closed.

An optional argument becomes one that may be null, which the runtime reads as absent. A value of no fixed shape
cannot be described at all, so it travels as JSON in a string.
"""

from __future__ import annotations

from typing import Any

from ...protocol.faults import InvalidArgs, InvalidRequest
from ...protocol.schema import Schema
from ...protocol.wire import decode


def _is_free_form(schema: Schema) -> bool:
    if "anyOf" in schema:
        return any(map(_is_free_form, schema["anyOf"]))
    return schema.get("type", "object") == "object" and "properties" not in schema


def _described(schema: Schema, sentence: str) -> str:
    return f"{schema.get('description', '')} {sentence}".lstrip()


def _nullable(schema: Schema) -> Schema:
    rest = {key: value for key, value in schema.items() if key != "description"}
    note = {"description": schema["description"]} if "description" in schema else {}
    return {"anyOf": [*rest.get("anyOf", [rest]), {"type": "null"}]} | note


def strict_schema(schema: Schema) -> Schema:
    """Return the strict form of one of the catalogue's schemas."""
    if _is_free_form(schema):
        return {"type": "string", "description": _described(schema, "Written as JSON.")}
    strict = dict(schema)
    if "default" in strict:
        strict["description"] = _described(schema, f"By default {strict.pop('default')}.")
    if "anyOf" in schema:
        strict["anyOf"] = list(map(strict_schema, schema["anyOf"]))
    if "items" in schema:
        strict["items"] = strict_schema(schema["items"])
    if "properties" in schema:
        fields = {name: strict_schema(field) for name, field in schema["properties"].items()}
        required = schema.get("required", ())
        strict["properties"] = {name: field if name in required else _nullable(field) for name, field in fields.items()}
        strict["required"] = list(fields)
    return strict


def from_strict(value: Any, schema: Schema, path: str) -> Any:
    """Decode the parts of a value that `strict_schema` has made strings. The catalogue checks the result."""
    if isinstance(value, str) and _is_free_form(schema):
        try:
            return decode(value)
        except InvalidRequest:
            raise InvalidArgs(f"`{path}` must be written as JSON, with any text in quotes.", field=path) from None
    if isinstance(value, list) and "items" in schema:
        return [from_strict(each, schema["items"], f"{path}[{index}]") for index, each in enumerate(value)]
    if isinstance(value, dict) and (fields := schema.get("properties")):
        return value | {key: from_strict(value[key], fields[key], f"{path}.{key}") for key in value.keys() & fields}
    return value
