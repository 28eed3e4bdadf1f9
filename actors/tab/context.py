"""The TabContext: what an action on a page works with, and the checks around every such action.

A SessionActor sends a Job to a TabActor, which runs it in a worker with a new TabContext. Only one job runs at a
time, apart from the answers to dialogs, so an action may change its tab's state freely.
"""

from __future__ import annotations

import enum
import math
from collections.abc import Callable, Mapping
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import attrs
import gevent

from ...protocol import faults, limits
from ...protocol.budget import Budget, Interrupted, Reason
from ...protocol.catalogue import Lane
from ...protocol.catalogue.results import DialogInfo, Effects
from ...protocol.command import Command
from ...protocol.faults import Fault
from ...protocol.recording import REF
from ..core.actor import Child, Question
from ..core.future import sleep
from ..drivers.interface import DocumentGone, Frame, TabDriver, TabEvent
from ..page_script import calls
from ..page_script.call import PageCall
from ..page_script.calls import Target
from .evaluate_actor import RunScript
from .recovery import Event
from .state import TabState, tab_missing

T = TypeVar("T")
P = ParamSpec("P")

# A document that streams for ever must not hold up every command.
_PARSING_MS = 3000
_POPUP_MS = 1000
_ATTEMPT_MS = 100
_BLOCKED_MS = 250
_URL_CHARS = 200


class Needs(enum.Enum):
    """What must be true of a tab before an action begins."""

    DOCUMENT = "it answers, and a navigation that is under way has brought its document"
    ANSWERS = "no dialog is open, and it is neither crashed nor unresponsive"
    NOTHING = "it is open"


