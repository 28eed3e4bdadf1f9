"""Masking: it keeps passwords and secrets out of results, faults and events, and out of what is recorded.

This is the one place that masks. The catalogue says what each argument and each part of a result holds (`Content`),
and `Password` and `SecretText` find one value in a text. A password is what a caller has typed itself, and so knows.
A secret is typed by its name, and no caller may see it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import unquote

import attrs
import orjson

from .catalogue import Action
from .catalogue.batch import Batch
from .catalogue.marks import OWN_KEYS, SHARED_CONTENTS, Content
from .catalogue.options import SessionOptions
from .faults import Fault
from .large import JsonText, Pause, no_pause, rewritten
from .passwords import Password, SecretText, Span
from .wire import wire_name

MASK = "••••"

_KEPT = 32
_KEPT_OF_A_SECRET = 4
_SHORTEST = 4
# Text is searched in slices. Work is counted in characters, and a member or a match counts for several.
_SLICE = 2048
_WORK_PER_STEP = 16_384
_WORK_PER_ITEM = 64
_URL_PASSWORD = re.compile(r"://[^\s/?#:\"<>]{0,256}+:([^\s/?#\"<>]{1,512})@")
_URL_REACH = 800
# As a caller writes it, a URL's password may also have spaces and quotes.
_GIVEN_PASSWORD = re.compile(r"\s*\w+://[^/?#:]*:([^/?#]+)@")
# With one of these, a result has no `value` because the field could not be read again.
_CUT_SHORT = {"navigation", "dialog", "tabClosed"}
# Only named secrets are masked in these.
_UNCHANGED = (Content.DATA, Content.SECRET)


def _steps(action: Action, outcome: Any) -> Iterator[tuple[Action, Mapping[str, Any]]]:
    """Yield each step of a command with its result, which is empty if it has none."""
    if isinstance(action, Batch):
        results = (outcome.details if isinstance(outcome, Fault) else outcome).get("results", [])
    else:
        results = [] if isinstance(outcome, Fault) else [outcome]
    for index, step in enumerate(action.steps_taken()):
        yield step, results[index] if index < len(results) else {}


def _password_in_url(action: Action) -> str | None:
    given = _GIVEN_PASSWORD.match((action.url_opened or "")[:_SLICE])
    return unquote(given[1]) if given else None


class UsedSecrets:
    """The last values that each named secret has typed. All sessions mask them, because sessions share logins."""

    def __init__(self) -> None:
        self._by_name: dict[str, list[SecretText]] = {}
        self.texts: list[SecretText] = []
        # Counts the changes.
        self.version = 0

    def add(self, name: str, typed: SecretText) -> None:
        others = [
            each for each in self._by_name.get(name, []) if (each.source, each.origins) != (typed.source, typed.origins)
        ]
        self._by_name[name] = [*others, typed][-_KEPT_OF_A_SECRET:]
        self.texts = [each for texts in self._by_name.values() for each in texts]
        self.version += 1


class Masker:
    """The passwords that one session has used, and the runtime's secrets. They are kept only to be masked."""

    def __init__(self, used: UsedSecrets | None = None) -> None:
        self.used = used or UsedSecrets()
        # By their text. The key None has a guess at the one that is being typed.
        self._passwords: dict[str | None, Password] = {}
        # What has been typed into each password field, by its ref.
        self._fields: dict[str, str] = {}
        # The same, since the last step that may have made the page empty its fields.
        self._recent: dict[str, str] = {}
        # What the password field that was typed into last holds, and its name.
        self._typing = self._field_name = ""

    def add(self, secret: str, field: str = "") -> None:
        """Note text that is about to go into a password field. `field` is that field's name in its form."""
        self._field_name = field
        self._keep(secret, secret, field)
        if self._typing and secret:
            # It may be the rest of a password, and events can show that before the command is answered.
            self._keep(None, self._typing + secret, field)
        self._typing = (self._typing + secret)[-_SLICE:]

    def _keep(self, key: str | None, text: str, field: str = "") -> None:
        if len(text) >= _SHORTEST:
            self._passwords.pop(key, None)
            self._passwords[key] = Password(text, field)
            if len(self._passwords) > _KEPT:
                del self._passwords[next(iter(self._passwords))]

    def keep_all(self, passwords: Iterable[str]) -> None:
        for password in passwords:
            self._keep(password, password)

    def _learn_given(self, action: Action) -> None:
        """Note the passwords that an action has in its session options or in its URL."""
        self.keep_all(action.passwords if isinstance(action, SessionOptions) else ())
        if password := _password_in_url(action):
            self._keep(password, password)

    def with_urls_of(self, action: Action) -> Masker:
        """Return these passwords and those in a command's URLs, without changing the session's record."""
        steps = [step for step in action.steps_taken() if _password_in_url(step)]
        if not steps:
            return self
        more = Masker(self.used)
        more._passwords = dict(self._passwords)
        for step in steps:
            more._learn_given(step)
        return more

    def learn(self, step: Action, result: Mapping[str, Any]) -> None:
        """Note the password in one action's URL, and the one that it has typed a part of."""
        self._learn_given(step)
        element = result.get("element", {})
        ref = element.get("ref")
        hides_its_text = element.get("role") == "textbox" and "value" not in result
        if hides_its_text and (ref in self._fields or not _CUT_SHORT & result.keys()):
            self._follow(ref, step)
        elif not step.read_only:
            self._recent.clear()

    def _follow(self, ref: str, step: Action) -> None:
        """Work out what a password field holds. The page may have emptied it unseen, so both readings are kept."""
        unfinished = ref in self._recent
        for texts in (self._fields, self._recent):
            before = texts.pop(ref, "")
            after = step.field_after(before)
            text, ended, _ = (before if after is None else after[:_SLICE]).partition("\n")
            if unfinished and text != before and text.startswith(before):
                self._passwords.pop(before, None)
            if text not in self._passwords:
                self._keep(text, text, self._field_name)
            if texts is self._fields or not ended:
                texts[ref] = text
            if len(texts) > _KEPT:
                del texts[next(iter(texts))]
        self._typing = self._recent.get(ref, "")
        self._passwords.pop(None, None)

    def spans(self, text: str, start: int, end: int, content: Content | None) -> list[Span]:
        """Return the places to mask that begin between `start` and `end`, in order. They may overlap."""
        spans = [span for each in self.used.texts for span in each.spans(text, start, end)]
        if content is None or content in _UNCHANGED:
            return sorted(spans)
        spans += [span for each in self._passwords.values() for span in each.spans(text, start, end, content)]
        if content is not Content.PAGE and text.find("@", start, end + _URL_REACH) >= 0:
            found = _URL_PASSWORD.finditer(text, max(start - _URL_REACH, 0), end + _URL_REACH)
            spans += [each.span(1) for each in found if start <= each.start(1) < end]
        return sorted(spans)

    @property
    def count(self) -> int:
        """How many passwords and secrets are known."""
        return len(self._passwords) + len(self.used.texts)

    def hide(self, text: str, pause: Pause = no_pause) -> str:
        """Mask the named secrets in a text that is about to be cut or searched, which would give parts of one away."""
        return _Masking(self, pause).text(text, None) if self.used.texts else text

    def mask(self, value: Any, key: str = "") -> Any:
        """Mask an event, or another value with the shared keys. `key` is the key that the value would have."""
        return _Masking(self, no_pause).value(value, SHARED_CONTENTS, SHARED_CONTENTS.get(key))

    def mask_outcome(self, action: Action, outcome: Any, pause: Pause) -> Any:
        """Mask an action's result or fault in short steps. The parts that do not change are not copied."""
        return _Masking(self, pause).outcome(action, outcome)

    def mask_start(self, text: str, length: int) -> str:
        """Return a text's first characters for a record, masked. A password that the cut goes through is masked too."""
        return _Masking(self, no_pause).text(text, Content.MESSAGE, length)


