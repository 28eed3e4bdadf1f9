"""Finding one password or secret in a text, in every encoding that a browser gives it."""

from __future__ import annotations

import base64
import html
import json
import re
from collections.abc import Iterator
from urllib.parse import quote, unquote_plus

from .catalogue.marks import Content
from .large import Pause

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
_REF_BEFORE = re.compile(r"@e\d*\Z")
# What may stand between the characters of a split code: space, or the name of the next box in a form or in JSON.
_BETWEEN_BOXES = r'(?:[\s,"|-]{1,12}|&[\w%.\[\]-]{1,40}=|", ?"[\w.-]{1,40}": ?")?'
_WIDEST_GAP = 48
# A shorter piece of base64 would be found by chance.
_SHORTEST_BASE64 = 6
_SLICE = 8192


def _hex(number: int, digits: int) -> str:
    return "".join(f"[{each}{each.upper()}]" if each.isalpha() else each for each in f"{number:0{digits}x}")


def _percent(data: bytes) -> str:
    # A URL within a URL is encoded twice.
    return "".join(f"%(?:25)?{_hex(byte, 2)}" for byte in data)


def _encodings(part: str) -> str:
    """Return a pattern for one character, or for a run of backslashes or of spaces."""
    if part.isascii() and part.isalnum():
        return part
    if part[0] == "\\":
        # One pattern for the run: JSON doubles each, also twice, and a choice for each would take exponential time.
        return rf"(?:\\|%(?:25)?5[Cc]){{{len(part)},{4 * len(part)}}}"
    if part[0] == " ":
        # A page draws a run as one space, or as the end of a line.
        return rf"(?:[ \n\xa0+]|%(?:25)?20|%2[Bb]|&#32;|&nbsp;){{1,{len(part)}}}"
    forms = [re.escape(form) for form in (html.escape(part), json.dumps(part)[1:-1], part)]
    forms.append(re.escape(json.dumps(json.dumps(part))[3:-3]))
    # Markdown and some JSON put a backslash before any sign, and JSON within JSON puts three.
    forms[:0] = [f"&#0?{ord(part)};", f"&#x{_hex(ord(part), 2)};", rf"\\{{1,2}}u{_hex(ord(part), 4)}"]
    forms.append(rf"(?:\\{{1,3}}|%5[Cc])(?:{re.escape(part)}|{_percent(part.encode(errors='replace'))})")
    forms.append(_percent(part.encode(errors="replace")))
    if not part.isascii():
        # A page that is not in UTF-8 sends one byte, or else a character reference.
        byte = part.encode("cp1252", "ignore")
        forms.append(_percent(byte) if byte else f"%26%23{ord(part)}%3B")
    return f"(?:{'|'.join(dict.fromkeys(forms))})"


def _pattern(text: str, between: str = "") -> str:
    return between.join(map(_encodings, re.findall(r"\\+| +|.", text, re.DOTALL)))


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
        self._pattern = re.compile(_pattern(text[:_HEAD]) + (rf'[^\s&"]{{0,{tail}}}' if tail else ""))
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


def _base64_patterns(text: str) -> Iterator[str]:
    """Yield a pattern for the text in base64, at each of the three places that it can have in a longer message."""
    forms = (text, json.dumps(text, ensure_ascii=False)[1:-1], json.dumps(text)[1:-1], quote(text, safe="!'()*"))
    # A page's `btoa` takes one byte for each character.
    single = [form.encode("latin-1") for form in forms if max(form) <= "\xff"]
    signs = {"+": f"(?:-|{_encodings('+')})", "/": f"(?:_|{_encodings('/')})"}
    for data in dict.fromkeys([*(form.encode() for form in forms), *single]):
        for shift in range(3):
            encoded = base64.b64encode(bytes(shift) + data).decode().rstrip("=")
            # The characters at each end also have bits of the neighbours.
            own = encoded[-(-shift * 8 // 6) : (shift + len(data)) * 8 // 6]
            last = r"[\w+/-]?" if (shift + len(data)) % 3 else ""
            if len(own) >= _SHORTEST_BASE64:
                yield "".join(signs.get(each, each) for each in own) + last
            elif not shift:
                yield "".join(signs.get(each, each) for each in encoded)


class SecretText:
    """What a named secret has typed. Nobody may see it, so unlike a password it is masked wherever it stands."""

    def __init__(self, text: str, origins: tuple[str, ...], *, split: bool = False) -> None:
        self.text, self.origins = text, origins
        # A page may draw it in another case, or without the space at its ends.
        drawn = (text, text.strip(), text.strip().upper(), text.strip().lower())
        plain = [_pattern(each, _BETWEEN_BOXES * split) for each in drawn]
        patterns = dict.fromkeys([*plain, *_base64_patterns(text)])
        # Apart, most of them begin with a fixed text, which is much quicker to search for.
        self._patterns = [re.compile(each) for each in patterns]
        # The same for the page script, so the patterns keep to what JavaScript reads alike.
        self.source = "|".join(patterns)
        self._reach = (_WIDEST + _WIDEST_GAP * split) * len(text)

    def spans(self, text: str, start: int, end: int) -> Iterator[Span]:
        """Yield each place to mask that begins between `start` and `end`."""
        for pattern in self._patterns:
            for found in pattern.finditer(text, start, end + self._reach):
                if found.start() >= end:
                    break
                # The number of a ref is ours, and is needed whole.
                if not (found[0].isdigit() and _REF_BEFORE.search(text, max(found.start() - 16, 0), found.start())):
                    yield found.span()

    def is_in(self, text: str, pause: Pause) -> bool:
        for start in range(0, len(text), _SLICE):
            if any(self.spans(text, start, start + _SLICE)):
                return True
            pause()
        return False
