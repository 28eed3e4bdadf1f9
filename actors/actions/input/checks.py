"""The actions `check` and `uncheck`."""

from __future__ import annotations

from ....protocol.catalogue.input import Check, Checked, Click, Uncheck
from ...page_script import calls
from ...tab.context import TabContext
from ..read.observe import on_input
from .cells import patience_ms
from .pointer import click


@on_input(Check)
def check(page: TabContext, args: Check) -> Checked:
    wanted = not isinstance(args, Uncheck)
    begun = page.read(args.selector, calls.begin_check, wanted)
    if not begun["done"]:
        frame, target = page.locate(args.selector)
        click(page, Click(begun["element"]["ref"]))
        if not page.read_back(frame, calls.end_check(target, wanted, patience_ms(page)))[0]:
            return {"element": begun["element"]}
    return {"element": begun["element"], "checked": wanted, "changed": not begun["done"]}
