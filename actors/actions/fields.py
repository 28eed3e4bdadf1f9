"""Actions on form fields. Each reads back what stuck."""

from __future__ import annotations

from ...protocol.budget import Budget
from ...protocol.catalogue.input import Fill, Filled
from .page import Page
from .scope import on_page


@on_page(Fill)
def fill(page: Page, args: Fill) -> Filled:
    def attempt(budget: Budget) -> Filled:
        frame, target = page.locate(args.selector)
        begun = page.call(frame, "beginFill", target, args.value, budget=budget)
        result: Filled = {"element": begun["element"]}
        if begun["send"] == "text":
            sent = page.act(lambda: page.tab.insert_text(args.value, page.budget))
        else:
            sent = begun["send"] is None or page.act(lambda: page.tab.key("press", "Delete", page.budget))
        if sent:
            if stuck := page.afterwards(frame, "endFill", args.value)[1]:
                result.update(stuck)
        else:
            page.tab.post(frame, "standDown")
        return result

    return page.patiently(attempt, args.selector)
