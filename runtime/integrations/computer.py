"""A session's current tab as the screen of a computer-use model.

The logic is written once, as generators that yield commands and are sent their results. `Computer` and
`AsyncComputer` only carry those commands out. Each is an ordinary command, with its receipt.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Generator
from typing import Any, TypeVar, cast

import attrs

from ...protocol import limits
from ...protocol.catalogue import CATALOGUE, parse_action
from ...protocol.catalogue.base import Observable
from ...protocol.catalogue.marks import PICTURE_SIDE
from ...protocol.faults import Busy, DialogOpen, Fault, InvalidArgs, NoTab, OutcomeUnknown, Paused
from ..model_results import ToolResult
from .computer_actions import Gesture, Screen, Step
from .computer_calls import actions_of, as_plain, reply_to

T = TypeVar("T")
# A generator that yields each command as its action, arguments and timeout, and is sent that command's result.
Plan = Generator[tuple[str, dict[str, Any], int], Any, T]

# Larger pictures are scaled by a model's API, and its coordinates then miss.
SCREEN_SIDE = 1280
# Keys and buttons are let go even after the deadline, within this time.
_RELEASE_MS = 1000
# The key that holds a call's id, by the call's type.
_ID_KEYS = {"tool_use": "id", "computer_call": "call_id"}
_DIALOG_KEYS = {"Enter": True, "Escape": False}
_DIALOG = (
    "A dialog is open, which no picture shows. Press Enter to accept it, or Escape. Type first to answer a prompt."
)


class _Operator:
    """The state and the logic that `Computer` and `AsyncComputer` share. Each method returns a `Plan`."""

    def __init__(self, send: Callable[..., Any], max_side: int) -> None:
        if not 16 <= max_side <= PICTURE_SIDE:
            raise InvalidArgs(f"`max_side` must be from 16 to {PICTURE_SIDE}.", field="max_side")
        self._send = send
        self._max_side = max_side
        self._screen: Screen | None = None
        self._last_picture: str | None = None
        self._cursor: dict[str, float] = {"x": 0, "y": 0}
        # The steps that let go of what is held. They outlast a call if a dialog is in their way.
        self._releases: list[Step] = []
        self._dialog_told = False
        self._prompt_text: str | None = None

    def _size(self) -> Plan[tuple[int, int]]:
        picture = yield from self._look(None, _deadline(limits.DEFAULT_TIMEOUT_MS))
        return picture["width"], picture["height"]

    def _answer(self, call: Any, timeout_ms: int, acknowledged: bool) -> Plan[list[dict[str, Any]]]:
        plain = as_plain(call)
        id_key = _ID_KEYS.get(str(plain.get("type")))
        if id_key is None or not plain.get(id_key):
            raise InvalidArgs("`answer` takes a whole `tool_use` or `computer_call`. Give an action to `execute`.")
        # A safety check is for the program's user, so it is raised and not told to the model.
        actions_of(plain, acknowledged=acknowledged)
        result = yield from self._execute(plain, timeout_ms, acknowledged)
        return reply_to(plain, result, self._last_picture)

    def _execute(self, call: Any, timeout_ms: int, acknowledged: bool) -> Plan[ToolResult]:
        if not 0 < timeout_ms <= limits.MAX_TIMEOUT_MS:
            raise InvalidArgs(f"`timeout_ms` must be from 1 to {limits.MAX_TIMEOUT_MS}.", field="timeout_ms")
        deadline, zoom, failure = _deadline(timeout_ms), None, None
        results: list[dict[str, Any]] = []
        try:
            actions = actions_of(as_plain(call), acknowledged=acknowledged)
            if self._screen is None:
                yield from self._look(None, deadline)
            assert self._screen is not None
            gestures = self._screen.gestures(actions, self._cursor)
            for name, args in (step for gesture in gestures for step in gesture.steps):
                parse_action(name, args)
                # Time that the model asks to wait is not taken from the rest.
                deadline += args.get("ms", 0) / 1000
            for gesture in gestures:
                if receipt := (yield from self._perform(gesture, deadline)):
                    results.append(receipt)
            zoom = gestures[-1].zoom
        except Fault as fault:
            failure = fault
        dialog_open = isinstance(failure, DialogOpen)
        try:
            results.append((yield from self._look(zoom, deadline)))
        except Fault as fault:
            dialog_open |= isinstance(fault, DialogOpen)
            if not results:
                failure = failure or fault
            elif not dialog_open:
                # What was done must not read as failed, or the model would do it again.
                results.append({"noPicture": fault.message})
        self._dialog_told = dialog_open
        if failure:
            failure.details["results"] = results
        shown = ToolResult.of(failure or {"results": results})
        return attrs.evolve(shown, text=f"{shown.text}\n({_DIALOG})") if dialog_open else shown

    def _look(self, zoom: dict[str, float] | None, deadline: float) -> Plan[dict[str, Any]]:
        try:
            picture = yield from _command("screenshot", {"maxSide": self._max_side, "clip": zoom}, deadline)
        except NoTab:
            # A popup has closed itself, and the newest tab that is left takes its place.
            if not (tabs := (yield from _command("list_tabs", {}, deadline))["tabs"]):
                raise
            yield from _command("switch_tab", {"tabId": tabs[-1]["tabId"]}, deadline)
            picture = yield from _command("screenshot", {"maxSide": self._max_side, "clip": zoom}, deadline)
        if zoom is None:
            self._screen = Screen(picture["width"], picture["height"], picture["scale"])
            self._last_picture = f"data:image/png;base64,{picture['data']}"
        return picture

    def _perform(self, gesture: Gesture, deadline: float) -> Plan[dict[str, Any]]:
        """Carry out one action, and return its steps' receipts as one."""
        receipt: dict[str, Any] = {}
        try:
            for key in gesture.held:
                if (release := ("keyboard", {"cmd": "up", "key": key})) not in self._releases:
                    self._releases.append(release)
                yield from _command("keyboard", {"cmd": "down", "key": key}, deadline)
            for index, (name, args) in enumerate(gesture.steps, 1):
                if args.get("cmd") == "down" and not gesture.keeps_button:
                    self._releases.append(("mouse", {"cmd": "up"}))
                # The picture is taken when the page has reacted.
                settles = index == len(gesture.steps) and issubclass(CATALOGUE[name], Observable)
                receipt |= yield from self._step(name, args | ({"observe": True} if settles else {}), deadline)
                if args.get("cmd") == "up" and not gesture.keeps_button:
                    self._releases.pop()
        finally:
            yield from self._release()
        # The model has no strip of tabs to click on.
        if popups := receipt.get("popups"):
            yield from _command("switch_tab", {"tabId": popups[-1]["tabId"]}, deadline)
        if gesture.tells_cursor and self._screen:
            return {axis: round(value * self._screen.scale) for axis, value in self._cursor.items()}
        # Its coordinates are not the model's, and the picture shows what changed.
        kept = {key: value for key, value in receipt.items() if key not in ("x", "y", "diff")}
        return kept or ({"done": True} if gesture.steps else {})

    def _step(self, name: str, args: dict[str, Any], deadline: float) -> Plan[dict[str, Any]]:
        try:
            result = yield from _command(name, args, deadline)
        except DialogOpen:
            # Keys go to an open dialog, as on a desktop, but only to one of which the model has been told.
            if not self._dialog_told:
                raise
            if name == "key_type":
                self._prompt_text = (self._prompt_text or "") + args["text"].removesuffix("\n")
                if not args["text"].endswith("\n"):
                    return {}
            elif args.get("keys") not in _DIALOG_KEYS:
                raise
            answer = {"accept": _DIALOG_KEYS[args.get("keys", "Enter")], "promptText": self._prompt_text}
            result = yield from _command("dialog", answer, deadline)
        self._dialog_told, self._prompt_text = False, None
        if "x" in (point := args.get("to", args)):
            self._cursor = {"x": point["x"], "y": point["y"]}
        return result

    def _release(self) -> Plan[None]:
        deadline = _deadline(_RELEASE_MS)
        for step in self._releases[::-1]:
            try:
                yield from _command(*step, deadline)
            except (Busy, DialogOpen, OutcomeUnknown, Paused):
                # It is tried again after the next action.
                return
            except Fault:
                # The tab has gone, or the key never came down.
                pass
            self._releases.pop()


