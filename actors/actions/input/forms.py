"""The action `fill_form`, which sets many fields in one call."""

from __future__ import annotations

from ....protocol.catalogue.input import (
    Check,
    Click,
    FieldSet,
    Fill,
    Filled,
    FillForm,
    FormField,
    FormFilled,
    SelectOption,
    Uncheck,
)
from ....protocol.faults import DialogOpen, ElementActionFailed, Fault, StateMismatch
from ...page_script import calls
from ...tab.context import NotYet, TabContext, ref_number
from ..read.observe import on_input
from .checks import check
from .fields import fill
from .lists import select_option
from .pointer import aim, click
from .secret_fields import fill_secret

# What a field must still hold at the end: its state, its text, or the labels of its options. None is a secret.
_Held = bool | str | list[str] | None


@on_input(FillForm)
def fill_form(page: TabContext, args: FillForm) -> FormFilled:
    done: list[tuple[calls.FieldKind, FieldSet, _Held]] = []
    document = page.tab.main.document
    selector = ""
    try:
        for field in args.fields:
            selector = field.selector
            _require_same_page(page, document)
            kind = page.read(selector, calls.kind_of_field) if field.secret is None else "fill"
            done.append((kind, *_set(page, field, kind)))
            page.job.command.note = f"The first {len(done)} of the fields were set."
        if args.submit is not None and _is_covered(page, args.submit):
            # The last field's popup lies on the button.
            page.call(page.locate(selector)[0], calls.leave_field())
        # A later field may have reset an earlier one, as a country does its town.
        for field, (kind, result, held) in zip(args.fields, done, strict=True):
            selector, ref = field.selector, result["element"]["ref"]
            _require_same_page(page, document)
            number = ref_number(ref)
            asked = calls.secret_stays(number) if held is None else calls.still_holds(number, selector, kind, held)
            if page.call(page.locate(ref)[0], asked) is False:
                raise StateMismatch("It no longer holds what it was given.", element=result["element"])
    except Fault as fault:
        names = [field.selector for field in args.fields[: len(done)]]
        message = f"The field {selector}: {fault.message} Set so far: {', '.join(names) or 'none'}. Not submitted."
        raise type(fault)(message, **{**fault.details, "field": selector, "set": names}) from None
    form: FormFilled = {"fields": [result for _, result, _ in done]}
    if args.submit is not None:
        page.job.command.note = "All the fields were set."
        try:
            form["submitted"] = click(page, Click(args.submit))["hit"]
        except Fault as fault:
            details = {**fault.details, "set": [field.selector for field in args.fields]}
            raise type(fault)(f"All the fields are set. {fault.message}", **details) from None
    return form


def _is_covered(page: TabContext, selector: str) -> bool:
    try:
        aim(page, selector, page.budget)
    except NotYet as refusal:
        return refusal.fault.code == "element_covered"
    except Fault:
        pass
    return False


def _require_same_page(page: TabContext, document: object) -> None:
    if page.tab.dialog:
        raise DialogOpen("The page has opened a dialog. Answer it with `dialog`.", dialog=page.tab.dialog)
    if page.tab.main.navigating or page.tab.main.document != document:
        raise StateMismatch("The page has gone to another document.")


def _set(page: TabContext, field: FormField, kind: calls.FieldKind) -> tuple[FieldSet, _Held]:
    selector, value = field.selector, field.value
    if field.secret is not None:
        return _as_set(fill_secret(page, selector, field.secret)), None
    if (kind == "check") != isinstance(value, bool) or (kind == "fill" and isinstance(value, list)):
        takes = {"check": "true or false", "select": "an option or a list of them", "fill": "a text or a number"}
        raise ElementActionFailed(f"It takes {takes[kind]}.")
    if isinstance(value, bool):
        checked = check(page, (Check if value else Uncheck)(selector))
        return {"element": checked["element"], "value": value}, value
    if kind == "select":
        try:
            chosen = select_option(page, SelectOption(selector, value if isinstance(value, list) else field.text))
            labels = chosen.get("labels", [])
            return {"element": chosen["element"], "value": labels}, labels
        except ElementActionFailed as fault:
            if (
                "options" not in fault.details
                or isinstance(value, list)
                or not page.read(selector, calls.sends_its_text)
            ):
                raise
    filled = fill(page, Fill(selector, field.text))
    if kind == "select":
        # One that takes only its options drops the text now, which the check at the end finds.
        page.call(page.locate(selector)[0], calls.leave_field())
    return _as_set(filled), filled.get("value", field.text)


def _as_set(filled: Filled) -> FieldSet:
    result: FieldSet = {"element": filled["element"]}
    if "value" in filled:
        result["value"] = filled["value"]
    if "exact" in filled:
        result["exact"] = filled["exact"]
    return result
