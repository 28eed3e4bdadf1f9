"""The actor that owns a tab's private connection. Killing it is how an evaluate is abandoned."""

from __future__ import annotations

from typing import Any

import attrs

from ...protocol.budget import Budget
from ..core.actor import Actor, Child, Message, Question
from ..drivers.interface import Evaluator, Frame


@attrs.frozen
class RunScript(Question[Any]):
    function: str
    frame: Frame
    node_id: int | None
    budget: Budget


class EvaluateActor(Actor):
    def __init__(self, me: Child, evaluator: Evaluator) -> None:
        super().__init__(me)
        self._evaluator = evaluator

    def receive(self, message: Message) -> None:
        if not isinstance(message, RunScript):
            return super().receive(message)
        try:
            message.reply.set(self._evaluator.run(message.function, message.frame, message.node_id, message.budget))
        except Exception as error:
            message.reply.fail(error)
        return None

    def clean_up(self) -> None:
        self._evaluator.close()
