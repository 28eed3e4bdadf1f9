"""The act routes: OpenClaw's request and response shapes, translated onto the actions."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

import attrs
import orjson

from ...actors.core.pacing import lines_of, paced, to_json
from ...protocol import limits
from ...protocol.budget import Budget
from ...protocol.faults import DialogOpen, Fault, InvalidArgs, InvalidRequest, NoDialog, OutcomeUnknown, Unsupported
from ...protocol.request import Request, parse_request
from .exchange import Exchange, Response, Route
from .openclaw_acts import Body, Step, cleaned, flag, objects, required, steps_of
from .openclaw_dialogs import ArmedAnswer, blocked_by, dialog_id

# Page text cannot look like a ref, so every match is a control.
_CONTROL = re.compile(r'(\w+)(?: ("(?:[^"\\]|\\.)*"))?(?: ~\S+)? @(e\d+)')
_NESTING = 5
_BATCH_ACTS = 100
_WHOLE_TAB_ID = 32
# In a batch that goes on after errors, one missing element must not use up the time of all the acts.
_ACT_MS = 8000
_SNAPSHOT_FIELDS = ("targetId", "timeoutMs", "session", "profile", "selector", "maxChars", "cursor", "depth")
_SNAPSHOT_FLAGS = ("interactive", "compact", "labels", "urls")
# Our snapshots are always compact, and their refs last as both of OpenClaw's kinds do.
_SNAPSHOT_CHOICES = {"format": ("ai",), "mode": ("efficient",), "refs": ("role", "aria")}


class _Call:
    """One request to a route. Its commands share its deadline."""

    def __init__(self, exchange: Exchange, body: Any) -> None:
        if not isinstance(body, dict):
            raise InvalidRequest("The request must be a JSON object.")
        self.exchange = exchange
        self.body = cleaned(body)
        self.session = exchange.query.get("session", "default")
        self.budget = Budget(self.request([("list_tabs", {})], self.body.get("timeoutMs")).timeout_ms)
        # The tab and the URL on which its last command acted.
        self.where: Body = {"targetId": None, "url": ""}
        # What its acts have brought about that the caller must deal with next.
        self.effects: Body = {}

    def request(self, steps: list[Step], timeout_ms: Any = None, tab_id: Any = None) -> Request:
        """Check the steps, and make one command of them."""
        listed = [
            {
                "action": action,
                "args": {key: value for key, value in (args | {"tabId": tab_id}).items() if value is not None},
            }
            for action, args in steps
        ]
        request = listed[0] if len(listed) == 1 else {"action": "batch", "args": {"steps": listed}}
        return parse_request(
            request | {"session": self.session} | ({} if timeout_ms is None else {"timeoutMs": timeout_ms})
        )

    def run(self, steps: list[Step], tab_id: Any = None, timeout_ms: Any = None) -> list[Any]:
        """Return each step's result, or raise the first fault."""
        left = max(1, round(self.budget.remaining_ms()))
        command = self.exchange.run(self.request(steps, min(left, timeout_ms or left), tab_id))[0]
        if command.tab_id:
            where = {"targetId": command.tab_id, "url": command.url}
            self.where = command.secrets.mask(where) if command.secrets else where
        if isinstance(outcome := command.outcome, Fault):
            raise outcome
        assert outcome is not None
        return [outcome] if len(steps) == 1 else outcome["results"]

    def tab_id(self, body: Body) -> Any:
        """Return the id of the tab that `targetId` names, whole or by its beginning."""
        given = body.get("targetId")
        if not isinstance(given, str) or len(given := given.strip()) >= _WHOLE_TAB_ID:
            return given
        (listed,) = self.run([("list_tabs", {})])
        found = [tab["tabId"] for tab in listed["tabs"] if tab["tabId"].lower().startswith(given.lower())]
        if len(found) > 1:
            raise InvalidArgs("`targetId` begins the ids of several tabs. Give more of it.", field="targetId")
        return found[0] if found else given

    def reply(self, **more: Any) -> Response:
        return Response(to_json({"ok": True, **self.where, **self.effects, **more}))


@attrs.frozen
class _Act:
    """A checked act: its steps, or the acts in it if it is a batch."""

    body: Body
    steps: list[Step]
    inner: list[_Act]

    @property
    def size(self) -> int:
        return sum(1 + act.size for act in self.inner)