class _Masking:
    """One pass over a value. It counts its work, so that it can pause between short steps."""

    def __init__(self, masker: Masker, pause: Pause) -> None:
        self._masker = masker
        self._pause = pause
        self._work = 0

    def _spend(self, work: int) -> None:
        self._work += work * (1 + self._masker.count // 4 + len(self._masker.used.texts) // 2)
        if self._work >= _WORK_PER_STEP:
            self._work = 0
            self._pause()

    def outcome(self, action: Action, outcome: Any) -> Any:
        if isinstance(outcome, Fault):
            message, details = self.text(outcome.message, Content.MESSAGE), self.outcome(action, outcome.details)
            same = message is outcome.message and details is outcome.details
            return outcome if same else type(outcome)(message, **details)
        if isinstance(action, Batch) and "results" in outcome:
            done = list(zip(action.steps_taken(), outcome["results"], strict=False))
            rest = self.value({**outcome, "results": None}, SHARED_CONTENTS, None)
            return {**rest, "results": [self.outcome(step, result) for step, result in done]}
        return self.value(outcome, {**SHARED_CONTENTS, **action.contents}, None)

    def value(self, value: Any, contents: Mapping[str, Content], content: Content | None) -> Any:
        self._spend(_WORK_PER_ITEM)
        everywhere = bool(self._masker.used.texts)
        if (content in _UNCHANGED and not everywhere) or (content is Content.PAGE and not self._masker.count):
            return value
        if isinstance(value, str):
            return self.text(value, content) if content or everywhere else value
        if isinstance(value, JsonText) and everywhere:
            return rewritten(value, lambda part: self._part(part, contents, content), self._pause)
        if not isinstance(value, dict | list):
            return value
        # A copy is walked, because the original may change during a pause.
        copy: Any = value.copy()
        changed = False
        members: Iterable[tuple[Any, Any]] = copy.items() if isinstance(copy, dict) else enumerate(copy)
        for key, part in members:
            if content is None and key in OWN_KEYS:
                continue
            if (masked := self.value(part, contents, content or contents.get(key))) is not part:
                copy[key], changed = masked, True
        # The keys of a page's data, such as its storage, are the page's too.
        if everywhere and content and isinstance(copy, dict):
            return {self.text(key, None): part for key, part in copy.items()}
        return copy if changed else value

    def _part(self, part: Any, contents: Mapping[str, Content], content: Content | None) -> Any:
        """Mask a part of a large value. One search of its JSON is far quicker than one for each of its texts."""
        if content in _UNCHANGED and not isinstance(part, str):
            written = orjson.dumps(part).decode()
            # Without a backslash, each text stands in the JSON just as it is.
            if "\\" not in written and self.text(written, None) == written:
                return part
        return self.value(part, contents, content)

    def text(self, text: str, content: Content | None, length: int | None = None) -> str:
        length = len(text) if length is None else min(length, len(text))
        pieces: list[str] = []
        done = 0
        for start in range(0, length, _SLICE):
            end = min(start + _SLICE, length)
            spans = self._masker.spans(text, start, end, content)
            parts = []
            for first, last in spans:
                if first >= done:
                    parts += [text[max(done, start) : first], MASK]
                done = max(done, last)
            if done:
                pieces.append("".join([*parts, text[max(done, start) : end]]))
                if len(pieces) == 1:
                    pieces[:0] = self._slices(text, start)
            self._spend(end - start + _WORK_PER_ITEM * len(spans))
        return "".join(pieces) if pieces else text[:length]

    def _slices(self, text: str, end: int) -> Iterator[str]:
        for start in range(0, end, _SLICE):
            self._spend(_WORK_PER_ITEM)
            yield text[start : start + _SLICE]


def arguments_of(value: Any) -> dict[str, Any]:
    """Return the given fields of an attrs value by their wire names, without copying them."""
    given = ((wire_name(field), getattr(value, field.name)) for field in attrs.fields(type(value)))
    return {name: part for name, part in given if part is not None}


def for_record(action: Action, outcome: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return a command's arguments, and its result or its fault's details, without what must never be recorded."""
    steps = [(step, *_without_secrets(step, result)) for step, result in _steps(action, outcome)]
    shown = dict(outcome.details if isinstance(outcome, Fault) else outcome)
    if not isinstance(action, Batch):
        return steps[0][1], shown if isinstance(outcome, Fault) else steps[0][2]
    if "results" in shown:
        shown["results"] = [result for _, _, result in steps[: len(shown["results"])]]
    return {"steps": [{"action": step.action, "args": args} for step, args, _ in steps]}, shown


def _without_secrets(action: Action, result: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    args, shown = arguments_of(action), result.get("value")
    for field in action.marked_fields("content"):
        given = getattr(action, field.name)
        # Keys can move on to a password field, so the field that answered must show all that was typed.
        harmless = (
            field.metadata["content"] is Content.TYPED
            and len(given or "") <= _SLICE
            and action.typed_text in (shown[-_WORK_PER_STEP:] if isinstance(shown, str) else "")
        )
        if given and not harmless:
            args[wire_name(field)] = MASK
    return args, {key: MASK if action.contents.get(key) is Content.SECRET else part for key, part in result.items()}
