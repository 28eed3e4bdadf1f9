"""`configure`, and the priority actions on dialogs."""

from __future__ import annotations

import contextlib

import gevent

from ...protocol.budget import Budget, Interrupted
from ...protocol.catalogue.options import SessionOptions
from ...protocol.catalogue.sessions import (
    Configure,
    Configured,
    Dialog,
    DialogAnswered,
    DialogState,
    DialogStatus,
)
from ...protocol.faults import Fault, NoDialog, StateMismatch
from ..core.actor import CLEANUP_MS
from ..drivers.interface import DocumentGone, TabDriver, TabEvent
from ..session.context import SessionContext, in_session, on_page
from ..tab.context import Needs, TabContext

# Time for the page to go on to its next dialog or navigation. It is not waited out if the page answers.
_FOLLOW_UP_MS = 40


def _apply(scope: SessionContext, options: SessionOptions) -> None:
    """Give the options to all of the session's own tabs, or leave each with those that it had."""
    changed: list[TabDriver] = []

    def apply(page: TabContext) -> None:
        changed.append(page.tab)
        page.tab.configure(options, page.budget)

    def undo(tab: TabDriver, before: SessionOptions) -> None:
        with contextlib.suppress(Fault, Interrupted, DocumentGone):
            tab.configure(before, Budget(CLEANUP_MS))

    try:
        scope.on_own_tabs(apply, Needs.ANSWERS)
    except BaseException:
        for tab in changed:
            gevent.spawn(undo, tab, scope.session.memory.options)
        raise


@in_session(Configure)
def configure(scope: SessionContext, args: Configure) -> Configured:
    memory = scope.session.memory
    own = [tab for tab in scope.session.tabs.values() if not tab.borrowed]
    if own and (fixed := memory.options.fixed_changes(args)):
        raise StateMismatch(f"`{fixed[0]}` cannot change while the session has tabs. Close them first.")
    options = memory.options.changed_by(args)
    scope.command.start()
    if options != memory.options:
        scope.driver().check_options(options)
        _apply(scope, options)
        memory.options = options
    return {"isolated": bool(options.isolated)}


@on_page(Dialog, Needs.NOTHING)
def dialog(page: TabContext, args: Dialog) -> DialogAnswered:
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
        tab.probe(tab.main).wait_done(page.budget.within(min(_FOLLOW_UP_MS, page.budget.remaining_ms() / 2)))
    return {"accepted": args.accept, "answered": asked}


@on_page(DialogStatus, Needs.NOTHING)
def dialog_status(page: TabContext, _args: DialogStatus) -> DialogState:
    return {"open": page.tab.dialog is not None, "dialog": page.tab.dialog}
