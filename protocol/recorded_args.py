"""Decides which of an action's arguments a recording keeps.

A trace drops all text that might be a password. A replay needs that text, so a recording keeps it where the page has
shown that it is none. The rest is withheld under a name, by which a replay is given it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import attrs
import orjson

from .catalogue import Action
from .catalogue.input import Edit, Fill, FillForm
from .catalogue.marks import Power
from .catalogue.options import SessionOptions
from .catalogue.sessions import Dialog
from .faults import Fault
from .masking import MASK, for_record
from .recording import Withheld, place_of
from .wire import encode, wire_name

# A shorter text could turn up on a page by chance.
_SHORTEST_ECHO = 4


def given_arguments(value: Action | SessionOptions) -> dict[str, Any]:
    """Return a copy of the arguments that differ from their defaults, as on the wire.

    Of a session's options it leaves out those that are for the owner to give: logins, files and the network.
    """

    def is_given(field: attrs.Attribute[Any]) -> bool:
        part = getattr(value, field.name)
        if isinstance(value, SessionOptions) and (
            field.name == "isolated" or field.metadata.get("power", Power.SCRIPT) is not Power.SCRIPT
        ):
            return False
        return bool(part != field.default and (part or not isinstance(field.default, attrs.Factory)))  # type: ignore[arg-type]

    fields = filter(is_given, attrs.fields(type(value)))
    args: dict[str, Any] = orjson.loads(encode({wire_name(field): getattr(value, field.name) for field in fields}))
    if isinstance(value, FillForm):
        args["fields"] = [{key: part for key, part in each.items() if part is not None} for each in args["fields"]]
    return args


def fields_set(action: Action, fault: Fault) -> int:
    """Count the fields that a form has kept although the action failed."""
    return len(fault.details.get("set", ())) if isinstance(action, FillForm) else 0


@attrs.frozen
class Evidence:
    """What is known of where a step's text went: its outcome, its elements, and the page's text before and after."""

    outcome: Mapping[str, Any] | Fault
    elements: Mapping[str, Mapping[str, Any]]
    before: str = ""
    after: str = ""

    def is_plain_field(self, path: str, result: Mapping[str, Any]) -> bool:
        """Whether a selector's field was seen to be no password field, or gave its value, which those never do."""
        return not self.elements[path].get("password") if path in self.elements else "value" in result

    def was_echoed(self, text: str) -> bool:
        """Whether the page now shows a text once more than it did, as a terminal does unless it is a password."""
        text = text.strip()
        return len(text) >= _SHORTEST_ECHO and self.after.count(text) > self.before.count(text)


def _unsafe_paths(action: Action, args: dict[str, Any], seen: Evidence) -> Iterator[str]:
    result = {} if isinstance(seen.outcome, Fault) else seen.outcome
    if isinstance(action, FillForm):
        done = fields_set(action, seen.outcome) if isinstance(seen.outcome, Fault) else 0
        for index, field in enumerate(action.fields):
            read = result["fields"][index] if result else {}
            # A field may have become a password field only when it got the focus.
            was_set = "value" in read or index < done
            is_text = field.text and field.secret is None and not isinstance(field.value, bool)
            if is_text and not (was_set and seen.is_plain_field(f"fields.{index}.selector", read)):
                yield f"fields.{index}.value"
        return
    was_read = "value" in result or isinstance(action, Edit) or "navigation" in result or "dialog" in result
    if result and isinstance(action, Fill | Edit) and was_read and seen.is_plain_field("selector", result):
        return
    is_typed = bool(result) and (isinstance(action, Dialog) or bool(action.typed_text))
    into_password = result.get("element", {}).get("role") == "textbox" and "value" not in result
    for key, value in for_record(action, seen.outcome)[0].items():
        if value is MASK and key in args and not (is_typed and not into_password and seen.was_echoed(args[key])):
            yield key


def recorded_arguments(
    action: Action, number: int, seen: Evidence, mask: Callable[[Any], Any]
) -> tuple[dict[str, Any], dict[str, Withheld]]:
    """Return a step's arguments as they are stored, and what was withheld. `mask` hides the known passwords."""
    given = given_arguments(action)
    args: dict[str, Any] = mask(given_arguments(action))
    paths = list(_unsafe_paths(action, given, seen))
    unsafe = set(paths)
    # What has a known password in it can be replayed only if it is given again.
    paths += [key for key in given if key != "fields" and args[key] != given[key]]
    for index, field in enumerate(given.get("fields", ())):
        paths += [f"fields.{index}.{key}" for key in field if field[key] != args["fields"][index][key]]
    withheld: dict[str, Withheld] = {}
    for path in dict.fromkeys(paths):
        holder, key = place_of(args, path)
        label = seen.elements.get(path.removesuffix(key) + "selector", {}).get("name", "") if key == "value" else ""
        words = re.findall(r"[A-Z0-9]+", label.upper())[:3] or [key.upper()]
        name = "_".join([*words, str(number)])
        if any(each["name"] == name for each in withheld.values()):
            name += f"_{len(withheld) + 1}"
        withheld[path] = {"name": name, "text": isinstance(holder[key], str)}
        if path in unsafe:
            holder[key] = MASK
    return args, withheld
