"""`configure`, and the priority actions on dialogs."""

from __future__ import annotations

import re
import zoneinfo

from ...protocol.catalogue.base import overlay
from ...protocol.catalogue.sessions import (
    Configure,
    Configured,
    Dialog,
    DialogAnswered,
    DialogState,
    DialogStatus,
)
from ...protocol.faults import InvalidArgs, NoDialog, StateMismatch
from ..drivers.base import TabEvent
from .page import Needs, Page
from .scope import Scope, in_session, on_page

_LOCALE = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*")
# Time for the page to go on to its next dialog or navigation. It is not waited out if the page answers.
_FOLLOW_UP_MS = 40


def check_region(locale: str | None, timezone: str | None) -> None:
    """Chrome would refuse these only when a tab is opened."""
    if locale is not None and not _LOCALE.fullmatch(locale):
        raise InvalidArgs("`args.locale` must be a language tag such as de-DE.", field="args.locale")
    if timezone is not None:
        try:
            zoneinfo.ZoneInfo(timezone)
        except (KeyError, ValueError, OSError):
            raise InvalidArgs("`args.timezone` must be a name such as Europe/Berlin.", field="args.timezone") from None


@in_session(Configure)
def configure(scope: Scope, args: Configure) -> Configured:
    check_region(args.locale, args.timezone)
    binding = scope.session.binding
    own = [tab for tab in scope.session.tabs.values() if not tab.borrowed]
    if own and args.isolated not in (None, bool(binding.options.isolated)):
        raise StateMismatch("`isolated` cannot change while the session has tabs. Close them first.")
    options = overlay(binding.options, args)
    scope.command.start()
    if options != binding.options:
        binding.options = options
        scope.on_own_tabs(lambda page: page.tab.configure(options, page.budget), Needs.ANSWERS)
    return {"isolated": bool(options.isolated)}


@on_page(Dialog, Needs.NOTHING)
def dialog(page: Page, args: Dialog) -> DialogAnswered:
    tab, asked = page.tab, page.tab.dialog
    if asked is None:
        raise NoDialog("No dialog is open in the tab.", tabId=tab.id)
    page.stays_through = {TabEvent.DIALOG, TabEvent.CLOSED}
    text = asked.get("defaultPrompt") if args.prompt_text is None else args.prompt_text
    tab.answer_dialog(args.accept, text, page.budget)
    held = page.state.held
    if held.closing and args.accept:
        page.tab.until(lambda: tab.closed, page.budget.within(1000))
    else:
        held.closing = False
        tab.probe(tab.main).comes_within(page.budget.within(min(_FOLLOW_UP_MS, page.budget.remaining_ms() / 2)))
    return {"accepted": args.accept, "answered": asked}


@on_page(DialogStatus, Needs.NOTHING)
def dialog_status(page: Page, _args: DialogStatus) -> DialogState:
    return {"open": page.tab.dialog is not None, "dialog": page.tab.dialog}
