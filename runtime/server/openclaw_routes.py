"""The act routes: OpenClaw's request and response shapes, translated onto the actions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

import orjson

from ...actors.core.pacing import lines_of, paced, to_json
from ...protocol.command import Command
from ...protocol.faults import Fault, InvalidArgs, InvalidRequest
from ...protocol.request import parse_request
from ...protocol.wire import suggest
from .exchange import Exchange, Response, Route

Body = dict[str, Any]
Step = tuple[str, Body]

_REF = re.compile(r"(?:@|ref=)?(e\d+)")
# Page text cannot look like a ref, so every match is a control.
_CONTROL = re.compile(r'(\w+)(?: ("(?:[^"\\]|\\.)*"))?(?: ~\S+)? @(e\d+)')
_NESTING = 5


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


def _objects(body: Body, key: str) -> list[Body]:
    items = body.get(key)
    if not (isinstance(items, list) and items and all(isinstance(item, dict) for item in items)):
        raise InvalidArgs(f"`{key}` must be a list of objects.", field=key)
    return items


def _flag(body: Body, key: str) -> bool:
    if type(value := body.get(key, False)) is not bool:
        raise InvalidArgs(f"`{key}` must be true or false.", field=key)
    return value


def _required(body: Body, key: str) -> Any:
    if body.get(key) is None:
        raise InvalidArgs(f"`{key}` is required.", field=key)
    return body[key]


def _click(body: Body) -> list[Step]:
    modifiers = body.get("modifiers")
    if isinstance(modifiers, list):
        modifiers = ["Control" if key == "ControlOrMeta" else key for key in modifiers]
    args = {"selector": _element(body), "button": body.get("button"), "modifiers": modifiers}
    return [("dblclick" if _flag(body, "doubleClick") else "click", args)]


def _type(body: Body) -> list[Step]:
    action, key = ("key_type", "text") if _flag(body, "slowly") else ("fill", "value")
    submit: list[Step] = [("send_keys", {"keys": "Enter"})] * _flag(body, "submit")
    return [(action, {"selector": _element(body), key: _required(body, "text")}), *submit]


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
    args = {ours: body[theirs] for theirs, ours in names.items() if body.get(theirs) is not None}
    if body.get("textGone") is None:
        return [("wait", args)]
    return [("wait", args)] * bool(args) + [("wait", {"text": body["textGone"], "state": "hidden"})]


_KINDS: dict[str, Callable[[Body], list[Step]]] = {
    "evaluate": lambda body: [("evaluate", {"code": _required(body, "fn"), "selector": _element(body, optional=True)})],
    "click": _click,
    "type": _type,
    "press": lambda body: [("send_keys", {"keys": _required(body, "key")})],
    "hover": lambda body: [("hover", {"selector": _element(body)})],
    "scrollIntoView": lambda body: [("scroll", {"selector": _element(body)})],
    "drag": lambda body: [("drag", {"from": _element(body, "startRef"), "to": _element(body, "endRef")})],
    "select": lambda body: [("select_option", {"selector": _element(body), "value": _required(body, "values")})],
    "fill": lambda body: list(map(_field, _objects(body, "fields"))),
    "resize": lambda body: [("emulate", {"viewport": {key: _required(body, key) for key in ("width", "height")}})],
    "wait": _wait,
    "close": lambda _body: [("close_tab", {})],
}


def _acts(body: Body, tab_id: Any, depth: int = 0) -> list[list[Step]]:
    """Return the steps of each act in a request. A batch has several."""
    kind, tab_id = body.get("kind"), body.get("targetId", tab_id)
    if kind == "batch" and depth < _NESTING:
        return [steps for inner in _objects(body, "actions") for steps in _acts(inner, tab_id, depth + 1)]
    if not isinstance(kind, str) or kind not in _KINDS:
        raise InvalidRequest(f"`kind` is not known{suggest(str(kind)[:80], [*_KINDS, 'batch'])}.", field="kind")
    return [[(action, args | {"tabId": tab_id}) for action, args in _KINDS[kind](body)]]


def _run(exchange: Exchange, steps: list[Step], options: Body) -> tuple[Command, list[Any]]:
    listed = [
        {"action": action, "args": {key: value for key, value in args.items() if value is not None}}
        for action, args in steps
    ]
    request = listed[0] if len(listed) == 1 else {"action": "batch", "args": {"steps": listed}}
    timeout = {} if options.get("timeoutMs") is None else {"timeoutMs": options["timeoutMs"]}
    command = exchange.run(parse_request(request | timeout | {"session": exchange.query.get("session", "default")}))[0]
    if isinstance(outcome := command.outcome, Fault):
        raise outcome
    assert outcome is not None
    return command, [outcome] if len(listed) == 1 else outcome["results"]


def _reply(command: Command, **more: Any) -> Response:
    where = {"targetId": command.tab_id, "url": command.url}
    return Response(to_json({"ok": True, **(command.secrets.mask(where) if command.secrets else where), **more}))


def _body(exchange: Exchange) -> Body:
    if not isinstance(body := exchange.json(), dict):
        raise InvalidRequest("The request must be a JSON object.")
    return body


def act(exchange: Exchange) -> Response:
    body = _body(exchange)
    acts = _acts(body, None)
    command, results = _run(exchange, [step for steps in acts for step in steps], body)
    parts, at = [], 0
    for steps in acts:
        at += len(steps)
        parts.append({"result": results[at - 1]["value"]} if steps[-1][0] == "evaluate" else {})
    # What the caller must deal with next is not hidden from it.
    effects = {key: result[key] for result in results for key in ("dialog", "popups", "download") if key in result}
    return _reply(
        command,
        **effects,
        **({"result": [{"ok": True} | part for part in parts]} if body["kind"] == "batch" else parts[0]),
    )


def navigate(exchange: Exchange) -> Response:
    body = _body(exchange)
    return _reply(
        _run(exchange, [("navigate", {"url": _required(body, "url"), "tabId": body.get("targetId")})], body)[0]
    )


def snapshot(exchange: Exchange) -> Response:
    query: Body = {
        key: int(text) if key in ("maxChars", "timeoutMs") and text.isdecimal() else text
        for key, text in exchange.query.items()
    }
    args = {key: query.get(key) for key in ("selector", "maxChars", "cursor")}
    args |= {"tabId": query.get("targetId"), "interactive": query.get("interactive", "").lower() in ("true", "1")}
    command, (result,) = _run(exchange, [("snapshot", args)], query)
    refs: Body = {}
    seen: Counter[tuple[str, str]] = Counter()
    lines = []
    for line in paced(lines_of(result["tree"])):
        for role, quoted, ref in _CONTROL.findall(line):
            name = orjson.loads(quoted or '""')
            refs[ref] = {"role": role, "name": name, "nth": seen[role, name]}
            seen[role, name] += 1
        lines.append(re.sub(r"@(e\d+)", r"[ref=\1]", line))
    return _reply(command, format="ai", snapshot="\n".join(lines), truncated=result["truncated"], refs=refs)


def _tab(info: Body) -> Body:
    return {"targetId": info["tabId"], "title": info["title"], "url": info["url"]}


def tabs(exchange: Exchange) -> Response:
    (result,) = _run(exchange, [("list_tabs", {})], {})[1]
    return Response(orjson.dumps({"running": True, "tabs": list(map(_tab, result["tabs"]))}))


def open_tab(exchange: Exchange) -> Response:
    body = _body(exchange)
    (result,) = _run(exchange, [("navigate", {"url": _required(body, "url"), "newTab": True})], body)[1]
    return Response(orjson.dumps(_tab(result)))


ROUTES: dict[str, Route] = {
    "POST /act": act,
    "POST /navigate": navigate,
    "GET /snapshot": snapshot,
    "GET /tabs": tabs,
    "POST /tabs/open": open_tab,
}


def refusal(fault: Fault) -> bytes:
    return to_json({"error": fault.message, "code": fault.code, "details": fault.details})
