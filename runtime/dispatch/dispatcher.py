"""The Dispatcher: the one door to the actors. Every way in hands it requests, on the hub.

This is where a deadline is enforced. One timer for each request cancels its Budget, which answers the command and
ends every wait that is made for it, whatever state the actors are in.
"""

from __future__ import annotations

import contextlib
import itertools
import logging
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import gevent
import gevent.pool
import orjson

from ...actors.actions.person import Attend
from ...actors.browser.messages import BrowserView
from ...actors.core.actor import CLEANUP_MS, as_fault
from ...actors.core.future import Future
from ...actors.core.pacing import pause, to_json
from ...actors.drivers.chrome.connect.endpoint import EndpointConnector
from ...actors.drivers.chrome.connect.extension import ExtensionConnector
from ...actors.drivers.chrome.connect.managed import ManagedConnector
from ...actors.drivers.chrome.connect.shell import ShellConnector
from ...actors.drivers.firefox.browser import FirefoxConnector
from ...actors.drivers.interface import Connector
from ...actors.drivers.remote_daemon import RemoteDaemonConnector
from ...actors.services.environment import Environment
from ...actors.services.metrics import Metrics
from ...actors.services.vault import SecretSource, Vault
from ...actors.supervisor import ReplaceBrowser, ShutdownAll, Submit, Supervisor, Survey, SurveyTitles
from ...protocol import limits
from ...protocol.budget import Budget, Interrupted, Reason
from ...protocol.catalogue.read import Evaluate
from ...protocol.catalogue.sessions import CloseSession
from ...protocol.command import Command, Outcome
from ...protocol.controls import Control
from ...protocol.faults import Busy, EvaluateDisabled, Fault, OutcomeUnknown, ResultTooLarge
from ...protocol.large import Pause, decode_texts, is_large, no_pause
from ...protocol.request import Request
from ...protocol.settings import MANAGED, Settings
from ...protocol.wire import well_formed
from .trace import Trace

log = logging.getLogger("tabwarden.commands")

_START_MS = 90_000
_SHUTDOWN_MS = 15_000


def _connector(env: Environment, name: str, spec: str) -> Connector:
    if spec.startswith("node:"):
        return RemoteDaemonConnector(env, spec.removeprefix("node:"))
    if spec == "extension":
        return ExtensionConnector(env)
    if spec == "shell":
        return ShellConnector(env, name)
    if spec == "firefox":
        return FirefoxConnector(env, name)
    if spec == MANAGED:
        return ManagedConnector(env, name)
    return EndpointConnector(env, spec, env.settings.endpoint_headers.get(name, {}))


def encode_reply(command: Command) -> bytes:
    try:
        reply = to_json(command.to_wire())
    except TypeError:
        # What came through Playwright has not been through our CDP parser.
        wire = well_formed(decode_texts(command.to_wire(), pause))
        command.outcome = Fault.from_wire(wire["error"]) if "error" in wire else wire["result"]
        reply = to_json(wire)
    if len(reply) <= limits.RESULT_BYTES:
        return reply
    command.outcome = ResultTooLarge(
        f"The action ran, but its result is over {limits.RESULT_BYTES} bytes. Ask for less.",
        limit=limits.RESULT_BYTES,
    )
    return orjson.dumps(command.to_wire())


