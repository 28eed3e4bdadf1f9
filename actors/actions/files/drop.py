"""Drops files on an element, as from a file manager, for a page that has no file input."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from pathlib import Path

from ...page_script import DROP_WATCH, calls
from ...tab.context import TabContext
from ..input.pointer import aim


def drop_files(page: TabContext, selector: str, files: Sequence[Path]) -> bool:
    """Return whether the page took the files. They are let go only where it has asked for them."""
    at = page.retry_until_deadline(lambda budget: aim(page, selector, budget), selector)
    capabilities, key = page.tab.capabilities, secrets.token_hex(8)
    forget = capabilities.run_in_documents(f'({DROP_WATCH})("{key}")')
    try:
        page.call(at.frame, calls.begin_drop(key))
        if not capabilities.drop_files(
            at.x, at.y, files, lambda: page.call(at.frame, calls.drop_is_wanted()), page.budget
        ):
            return False
        return page.read_back(at.frame, calls.drop_was_taken())[1] is not False
    finally:
        forget()
        for frame in page.tab.frames.values():
            page.tab.post_call(frame, calls.end_drop(key))
