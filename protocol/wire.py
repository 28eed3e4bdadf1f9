"""Strict conversion between JSON values and attrs types: no value changes its JSON type, and errors name the field."""

from __future__ import annotations

import difflib
import json
import math
import os
import types
import typing
from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeVar, Union

import attrs
import cattrs
import orjson
from cattrs.gen import make_dict_structure_fn, override

from . import limits
from .faults import Fault, InvalidArgs, InvalidRequest, TooLarge

T = TypeVar("T")
Validator = Callable[[Any, Any, Any], None]

_KINDS: dict[type, str] = {
    str: "a string",
    int: "an integer",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
    type(None): "null",
}


def doc(text: str, wire: str | None = None) -> dict[str, str]:
    """A field's metadata: its line in the reference, and its wire name where that is not camelCase."""
    return {"doc": text} if wire is None else {"doc": text, "wire": wire}


def wire_name(field: attrs.Attribute[Any]) -> str:
    head, *rest = field.name.split("_")
    return str(field.metadata.get("wire") or head + "".join(word.title() for word in rest))


@attrs.frozen
class Between:
    """A field validator for a number within bounds. The schemas publish the bounds."""

    low: float
    high: float = math.inf

    def __call__(self, _owner: object, field: attrs.Attribute[Any], value: float | None) -> None:
        if value is not None and not self.low <= value <= self.high:
            bounds = f"from {self.low} to {self.high}" if self.high < math.inf else f"at least {self.low}"
            raise ValueError(f"`{wire_name(field)}` must be {bounds}, not {value}")


def not_blank(_owner: object, field: attrs.Attribute[Any], value: Any) -> None:
    if value is not None and not (value.strip() if isinstance(value, str) else value):
        raise ValueError(f"`{wire_name(field)}` must not be empty")


def _json_type(annotation: Any) -> type:
    return dict if attrs.has(annotation) else typing.get_origin(annotation) or annotation


def _fits(value: Any, kind: type) -> bool:
    # JSON has one kind of number, and some models write every one with a point.
    if kind is int and type(value) is float:
        return value.is_integer()
    return type(value) is kind or (kind is float and type(value) is int)


def _refuse(expected: str, value: Any) -> typing.NoReturn:
    # The message names the value's kind and never the value, which may be a password.
    raise TypeError(f"must be {expected}, not {_KINDS.get(type(value), type(value).__name__)}")


def _exact(value: Any, kind: type) -> Any:
    if not _fits(value, kind):
        _refuse(_KINDS[kind], value)
    return int(value) if kind is int else value


def _choice(value: Any, annotation: Any) -> Any:
    choices = typing.get_args(annotation)
    if type(value) is not str or value not in choices:
        raise TypeError(f"must be one of {', '.join(choices)}")
    return value


def _either(value: Any, annotation: Any) -> Any:
    """Convert a union. Its members differ by JSON type, so the value's type picks one."""
    members = typing.get_args(annotation)
    if value is None and type(None) in members:
        return None
    members = tuple(member for member in members if member is not type(None))
    for member in members:
        if len(members) == 1 or _fits(value, _json_type(member)):
            return _converter.structure(value, member)
    _refuse(" or ".join(_KINDS[_json_type(member)] for member in members), value)


