"""Reads a recording's folder, and chooses what a replay sends."""

from __future__ import annotations

import copy
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs

from ...protocol.catalogue import CATALOGUE
from ...protocol.catalogue.recordings import Locate
from ...protocol.faults import InvalidArgs
from ...protocol.recording import (
    INCOMPLETE,
    REF,
    STEPS,
    RecordedStep,
    Recording,
    parse_recording,
    place_of,
    selectors_in,
)
from ...protocol.wire import structure
from .player import Element, Frame, Tab, Value

Folder = str | os.PathLike[str]

# Besides those that the catalogue calls read-only, these change nothing in a page. Some would write a file again.
_LOOKS = {"screenshot", "save_as_pdf", "console", "network"}
_LOOKING_COMMANDS = {"list", "get", "read", "save"}
_BY_POSITION = re.compile(r"nth|first-|last-|xpath=")


@attrs.frozen
class Move:
    """One action to send. `step` is its number in the recording, and 0 for what was there before the first."""

    step: int
    action: str
    args: dict[str, Any]
    # The names of the withheld values that it needs.
    needs: list[str] = attrs.field(factory=list)


def read_recording(folder: Folder) -> Recording:
    path = Path(folder, STEPS)
    try:
        return parse_recording(path.read_bytes(), str(path))
    except OSError as error:
        raise InvalidArgs(f"{path} cannot be read: {error.strerror}. Name a recording's folder.") from None


def plan(folder: Folder) -> list[Move]:
    """Return the moves of a recording. It raises for a step that cannot be repeated, before any has been."""
    recording = read_recording(folder)
    if (mark := Path(folder, INCOMPLETE)).exists():
        raise InvalidArgs(f"The recording stopped before its session did. To replay what it has, delete {mark}.")
    return [*_opening(recording), *(_move(step) for step in recording.steps if _is_repeated(step))]


def _opening(recording: Recording) -> Iterator[Move]:
    header = recording.header
    if header["options"]:
        yield Move(0, "configure", header["options"])
    for url in header["tabs"]:
        yield Move(0, "navigate", {"url": url, "newTab": True})
    if (current := header.get("current")) not in (None, len(header["tabs"]) - 1):
        yield Move(0, "switch_tab", {"tabId": Tab(current or 0, len(header["tabs"]))})


def _refusal(step: RecordedStep, why: str) -> InvalidArgs:
    return InvalidArgs(f"Step {step['step']} (`{step['action']}`) cannot be replayed: {why}.", step=step["step"])


def _is_repeated(step: RecordedStep) -> bool:
    action, args = step["action"], step["args"]
    if action not in CATALOGUE:
        raise _refusal(step, "this tabwarden does not have that action")
    if "error" in step:
        return bool(step.get("fieldsSet"))
    if action == "ask_human" and step["result"].get("done"):
        raise _refusal(step, "what the person did was not recorded")
    looks = CATALOGUE[action].read_only or action in _LOOKS or str(args.get("cmd")) in _LOOKING_COMMANDS
    return not (looks or action == "ask_human" or (action == "configure" and not args))


def _keeps_selector(step: RecordedStep, selector: str, element: dict[str, Any]) -> bool:
    """Whether a selector that is no ref says better than the element's likeness what was meant."""
    if step["action"] == "wait":
        return True
    # A form may draw a field anew when an earlier one is set, which a selector follows and a ref does not.
    return not _BY_POSITION.search(selector) and (step["action"] == "fill_form" or "twins" in element)


def _move(step: RecordedStep) -> Move:
    args, needs = copy.deepcopy(step["args"]), []
    args.pop("observe", None)
    if "error" in step:
        # The fields that it did set were still set when the next step came.
        args = {key: part for key, part in args.items() if key != "submit"}
        args["fields"] = args.get("fields", [])[: step["fieldsSet"]]
    for path, selector in list(selectors_in(args)):
        holder, key = place_of(args, path)
        element, is_ref = step.get("elements", {}).get(path), REF.fullmatch(selector)
        if element is None and is_ref:
            raise _refusal(step, f"the page did not tell in time what {selector} was")
        if element is not None and (is_ref or not _keeps_selector(step, selector, element)):
            # This also keeps anything but a field's name from becoming a keyword in a script.
            structure({"element": element}, Locate, InvalidArgs, f"step {step['step']}")
            holder[key] = Element(**{name: part for name, part in element.items() if name != "password"})
    for path, withheld in step.get("withheld", {}).items():
        try:
            holder, key = place_of(args, path)
        except LookupError:
            continue
        if not isinstance(holder[key], Element):
            holder[key] = Value(withheld["name"], bool(withheld["text"]))
            needs.append(withheld["name"])
    if (
        "backendDOMNodeId" in args
        or ("tabId" in args and "tab" not in step)
        or ("frameId" in args and "frame" not in step)
    ):
        raise _refusal(step, "it has an id that held only in that browser")
    if "tab" in step:
        args["tabId"] = Tab(*step["tab"])
    if "frame" in step:
        args["frameId"] = Frame(step["frame"])
    return Move(step["step"], step["action"], args, needs)
