"""The characters that keys type, on a US layout. They let a password that is sent as keys be recognised."""

from __future__ import annotations

import string

from .keys import parse_keys

_SIGNS = "Space Backquote Backslash BracketLeft BracketRight Comma Equal Minus Period Quote Semicolon Slash"
_NUMPAD = "NumpadAdd NumpadDecimal NumpadDivide NumpadMultiply NumpadSubtract"
_CHARACTERS = {
    **dict(zip(f"{_SIGNS} {_NUMPAD}".split(), " `\\[],=-.';/+./*-", strict=True)),
    **{f"Key{letter}": letter.lower() for letter in string.ascii_uppercase},
    **{kind + digit: digit for kind in ("Digit", "Numpad") for digit in string.digits},
}
_SHIFTED = str.maketrans("`1234567890-=[]\\;',./", '~!@#$%^&*()_+{}|:"<>?')


def _character(chord: list[str]) -> str:
    *held, key = chord
    character = key if len(key) == 1 else _CHARACTERS.get(key, "")
    if not all(name.startswith("Shift") for name in held):
        return ""
    return character.upper().translate(_SHIFTED) if held else character


def characters_of(keys: str) -> str:
    """Return every character that these keys type."""
    return "".join(map(_character, parse_keys(keys)))


def text_after(before: str, keys: str) -> str:
    """Return what a field holds after these keys, if the caret is at its end. Tab and Enter add a line break."""
    text = list(before)
    for chord in parse_keys(keys):
        if chord == ["Backspace"]:
            del text[-1:]
        elif chord[0] in ("Control", "Meta") and chord[-1] in ("a", "A", "KeyA"):
            # All is selected, so the next key replaces it.
            text.clear()
        elif chord[-1] in ("Tab", "Enter"):
            return "".join(text) + "\n"
        else:
            text += _character(chord)
    return "".join(text)
