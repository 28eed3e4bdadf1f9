"""The action `fill`, which reads back what stuck."""

from __future__ import annotations

import contextlib

from ....protocol.budget import Budget
from ....protocol.catalogue.input import (
    Fill,
    Filled,
    SelectOption,
)
from ....protocol.faults import ElementActionFailed, ElementMissing, StaleRef
from ...drivers.interface import Frame
from ...page_script import calls
from ...tab.context import TabContext, ref_number
from ..editors import SELECT_ALL, paste_into_focused, read_whole
from ..frames import require_live
from ..read.observe import on_input
from .cells import set_cell
from .lists import select_option
from .pointer import press_field
from .secret_fields import fill_secret
from .widgets import slide, type_code


@on_input(Fill)
def fill(page: TabContext, args: Fill) -> Filled:
    if args.secret is not None:
        return fill_secret(page, args.selector, args.secret)
    try:
        return page.retry_until_deadline(lambda budget: _fill(page, args, budget, by_paste=False), args.selector)
    except ElementActionFailed as fault:
        if fault.details.get("reason") != "mangled":
            raise
    # The field has a model of its own, which only a real select-all and a paste can replace.
    return page.retry_until_deadline(lambda budget: _fill(page, args, budget, by_paste=True), args.selector)


def _fill(page: TabContext, args: Fill, budget: Budget, *, by_paste: bool) -> Filled:
    frame, target = page.locate(args.selector)
    require_live(page, frame, budget)
    # A ref comes from a snapshot, which has seen the page's listeners. That saves asking for them again.
    begun = None
    if isinstance(target, int) and not frame.listens_widely:
        begun = page.call(frame, calls.begin_fill(target, args.typed_text, by_paste, True), budget=budget)
    if begun is None or begun["send"] == "press":
        press_field(page, args.selector, budget)
        begun = page.call(frame, calls.begin_fill(target, args.typed_text, by_paste, False), budget=budget)
    if begun["secret"]:
        page.state.ledgers.secrets.add(args.typed_text, begun["name"])
    element, how = begun["element"], begun["send"]
    read: list[calls.FieldRead | None] = []

    def set_editor(editor: calls.CellEditor) -> object:
        if editor["isList"]:
            return select_option(page, SelectOption(editor["ref"], args.typed_text))
        return fill(page, Fill(editor["ref"], args.typed_text))

    def send() -> None:
        if how == "slider":
            read.append(slide(page, frame, element, args.typed_text))
        elif how == "boxes":
            read.append(type_code(page, frame, begun["boxes"], args.typed_text))
        elif how == "cell":
            read.append(set_cell(page, frame, element["ref"], args.typed_text, set_editor))
        else:
            whole = _send_text(page, frame, begun, args.typed_text)
            read.append(page.read_back(frame, calls.end_fill(target, args.typed_text, whole))[1])

    if not page.act(send):
        page.tab.post_call(frame, calls.stand_down())
    # A cell is named by its text, which is now the old one.
    result: Filled = {"element": {**element, "name": ""} if how == "cell" else element}
    return {**result, **read[0]} if read and read[0] else result


def _send_text(page: TabContext, frame: Frame, begun: calls.FillBegun, value: str) -> str | None:
    """Replace a selected field's text. Returns what it holds then, if only its editor can tell that."""
    if begun["send"] == "text":
        page.tab.insert_text(value, page.budget)
    elif begun["send"] == "delete":
        page.tab.key("press", [["Delete"]], page.budget)
    elif begun["send"] == "paste":
        page.tab.key("press", SELECT_ALL, page.budget)
        paste_into_focused(page, frame, value)
        # A page that has rebuilt the field has it found again by `end_fill`.
        with contextlib.suppress(ElementMissing, StaleRef):
            page.read_back(frame, calls.key_taken(False))
            drawn = page.read_back(frame, calls.begin_reading(ref_number(begun["element"]["ref"])))[1]
            if drawn and (whole := read_whole(page, frame, drawn)):
                return whole["text"]
    return None