def _checked(kind: type, hook: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda value, annotation: hook(_exact(value, kind), annotation)


def _object_hook(cls: type) -> Callable[[Any, Any], Any]:
    attrs.resolve_types(cls)
    names: dict[str, Any] = {field.name: override(rename=wire_name(field)) for field in attrs.fields(cls)}
    build: Callable[[Any, Any], Any] = make_dict_structure_fn(cls, _converter, _cattrs_forbid_extra_keys=True, **names)
    optional = {wire_name(field) for field in attrs.fields(cls) if field.default is not attrs.NOTHING}

    def without_nulls(value: dict[str, Any], annotation: Any) -> Any:
        """A model in a strict mode must name every argument, and gives null for those it leaves out."""
        return build({key: part for key, part in value.items() if part is not None or key not in optional}, annotation)

    return _checked(dict, without_nulls)


def _container_hook(annotation: Any) -> Callable[[Any, Any], Any]:
    if typing.get_origin(annotation) is list:
        return _checked(list, cattrs.cols.list_structure_factory(annotation, _converter))
    return _checked(dict, cattrs.cols.mapping_structure_factory(annotation, _converter))


def _origin_in(*origins: object) -> Callable[[object], bool]:
    return lambda annotation: typing.get_origin(annotation) in origins


_converter = cattrs.Converter()
_converter.register_structure_hook_factory(attrs.has, _object_hook)
_converter.register_structure_hook_factory(_origin_in(list, dict), _container_hook)
_converter.register_structure_hook_func(_origin_in(Literal), _choice)
_converter.register_structure_hook_func(_origin_in(Union, types.UnionType), _either)
for _kind in (str, int, float, bool):
    _converter.register_structure_hook(_kind, _exact)


def _problems(error: BaseException, path: str) -> Iterator[tuple[str, str]]:
    """List each (field, sentence) in one of cattrs' error trees."""

    def below(name: str) -> str:
        return f"{path}.{name}" if path else name

    if isinstance(error, cattrs.ClassValidationError):
        fields = attrs.fields_dict(error.cl)
        noted, others = error.group_exceptions()
        for other in others:
            yield from _problems(other, path)
        for inner, note in noted:
            yield from _problems(inner, below(wire_name(fields[note.name])))
    elif isinstance(error, cattrs.IterableValidationError):
        for inner, item in error.group_exceptions()[0]:
            yield from _problems(inner, f"{path}[{item.index}]")
    elif isinstance(error, cattrs.ForbiddenExtraKeysError):
        known = [wire_name(field) for field in attrs.fields(error.cl)]
        for name in sorted(str(name)[:80] for name in error.extra_fields)[:5]:
            yield below(name), f"`{below(name)}` is not a known field{suggest(name, known)}"
    elif isinstance(error, KeyError):
        yield path, f"`{path}` is required"
    elif isinstance(error, TypeError):
        yield path, f"`{path or 'request'}` {error}"
    else:
        # A validator's sentence names its field first, in backquotes.
        name = str(error).partition("`")[2].partition("`")[0]
        yield below(name), str(error).replace(f"`{name}`", f"`{below(name)}`", 1)


def did_you_mean(name: str, known: list[str]) -> str:
    """Return a hint at the known name that is closest to a wrong one, or nothing if none is close."""
    close = difflib.get_close_matches(name, known, n=1)
    return f" (did you mean `{close[0]}`?)" if close else ""


def suggest(name: str, known: list[str]) -> str:
    """Return a hint for a wrong name: the closest known one, or else all of them."""
    return did_you_mean(name, known) or f" (known: {', '.join(known) or 'none'})"


def structure(value: Any, cls: type[T], fault: type[Fault], path: str = "") -> T:
    """Build `cls` from a JSON value, or raise `fault` naming the fields that are wrong."""
    try:
        return _converter.structure(value, cls)
    except (cattrs.BaseValidationError, TypeError) as error:
        problems = list(_problems(error, path))[:5]
        raise fault("; ".join(text for _, text in problems) + ".", field=problems[0][0]) from None


def too_large() -> TooLarge:
    return TooLarge(f"The request is over {limits.REQUEST_BYTES} bytes.", limit=limits.REQUEST_BYTES)


def check_size(size: int) -> None:
    if size > limits.REQUEST_BYTES:
        raise too_large()


def _plain(value: Any) -> Any:
    if attrs.has(type(value)):
        return {wire_name(field): getattr(value, field.name) for field in attrs.fields(type(value))}
    return os.fspath(value)


def _unencodable(value: Any, path: str) -> str:
    """The path to the first part of a value that JSON cannot hold."""
    if isinstance(value, dict | list | tuple) and path.count(".") < 20:
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            try:
                orjson.dumps(part, default=_plain)
            except TypeError:
                return _unencodable(part, f"{path}.{key}".lstrip("."))
    return path


def encode(value: Any) -> bytes:
    """Encode a Python caller's request as JSON. Paths and wire types are written as they would be on the wire."""
    try:
        return orjson.dumps(value, default=_plain)
    except TypeError as error:
        field = _unencodable(value, "")
        fault = InvalidArgs if field.startswith("args") else InvalidRequest
        raise fault(f"`{field or 'request'}` is not a JSON value: {error}.", field=field) from None


def decode(data: bytes | str) -> Any:
    check_size(len(data))
    try:
        return orjson.loads(data.removeprefix(b"\xef\xbb\xbf") if isinstance(data, bytes) else data)
    except orjson.JSONDecodeError as error:
        raise InvalidRequest(f"The request is not valid JSON: {error}.") from None


def well_formed(value: Any) -> Any:
    """Replace each lone surrogate with U+FFFD. Pages make those, and no strict JSON parser takes them."""
    text = json.dumps(value, ensure_ascii=False)
    return json.loads(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def decode_loosely(raw: bytes | bytearray) -> Any:
    """Decode JSON from a browser, which passes on whatever a page has made."""
    try:
        return orjson.loads(raw)
    except orjson.JSONDecodeError:
        return well_formed(json.loads(raw.decode(errors="replace")))
