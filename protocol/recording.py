"""The stored form of a recording, `steps.jsonl`, and its reader. docs/recordings.md describes it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NotRequired, TypedDict

import attrs
import orjson

from .faults import InvalidArgs
from .timeline import Step

FORMAT, VERSION = "tabwarden-recording", 1
STEPS, PAGE, PICTURES = "steps.jsonl", "index.html", "pictures"
# An empty file, which even a full disk takes. It says that the session went on after the last step.
INCOMPLETE = "incomplete"

REF = re.compile(r"\s*@?e(\d{1,15})\s*")
_PICTURE = re.compile(rf"{PICTURES}/\d+\.jpg")
_SELECTORS = ("selector", "from", "to", "submit")


class Header(TypedDict):
    """The first line. `tabs` has the URLs that were open when the recording began, and `current` is one's index."""

    format: str
    version: int
    session: str
    time: float
    options: dict[str, Any]
    tabs: list[str]
    current: int | None


class Withheld(TypedDict):
    """An argument that is not in the recording: the name by which a replay is given it, and whether it is text."""

    name: str
    text: bool


class RecordedStep(Step):
    """A step of a timeline, with its whole arguments and what the page showed. Keys such as `fields.0.value` are
    paths into `args`."""

    step: int
    url: NotRequired[str]
    diff: NotRequired[str]
    picture: NotRequired[str]
    boxes: NotRequired[list[list[float]]]
    console: NotRequired[list[dict[str, str]]]
    elements: NotRequired[dict[str, dict[str, Any]]]
    withheld: NotRequired[dict[str, Withheld]]
    # For `tabId`, that tab's index and the count of the session's tabs. For `frameId`, that frame's URL.
    tab: NotRequired[list[int]]
    frame: NotRequired[str]
    # How many fields a `fill_form` had set when it failed.
    fieldsSet: NotRequired[int]


@attrs.frozen
class Recording:
    """A recording that has been read."""

    header: Header
    steps: list[RecordedStep]


def selectors_in(args: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the path and the text of each selector in an action's arguments."""
    fields = args.get("fields")
    for index, field in enumerate(fields if isinstance(fields, list) else ()):
        if isinstance(field, dict) and isinstance(field.get("selector"), str):
            yield f"fields.{index}.selector", field["selector"]
    yield from ((key, args[key]) for key in _SELECTORS if isinstance(args.get(key), str))


def place_of(args: dict[str, Any], path: str) -> tuple[dict[str, Any], str]:
    """Return the object that holds a path's value, and its key there. Raises LookupError if there is none."""
    holder: Any = args
    *way, key = path.split(".")
    for part in way:
        holder = holder[int(part)] if isinstance(holder, list) and part.isdecimal() else _object(holder)[part]
    _object(holder)[key]
    return holder, key


def _object(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise LookupError
    return value


def _all(values: Any, kind: type) -> bool:
    return all(isinstance(each, kind) for each in values)


def _is_header(line: dict[str, Any]) -> bool:
    tabs, current = line.get("tabs"), line.get("current")
    known = isinstance(line.get("options"), dict) and isinstance(tabs, list) and _all(tabs, str)
    return known and (current is None or (isinstance(current, int) and 0 <= current < len(line["tabs"])))


def _is_step(line: dict[str, Any], number: int) -> bool:
    kinds: dict[str, Any] = {"action": str, "args": dict, "time": int | float}
    optional = {"elements": dict, "withheld": dict, "tab": list, "frame": str, "picture": str, "fieldsSet": int}
    kinds |= {key: kind for key, kind in (optional | {"result": dict, "error": dict}).items() if key in line}
    if line.get("step") != number or not all(isinstance(line.get(key), kind) for key, kind in kinds.items()):
        return False
    elements, withheld, tab = line.get("elements", {}), line.get("withheld", {}), line.get("tab", [0, 1])
    try:
        for path in (*elements, *withheld):
            place_of(line["args"], path)
    except LookupError:
        return False
    return (
        ("result" in line) != ("error" in line)
        and _all((*elements.values(), *withheld.values()), dict)
        and all(isinstance(each.get("name"), str) and "text" in each for each in withheld.values())
        and (len(tab) == 2 and _all(tab, int) and 0 <= tab[0] < tab[1])
        and ("picture" not in line or bool(_PICTURE.fullmatch(line["picture"])))
    )


def parse_recording(data: bytes, name: str) -> Recording:
    """Read the bytes of a `steps.jsonl`. A last line that a kill has cut is left out, and any other damage raises."""
    texts = data.removeprefix(b"\xef\xbb\xbf").split(b"\n")
    lines: list[Any] = []
    for number, text in enumerate(texts, 1):
        if not text.strip():
            continue
        try:
            line = orjson.loads(text)
        except orjson.JSONDecodeError:
            if number == len(texts):
                break
            raise InvalidArgs(f"{name} is damaged: line {number} is not JSON in UTF-8.") from None
        if not lines:
            if not isinstance(line, dict) or line.get("format") != FORMAT or not isinstance(line.get("version"), int):
                raise InvalidArgs(f"{name} is not a recording: its first line does not name the format.")
            if line["version"] > VERSION:
                raise InvalidArgs(f"{name} has version {line['version']}, from a newer tabwarden. Upgrade to read it.")
        if not (isinstance(line, dict) and (_is_step(line, len(lines)) if lines else _is_header(line))):
            what = f"step {len(lines)}" if lines else "a header"
            raise InvalidArgs(f"{name} is damaged: line {number} should be {what}.")
        lines.append(line)
    if not lines:
        raise InvalidArgs(f"{name} is not a recording: it has no whole line.")
    return Recording(lines[0], lines[1:])
