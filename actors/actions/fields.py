"""Actions on form fields. Each reads back what stuck."""

from __future__ import annotations

from ...protocol.budget import Budget
from ...protocol.catalogue.input import Check, Checked, Click, Fill, Filled, Selected, SelectOption, Uncheck
from ...protocol.faults import ElementActionFailed
from .page import Page
from .pointer import click
from .scope import on_page

# How long a page may take to show that a box has been checked.
_CHECK_MS = 1500


@on_page(Fill)
def fill(page: Page, args: Fill) -> Filled:
    def attempt(budget: Budget) -> Filled:
        frame, target = page.locate(args.selector)
        begun = page.call(frame, "beginFill", target, args.value, budget=budget)
        if begun["secret"]:
            page.state.binding.secrets.add(args.value)
        result: Filled = {"element": begun["element"]}
        if begun["send"] == "text":
            sent = page.act(lambda: page.tab.insert_text(args.value, page.budget))
        else:
            sent = begun["send"] is None or page.act(lambda: page.tab.key("press", ["Delete"], page.budget))
        if sent:
            if stuck := page.afterwards(frame, "endFill", args.value)[1]:
                result.update(stuck)
        else:
            page.tab.post(frame, "standDown")
        return result

    return page.patiently(attempt, args.selector)


@on_page(Check)
def check(page: Page, args: Check) -> Checked:
    wanted = not isinstance(args, Uncheck)
    begun = page.read(args.selector, "beginCheck", wanted)
    if not begun["done"]:
        frame, target = page.locate(args.selector)
        click(page, Click(begun["element"]["ref"]))
        page.afterwards(frame, "endCheck", target, wanted, min(_CHECK_MS, page.budget.remaining_ms() / 2))
    return {"element": begun["element"], "checked": wanted, "changed": not begun["done"]}


@on_page(SelectOption)
def select_option(page: Page, args: SelectOption) -> Selected:
    wanted = [args.value] if isinstance(args.value, str) else args.value
    begun = page.read(args.selector, "selectOption", wanted)
    frame = page.locate(args.selector)[0]
    result: Selected = {"element": begun["element"]}
    if "custom" not in begun:
        if stuck := page.afterwards(frame, "commitSelection", begun["values"])[1]:
            result.update(stuck)
        return result
    if len(wanted) != 1:
        raise ElementActionFailed("A list that the page has made itself takes one option at a time.", **result)
    if not begun["open"]:
        click(page, Click(begun["element"]["ref"]))
    option = page.patiently(lambda budget: page.call(frame, "customOption", wanted[0], budget=budget))
    if not option["selected"]:
        click(page, Click(option["ref"]))
    result["labels"] = [option["name"]]
    return result
