"""OpenClaw's acts, each translated into the actions that do it."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import orjson

from ...protocol.faults import InvalidArgs, InvalidRequest
from ...protocol.keys import parse_keys
from ...protocol.wire import suggest

Body = dict[str, Any]
Step = tuple[str, Body]

_REF = re.compile(r"(?:@|ref=)?(e\d+)")
_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?")
_NUMBERS = ("timeoutMs", "timeMs", "delayMs", "x", "y", "width", "height", "maxChars", "depth")
# The fields in which an empty string is a value.
_TEXTS = ("text", "value", "promptText")
_SWITCHES = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
_LONGEST_DELAY_MS = 5000


def cleaned(body: Body) -> Body:
    """Read fields as OpenClaw does: null or a blank string leaves one out, and a number may come as a string."""
    fields: Body = {}
    for key, value in body.items():
        text = value.strip() if isinstance(value, str) and key not in _TEXTS else None
        if text and key in _NUMBERS and _NUMBER.fullmatch(text):
            fields[key] = float(text) if "." in text else int(text)
        elif value is not None and text != "":
            fields[key] = value
    return fields


def _element(body: Body, key: str = "ref", *, optional: bool = False) -> str | None:
    ref = body.get(key)
    if ref is None:
        selector = body.get("selector" if key == "ref" else key.replace("Ref", "Selector"))
        if selector is None and not optional:
            raise InvalidArgs(f"`{key}` is required.", field=key)
        return selector
    if not (found := _REF.fullmatch(ref.strip()) if isinstance(ref, str) else None):
        raise InvalidArgs(f"`{key}` must be a ref such as e12.", field=key)
    return "@" + found[1]


def objects(body: Body, key: str) -> list[Body]:
    items = body.get(key)
    if not (isinstance(items, list) and items and all(isinstance(item, dict) for item in items)):
        raise InvalidArgs(f"`{key}` must be a list of objects.", field=key)
    return list(map(cleaned, items))


def flag(body: Body, key: str, *, default: bool = False) -> bool:
    value = body.get(key, default)
    if type(value := _SWITCHES.get(value.strip().lower()) if isinstance(value, str) else value) is not bool:
        raise InvalidArgs(f"`{key}` must be true or false.", field=key)
    return value


def required(body: Body, key: str) -> Any:
    if body.get(key) is None:
        raise InvalidArgs(f"`{key}` is required.", field=key)
    return body[key]


def _delay(body: Body) -> list[Step]:
    """Return the wait that `delayMs` asks for, if any."""
    ms = body.get("delayMs", 0)
    if type(ms) not in (int, float) or not 0 <= ms <= _LONGEST_DELAY_MS:
        raise InvalidArgs(f"`delayMs` must be a number from 0 to {_LONGEST_DELAY_MS}.", field="delayMs")
    return [("wait", {"ms": int(ms)})] if ms else []


def _click_point(body: Body) -> list[Step]:
    args = {"x": required(body, "x"), "y": required(body, "y"), "button": body.get("button")}
    double, delay = flag(body, "doubleClick"), _delay(body)
    if not delay:
        return [("dblclick" if double else "click", args)]
    if double:
        raise InvalidArgs("`delayMs` cannot go with `doubleClick` at a point.", field="delayMs")
    move, down, up = (("mouse", args | {"cmd": cmd}) for cmd in ("move", "down", "up"))
    return [move, down, *delay, up]


def _press(body: Body) -> list[Step]:
    key = required(body, "key")
    if not (delay := _delay(body)):
        return [("send_keys", {"keys": key})]
    try:
        (chord,) = parse_keys(str(key), "key")
    except ValueError:
        raise InvalidArgs("With `delayMs`, `key` must be one key or shortcut.", field="key") from None
    downs: list[Step] = [("keyboard", {"cmd": "down", "key": name}) for name in chord]
    return [*downs, *delay, *((action, args | {"cmd": "up"}) for action, args in reversed(downs))]


def _click(body: Body) -> list[Step]:
    modifiers = body.get("modifiers")
    if isinstance(modifiers, list):
        modifiers = ["Control" if key == "ControlOrMeta" else key for key in modifiers]
    args = {"selector": _element(body), "button": body.get("button"), "modifiers": modifiers}
    delay = _delay(body)
    hover: list[Step] = [("hover", {"selector": args["selector"]})] * len(delay)
    return [*hover, *delay, ("dblclick" if flag(body, "doubleClick") else "click", args)]


def _type(body: Body) -> list[Step]:
    action, key = ("key_type", "text") if flag(body, "slowly") else ("fill", "value")
    submit: list[Step] = [("send_keys", {"keys": "Enter"})] * flag(body, "submit")
    return [(action, {"selector": _element(body), key: required(body, "text")}), *submit]


def _field(field: Body) -> Step:
    value, selector = field.get("value", ""), _element(field)
    if field.get("type") in ("checkbox", "radio"):
        if value not in (True, False, "true", "false", "1", "0"):
            raise InvalidArgs("`value` of a checkbox or radio must be true or false.", field="value")
        return "check" if value in (True, "true", "1") else "uncheck", {"selector": selector}
    text = orjson.dumps(value).decode() if isinstance(value, int | float) else value
    return "select_option" if field.get("type") in ("select", "combobox") else "fill", {
        "selector": selector,
        "value": text,
    }


def _wait(body: Body) -> list[Step]:
    names = {
        "timeMs": "ms",
        "text": "text",
        "selector": "selector",
        "url": "url",
        "loadState": "load",
        "fn": "expression",
    }
    args = {ours: body[theirs] for theirs, ours in names.items() if body.get(theirs, "") != ""}
    if body.get("textGone") is None:
        return [("wait", args)]
    return [("wait", args)] * bool(args) + [("wait", {"text": body["textGone"], "state": "hidden"})]


_KINDS: dict[str, Callable[[Body], list[Step]]] = {
    "evaluate": lambda body: [("evaluate", {"code": required(body, "fn"), "selector": _element(body, optional=True)})],
    "click": _click,
    "type": _type,
    "clickCoords": _click_point,
    "insertText": lambda body: [("keyboard", {"cmd": "insertText", "text": required(body, "text")})],
    "press": _press,
    "hover": lambda body: [("hover", {"selector": _element(body)})],
    "scrollIntoView": lambda body: [("scroll", {"selector": _element(body)})],
    "drag": lambda body: [("drag", {"from": _element(body, "startRef"), "to": _element(body, "endRef")})],
    "select": lambda body: [("select_option", {"selector": _element(body), "value": required(body, "values")})],
    "fill": lambda body: list(map(_field, objects(body, "fields"))),
    "resize": lambda body: [("emulate", {"viewport": {key: required(body, key) for key in ("width", "height")}})],
    "wait": _wait,
    "close": lambda _body: [("close_tab", {})],
}


def steps_of(body: Body) -> list[Step]:
    """Return the steps of one act that is no batch."""
    kind = body.get("kind")
    if not isinstance(kind, str) or kind not in _KINDS:
        raise InvalidRequest(f"`kind` is not known{suggest(str(kind)[:80], [*_KINDS, 'batch'])}.", field="kind")
    return _KINDS[kind](body)
