"""The EvaluateActor runs callers' scripts for one tab, on a private connection that it owns.

It never gives a script up by itself. When a script's budget ends, its supervisor, the TabActor, kills it. That closes
the connection, and its exit is what starts the tab's recovery.

The connection is a socket of its own only on a plain local endpoint. On a managed Chrome's pipe, a hosted link or
the extension it is a CDP session of its own, with its own pending replies. Firefox allows only the one connection.
"""

from __future__ import annotations

from typing import Any

import attrs

from ...protocol.budget import Budget, Interrupted
from ..core.actor import Actor, Child, Message, Question
from ..drivers.interface import TabDriver
from .ladder import CallerScript


@attrs.frozen
class RunScript(Question[Any]):
    """A request to run a caller's script. A job sends it to its TabActor, which passes it on and supervises it."""

    script: CallerScript
    budget: Budget


@attrs.frozen
class RunOnConnection(RunScript):
    """A script for the private connection, with the browser's id of its element if it has one."""

    node_id: int | None


@attrs.frozen
class RunByLibrary(RunScript):
    """A script for the fallback. `key` names the event with which the page script has offered its element."""

    key: str | None


@attrs.frozen
class SendRawCommand(RunScript):
    """A command of the `cdp` action. Any of those may run script, so it is supervised like one."""

    method: str
    params: dict[str, Any]
    borrowed: bool


class EvaluateActor(Actor):
    """The actor that waits for a caller's script, so that killing it is how the script is abandoned."""

    def __init__(self, me: Child, tab: TabDriver) -> None:
        super().__init__(me)
        self._tab = tab
        self._connection = tab.evaluator()

    def receive(self, message: Message) -> None:
        if not isinstance(message, RunScript):
            return super().receive(message)
        try:
            message.reply.set(self._run(message))
        except Exception as error:
            # After the budget's end, an error may be only the tidying up, and says nothing about the script.
            if not message.budget.reason:
                message.reply.fail(error)
                if isinstance(error, Interrupted):
                    # The link was lost under the script, which may still be running.
                    self.me.stop()
        return None

    def _run(self, message: RunScript) -> Any:
        function, frame, budget = message.script.script.function, message.script.frame, message.budget
        match message:
            case RunOnConnection(node_id=node_id):
                return self._connection.run(function, frame, node_id, budget)
            case RunByLibrary(key=key):
                return self._tab.evaluate_by_library(function, frame, key, budget)
            case SendRawCommand(method=method, params=params, borrowed=borrowed):
                return self._tab.capabilities.raw(method, params, budget, borrowed=borrowed)
        return super().receive(message)

    def clean_up(self) -> None:
        self._connection.close()
