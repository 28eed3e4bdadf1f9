"""The private connection on which a caller's script runs. It never passes through Playwright.

It is a socket of its own only on a plain endpoint: a Chrome whose debugging port serves `/json/version` over `ws://`
and `http://`, as a local one does. Everywhere else it is only a CDP session on the shared link, with its own pending
replies: the pipe is the only way into a managed Chrome, a second socket would start another hosted browser or ask the
user for approval again, and the extension has one socket. There, a large message of another session can delay a
script's reply, though not the answer at its deadline.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ....protocol.budget import Budget, Interrupted
from ....protocol.faults import ElementMissing, EvaluationFailed
from ..interface import CannotAttach, DocumentGone, Evaluator, Frame
from .cdp import CdpError, CdpSession, Params
from .frames import chrome

# Attaching gets half of the time left, within these bounds, so that the fallback has time to run. Below the lower
# bound a busy machine is the likelier cause of a delay, and would slow the fallback too.
_ATTACH_MS = 2000
_LEAST_ATTACH_MS = 300
# Where the script's value is in Chrome's result.
_VALUE = ("result", "value", "value")


class ChromeEvaluator(Evaluator):
    """One tab's private connection. It stays open between evaluates, which makes one take 0.3 ms instead of 2."""

    def __init__(self, connect: Callable[[Budget], CdpSession]) -> None:
        self._connect = connect
        self._browser: CdpSession | None = None
        self._targets: dict[str, CdpSession] = {}

    def _session(self, target_id: str, budget: Budget) -> CdpSession:
        session = self._targets.get(target_id)
        if session is not None and not session.ended.done:
            return session
        attaching = budget.within(min(_ATTACH_MS, max(_LEAST_ATTACH_MS, budget.remaining_ms() / 2)))
        try:
            if self._browser is None or self._browser.ended.done:
                self._browser = self._connect(attaching)
            session = self._browser.attach(target_id, attaching)
        except (CdpError, ConnectionError, Interrupted) as error:
            budget.check()
            raise CannotAttach(str(error)) from None
        self._targets = {key: other for key, other in self._targets.items() if not other.ended.done}
        self._targets[target_id] = session
        return session

    def run(self, function: str, frame: Frame, node_id: int | None, budget: Budget) -> Any:
        session = self._session(chrome(frame).root.id, budget)
        params: Params = {"awaitPromise": True, "returnByValue": True, "userGesture": False}
        try:
            if node_id is None:
                reply = session.call("Runtime.evaluate", params | {"expression": f"({function})()"}, budget, _VALUE)
            else:
                reply = _call_on_node(session, params | {"functionDeclaration": function}, node_id, budget)
        except DocumentGone:
            raise
        except CdpError as error:
            raise EvaluationFailed(f"The script did not finish: {error}.") from None
        if problem := reply.get("exceptionDetails"):
            # The runner catches what the code throws, so this is code that does not compile.
            raise EvaluationFailed(problem.get("exception", {}).get("description", problem["text"]).split("\n")[0])
        return reply["result"].get("value")

    def close(self) -> None:
        if self._browser is not None:
            self._browser.detach()


def _call_on_node(session: CdpSession, params: Params, node_id: int, budget: Budget) -> Any:
    try:
        handle = {"objectId": session.call("DOM.resolveNode", {"backendNodeId": node_id}, budget)["object"]["objectId"]}
    except (CdpError, KeyError):
        raise ElementMissing(f"No node of this page has the id {node_id}. Take a new snapshot.") from None
    try:
        return session.call("Runtime.callFunctionOn", params | handle | {"arguments": [handle]}, budget, _VALUE)
    finally:
        session.send("Runtime.releaseObject", handle)
