"""Finding one password in a text, in every encoding that a browser gives it."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterator
from urllib.parse import unquote_plus

from .catalogue.marks import Content

Span = tuple[int, int]

# Only this much of a password goes into its pattern, which must be quick to compile. The rest is matched by length.
_HEAD = 128
_TAIL = 8192
# The most characters that one character takes in any encoding.
_WIDEST = 24
# How far back the name of a parameter, or the start of a URL, is looked for.
_CONTEXT = 200
_PASSWORD_NAME = re.compile(r"^p$|pass|pw|pin|secret|token|key|code|auth|cred|otp", re.IGNORECASE)
_NAME_BACKWARDS = re.compile(r"(?:=|[Dd]3%)([\w.%\[\]-]*)")
_USER_BACKWARDS = re.compile(r":[^\s/:]*//:")
_QUERY_BACKWARDS = re.compile(r"[^\s?#]*[?#]")
_GOES_ON = re.compile(r"[A-Za-z0-9]")


def _percent(data: bytes) -> str:
    # A URL within a URL is encoded twice.
    return "".join(f"%(?:25)?(?i:{byte:02X})" for byte in data)


def _encodings(part: str) -> str:
    """Return a pattern for one character, or for a run of backslashes."""
    if part.isascii() and part.isalnum():
        return part
    if part[0] == "\\":
        # One pattern for the run: JSON doubles each, and a choice for each would take exponential time.
        return rf"(?:\\|%(?:25)?5[Cc]){{{len(part)},{2 * len(part)}}}"
    forms = [re.escape(form) for form in (html.escape(part), f"&#{ord(part)};", json.dumps(part)[1:-1], part)]
    forms.append(_percent(part.encode(errors="replace")))
    if part == " ":
        forms += [r"\+", "%2[Bb]"]
    elif not part.isascii():
        # A page that is not in UTF-8 sends one byte, or else a character reference.
        byte = part.encode("cp1252", "ignore")
        forms.append(_percent(byte) if byte else f"%26%23{ord(part)}%3B")
    return f"(?:{'|'.join(dict.fromkeys(forms))})"


def _is_common(text: str) -> bool:
    """Tell whether a text is a word or a number, which pages also use for other things."""
    word = text.isalpha() and len(text) <= 10 and (text.islower() or text.isupper() or text.istitle())
    return text.isascii() and (word or (text.isdigit() and len(text) <= 6) or (text.isalnum() and len(text) < 6))


class Password:
    """One password, and the rule for where it is masked.

    Masking a common word such as "admin" everywhere would change what URLs and pages say, and so give it away.
    """

    def __init__(self, text: str, field: str = "") -> None:
        self._field = field
        self._common = _is_common(text)
        tail = min(3 * len(text[_HEAD : _HEAD + _TAIL]), _TAIL)
        pattern = "".join(map(_encodings, re.findall(r"\\+|.", text[:_HEAD], re.DOTALL)))
        self._pattern = re.compile(pattern + (rf'[^\s&"]{{0,{tail}}}' if tail else ""))
        self._reach = _WIDEST * min(len(text), _HEAD) + tail

    def spans(self, text: str, start: int, end: int, content: Content) -> Iterator[Span]:
        """Yield each place to mask that begins between `start` and `end`."""
        while (found := self._pattern.search(text, start, end + self._reach)) and found.start() < end:
            masked = self._is_masked(text, *found.span(), content)
            if masked:
                yield found.span()
            start = found.end() if masked else found.start() + 1

    def _is_masked(self, text: str, start: int, end: int, content: Content) -> bool:
        if not self._common and content is not Content.PAGE:
            return True
        # Reversed, so that what stands before the match can be read from the match outwards.
        before = text[max(start - _CONTEXT, 0) : start][::-1]
        if text.startswith("@", end) and _USER_BACKWARDS.match(before):
            return True
        parameter = _NAME_BACKWARDS.match(before)
        if parameter and not _GOES_ON.match(text, end):
            name = unquote_plus(parameter[1][::-1])
            if not self._common or (self._field and name == self._field) or _PASSWORD_NAME.search(name):
                return True
        return content is Content.MESSAGE and not (parameter and _QUERY_BACKWARDS.match(before))
