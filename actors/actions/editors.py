"""What reading and writing have in common for an editor: its whole text, and a paste."""

from __future__ import annotations

from ...protocol.keys import parse_keys
from ..drivers.interface import Frame
from ..page_script import calls
from ..tab.context import TabContext

SELECT_ALL = parse_keys("Mod+a")


def read_whole(page: TabContext, frame: Frame, drawn: calls.Reading) -> str | None:
    """Finish what `begin_reading` began: ask the editor for all its text. None if there is none that tells it."""
    if not drawn.get("askEditor"):
        return None
    try:
        page.tab.key("press", SELECT_ALL, page.budget)
        text = page.call(frame, calls.copy_selection())
        # A selection that was left would let the next key replace the whole document.
        page.tab.key("press", [["ArrowRight"]], page.budget)
        return text
    finally:
        page.tab.post_call(frame, calls.end_reading())


def read_value(page: TabContext, selector: str) -> calls.Reading:
    """Read a field's whole value, or else say that it is `partial`."""
    drawn = page.read(selector, calls.begin_reading)
    whole = read_whole(page, page.locate(selector)[0], drawn)
    return drawn if whole is None else {"value": whole}


def paste_into_focused(page: TabContext, frame: Frame, text: str, html: str | None = None) -> None:
    """Replace the selection. The page's own paste handler gets the text first, and else the browser inserts it."""
    if not text and html is None:
        page.tab.key("press", [["Delete"]], page.budget)
    elif rest := page.call(frame, calls.offer_paste(text.replace("\r\n", "\n"), html)):
        page.tab.insert_text(rest, page.budget)
