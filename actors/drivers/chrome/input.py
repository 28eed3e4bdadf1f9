"""The mouse, text, and the few keys that need no key map, straight over CDP.

Through Playwright each of these crosses two more processes, which costs more than the step itself.
"""

from __future__ import annotations

from collections.abc import Sequence

from ....protocol.budget import Budget
from ....protocol.keys import parse_keys
from ...core.future import Future
from ..interface import KeyVerb, MouseStep
from .cdp import CdpSession, Params

_MODIFIERS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_KEYS = {"PageUp": 33, "PageDown": 34, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Delete": 46}
_KEYS |= {"Paste": 0}
_COMMANDS = {"a": ["selectAll"], "Paste": ["paste"]}
_KEY_CODES = _KEYS | {"Shift": 16, "Control": 17, "Alt": 18, "a": 65, "Meta": 91}
_CODES = {"a": "KeyA"} | {key: f"{key}Left" for key in _MODIFIERS}
_SELECT_ALL = parse_keys("Mod+a")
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

    @staticmethod
    def knows(chord: Sequence[str]) -> bool:
        """Whether it can send these keys: those that `fill` needs, and letters that Playwright's US layout lacks."""
        *held, key = chord
        is_letter = len(key) == 1 and not key.isascii()
        return (
            list(chord) in _SELECT_ALL or (set(held) <= _MODIFIERS.keys() and is_letter) or (not held and key in _KEYS)
        )

    def key(self, verb: KeyVerb, chord: Sequence[str], budget: Budget) -> None:
        modifiers = sum(_MODIFIERS[key] for key in self._held.union(chord[:-1]))
        downs: list[Params] = []
        ups: list[Params] = []
        for key in chord:
            event: Params = {"key": key, "modifiers": modifiers}
            if key in _KEY_CODES:
                event |= {"code": _CODES.get(key, key), "windowsVirtualKeyCode": _KEY_CODES[key]}
            ups.insert(0, event | {"type": "keyUp", "modifiers": modifiers & ~_MODIFIERS.get(key, 0)})
            if key not in _KEY_CODES and modifiers in (0, _MODIFIERS["Shift"]):
                downs.append(event | {"type": "keyDown", "text": key})
            else:
                downs.append(event | {"type": "rawKeyDown", "commands": _COMMANDS.get(key, [])})
        self._send("Input.dispatchKeyEvent", downs * (verb != "up") + ups * (verb != "down"), budget)

    def _send(self, method: str, events: list[Params], budget: Budget) -> None:
        # All at once: alone, a move waits for the next frame, and a press behind it flushes it.
        budget.check()
        for reply in [self._session.send(method, event) for event in events]:
            reply.wait(budget)
