"""The action `read_table`. The page script scrolls and reads, one step for each call."""

from __future__ import annotations

import re
import zlib

from ....protocol.budget import Budget
from ....protocol.catalogue.read import ReadTable, Table
from ....protocol.faults import StateMismatch, WaitTimeout
from ...page_script import calls
from ...session.context import on_page
from ...tab.context import TabContext
from . import page_time

# The time that is kept for scrolling back and answering.
_RESERVE_MS = 600
# What a paused page gets after each scroll, to draw its rows.
_STEP_MS = 50
# The number of the last row that was given, and a checksum of what names that row.
_CURSOR = re.compile(r"(\d{1,9}):([0-9a-f]{8})")


def _checksum(row: list[str]) -> str:
    """Sum up a row by its first text only, because live figures in other cells do not make it another row."""
    name = next((text for text in row if any(map(str.isalnum, text))), "")
    return f"{zlib.crc32(name.encode()):08x}"


def _read(page: TabContext, selector: str, start: int, limit: int) -> calls.TableRead:
    """Read up to `limit` rows, or as many as the deadline allows."""
    reserve_ms = min(_RESERVE_MS, page.budget.remaining_ms() / 2)

    def attempt(budget: Budget) -> calls.TableRead:
        frame, target = page.locate(selector)
        page.call(frame, calls.begin_table(target, start, limit), budget)
        try:
            while not page.call(frame, calls.step_table()) and page.budget.remaining_ms() > reserve_ms:
                page_time.let_pass(page, _STEP_MS)
        except Exception:
            if not page.tab.closed:
                page.tab.post_call(frame, calls.end_table())
            raise
        if read := page.call(frame, calls.end_table()):
            return read
        raise StateMismatch("The page changed while the table was read. Read it again.")

    return page.retry_until_deadline(attempt, selector)


@on_page(ReadTable)
def read_table(page: TabContext, args: ReadTable) -> Table:
    cursor = _CURSOR.fullmatch(args.cursor or "")
    if args.cursor is not None and not cursor:
        raise StateMismatch("That `cursor` is not from `read_table`. Start again without it.")
    # The last row that was given is read again, to see that the pieces fit together.
    overlap = 1 if cursor else 0
    read = _read(page, args.selector, int(cursor[1]) if cursor else 0, args.max_rows + overlap)
    rows, following = read["rows"], read["next"]
    if following is not None and len(rows) <= overlap:
        raise WaitTimeout("The table did not draw its next row in time. Try again with a larger `timeoutMs`.")
    if cursor and (not rows or _checksum(rows[0]) != cursor[2]):
        raise StateMismatch("The table's rows have changed since that `cursor`. Start again without it.")
    table: Table = {
        "columns": read["columns"],
        "rows": rows[overlap:],
        "total": read["total"],
        "cursor": None if following is None else f"{following - 1}:{_checksum(rows[-1])}",
    }
    if read["partial"]:
        table["partial"] = True
    return table
