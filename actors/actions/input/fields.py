"""Actions on form fields. Each reads back what stuck."""

from __future__ import annotations

from ....protocol.budget import Budget
from ....protocol.catalogue.input import Check, Checked, Click, Fill, Filled, Selected, SelectOption, Uncheck
from ....protocol.faults import ElementActionFailed, ElementCovered
from ...drivers.interface import Frame
from ...page_script import calls
from ...tab.context import NotYet, TabContext, ref_number
from ..frames import frame_is
from ..read.observe import on_input
from .pointer import click

# How long a page may take to show that a box has been checked.
_CHECK_MS = 1500


def _patience_ms(page: TabContext) -> float:
    return min(_CHECK_MS, page.budget.remaining_ms() / 2)


def _require_live(page: TabContext, frame: Frame, budget: Budget) -> None:
    if not frame_is(page, frame, "live", budget):
        raise NotYet(ElementCovered("The element's frame is inert, as what lies behind a modal dialog is."))


@on_input(Fill)
def fill(page: TabContext, args: Fill) -> Filled:
    def attempt(budget: Budget) -> Filled:
        frame, target = page.locate(args.selector)
        _require_live(page, frame, budget)
        begun = page.call(frame, calls.begin_fill(target, args.value), budget=budget)
        if begun["secret"]:
            page.state.ledgers.secrets.add(args.value, begun["name"])
        result: Filled = {"element": begun["element"]}
        if begun["send"] == "text":
            sent = page.act(lambda: page.tab.insert_text(args.value, page.budget))
        else:
            sent = begun["send"] is None or page.act(lambda: page.tab.key("press", [["Delete"]], page.budget))
        if sent:
            if stuck := page.read_back(frame, calls.end_fill(target, args.value))[1]:
                result = {**result, **stuck}
        else:
            page.tab.post_call(frame, calls.stand_down())
        return result

    return page.retry_until_deadline(attempt, args.selector)


@on_input(Check)
def check(page: TabContext, args: Check) -> Checked:
    wanted = not isinstance(args, Uncheck)
    begun = page.read(args.selector, calls.begin_check, wanted)
    if not begun["done"]:
        frame, target = page.locate(args.selector)
        click(page, Click(begun["element"]["ref"]))
        if not page.read_back(frame, calls.end_check(target, wanted, _patience_ms(page)))[0]:
            return {"element": begun["element"]}
    return {"element": begun["element"], "checked": wanted, "changed": not begun["done"]}


@on_input(SelectOption)
def select_option(page: TabContext, args: SelectOption) -> Selected:
    wanted = [args.value] if isinstance(args.value, str) else args.value
    page.retry_until_deadline(lambda budget: _require_live(page, page.locate(args.selector)[0], budget), args.selector)
    begun = page.read(args.selector, calls.select_option, wanted)
    frame, target = page.locate(args.selector)
    result: Selected = {"element": begun["element"]}
    if "custom" not in begun:
        if stuck := page.read_back(frame, calls.commit_selection(target, begun["values"]))[1]:
            result = {**result, **stuck}
        return result
    if len(wanted) != 1:
        raise ElementActionFailed("A list that the page has made itself takes one option at a time.", **result)
    if not begun["open"]:
        click(page, Click(begun["element"]["ref"]))
    option = page.retry_until_deadline(lambda budget: page.call(frame, calls.custom_option(wanted[0]), budget=budget))
    if not option["selected"]:
        number = ref_number(option["ref"])
        click(page, Click(option["ref"]))
        if not page.read_back(frame, calls.end_custom(number, _patience_ms(page)))[0]:
            return result
    result["labels"] = [option["name"]]
    return result
