"""Mouse steps and key names, as WebDriver actions."""

from __future__ import annotations

from collections.abc import Sequence

from ....protocol.faults import Unsupported
from ..interface import KeyVerb, MouseStep
from .bidi import Params

_BUTTONS = {"left": 0, "middle": 1, "right": 2}
_CODES = {
    "Backspace": 0x03,
    "Tab": 0x04,
    "Enter": 0x06,
    "Shift": 0x08,
    "Control": 0x09,
    "Alt": 0x0A,
    "Pause": 0x0B,
    "Escape": 0x0C,
    "Space": 0x0D,
    "PageUp": 0x0E,
    "PageDown": 0x0F,
    "End": 0x10,
    "Home": 0x11,
    "Meta": 0x3D,
    "ArrowLeft": 0x12,
    "ArrowUp": 0x13,
    "ArrowRight": 0x14,
    "ArrowDown": 0x15,
    "Insert": 0x16,
    "Delete": 0x17,
    **{f"F{number}": 0x30 + number for number in range(1, 13)},
    "\n": 0x06,
    "\t": 0x04,
}


def _key(kind: str, name: str) -> Params:
    if name not in _CODES and name[:-1] in ("Key", "Digit"):
        name = name[-1].lower()
    if name not in _CODES and len(name) > 1:
        raise Unsupported(f"Firefox cannot be sent the key {name}.")
    return {"type": kind, "value": chr(0xE000 + _CODES[name]) if name in _CODES else name}


def _keyboard(actions: list[Params]) -> Params:
    return {"type": "key", "id": "keyboard", "actions": actions}


def key_actions(verb: KeyVerb, keys: Sequence[str]) -> list[Params]:
    if verb in ("down", "up"):
        return [_keyboard([_key("key" + verb.title(), name) for name in keys])]
    chords = [[char] for char in keys] if verb == "type" else [keys]
    strokes = (
        [_key("keyDown", name) for name in chord] + [_key("keyUp", name) for name in chord[::-1]] for chord in chords
    )
    return [_keyboard([action for stroke in strokes for action in stroke])]


def mouse_actions(steps: Sequence[MouseStep], modifiers: Sequence[str]) -> list[Params]:
    """Build the actions for mouse steps. Sources advance in ticks, so the pointer and the keys wait in turn."""
    pause = {"type": "pause"}
    pointer: list[Params] = [pause] * len(modifiers)
    for step in steps:
        place = {"x": max(round(step.x), 0), "y": max(round(step.y), 0)}
        if step.kind == "wheel":
            scroll = {"type": "scroll", "deltaX": round(step.delta[0]), "deltaY": round(step.delta[1])} | place
            return [{"type": "wheel", "id": "wheel", "actions": [scroll]}]
        # A press or a release has no place of its own.
        if step.kind == "move" or step is steps[0]:
            pointer.append({"type": "pointerMove"} | place)
        if step.kind != "move":
            pointer.append({"type": "pointer" + step.kind.title(), "button": _BUTTONS[step.button]})
    sources = [{"type": "pointer", "id": "mouse", "actions": pointer}]
    if modifiers:
        down, up = ([_key(kind, name) for name in modifiers] for kind in ("keyDown", "keyUp"))
        sources.append(_keyboard([*down, *[pause] * (len(pointer) - len(modifiers)), *up]))
    return sources
