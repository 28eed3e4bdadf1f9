"""What reading and writing have in common for an editor: its whole text, and a paste."""

from __future__ import annotations

from collections.abc import Sequence

from ...protocol.keys import parse_keys
from ..drivers.interface import Frame
from ..page_script import calls
from ..tab.context import TabContext

SELECT_ALL = parse_keys("Mod+a")
# Some keyboards have this key. A terminal would pass Control+V on to its program.
_PASTE_KEY = ["Paste"]


def read_whole(page: TabContext, frame: Frame, drawn: calls.Reading) -> calls.Copied | None:
    """Finish what `begin_reading` began: ask the editor for all its text. None if there is none that tells it."""
    if not drawn.get("askEditor"):
        return None
    try:
        page.tab.key("press", SELECT_ALL, page.budget)
        copied = page.call(frame, calls.copy_selection())
        # A selection that was left would let the next key replace the whole document.
        page.tab.key("press", [["ArrowRight"]], page.budget)
        return copied
    finally:
        page.tab.post_call(frame, calls.end_reading())


def read_value(page: TabContext, selector: str, *, terminals: bool = True) -> calls.Reading:
    """Read a field's whole value, or else say that it is `partial`. With `terminals`, their lines count as that."""
    drawn = page.read(selector, calls.begin_reading)
    whole = read_whole(page, page.locate(selector)[0], drawn)
    if whole is None and terminals and drawn.get("partial") and not drawn.get("askEditor"):
        return page.read(selector, calls.read_scrollback, page.budget.remaining_ms() / 2) or drawn
    return drawn if whole is None else {"value": whole["text"], "rich": whole["rich"]}


def paste_into_focused(
    page: TabContext, frame: Frame, text: str, html: str | None = None, keys: Sequence[str] | None = None
) -> None:
    """Replace the selection. The page's own paste handler gets the text first, and else the browser inserts it.

    `keys` are the shortcut by which the caller has asked for it.
    """
    if not text and not html and keys is None:
        return page.tab.key("press", [["Delete"]], page.budget)
    text = text.replace("\r\n", "\n")
    if is_real := page.call(frame, calls.begin_paste(text, html)):
        page.tab.key("press", [keys or _PASTE_KEY], page.budget)
    if rest := page.read_back(frame, calls.end_paste(text, html, is_real and keys is not None))[1]:
        page.tab.insert_text(rest, page.budget)
