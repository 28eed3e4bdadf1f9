"""The action `edit`, which replaces one piece of a field's text."""

from __future__ import annotations

from ....protocol.catalogue.input import Edit, Edited, Fill
from ....protocol.faults import ElementActionFailed
from ...page_script import calls
from ...tab.context import TabContext
from ..editors import paste_into_focused, read_value
from ..read.observe import on_input
from .fields import fill


@on_input(Edit)
def edit(page: TabContext, args: Edit) -> Edited:
    old, new = (text.replace("\r\n", "\n") for text in (args.old, args.new))
    element = page.read(args.selector, calls.begin_edit)
    field = element["ref"]
    before = read_value(page, field, terminals=False)
    if before.get("partial"):
        raise ElementActionFailed(f"{field} shows only a part of its text. It is unchanged.", element=element)
    text: str = before["value"]
    start = text.find(old)
    if start < 0 or text.find(old, start + 1) >= 0:
        times = "does not occur" if start < 0 else "occurs more than once; give more of the text around it"
        raise ElementActionFailed(f"In {field}, `old` {times}. It is unchanged.", element=element)
    wanted = text.replace(old, new)
    result: Edited = {"element": element, "line": text.count("\n", 0, start) + 1}
    frame, target = page.locate(field)
    if not page.call(frame, calls.select_piece(target, old, before.get("rich", False))):
        fill(page, Fill(field, wanted))
    elif page.act(lambda: paste_into_focused(page, frame, new)) and page.read_back(frame, calls.drawn())[0]:
        held: str = read_value(page, field)["value"]
        # Rich text has its own space between blocks.
        if held.split() != wanted.split() or (held == text and old != new):
            raise ElementActionFailed(f"{field} did not take the change as it was given. Read it.", element=element)
    return result
