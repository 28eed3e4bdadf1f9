"""How a grid's cell is set: its editor is opened, given the value, and closed."""

from __future__ import annotations

from collections.abc import Callable

from ....protocol.catalogue.input import DoubleClick
from ....protocol.faults import ElementActionFailed
from ...drivers.interface import Frame
from ...page_script import calls
from ...tab.context import TabContext, ref_number
from .pointer import click

# How long a page may take to show what it was given.
_SHOWS_WITHIN_MS = 1500


def patience_ms(page: TabContext) -> float:
    return min(_SHOWS_WITHIN_MS, page.budget.remaining_ms() / 2)


def set_cell(
    page: TabContext, frame: Frame, cell: str, value: str, set_editor: Callable[[calls.CellEditor], object]
) -> calls.FieldRead | None:
    page.call(frame, calls.note_cell(ref_number(cell)))
    click(page, DoubleClick(cell))
    editor = page.call(frame, calls.cell_editor(patience_ms(page) / 2))
    try:
        set_editor(editor)
    except ElementActionFailed:
        if page.call(frame, calls.cell_is_open()):
            page.tab.key("press", [["Escape"]], page.budget)
        raise
    page.read_back(frame, calls.key_taken(False))
    if page.read_back(frame, calls.cell_is_open())[1]:
        page.tab.key("press", [["Enter"]], page.budget)
    return page.read_back(frame, calls.end_cell(value, patience_ms(page)))[1]