def _checked(call: _Call, body: Body, depth: int = 0) -> _Act:
    """Check a whole request, so that a mistake in a batch is found before anything is done."""
    if body.get("kind") != "batch":
        call.request(steps := steps_of(body), body.get("timeoutMs"), body.get("targetId"))
        return _Act(body, steps, [])
    flag(body, "stopOnError")
    actions = objects(body, "actions")
    if depth < _NESTING and len(actions) <= _BATCH_ACTS:
        batch = _Act(body, [], [_checked(call, inner, depth + 1) for inner in actions])
        if batch.size <= _BATCH_ACTS:
            return batch
    raise InvalidArgs(f"A batch takes {_BATCH_ACTS} acts in all, nested {_NESTING} deep.", field="actions")


def _failure(fault: Fault) -> Body:
    return {"ok": False, "error": fault.message, "code": fault.code}


def _let_go(call: _Call, steps: list[Step], tab_id: Any, fault: Fault) -> None:
    """Release the keys or the button of an act that was cut short while it held them. Its reply does not wait."""
    ups = [step for step in steps if step[1].get("cmd") == "up"]
    if ups and fault.details.get("step"):
        request = call.request(ups, tab_id=call.where["targetId"] or tab_id)
        call.exchange.dispatcher.submit(request, Budget(request.timeout_ms), lambda _command, _reply: None)


def _perform(call: _Call, act: _Act, tab_id: Any, timeout_ms: int | None = None) -> Body:
    """Do an act that is no batch, and return its part of the reply."""
    armed = ArmedAnswer.waiting(call.exchange.dispatcher, call.session)

    def note(dialog: Body) -> None:
        answer = armed.get(dialog["tabId"])
        if not (answer and answer.used and answer.given.wait_done(call.budget) and answer.given.result()):
            call.effects |= blocked_by(dialog)

    try:
        results = call.run(act.steps, tab_id, act.body.get("timeoutMs", timeout_ms))
    except Fault as fault:
        if isinstance(fault, DialogOpen):
            note(fault.details["dialog"])
        _let_go(call, act.steps, tab_id, fault)
        raise
    for result in results:
        call.effects |= {key: result[key] for key in ("popups", "download") if key in result}
        if "dialog" in result:
            note(result["dialog"])
    return {"result": results[-1]["value"]} if act.body["kind"] == "evaluate" else {}


def _perform_batch(call: _Call, batch: _Act, tab_id: Any) -> list[Body]:
    """Do a batch's acts, and return a result for each one that was tried."""
    stops, results = flag(batch.body, "stopOnError", default=True), []
    for act in batch.inner:
        ended = False
        try:
            tab = call.tab_id(act.body) or tab_id
            if act.inner:
                inner = _perform_batch(call, act, tab)
                result = next((each for each in inner if not each["ok"]), {"ok": True}) | {"results": inner}
            else:
                patient = stops or act.body["kind"] in ("wait", "evaluate")
                result = {"ok": True} | _perform(call, act, tab, None if patient else _ACT_MS)
        except Fault as fault:
            result = _failure(fault)
            ended = isinstance(fault, OutcomeUnknown) and fault.details.get("reason") != "deadline"
        results.append(result)
        # An act that runs out of time gives up a little before the deadline.
        if ended or (not result["ok"] and call.budget.remaining_ms() <= limits.GIVE_UP_EARLY_MS):
            call.budget.cancel()
        if call.budget.reason or "blockedByDialog" in call.effects or (stops and not result["ok"]):
            break
        # The batch stays on its tab, also if that one closes and another becomes the current one.
        tab_id = tab_id or (None if "targetId" in act.body else call.where["targetId"])
    return results


def act(exchange: Exchange) -> Response:
    call = _Call(exchange, exchange.json())
    whole, tab_id = _checked(call, call.body), call.tab_id(call.body)
    if whole.inner:
        results = _perform_batch(call, whole, tab_id)
        return call.reply(results=results, skipped=len(whole.inner) - len(results))
    try:
        return call.reply(**_perform(call, whole, tab_id))
    except DialogOpen as fault:
        return call.reply(**_failure(fault))


