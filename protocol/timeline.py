"""The steps of a session's timeline: what it did, to what, and how that ended.

They are short, and masked as the trace is. `runtime/server/live_view/page/timeline.js` draws them, in the live
view and in a recording.
"""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

from .catalogue import Action
from .catalogue.batch import Batch
from .command import Command
from .faults import Fault
from .masking import Masker, for_record
from .shorten import Shortener

# What a step keeps of its arguments, and as much of its result.
_ROOM, _LONGEST, _MEMBERS = 500, 200, 12


class StepFault(TypedDict):
    """Why a step failed."""

    code: str
    message: str


class Step(TypedDict):
    """One action, or with `note` something that happened to the session. `time` is its end, in seconds since 1970."""

    time: float
    action: NotRequired[str]
    target: NotRequired[str]
    args: NotRequired[dict[str, Any]]
    result: NotRequired[dict[str, Any]]
    error: NotRequired[StepFault]
    # The time of a whole batch is on its last step.
    elapsedMs: NotRequired[int]
    note: NotRequired[str]


def target_of(action: Action, result: Mapping[str, Any], secrets: Masker) -> str:
    """Name what an action is done to: the element as its result describes it, or else its selector or its URL."""
    element = result.get("element") or result.get("hit")
    if isinstance(element, Mapping) and element.get("name"):
        return secrets.mask_start(f"{element.get('role', '')} “{element['name']}”", _LONGEST)
    return secrets.mask_start(getattr(action, "selector", None) or action.url_opened or "", _LONGEST)


def steps_of(command: Command) -> list[Step]:
    """Return the steps of an answered command: one, or one for each action that a batch came to."""
    action, outcome, secrets = command.request.action, command.outcome, command.secrets or Masker()
    assert outcome is not None
    outcomes: list[Mapping[str, Any] | Fault] = [outcome]
    if isinstance(action, Batch):
        outcomes = [*outcome.details.get("results", []), outcome] if isinstance(outcome, Fault) else outcome["results"]
    steps = [step_of(*each, secrets) for each in zip(action.steps_taken(), outcomes, strict=False)]
    steps[-1]["elapsedMs"] = round(command.elapsed_ms)
    return steps


def step_of(action: Action, outcome: Mapping[str, Any] | Fault, secrets: Masker, scale: int = 1) -> Step:
    """Return one action's step. It keeps `scale` times as much as the live view does."""

    def short(value: Any) -> Any:
        return Shortener(_ROOM * scale, _LONGEST * scale, _MEMBERS * scale, secrets.mask_start).copy(value)

    args, shown = for_record(action, outcome)
    step: Step = {"time": time.time(), "action": action.action, "target": target_of(action, shown, secrets)}
    step["args"] = short({key: value for key, value in args.items() if value is not False and value != []})
    if isinstance(outcome, Fault):
        step["error"] = {"code": outcome.code, "message": secrets.mask_start(outcome.message, _ROOM * scale)}
    else:
        # A picture's bytes say nothing as text.
        step["result"] = short({key: value for key, value in shown.items() if key != "data"})
    return step