class NotYet(Exception):
    """A fault that the page may still put right."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


def ref_number(ref: str) -> int:
    return int(ref.removeprefix("@e"))


def was_not_received(error: Exception) -> bool:
    return isinstance(error, Fault) and error.details.get("reason") == "not_received"


@attrs.frozen(eq=False)
class Job(Question[Mapping[str, Any]]):
    """One action's work on one tab. It is answered with the action's result."""

    command: Command
    work: Callable[[TabContext], Mapping[str, Any]]
    needs: Needs

    @property
    def urgent(self) -> bool:
        return self.command.request.action.lane is Lane.PRIORITY


class TabContext:
    """One running job. Its budget also ends when a dialog opens, or the tab crashes or closes."""

    def __init__(self, actor: Child, state: TabState, job: Job) -> None:
        self._actor = actor
        self.state = state
        self.job = job
        self.tab: TabDriver = state.driver
        self.budget = job.command.budget.fork()
        self.effects: Effects = {}
        self.stays_through: set[TabEvent] = set()
        # How long the action had waited when its command ended, if a busy page may be why.
        self.cut_short_ms: float | None = None
        self._left_script = False
        self._popups: list[TabDriver] = []

    # Around the action

    def run(self) -> None:
        job, began = self.job, self.budget.clock()
        self.tab.listeners.append(self._on_event)
        self.tab.jobs += 1
        try:
            self._prepare()
            job.command.start()
            if not job.urgent:
                self.state.recovery.note(Event.ACTION_BEGAN)
            job.reply.set(self._with_effects(job.work(self)))
        except Exception as error:
            if not job.urgent and self.budget.reason in (Reason.DEADLINE, Reason.CANCELLED, Reason.SESSION_CLOSED):
                self.tab.capabilities.drop_raw()
                # After a script, it is the EvaluateActor's exit that starts the recovery.
                self.cut_short_ms = None if self._left_script else (self.budget.clock() - began) * 1000
            self.state.ignores_input |= was_not_received(error)
            job.reply.fail(self._explain(error))
        finally:
            self.tab.jobs -= 1
            self.tab.listeners.remove(self._on_event)

    def _prepare(self) -> None:
        tab = self.tab
        if tab.closed:
            raise tab_missing(self.tab.id)
        tab.keep_awake()
        if self.job.needs is Needs.NOTHING:
            return
        self.state.recovery.check_watched()
        if tab.crashed:
            raise faults.TabCrashed("The tab has crashed. `navigate` gives it a new page.", tabId=tab.id)
        if self.state.recovery.unresponsive:
            raise faults.TabUnresponsive(
                "The page does not answer. Wait for it, or use `navigate` to replace it, or `close_tab`.",
                tabId=tab.id,
            )
        if tab.dialog:
            raise self._dialog_open()
        if dialog := self._blocking_dialog():
            self.effects["dialog"] = dialog
            raise self._dialog_open()
        if self.job.needs is Needs.DOCUMENT:
            if self.state.restoring:
                self.state.restoring.wait(self.budget)
            self.settle(tab.main, self.budget)
            self.effects = {}
        for frame in tab.frames.values():
            self.state.check_place(frame)

    def _blocking_dialog(self) -> DialogInfo | None:
        """Find a dialog of another tab that blocks this one too, as a popup's does in its opener's process."""

        def first() -> DialogInfo | None:
            return next((tab.dialog for tab in self.tab.siblings() if tab.dialog), None)

        return first() if first() and not self.state.recovery.answers(self.tab.main, _BLOCKED_MS) else None

    def _stop_if_blocked(self) -> None:
        if dialog := self._blocking_dialog():
            self._on_event(TabEvent.DIALOG, dialog)

    def _dialog_open(self) -> Fault:
        dialog = self.tab.dialog or self.effects.get("dialog")
        kind = dialog["type"] if dialog else "page"
        if dialog and dialog["tabId"] != self.tab.id:
            message = f"The page is blocked by the {kind} dialog of the tab {dialog['tabId']}. Answer it with `dialog`."
            return faults.DialogOpen(message, dialog=dialog)
        return faults.DialogOpen(f"The page is blocked by its {kind} dialog. Answer it with `dialog`.", dialog=dialog)

    def _explain(self, error: Exception) -> Exception:
        reason = self.budget.reason
        if isinstance(error, NotYet):
            error = error.fault
        if reason in (Reason.TAB_CRASHED, Reason.BROWSER_DISCONNECTED):
            return Interrupted(reason)
        if reason is Reason.TAB_CLOSED:
            return tab_missing(self.tab.id)
        if isinstance(error, Interrupted):
            return self._dialog_open() if error.reason is Reason.DIALOG else error
        return error

    def _on_event(self, event: TabEvent, detail: Any) -> None:
        ends = None
        if event is TabEvent.DIALOG:
            self.effects["dialog"], ends = detail, Reason.DIALOG
        elif event is TabEvent.DIALOG_CLOSED:
            self.effects.pop("dialog", None)
        elif event is TabEvent.SIBLING_DIALOG:
            gevent.spawn(self._stop_if_blocked)
        elif event is TabEvent.POPUP:
            self._popups.append(detail)
        elif event is TabEvent.DOWNLOAD:
            self.effects["download"] = {"url": detail.url, "filename": detail.filename}
        elif event is TabEvent.FILE_CHOOSER:
            self.effects["fileChooser"] = {"multiple": detail, "hint": "Use `upload` on this element to give it files."}
        elif event is TabEvent.CRASHED:
            ends = Reason.TAB_CRASHED
        elif event is TabEvent.CLOSED:
            self.effects["tabClosed"], ends = True, detail or Reason.TAB_CLOSED
        elif detail is self.tab.main and event is TabEvent.NOT_NAVIGATING:
            self.effects.pop("navigation", None)
        elif detail is self.tab.main:
            self.effects["navigation"] = {"tabId": self.tab.id, "url": detail.navigating or detail.url}
        if ends and event not in self.stays_through:
            self.budget.cancel(ends)

    def _with_effects(self, result: Mapping[str, Any]) -> Mapping[str, Any]:
        command = self.job.command
        command.tab_id, command.url = self.tab.id, self.tab.main.navigating or self.tab.main.url
        if self.tab.expects_popup:
            self.tab.until(lambda: not self.tab.expects_popup, self.budget.less(50).within(_POPUP_MS))
            self.tab.expects_popup = False
        if self._popups:
            self.effects["popups"] = [
                {"tabId": tab.id, "url": tab.main.navigating or tab.main.url} for tab in self._popups
            ]
        if self.tab.denied:
            self.effects["denied"], self.tab.denied = sorted(self.tab.denied), set()
        if misses := self.state.ledgers.conditions.take_misses():
            self.effects["notInHar"] = misses
        if report := self.state.recovery.take_report():
            self.effects["recovery"] = report
        return {**result, **self.effects} if self.effects else result

    # For the action

    @property
    def frame(self) -> Frame:
        """The selected frame."""
        selected = self.state.selected
        if selected is not None and self.tab.frames.get(selected.id) is not selected:
            raise faults.FrameMissing("The selected frame is gone. Select another with `frame`, or `main`.")
        return selected or self.tab.main

    def short_url(self, url: str) -> str:
        """Return the start of a URL, for a message. It is masked first: a secret that is cut would not be found."""
        return self.state.ledgers.secrets.mask_start(url, _URL_CHARS)

    def run_script(self, message: RunScript) -> Any:
        """Have the tab's EvaluateActor run a caller's script, and wait for its outcome."""
        running = message.script
        with self.state.guard.running_script(running.frame, message.budget, only_reads=running.script.only_reads):
            try:
                return self._actor.ask(message, message.budget)
            except (Interrupted, faults.Internal):
                self._left_script = True
                # An actor that was killed for the budget refuses its message, which is no bug.
                message.budget.check()
                raise

    def settle(self, frame: Frame, budget: Budget) -> None:
        """Wait for the document that a navigation is bringing."""
        command = self.job.command
        while frame.navigating or frame.parsing:
            command.note = f"The tab was still loading {self.short_url(frame.navigating or frame.url)}."
            if not self.tab.until(lambda: not frame.navigating or frame.id not in self.tab.frames, budget):
                budget.check()
            if frame.id not in self.tab.frames:
                break
            if not self.tab.until(lambda: not frame.parsing or frame.navigating, budget.within(_PARSING_MS)):
                budget.check()
                frame.parsing = False
            command.note = ""

    def locate(self, selector: str) -> tuple[Frame, Target]:
        if ref := REF.fullmatch(selector):
            number = self.state.refs.latest(int(ref[1]))
            return self.state.refs.frame_of(number), number
        return self.frame, selector

    def call(self, frame: Frame, call: PageCall[T], budget: Budget | None = None) -> T:
        """Call a function of the page script. Its refusals are raised as faults."""
        budget = budget or self.budget
        self.state.guard.brief(frame, budget)
        return cast(
            T, self.numbered(frame, lambda numbering: self.tab.call(frame, call.name, call.args, numbering, budget))
        )

    def numbered(self, frame: Frame, send: Callable[[tuple[int, int]], Any]) -> Any:
        refs, document = self.state.refs, frame.document
        reply = send(refs.numbering(frame))
        refs.confirm(frame, document, reply["next"])
        if refusal := reply.get("refusal"):
            fault = Fault.from_wire(refusal)
            raise NotYet(fault) if refusal["retry"] else fault
        return reply.get("value")

    def retry_until_deadline(self, attempt: Callable[[Budget], T], selector: str | None = None) -> T:
        """Try again at each change of the page, and give up in time for the last fault to be the answer.

        The attempt gets the budget for its checks. It must raise `NotYet` only if it has had no effect.
        """
        window = self.budget.less(limits.GIVE_UP_EARLY_MS)
        budget, last, revealed = self.budget, None, False
        while True:
            try:
                frame = self.locate(selector)[0] if selector else self.frame
                if last is not None:
                    self.settle(self.tab.main, budget)
                    if last.code == "element_missing" and not revealed:
                        # It may be in a closed shadow root.
                        revealed = True
                        self.tab.reveal(frame, {}, budget)
                self.settle(frame, budget)
                began = budget.clock()
                try:
                    return attempt(budget)
                except NotYet as refusal:
                    first, last, budget = last is None, refusal.fault, window
                    took_ms = (budget.clock() - began) * 1000
                    if not (first and last.code == "element_missing"):
                        self.call(frame, calls.next_change(), budget=window)
                    # Input that the deadline cuts short would leave the outcome unknown.
                    if window.remaining_ms() < 2 * min(took_ms, _ATTEMPT_MS):
                        sleep(math.inf, window)
            except DocumentGone:
                self.budget.check()
                self.tab.changed.wait_done(self.budget.within(10))
            except Interrupted:
                self.budget.check()
                if last is None or not window.reason:
                    raise
                raise last from None

    def read(
        self,
        selector: str | None,
        function: Callable[Concatenate[Any, P], PageCall[T]],
        *args: P.args,
        **named: P.kwargs,
    ) -> T:
        """Call a function that has no effect on a selector's element, or with None on the frame, once that is there."""

        def attempt(budget: Budget) -> T:
            frame, target = self.locate(selector) if selector else (self.frame, None)
            return self.call(frame, function(target, *args, **named), budget)

        return self.retry_until_deadline(attempt, selector)

    def look(self, call: PageCall[T]) -> T:
        """Make a call that has no effect in the selected frame, once that has its document."""
        return self.retry_until_deadline(lambda budget: self.call(self.frame, call, budget))

    def act(self, send: Callable[[], object]) -> bool:
        """Send input. Returns False if the page answered it with a dialog, by leaving or by closing."""
        try:
            send()
        except DocumentGone:
            return False
        except Interrupted as interruption:
            if interruption.reason not in (Reason.DIALOG, Reason.NAVIGATING, Reason.TAB_CLOSED):
                raise
            return False
        return True

    def within(self, budget: Budget, work: Callable[[], object]) -> None:
        """Do what is optional under a shorter budget, and give it up when that ends."""
        whole, self.budget = self.budget, budget
        try:
            work()
        except Interrupted as interruption:
            if interruption.reason not in (Reason.DEADLINE, Reason.DIALOG, Reason.TAB_CLOSED):
                raise
        finally:
            self.budget = whole

    def read_back(self, frame: Frame, call: PageCall[T]) -> tuple[bool, T | None]:
        """Read back after input, unless the page is leaving: Chrome holds calls until the next one is there."""
        budget, values = self.budget.fork(), []

        def on_event(_event: object = None, _detail: object = None) -> None:
            if frame.navigating or self.tab.main.navigating:
                budget.cancel(Reason.NAVIGATING)

        on_event()
        self.tab.listeners.append(on_event)
        try:
            done = self.act(lambda: values.append(self.call(frame, call, budget)))
        finally:
            self.tab.listeners.remove(on_event)
        if not done and not self.tab.closed:
            self.tab.post_call(frame, calls.stand_down())
        return done, values[0] if values else None