class Dispatcher:
    """Takes each request, starts its deadline, hands it to the Supervisor, and delivers its one answer."""

    def __init__(self, settings: Settings, secrets: SecretSource) -> None:
        self._trace = Trace(settings.trace) if settings.trace else None
        self.env = Environment(settings, Path(__file__).parents[1] / "extension", Vault(secrets))
        self._loop = gevent.get_hub().loop
        self._connectors: dict[str, tuple[Connector, Future[None]]] = {
            name: (_connector(self.env, name, spec), Future()) for name, spec in settings.browsers.items()
        }
        # The unanswered commands in order of arrival, each with a number. Their ids are the callers', and may repeat.
        self.in_flight: dict[Command, int] = {}
        self._numbers = itertools.count(1)
        # What is to be stopped after the browsers, such as the server that an embedded runtime has started.
        self.on_close = contextlib.ExitStack()
        # Large answers are masked and encoded in slices, each in a greenlet.
        self._delivering = gevent.pool.Group()
        self._closed = False
        self.supervisor = Supervisor.spawn(lambda _: None, self.env, self._connectors)

    def wait_ready(self) -> None:
        """Wait for the browsers. It raises if a managed one cannot start; one that is not ours may still come."""
        budget = Budget(_START_MS)
        for connector, first_start in self._connectors.values():
            if connector.lazy:
                continue
            if connector.managed:
                first_start.wait(budget)
            else:
                first_start.wait_done(budget.within(CLEANUP_MS))

    def submit(self, request: Request, budget: Budget, on_answer: Callable[[Command, bytes], object]) -> None:
        """Start a request. `on_answer` is called exactly once, with the reply as JSON, and must not block."""
        command = Command(request, budget)
        # The one timer of a request. It answers on time whatever state the actors are in.
        timer = self._loop.timer(budget.remaining_ms() / 1000)

        def finish(_command: Command) -> None:
            timer.close()
            del self.in_flight[command]
            if is_large(command.to_wire()):
                self._delivering.spawn(deliver, pause)
            else:
                deliver(no_pause)

        def deliver(pause: Pause) -> None:
            try:
                command.mask_outcome(pause)
                reply = encode_reply(command)
            except Exception as error:
                command.outcome = as_fault(error)
                reply = encode_reply(command)
            on_answer(command, reply)
            self._record(command)

        timer.start(budget.cancel, Reason.DEADLINE, update=True)
        budget.timed = True
        self.in_flight[command] = next(self._numbers)
        command.when_answered(finish)
        if self._closed:
            budget.cancel(Reason.SESSION_CLOSED)
        try:
            self._check(request)
        except Fault as fault:
            command.answer(fault)
        if command.outcome is None:
            self.supervisor.tell(Submit(command))

    def _check(self, request: Request) -> None:
        """Refuse what the settings forbid, before any step of the request runs."""
        settings = self.env.settings
        if request.options and request.options.runs_script and not settings.evaluate_enabled:
            raise EvaluateDisabled("`options` would run script, and `evaluate_enabled` is off.")
        for action in request.action.steps_taken():
            if action.runs_script and not settings.evaluate_enabled:
                raise EvaluateDisabled(f"`{action.action}` would run script, and `evaluate_enabled` is off.")
            if (url := action.url_opened) is not None:
                self.env.check_url(url)

    def _record(self, command: Command) -> None:
        metrics, request, outcome = self.env.metrics, command.request, command.outcome
        code = outcome.code if isinstance(outcome, Fault) else "ok"
        elapsed_ms = command.elapsed_ms
        metrics.commands[request.action.action, code] += 1
        if isinstance(outcome, Busy):
            metrics.busy.labels(outcome.details["limit"]).inc()
        if isinstance(request.action, Evaluate):
            metrics.evaluate_seconds.observe(elapsed_ms / 1000)
            if isinstance(outcome, Fault) and outcome.details.get("reason") == Reason.DEADLINE:
                metrics.evaluate_timeouts.inc()
        self.env.timelines.record(command)
        if self._trace is not None:
            self._trace.add(command)
        if log.isEnabledFor(logging.INFO):
            # No arguments, results or messages: they hold what pages and users wrote.
            facts: dict[str, Any] = {
                "session": request.session,
                "command_id": command.id,
                "action": request.action.action,
                "outcome": code,
                "duration_ms": round(elapsed_ms, 1),
            }
            log.info(" ".join(f"{key}=%r" for key in facts), *facts.values(), extra=facts)

    def extension_connector(self, *, as_chrome: bool) -> ExtensionConnector | None:
        """Return the connector that waits for the extension. With `as_chrome`, a new one may take over that name."""
        found = next((each for each, _ in self._connectors.values() if isinstance(each, ExtensionConnector)), None)
        if found is None and as_chrome:
            found = ExtensionConnector(self.env)
            self._connectors["chrome"] = found, Future()
            self.supervisor.tell(ReplaceBrowser("chrome", found, MANAGED))
        return found

    def attend(self, session: str, control: Control, budget: Budget) -> Mapping[str, Any]:
        """Carry out a person's request from the live view, and wait for it. It is no command, and leaves no record."""
        try:
            return self.supervisor.ask(Attend(session, control, budget), budget)
        except Interrupted as interruption:
            raise OutcomeUnknown("The browser does not answer.", reason=interruption.reason, started=True) from None

    def survey(self) -> list[BrowserView]:
        return self.supervisor.ask(Survey(), Budget(CLEANUP_MS))

    def titles(self, budget: Budget) -> dict[str, str]:
        """Return each tab's title by its id, as far as the browsers tell them in time."""
        asked = [question.reply for question in self.supervisor.ask(SurveyTitles(budget), Budget(CLEANUP_MS))]
        answers = [reply.result() for reply in asked if reply.wait_done(budget) and not reply.error]
        return {tab_id: title for answer in answers for tab_id, title in answer.items()}

    def metrics(self) -> Metrics:
        """Return the metrics, with their gauges brought up to date."""
        metrics = self.env.metrics
        depths, counts = Counter({"supervisor": self.supervisor.mailbox_depth}), Counter(["supervisor"])
        for view in self.survey():
            for kind, depth in view.mailboxes:
                depths[kind] += depth
                counts[kind] += 1
        for kind in ("supervisor", "browser", "session", "tab"):
            metrics.mailbox_depth.labels(kind).set(depths[kind])
            metrics.actors.labels(kind).set(counts[kind])
        return metrics

    def close_session(self, session: str) -> Outcome | None:
        """Close a session, and return the outcome. It waits, because a browser admits few such commands at once."""
        request, answered = Request(session, CloseSession()), Future[Command]()
        self.submit(request, Budget(request.timeout_ms), lambda command, _reply: answered.set(command))
        return answered.get().outcome

    def close_browsers(self) -> None:
        """End the browsers. Pending commands are answered, and so is every later one."""
        self._closed = True
        for command in tuple(self.in_flight):
            command.budget.cancel(Reason.SESSION_CLOSED)
        self._delivering.join()
        if not self.supervisor.exited.done:
            self.supervisor.ask(ShutdownAll(Budget(_SHUTDOWN_MS)), Budget(_SHUTDOWN_MS + 2 * CLEANUP_MS))

    def close(self) -> None:
        try:
            with self.on_close:
                self.close_browsers()
        finally:
            if self._trace is not None:
                self._trace.close()
