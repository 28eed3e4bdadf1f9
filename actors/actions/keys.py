"""The keyboard. Keys go to whatever has the focus, so each action notes that first and reads it back."""

from __future__ import annotations

from collections.abc import Callable

from ...protocol.budget import Budget
from ...protocol.catalogue.input import Filled, Focus, Keyboard, KeyType, SendKeys, Typed
from ...protocol.keys import parse_keys
from ..drivers.base import Frame
from .page import Page
from .scope import on_page

# Text goes out in pieces, so that an abort stops the typing.
_KEYS_AT_ONCE = 8


@on_page(Focus)
def focus(page: Page, args: Focus) -> Filled:
    return {"element": page.read(args.selector, "focusOn", False)}


def _to_focused(
    page: Page, send: Callable[[], object], *, text: str = "", must_change: bool = False, empty: bool = False
) -> Typed:
    def find(budget: Budget) -> tuple[Frame, Typed]:
        frame = page.tab.main
        while True:
            page.tab.reveal_frames(frame, budget)
            found = page.call(frame, "beginKeys", budget=budget)
            if found.get("frameId") not in page.tab.frames:
                break
            frame = page.tab.frames[found["frameId"]]
        if found.get("secret"):
            page.state.binding.secrets.add(text, found["name"])
        return frame, {"element": found["element"]} if "element" in found else {}

    frame, result = page.patiently(find)
    if page.act(send) and (stuck := page.afterwards(frame, "endKeys", must_change, empty)[1]):
        result.update(stuck)
    return result


@on_page(KeyType)
def key_type(page: Page, args: KeyType) -> Typed:
    if args.selector is not None:
        page.read(args.selector, "focusOn", True)
    text = args.text.replace("\r\n", "\n")

    def send() -> None:
        pieces = [text[start : start + _KEYS_AT_ONCE] for start in range(0, len(text), _KEYS_AT_ONCE)]
        page.tab.key("type", pieces, page.budget)

    return _to_focused(page, send, text=text.rstrip("\n"), must_change=bool(text.strip()), empty=not text)


@on_page(SendKeys)
def send_keys(page: Page, args: SendKeys) -> Typed:
    if args.selector is not None:
        page.read(args.selector, "focusOn", False)

    chords = list(map(_chord, parse_keys(args.keys)))
    text = "".join(keys[-1] for keys in chords if len(keys[-1]) == 1 and keys[:-1] in ([], ["Shift"]))
    return _to_focused(page, lambda: page.tab.key("press", chords, page.budget), text=text)


def _chord(keys: list[str]) -> list[str]:
    """Control+A means the A key, which without Shift gives a small letter."""
    *held, key = keys
    if held and len(key) == 1:
        key = key.upper() if "Shift" in held else key.lower()
    return [*held, key]


@on_page(Keyboard)
def keyboard(page: Page, args: Keyboard) -> Typed:
    def send() -> None:
        if args.cmd == "insertText":
            page.tab.insert_text(args.text or "", page.budget)
        else:
            page.tab.key(args.cmd, parse_keys(args.key or "")[:1], page.budget)

    return _to_focused(page, send, text=args.text or "", empty=args.cmd == "insertText" and not args.text)
