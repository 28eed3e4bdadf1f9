"""The mouse, and text that needs no key map, straight over CDP.

Through Playwright each of these crosses two more processes, which costs more than the step itself.
"""

from __future__ import annotations

from collections.abc import Sequence

from ....protocol.budget import Budget
from ...core.future import Future
from ..interface import MouseStep
from .cdp import CdpSession, Params

_MODIFIERS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_BUTTONS = {"left": 1, "right": 2, "middle": 4}
_DRAG_BEGINS_WITHIN_MOVES = 2
_DRAG_BEGINS_WITHIN_MS = 10
_TYPES = {"move": "mouseMoved", "down": "mousePressed", "up": "mouseReleased", "wheel": "mouseWheel"}


class Input:
    """One tab's mouse and plain text input, with the buttons and modifiers that are held down."""

    def __init__(self, session: CdpSession) -> None:
        self._session = session
        self._buttons: list[str] = []
        self._held: set[str] = set()
        self._drag: Future[Params] = Future()
        self._held_moves = 0
        self._entered = False

    def note_key(self, verb: str, key: str) -> None:
        """Note a modifier that Playwright holds down or releases, because it applies to the mouse too."""
        key = key.removesuffix("Left").removesuffix("Right")
        if verb == "down" and key in _MODIFIERS:
            self._held.add(key)
        elif verb == "up":
            self._held.discard(key)

    def _event(self, step: MouseStep, modifiers: int) -> Params:
        event: Params = {"type": _TYPES[step.kind], "x": step.x, "y": step.y, "modifiers": modifiers}
        if step.kind in ("down", "up"):
            self._buttons = [button for button in self._buttons if button != step.button]
            self._buttons += [step.button] * (step.kind == "down")
            event |= {"button": step.button, "clickCount": step.count}
        elif step.kind == "wheel":
            event |= {"deltaX": step.delta[0], "deltaY": step.delta[1]}
        elif self._buttons:
            event["button"] = self._buttons[-1]
        return event | {
            "buttons": sum(map(_BUTTONS.__getitem__, self._buttons)),
            "force": 0.5 * bool(self._buttons),
        }

    def on_drag(self, _session: CdpSession, params: Params) -> None:
        self._drag.set(params["data"])

    def mouse(self, steps: Sequence[MouseStep], modifiers: Sequence[str], budget: Budget) -> None:
        bits = sum(_MODIFIERS[key] for key in self._held.union(modifiers))
        if "left" in self._buttons and (self._held_moves or steps[0].kind == "move"):
            for step in steps:
                self._while_held(step, bits, budget)
        else:
            self._send("Input.dispatchMouseEvent", [self._event(step, bits) for step in steps], budget)

    def _while_held(self, step: MouseStep, modifiers: int, budget: Budget) -> None:
        """Send a step with the button down. Chrome hands us a native drag, and we send that drag's events."""
        event = self._event(step, modifiers)
        released = "left" not in self._buttons
        if not self._held_moves:
            self._session.send("Input.setInterceptDrags", {"enabled": True})
        self._held_moves += 1
        drag = self._drag
        try:
            if not drag.done:
                self._send("Input.dispatchMouseEvent", [event], budget)
                if self._held_moves <= _DRAG_BEGINS_WITHIN_MOVES and not released:
                    drag.wait_done(budget.within(_DRAG_BEGINS_WITHIN_MS))
            if drag.done:
                kinds = ["dragEnter"] * (not self._entered) + ["dragOver"] + ["drop"] * released
                where = {"x": step.x, "y": step.y, "data": drag.result(), "modifiers": modifiers}
                self._entered = True
                for kind in kinds:
                    self._send("Input.dispatchDragEvent", [where | {"type": kind}], budget)
        finally:
            if released:
                self._drag, self._held_moves, self._entered = Future(), 0, False
                self._session.send("Input.setInterceptDrags", {"enabled": False})

    def insert_text(self, text: str, budget: Budget) -> None:
        self._send("Input.insertText", [{"text": text}], budget)

    def press_delete(self, budget: Budget) -> None:
        key = {"key": "Delete", "code": "Delete", "windowsVirtualKeyCode": 46}
        for kind in ("rawKeyDown", "keyUp"):
            self._session.call("Input.dispatchKeyEvent", key | {"type": kind}, budget)

    def _send(self, method: str, events: list[Params], budget: Budget) -> None:
        # All at once: alone, a move waits for the next frame, and a press behind it flushes it.
        budget.check()
        for reply in [self._session.send(method, event) for event in events]:
            reply.wait(budget)