def answer_dialog(exchange: Exchange) -> Response:
    """Answer the open dialog, or else the tab's next one."""
    call = _Call(exchange, exchange.json())
    body, wanted = call.body, call.body.get("dialogId")
    required(body, "accept")
    answer: list[Step] = [("dialog", {"accept": flag(body, "accept"), "promptText": body.get("promptText")})]
    # A popup's dialog blocks its opener too, so the id says whose it is.
    tab_id = str(wanted).rpartition(":")[0] or call.tab_id(body)
    dialog = call.run([("dialog_status", {})], tab_id)[0]["dialog"]
    if wanted is not None and (dialog is None or dialog_id(dialog) != wanted):
        raise NoDialog("The dialog that `dialogId` names is not open.")
    try:
        call.run(answer, tab_id)
    except NoDialog as fault:
        if dialog is not None:
            raise
        tab_id, lasts_ms = fault.details["tabId"], body.get("timeoutMs", limits.MAX_TIMEOUT_MS)
        ArmedAnswer(exchange.dispatcher, tab_id, call.request(answer, tab_id=tab_id), lasts_ms)
    return Response(b'{"ok":true}')


def navigate(exchange: Exchange) -> Response:
    call = _Call(exchange, exchange.json())
    (result,) = call.run([("navigate", {"url": required(call.body, "url")})], call.tab_id(call.body))
    return call.reply(**(blocked_by(result["dialog"]) if "dialog" in result else {}))


def _snapshot_args(query: Body) -> Body:
    """Translate a snapshot's options. One that cannot be honoured is refused."""
    for key, value in query.items():
        if key not in (*_SNAPSHOT_FIELDS, *_SNAPSHOT_FLAGS) and value not in _SNAPSHOT_CHOICES.get(key, ()):
            raise Unsupported(f"A snapshot here cannot take `{key[:40]}={str(value)[:40]}`.", field=key[:40])
    for key in _SNAPSHOT_FLAGS:
        if flag(query, key) and key in ("labels", "urls"):
            raise Unsupported(f"A snapshot here cannot take `{key}=true`.", field=key)
    if type(depth := query.get("depth", 0)) is not int or depth < 0:
        raise InvalidArgs("`depth` must be a whole number from 0.", field="depth")
    return {key: query.get(key) for key in ("selector", "maxChars", "cursor")} | {
        "interactive": flag(query, "interactive", default="mode" in query),
        "maxDepth": depth + 1 if "depth" in query else None,
    }


def snapshot(exchange: Exchange) -> Response:
    call = _Call(exchange, exchange.query)
    try:
        (result,) = call.run([("snapshot", _snapshot_args(call.body))], call.tab_id(call.body))
    except DialogOpen as fault:
        return call.reply(**_failure(fault), **blocked_by(fault.details["dialog"]), format="ai", snapshot="", refs={})
    refs: Body = {}
    seen: Counter[tuple[str, str]] = Counter()
    lines = []
    for line in paced(lines_of(result["tree"])):
        for role, quoted, ref in _CONTROL.findall(line):
            name = orjson.loads(quoted or '""')
            refs[ref] = {"role": role, "name": name, "nth": seen[role, name]}
            seen[role, name] += 1
        lines.append(re.sub(r"@(e\d+)", r"[ref=\1]", line))
    more = {"cursor": result["cursor"]} if result["cursor"] else {}
    return call.reply(format="ai", snapshot="\n".join(lines), truncated=result["truncated"], refs=refs, **more)


def _tab(info: Body) -> Body:
    return {"targetId": info["tabId"], "title": info["title"], "url": info["url"]}


def tabs(exchange: Exchange) -> Response:
    (result,) = _Call(exchange, {}).run([("list_tabs", {})])
    return Response(orjson.dumps({"running": True, "tabs": list(map(_tab, result["tabs"]))}))


def open_tab(exchange: Exchange) -> Response:
    call = _Call(exchange, exchange.json())
    (result,) = call.run([("navigate", {"url": required(call.body, "url"), "newTab": True})])
    return Response(orjson.dumps(_tab(result)))


ROUTES: dict[str, Route] = {
    "POST /act": act,
    "POST /hooks/dialog": answer_dialog,
    "POST /navigate": navigate,
    "GET /snapshot": snapshot,
    "GET /tabs": tabs,
    "POST /tabs/open": open_tab,
}


def refusal(fault: Fault) -> bytes:
    return to_json({"error": fault.message, "code": fault.code, "details": fault.details})
