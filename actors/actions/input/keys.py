"""The keyboard's actions. Keys go to whatever has the focus, so each action notes that first and reads it back."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from ....protocol.budget import Budget, Reason
from ....protocol.catalogue.input import Filled, Focus
from ....protocol.catalogue.keyboard import Keyboard, KeyType, Paste, SendKeys, Typed
from ....protocol.keys import parse_keys
from ...drivers.interface import Frame, KeyVerb
from ...page_script import calls
from ...tab.context import TabContext
from ..editors import paste_into_focused
from ..read.observe import on_input
from .pointer import press_field

T = TypeVar("T")

# After this many keys, letters no longer wait for the page's timers and frames.
_PACED_KEYS = 64
_PASTES = parse_keys("Mod+v Mod+KeyV Mod+Shift+V Shift+Insert")


@on_input(Focus)
def focus(page: TabContext, args: Focus) -> Filled:
    return {"element": page.read(args.selector, calls.focus_on, False, False)}


def _focus_for_text(page: TabContext, selector: str) -> None:
    def attempt(budget: Budget) -> None:
        frame, target = page.locate(selector)
        pressed = press_field(page, selector, budget)
        page.call(frame, calls.focus_on(target, True, pressed), budget)

    page.retry_until_deadline(attempt, selector)


def _to_focused(
    page: TabContext, send: Callable[[Frame], object], *, text: str = "", must_change: bool = False, empty: bool = False
) -> Typed:
    def find(budget: Budget) -> tuple[Frame, Typed]:
        frame = page.tab.main
        while True:
            page.tab.reveal_frames(frame, budget)
            found = page.call(frame, calls.begin_keys(), budget=budget)
            if found.get("frameId") not in page.tab.frames:
                break
            frame = page.tab.frames[found["frameId"]]
        if found.get("secret"):
            page.state.ledgers.secrets.add(text, found["name"])
        return frame, {"element": found["element"]} if "element" in found else {}

    frame, result = page.retry_until_deadline(find)
    if page.act(lambda: send(frame)) and (stuck := page.read_back(frame, calls.end_keys(must_change, empty))[1]):
        result = {**result, **stuck}
    return result


def _paced(page: TabContext, frame: Frame, verb: KeyVerb, strokes: Sequence[Sequence[str]]) -> None:
    """Send each key only when the page has taken the last. Keys that are left when it navigates are dropped."""
    for count, stroke in enumerate(strokes):
        hurried = count > _PACED_KEYS and len(stroke[-1]) == 1 and stroke[-1].isprintable()
        if count and not page.read_back(frame, calls.key_taken(hurried))[0]:
            return
        if verb == "press" and stroke in _PASTES and page.tab.keeps_clipboard:
            copied = page.state.ledgers.clipboard
            paste_into_focused(page, frame, copied.text, copied.html, stroke)
        else:
            page.tab.key(verb, [stroke], page.budget)


def _field_by_field(page: TabContext, send: Callable[[T], Typed], parts: list[T]) -> Typed:
    """Send keys that were split after each Tab, so that a password field on the way is known as one."""
    result = send(parts[0])
    for part in parts[1:]:
        if page.budget.reason in (Reason.DIALOG, Reason.TAB_CLOSED) or page.tab.main.navigating:
            break
        send(part)
    return result


@on_input(KeyType)
def key_type(page: TabContext, args: KeyType) -> Typed:
    if args.selector is not None:
        _focus_for_text(page, args.selector)

    def type_text(text: str) -> Typed:
        return _to_focused(
            page,
            lambda frame: _paced(page, frame, "type", text),
            text=text.rstrip("\n\t"),
            must_change=bool(text.strip()),
            empty=not text,
        )

    return _field_by_field(page, type_text, re.findall(r"[^\t]*\t|[^\t]+", args.text.replace("\r\n", "\n")) or [""])


@on_input(SendKeys)
def send_keys(page: TabContext, args: SendKeys) -> Typed:
    if args.selector is not None:
        page.read(args.selector, calls.focus_on, False, False)

    def press(chords: list[list[str]]) -> Typed:
        text = "".join(keys[-1] for keys in chords if len(keys[-1]) == 1 and keys[:-1] in ([], ["Shift"]))
        return _to_focused(page, lambda frame: _paced(page, frame, "press", chords), text=text)

    parts: list[list[list[str]]] = [[]]
    for chord in map(_chord, parse_keys(args.keys)):
        parts[-1].append(chord)
        parts += [[]] if chord[-1] == "Tab" else []
    return _field_by_field(page, press, [part for part in parts if part])


def _chord(keys: list[str]) -> list[str]:
    """Control+A means the A key, which without Shift gives a small letter."""
    *held, key = keys
    if held and len(key) == 1:
        key = key.upper() if "Shift" in held else key.lower()
    return [*held, key]


@on_input(Keyboard)
def keyboard(page: TabContext, args: Keyboard) -> Typed:
    def send(_frame: Frame) -> None:
        if args.cmd == "insertText":
            page.tab.insert_text(args.text or "", page.budget)
        else:
            page.tab.key(args.cmd, parse_keys(args.key or "")[:1], page.budget)

    return _to_focused(page, send, text=args.text or "", empty=args.cmd == "insertText" and not args.text)


@on_input(Paste)
def paste(page: TabContext, args: Paste) -> Typed:
    if args.runs_script:
        page.state.guard.admit_markup(page.budget)
    if args.selector is not None:
        _focus_for_text(page, args.selector)
    return _to_focused(
        page, lambda frame: paste_into_focused(page, frame, args.text, args.html), text=args.text, empty=True
    )
