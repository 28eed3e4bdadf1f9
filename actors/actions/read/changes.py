"""Tells what is new in a page: a diff within one document, and after a navigation the page with old parts folded."""

from __future__ import annotations

import re

from ...tab.context import TabContext
from .diff import NO_CHANGE, diff
from .folding import fold
from .tree import Reading, from_anchor

_MODAL = re.compile(r"\w+(?: \".*\")? modal$", re.MULTILINE)
# A line that is not under the first, and is no note.
_BESIDE = re.compile(r"\n[^ (]")


def _covers_all(text: str) -> bool:
    """Whether a modal dialog has put the rest of the page out of the snapshot."""
    return bool(_MODAL.match(text)) and not _BESIDE.search(text)


def changes(page: TabContext, reading: Reading, limit: int, *, brief: bool) -> str:
    before, text, covered = reading.before, reading.text, page.state.covered
    if before is None:
        return _new_page(page, reading, limit)
    if _covers_all(text) and not _covers_all(before):
        page.state.covered = reading.key, before
        return diff("", text)
    if covered and covered[0] == reading.key and _covers_all(before) and not _covers_all(text):
        # The page behind the dialog is not new, and its refs have lasted.
        page.state.covered, behind = None, diff(covered[1], text, brief=brief)
        return f"- {before.partition(chr(10))[0]} (closed)" + f"\n{behind}" * (behind != NO_CHANGE)
    return diff(before, text, brief=brief)


def _new_page(page: TabContext, reading: Reading, limit: int) -> str:
    if reading.earlier is None or 0 < limit < len(reading.text):
        return whole(page, reading, limit)
    text, successors = fold(reading.earlier, whole(page, reading, limit))
    page.state.refs.hand_over(successors)
    return text


def whole(page: TabContext, reading: Reading, limit: int) -> str:
    """Return the text as it is, and note that the caller has seen this document."""
    if reading.is_page and not 0 < limit < len(reading.text):
        page.state.seen = reading.key[0]
    return from_anchor(reading, limit)
