"""Key names. They are checked before any is pressed, so that a mistake cannot leave a modifier held down."""

from __future__ import annotations

import re
import string
import sys

from .wire import did_you_mean

_NAMED = [
    *("Alt", "Control", "Meta", "Shift", "AltGraph", "CapsLock", "NumLock", "ScrollLock"),
    *(side + key for side in ("Alt", "Control", "Meta", "Shift") for key in ("Left", "Right")),
    *("Backspace", "ContextMenu", "Delete", "End", "Enter", "Escape", "Home", "Insert", "Pause", "Space", "Tab"),
    *("ArrowDown", "ArrowLeft", "ArrowRight", "ArrowUp", "PageDown", "PageUp", "PrintScreen"),
    *("Backquote", "Backslash", "BracketLeft", "BracketRight", "Comma", "Equal", "Minus", "Period", "Quote"),
    *("Semicolon", "Slash", "NumpadAdd", "NumpadDecimal", "NumpadDivide", "NumpadEnter", "NumpadMultiply"),
    "NumpadSubtract",
    *(f"F{number}" for number in range(1, 13)),
    *(f"Key{letter}" for letter in string.ascii_uppercase),
    *(kind + digit for kind in ("Digit", "Numpad") for digit in string.digits),
]
_KEYS = {name.lower(): name for name in _NAMED} | {
    "cmd": "Meta",
    "command": "Meta",
    "ctrl": "Control",
    "del": "Delete",
    "esc": "Escape",
    **dict.fromkeys(("mod", "controlormeta"), "Meta" if sys.platform == "darwin" else "Control"),
    "option": "Alt",
    "return": "Enter",
    **{way.lower(): f"Arrow{way}" for way in ("Up", "Down", "Left", "Right")},
}
# X11's names, which computer-use models write, without their underscores.
_SIGNS = (
    "exclam quotedbl numbersign dollar percent ampersand apostrophe parenleft parenright asterisk plus colon less "
    "greater question at asciicircum underscore grave braceleft bar braceright asciitilde"
)
_KEYS |= {
    **dict(zip(_SIGNS.split(), "!\"#$%&'()*+:<>?@^_`{|}~", strict=True)),
    **dict.fromkeys(("super", "win", "windows"), "Meta"),
    "prior": "PageUp",
    "next": "PageDown",
    "pgup": "PageUp",
    "pgdn": "PageDown",
    "menu": "ContextMenu",
    "print": "PrintScreen",
    **{name.lower().replace("numpad", "kp"): name for name in _NAMED if name.startswith("Numpad")},
    **{key.lower() + side[0].lower(): key for key in ("Alt", "Control", "Meta", "Shift") for side in ("Left", "Right")},
    **dict.fromkeys(("superl", "superr"), "Meta"),
}


def _key(name: str, field: str) -> str:
    if len(name) == 1 and name.isprintable():
        return name
    plain = name.lower().replace("_", "")
    if plain not in _KEYS:
        hint = did_you_mean(name[:40], _NAMED)
        raise ValueError(f"`{field}` has a name that is no key{hint}; use `key_type` for text")
    return _KEYS[plain]


def parse_keys(text: str, field: str = "keys") -> list[list[str]]:
    """Parse key names into chords, such as [["Control", "a"], ["Tab"]]."""
    # A "+" joins keys, except where it is the key.
    chords = [re.split(r"(?<=[^+])\+", chord) for chord in text.split()] or [[text]]
    return [[_key(name, field) for name in chord] for chord in chords]
