"""The actions `configure` and `ask_human`, and the priority actions on dialogs."""

from __future__ import annotations

from typing import Any

from ...protocol import limits
from ...protocol.catalogue.options import SessionOptions
from ...protocol.catalogue.sessions import (
    AskHuman,
    Configure,
    Configured,
    Dialog,
    DialogAnswered,
    DialogState,
    DialogStatus,
    Helped,
)
from ...protocol.faults import NoDialog, StateMismatch
from ..drivers.interface import TabEvent
from ..session.context import SessionContext, in_session, on_page
from ..tab.actor import RestoreOptions
from ..tab.context import Needs, TabContext
from ..tab.state import TabView

# Time for the page to go on to its next dialog or navigation. It is not waited out if the page answers.
_FOLLOW_UP_MS = 40


def _apply(session: SessionContext, options: SessionOptions) -> None:
    """Give the options to all of the session's own tabs, or leave each with those that it had."""
    changed: list[TabView] = []

    def apply(page: TabContext) -> dict[str, Any]:
        page.tab.configure(options, page.budget)
        return {}

    try:
        for tab in session.own_tabs():
            changed.append(tab)
            session.on_tab(tab, apply, Needs.ANSWERS)
    except BaseException:
        for tab in changed:
            tab.actor.tell(RestoreOptions(session.memory.options))
        raise


@in_session(Configure)
def configure(session: SessionContext, args: Configure) -> Configured:
    memory = session.memory
    options = memory.options.changed_by(args)
    if memory.has_used_jar and (fixed := memory.options.jar_changes(options)):
        raise StateMismatch(f"`{fixed[0]}` cannot change once the session has had a tab. Close the session first.")
    if session.own_tabs() and (fixed := memory.options.jar_changes(options) + memory.options.fixed_changes(options)):
        raise StateMismatch(f"`{fixed[0]}` cannot change while the session has tabs. Close them first.")
    session.command.start()
    if options != memory.options:
        session.driver().check_options(options)
        session.follow(options)
        _apply(session, options)
        memory.options = options
    return {"isolated": bool(options.isolated)}


@in_session(AskHuman)
def ask_human(session: SessionContext, args: AskHuman) -> Helped:
    desk, name = session.env.help_desk, session.memory.name
    session.command.start()
    request = desk.ask(name, session.memory.ledgers.secrets.mask(args.message, "message"))
    done = request.ended.wait_done(session.budget.less(limits.GIVE_UP_EARLY_MS)) and request.ended.result()
    if done:
        # An answer that came for a command which has just been cut short is kept for the next call.
        session.budget.check()
        desk.collected(name)
    return {"done": done, "url": desk.link(request)}


@on_page(Dialog, Needs.NOTHING)
def dialog(page: TabContext, args: Dialog) -> DialogAnswered:
    tab, asked = page.tab, page.tab.dialog
    if asked is None:
        raise NoDialog("No dialog is open in the tab.", tabId=tab.id)
    page.stays_through = {TabEvent.DIALOG, TabEvent.CLOSED}
    text = asked.get("defaultPrompt") if args.prompt_text is None else args.prompt_text
    tab.answer_dialog(args.accept, text, page.budget)
    if page.state.closing and args.accept:
        page.tab.until(lambda: tab.closed, page.budget.within(1000))
    else:
        page.state.closing = False
        tab.probe(tab.main).wait_done(page.budget.within(min(_FOLLOW_UP_MS, page.budget.remaining_ms() / 2)))
    return {"accepted": args.accept, "answered": asked}


@in_session(DialogStatus)
def dialog_status(session: SessionContext, args: DialogStatus) -> DialogState:
    if args.tab_id is None and session.tabs.all_tabs().current is None:
        return {"open": False, "dialog": None}

    def look(page: TabContext) -> DialogState:
        return {"open": page.tab.dialog is not None, "dialog": page.tab.dialog}

    return session.on_tab(session.tab(args.tab_id), look)
