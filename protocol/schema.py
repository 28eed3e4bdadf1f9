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
from .catalogue.batch import Step, can_be_step
from .events import EVENTS
from .request import Envelope
from .wire import Between, wire_name

Schema = dict[str, Any]

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}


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


def _ref(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def _naming(envelope: type, name: str, action: type[Action]) -> Schema:
    """Return a request or a step for one action. Generators of types understand a union of these, but not `if`."""
    schema = schema_of(envelope)
    schema["properties"] |= {"action": {"const": name}, "args": _ref(f"{name}.args")}
    schema["required"] += ["session"] * (envelope is Envelope and action.lane is not Lane.RUNTIME)
    schema["required"] += ["args"] * ("required" in schema_of(action))
    return schema


def _extensible(annotation: Any) -> Schema:
    """Return the schema of a result or an event, to which later versions may add keys."""
    return {key: value for key, value in schema_of(annotation).items() if key != "additionalProperties"}


def _with_open_maps(schema: Any) -> Any:
    """Say of each object without named properties that it takes any. A generator may else make it an empty type."""
    if isinstance(schema, list):
        return list(map(_with_open_maps, schema))
    if not isinstance(schema, dict):
        return schema
    is_map = schema.get("type") == "object" and not schema.keys() & {"properties", "additionalProperties"}
    return {key: _with_open_maps(value) for key, value in schema.items()} | (
        {"additionalProperties": True} if is_map else {}
    )


def protocol_schema() -> Schema:
    """Return the schema of every message. `$defs` has each action's request, arguments and result, and each event."""
    an_id, text = {"type": ["string", "integer"]}, {"type": "string"}
    error = _message({"code": {"enum": sorted(faults.BY_CODE)}, "message": text, "details": {"type": "object"}})
    # `results` is no message. It is named here because generators leave out what no message refers to.
    result = {"anyOf": [{"type": "object"}, _ref("results")]}
    messages = {
        "request": {"anyOf": [_ref(f"{name}.request") for name in sorted(CATALOGUE)]},
        "cancel": _message({"cancel": an_id}),
        "subscribe": _message({"subscribe": text}, {"id": an_id}),
        "unsubscribe": _message({"unsubscribe": text}, {"id": an_id}),
        "own": _message({"own": text}, {"graceMs": {"type": "integer"}}),
        "reply": _message({"id": an_id, "result": result, "elapsedMs": {"type": "integer"}}),
        "fault": _message({"id": {"type": ["string", "integer", "null"]}, "error": error}),
        "event": {"anyOf": [_ref(f"{name}.event") for name in EVENTS]},
    }
    by_action = _message({name: _ref(f"{name}.result") for name in sorted(CATALOGUE)})
    parts: Schema = {"results": {"description": "Each action's result, by the action's name."} | by_action}
    for name, cls in sorted(CATALOGUE.items()):
        parts[f"{name}.request"] = _naming(Envelope, name, cls)
        parts[f"{name}.args"] = {"description": summary(cls)} | schema_of(cls)
        parts[f"{name}.result"] = _extensible(result_type(cls))
    parts["step"] = {"anyOf": [_naming(Step, name, cls) for name, cls in sorted(CATALOGUE.items()) if can_be_step(cls)]}
    parts["batch.args"]["properties"]["steps"]["items"] = _ref("step")
    for name, event in EVENTS.items():
        parts[f"{name}.event"] = {"description": summary(event)} | _extensible(event)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "tabwarden protocol",
        "anyOf": list(map(_ref, messages)),
        "$defs": _with_open_maps(messages | parts),
    }
