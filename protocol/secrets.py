"""Keeps the passwords that a session has typed out of what it is told afterwards.

A page may put one into its URL, a request or a log line. Its visible text and a script's value are left as
they are: masking a common word there would change their meaning, and would itself give the password away.
"""

from __future__ import annotations

import json
import re
from typing import Any
from urllib.parse import quote, quote_plus

from .faults import Fault

MASK = "••••"

_KEPT = 32
_SHORTEST = 4
_ADDRESSES = {"url", "title", "referer", "location"}
_TEXTS = {"message", "text", "postData", "body", "defaultPrompt"}
_VERBATIM = {"value", "result", "state", "cookies", "items"}


class Secrets:
    def __init__(self) -> None:
        self._forms: list[str] = []
        self._anywhere = self._in_query = re.compile("(?!)")

    def __bool__(self) -> bool:
        return bool(self._forms)

    def add(self, secret: str) -> None:
        if len(secret) < _SHORTEST:
            return
        in_form = quote_plus(secret, "*").replace("~", "%7E")
        forms = {secret, in_form, quote(secret, "!'()*"), json.dumps(secret, ensure_ascii=False)[1:-1]}
        self._forms = [*(form for form in self._forms if form not in forms), *forms][-4 * _KEPT :]
        either = "|".join(map(re.escape, sorted(self._forms, key=len, reverse=True)))
        self._anywhere = re.compile(either)
        self._in_query = re.compile(rf"(?<==)(?:{either})(?![^&#\s.])")

    def mask(self, value: Any, key: str = "") -> Any:
        if not self._forms or key in _VERBATIM:
            return value
        if key.lower().endswith("headers"):
            return self.mask_everywhere(value)
        if isinstance(value, Fault):
            return type(value)(self._anywhere.sub(MASK, value.message), **self.mask(value.details))
        if isinstance(value, dict):
            return {name: self.mask(part, name) for name, part in value.items()}
        if isinstance(value, list):
            return [self.mask(part, key) for part in value]
        if isinstance(value, str) and (key in _TEXTS or key in _ADDRESSES):
            return (self._anywhere if key in _TEXTS else self._in_query).sub(MASK, value)
        return value

    def mask_everywhere(self, value: Any) -> Any:
        """For a record that is kept, where a lost word costs less than a leak."""
        if isinstance(value, dict):
            return {name: self.mask_everywhere(part) for name, part in value.items()}
        if isinstance(value, list):
            return list(map(self.mask_everywhere, value))
        return self._anywhere.sub(MASK, value) if isinstance(value, str) else value
