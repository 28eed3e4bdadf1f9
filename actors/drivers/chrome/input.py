"""The mouse, and text that needs no key map, straight over CDP.

Through Playwright each of these crosses two more processes, which costs more than the step itself.
"""

from __future__ import annotations

from collections.abc import Sequence

from ....protocol.budget import Budget
from ..base import DocumentGone, MouseStep
from .cdp import CdpError, Params, Session

_MODIFIERS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_BUTTONS = {"left": 1, "right": 2, "middle": 4}
_TYPES = {"move": "mouseMoved", "down": "mousePressed", "up": "mouseReleased", "wheel": "mouseWheel"}


class Input:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._buttons: list[str] = []
        self._held: set[str] = set()

    def note_key(self, verb: str, key: str) -> None:
        """A modifier that Playwright holds down applies to the mouse too."""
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

    def mouse(self, steps: Sequence[MouseStep], modifiers: Sequence[str], budget: Budget) -> None:
        bits = sum(_MODIFIERS[key] for key in self._held.union(modifiers))
        self._send("Input.dispatchMouseEvent", [self._event(step, bits) for step in steps], budget)

    def insert_text(self, text: str, budget: Budget) -> None:
        self._send("Input.insertText", [{"text": text}], budget)

    def _send(self, method: str, events: list[Params], budget: Budget) -> None:
        # All at once: alone, a move waits for the next frame, and a press behind it flushes it.
        budget.check()
        try:
            for reply in [self._session.send(method, event) for event in events]:
                reply.wait(budget)
        except CdpError as error:
            if error.document_gone:
                raise DocumentGone from None
            raise
