"""The action `evaluate`. It runs on the private connection where that can reach the target, else in Playwright."""

from __future__ import annotations

import logging
import secrets
from typing import Any, Literal

import orjson

from ....protocol import limits
from ....protocol.budget import Budget
from ....protocol.catalogue.read import Evaluate, Evaluated
from ....protocol.faults import ElementMissing, EvaluationFailed, ResultTooLarge
from ...drivers.interface import CannotAttach, DocumentGone, Frame, TabEvent
from ...page_script import calls
from ...page_script.caller_code import Script, compile_script
from ...session.context import on_page
from ...tab.context import TabContext
from ...tab.evaluate_actor import RunByLibrary, RunOnConnection, RunScript
from ...tab.ladder import CallerScript

log = logging.getLogger("tabwarden.evaluate")

# With less time than this, a page that is merely busy could use it all, and have its own script stopped for ours.
_SHORT_MS = 3000
_STOPPED = (
    "A script that still runs is stopped: the page may be half changed, and asynchronous work that it began may go on."
)
_RUNS_ON = "This browser cannot stop it: the page may be half changed, and the script runs on until `navigate`."


@on_page(Evaluate)
def evaluate(page: TabContext, args: Evaluate) -> Evaluated:
    # The value may depend on the dialog's answer.
    page.stays_through.add(TabEvent.DIALOG)
    has_element = args.selector is not None or args.backend_dom_node_id is not None
    script = compile_script(args.code, with_element=has_element, budget=page.budget, args=args.args)
    frame, ref, node_id = page.frame, None, args.backend_dom_node_id
    if args.selector is not None:
        pinned = page.read(args.selector, calls.pin)
        frame, ref, node_id = page.locate(args.selector)[0], pinned["number"], pinned.get("nodeId")
    value, engine = run_script(page, script, frame, ref, node_id, page.budget)
    return {"value": value, "engine": engine}


def run_script(
    page: TabContext, script: Script, frame: Frame, ref: int | None, node_id: int | None, budget: Budget
) -> tuple[Any, Literal["cdp", "bidi", "playwright"]]:
    """Run it once. The fallback is taken only while it is certain that the code has not been sent."""
    engine = page.state.env.settings.engine
    # Noting the newest timer also proves that the page is answering as the script begins.
    careful = script.schedules or page.state.recovery.watched or budget.remaining_ms() < _SHORT_MS
    mark = page.look(calls.timer_mark()) if careful and frame is page.frame else None
    if careful and mark is None:
        mark = page.call(frame, calls.timer_mark(), budget=budget)
    if (watched := page.state.recovery.watched) and watched.script.spins and page.tab.stops_scripts:
        script = script.in_own_task()
    running = CallerScript(script, frame, mark)
    if engine != "playwright":
        needs_node = ref is not None or frame.parent is not None
        if needs_node and node_id is None and (node_id := page.tab.node_id(frame, ref or 0, budget)) and ref:
            page.tab.post_call(frame, calls.note_node_ids([(ref, node_id)]))
        reason = "no_node_id"
        if node_id is not None or not needs_node:
            try:
                return _run(page, RunOnConnection(running, budget, node_id)), page.tab.engine
            except CannotAttach:
                reason = "attach_failed"
        if engine == "cdp":
            raise EvaluationFailed(
                f"CDP cannot reach the target ({reason}), and `engine` allows no fallback. Nothing ran."
            )
        log.info("evaluate falls back to Playwright: %s", reason)
        page.state.env.metrics.fallbacks.labels(reason).inc()
    return _run(page, RunByLibrary(running, budget, _offer(page, frame, ref, node_id, budget))), "playwright"


def _offer(page: TabContext, frame: Frame, ref: int | None, node_id: int | None, budget: Budget) -> str | None:
    if ref is None and node_id is not None:
        (ref,) = page.numbered(frame, lambda numbering: page.tab.refs_for(frame, [node_id], numbering, budget))
        if ref is None and frame.parent is None:
            raise ElementMissing(f"No element of this page has the id {node_id}. Take a new snapshot.")
    if ref is None and frame.parent is None:
        return None
    key = secrets.token_hex(8)
    page.call(frame, calls.offer(ref, key), budget=budget)
    return key


def _run(page: TabContext, message: RunScript) -> Any:
    page.job.command.note = _STOPPED if page.tab.stops_scripts else _RUNS_ON
    try:
        outcome = page.run_script(message)
    except DocumentGone:
        raise EvaluationFailed("The page navigated before the script had finished, so it has no value.") from None
    page.job.command.note = ""
    return _value_of(outcome)


def _value_of(outcome: Any) -> Any:
    if not isinstance(outcome, dict):
        raise EvaluationFailed("The script ran, but the page has changed promises so that its value was lost.")
    if "tooLarge" in outcome:
        raise ResultTooLarge(f"The value is over {limits.RESULT_BYTES} bytes. Return less.", limit=limits.RESULT_BYTES)
    if "error" in outcome:
        raise EvaluationFailed(outcome["error"][:4000])
    if "thrown" in outcome:
        raise EvaluationFailed(f"The script threw {orjson.dumps(outcome['thrown']).decode()[:4000]}")
    return outcome.get("value")
