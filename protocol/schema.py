"""JSON Schemas, derived from the catalogue's types."""

from __future__ import annotations

import inspect
import math
import types
import typing
from typing import Any, Literal, NotRequired, Union

import attrs

from . import faults
from .catalogue import CATALOGUE, Action, Lane, Returns
from .request import Envelope
from .wire import Between, wire_name

Schema = dict[str, Any]

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
EVENTS = ("dialog", "tab", "download", "crash", "dropped")


def summary(cls: type) -> str:
    return " ".join((inspect.getdoc(cls) or "").split())


def result_type(action: type[Action]) -> Any:
    bases = (base for cls in action.__mro__ for base in getattr(cls, "__orig_bases__", ()))
    return next(typing.get_args(base)[0] for base in bases if typing.get_origin(base) is Returns)


def fields_of(cls: type) -> list[attrs.Attribute[Any]]:
    """Return a class's fields: its own first, then those that many actions share."""
    return sorted(attrs.fields(attrs.resolve_types(cls)), key=lambda field: field.inherited and field.kw_only)


def without_none(annotation: Any) -> Any:
    if typing.get_origin(annotation) not in (Union, types.UnionType):
        return annotation
    return Union[tuple(member for member in typing.get_args(annotation) if member is not type(None))]  # noqa: UP007


def _field(field: attrs.Attribute[Any]) -> Schema:
    # Leaving a field out is the way to say null, and some model APIs take no unions.
    schema = schema_of(without_none(field.type))
    if isinstance(bounds := field.validator, Between):
        schema |= {"minimum": bounds.low} | ({"maximum": bounds.high} if bounds.high < math.inf else {})
    if isinstance(field.default, str | int | float) and field.default is not False:
        schema["default"] = field.default
    return schema | ({"description": field.metadata["doc"]} if "doc" in field.metadata else {})


def schema_of(annotation: Any) -> Schema:
    origin, members = typing.get_origin(annotation), typing.get_args(annotation)
    if annotation is Any:
        return {}
    if annotation in _TYPES:
        return {"type": _TYPES[annotation]}
    if origin is NotRequired:
        return schema_of(members[0])
    if origin is Literal:
        return {"type": "string", "enum": list(members)}
    if origin in (Union, types.UnionType):
        return {"anyOf": list(map(schema_of, members))}
    if origin is list:
        return {"type": "array", "items": schema_of(members[0])}
    if origin is dict:
        return {"type": "object"} | ({} if members[1] is Any else {"additionalProperties": schema_of(members[1])})
    if typing.is_typeddict(annotation):
        properties = {name: schema_of(hint) for name, hint in typing.get_type_hints(annotation).items()}
        required = sorted(annotation.__required_keys__)
    else:
        properties = {wire_name(field): _field(field) for field in fields_of(annotation)}
        required = [wire_name(field) for field in fields_of(annotation) if field.default is attrs.NOTHING]
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | ({"required": required} if required else {})


def _message(required: Schema, optional: Schema | None = None) -> Schema:
    return {"type": "object", "properties": required | (optional or {}), "required": list(required)}


def protocol_schema() -> Schema:
    """Return the schema of every message, with each action's arguments and result under `$defs`."""
    an_id, text = {"type": ["string", "integer"]}, {"type": "string"}
    request = schema_of(Envelope)
    request["properties"]["action"]["enum"] = sorted(CATALOGUE)
    request["allOf"] = [
        {
            "if": {"properties": {"action": {"const": name}}},
            "then": {
                "properties": {"args": {"$ref": f"#/$defs/{name}.args"}},
                "required": ["session"] * (cls.lane is not Lane.RUNTIME) + ["args"] * ("required" in schema_of(cls)),
            },
        }
        for name, cls in sorted(CATALOGUE.items())
    ]
    error = _message({"code": {"enum": sorted(faults.BY_CODE)}, "message": text, "details": {"type": "object"}})
    messages = {
        "request": request,
        "cancel": _message({"cancel": an_id}),
        "subscribe": _message({"subscribe": text}, {"id": an_id}),
        "unsubscribe": _message({"unsubscribe": text}, {"id": an_id}),
        "reply": _message({"id": an_id, "result": {"type": "object"}, "elapsedMs": {"type": "integer"}}),
        "fault": _message({"id": {"type": ["string", "integer", "null"]}, "error": error}),
        "event": _message({"event": {"enum": list(EVENTS)}, "session": text}, {"tabId": text, "state": text}),
    }
    actions: Schema = {}
    for name, cls in sorted(CATALOGUE.items()):
        actions[f"{name}.args"] = {"description": summary(cls)} | schema_of(cls)
        # Later versions may add keys to a result.
        actions[f"{name}.result"] = schema_of(result_type(cls)) | {"additionalProperties": True}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "tabwarden protocol",
        "anyOf": [{"$ref": f"#/$defs/{name}"} for name in messages],
        "$defs": messages | actions,
    }