def _deadline(timeout_ms: int) -> float:
    return time.monotonic() + timeout_ms / 1000


def _command(name: str, args: dict[str, Any], deadline: float) -> Plan[dict[str, Any]]:
    left = int((deadline - time.monotonic()) * 1000)
    if left < 1:
        message = f"The deadline came before `{name}`. Look at the screen before you go on."
        raise OutcomeUnknown(message, reason="deadline", started=True)
    return dict((yield name, args, min(left, limits.MAX_TIMEOUT_MS)))


class Computer(_Operator):
    """Carries out a model's computer actions in one session, one call at a time."""

    def size(self) -> tuple[int, int]:
        """Return the width and height of the pictures, for the tool's definition. The session needs a tab."""
        return self._run(self._size())

    def execute(
        self, call: Any, *, timeout_ms: int = limits.DEFAULT_TIMEOUT_MS, acknowledged: bool = False
    ) -> ToolResult:
        """Run an action, a `tool_use` or a `computer_call`, and take a picture. A fault is a result, for the model."""
        return self._run(self._execute(call, timeout_ms, acknowledged))

    def answer(
        self, call: Any, *, timeout_ms: int = limits.DEFAULT_TIMEOUT_MS, acknowledged: bool = False
    ) -> list[dict[str, Any]]:
        """Run a `tool_use` or a `computer_call`, and return the reply in the form of its API."""
        return self._run(self._answer(call, timeout_ms, acknowledged))

    def _run(self, plan: Plan[T]) -> T:
        try:
            name, args, timeout_ms = next(plan)
            while True:
                try:
                    result = self._send(name, args, timeout_ms=timeout_ms)
                except BaseException as error:
                    # Also Ctrl-C, so that the plan lets go of what it holds.
                    name, args, timeout_ms = plan.throw(error)
                else:
                    name, args, timeout_ms = plan.send(result)
        except StopIteration as end:
            return cast(T, end.value)


class AsyncComputer(_Operator):
    """The same as `Computer`, for an `AsyncSession`."""

    async def size(self) -> tuple[int, int]:
        return await self._run(self._size())

    async def execute(
        self, call: Any, *, timeout_ms: int = limits.DEFAULT_TIMEOUT_MS, acknowledged: bool = False
    ) -> ToolResult:
        return await self._run(self._execute(call, timeout_ms, acknowledged))

    async def answer(
        self, call: Any, *, timeout_ms: int = limits.DEFAULT_TIMEOUT_MS, acknowledged: bool = False
    ) -> list[dict[str, Any]]:
        return await self._run(self._answer(call, timeout_ms, acknowledged))

    async def _run(self, plan: Plan[T]) -> T:
        try:
            name, args, timeout_ms = next(plan)
            while True:
                try:
                    result = await self._send(name, args, timeout_ms=timeout_ms)
                except BaseException as error:
                    name, args, timeout_ms = plan.throw(error)
                else:
                    name, args, timeout_ms = plan.send(result)
        except StopIteration as end:
            return cast(T, end.value)
