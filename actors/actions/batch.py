"""The action `batch`, which performs several actions under one deadline."""

from __future__ import annotations

from typing import Any

from ...protocol.catalogue.batch import Batch, Batched
from ...protocol.faults import Fault
from ..session.context import SessionContext, in_session


@in_session(Batch)
def batch(session: SessionContext, args: Batch) -> Batched:
    results: list[Any] = []
    # What `outcome_unknown` reports too, whoever raises it.
    progress = session.command.context
    for index, action in enumerate(args.steps_taken()):
        progress.clear()
        progress.update(step=index, results=results)
        try:
            results.append(session.perform(action))
        except Fault as fault:
            message = f"Step {index} (`{action.action}`) failed, and the steps before it are done. {fault.message}"
            raise type(fault)(message, **fault.details | progress) from None
    return {"results": results}
