"""Several actions as one command."""

import functools
from typing import Any, TypedDict

import attrs

from .. import limits
from ..faults import InvalidArgs
from ..wire import doc
from .base import CATALOGUE, Action, Lane, Returns, TabAction, parse_action
from .marks import Offer
from .sessions import AskHuman


@attrs.frozen
class Step:
    """One step of a batch: an action and its arguments."""

    action: str = attrs.field(metadata=doc("The action's name."))
    args: dict[str, Any] | None = attrs.field(default=None, repr=False, metadata=doc("Its arguments."))


class Batched(TypedDict):
    """The result of `batch`: each step's result, in order."""

    results: list[Any]


@attrs.frozen(slots=False)
class Batch(Action, Returns[Batched]):
    """Run actions in order under one deadline. The first fault stops it, and its `details` have the results so far."""

    action = "batch"
    offer = Offer.USUAL
    for_less = "Every step that is shown has run. To see the rest, send the steps that read one at a time."
    steps: list[Step] = attrs.field(metadata=doc("The actions, which are all checked before the first runs."))

    def __attrs_post_init__(self) -> None:
        if not 0 < len(self.steps) <= limits.BATCH_STEPS:
            raise ValueError(f"`steps` must have 1 to {limits.BATCH_STEPS} steps, not {len(self.steps)}")

    @functools.cached_property
    def _actions(self) -> list[Action]:
        actions = []
        for index, step in enumerate(self.steps):
            path, cls = f"args.steps[{index}].", CATALOGUE.get(step.action)
            if cls and not can_be_step(cls):
                raise InvalidArgs(f"`{path}action` {step.action} cannot be part of a batch.", field=f"{path}action")
            actions.append(parse_action(step.action, step.args, path))
        return actions

    def steps_taken(self) -> list[Action]:
        return self._actions


def can_be_step(action: type[Action]) -> bool:
    return action not in (Batch, AskHuman) and (action.lane is Lane.QUEUE or issubclass(action, TabAction))
