"""Carries out what a person does in the live view, beside the session's queue: `ask_human` is blocking that."""

from __future__ import annotations

import contextlib
import logging
import traceback
import zlib
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import attrs
import gevent

from ...protocol import controls
from ...protocol.budget import Budget, Interrupted, Reason
from ...protocol.catalogue import Action
from ...protocol.catalogue.keyboard import Paste
from ...protocol.catalogue.sessions import Dialog, DialogStatus
from ...protocol.catalogue.tabs import CloseTab, History, Navigate
from ...protocol.command import Command
from ...protocol.faults import Fault, Internal, NoTab, OutcomeUnknown, TabUnresponsive
from ...protocol.keys import parse_keys
from ...protocol.request import Request
from ...protocol.wire import decode, encode
from ..core.actor import Question
from ..core.future import sleep
from ..drivers.interface import DocumentGone, Frame, MouseStep, TabEvent
from ..drivers.live_picture import QUALITY, LivePicture
from ..page_script import calls
from ..services.help_desk import Hands
from ..session.context import SessionContext, perform_here
from ..tab.actor import Visit
from ..tab.state import TabState

T = TypeVar("T")

log = logging.getLogger("tabwarden.actors")

_PICTURE_MS = 1000
_PROBE_MS = 1000
_RETAKE_MS = 80
_PASSWORDS_MS = 300
_URL_CHARS = 2000


@attrs.frozen
class Attend(Question[Mapping[str, Any]]):
    """A person's request about one session, on its way to that session's browser."""

    session: str
    control: controls.Control
    budget: Budget

    def no_session(self) -> None:
        self.refuse(NoTab("The session has ended."))


def attend(ask: Attend, context_for: Callable[[Command], SessionContext], *, on_node: bool) -> None:
    """Answer a person's request. This runs in a worker of the BrowserActor."""
    # The command is never submitted. It carries the budget, and the lane in which a tab runs the action.
    command = Command(Request(ask.session, _as_action(ask.control) or DialogStatus()), ask.budget.fork())
    try:
        ask.reply.set((_on_node if on_node else _here)(context_for(command), ask.control))
    except Fault as fault:
        ask.refuse(fault)
    except Interrupted as interruption:
        ask.refuse(OutcomeUnknown("The browser did not answer in time.", reason=interruption.reason, started=True))
    except DocumentGone:
        ask.reply.set({})
    except Exception as error:
        # The error's own message is left out, because it may quote what was typed.
        place = "".join(traceback.format_tb(error.__traceback__))
        log.error("a request of the live view failed with %s\n%s", type(error).__name__, place)
        ask.refuse(Internal("A bug in tabwarden failed this. The log has the details."))
    finally:
        command.answer({})


def _on_node(session: SessionContext, control: controls.Control) -> Mapping[str, Any]:
    request = {"session": session.memory.name, "control": control.name, "args": decode(encode(control))}
    try:
        return dict(session.daemon().send(request, session.budget))
    except NoTab:
        # A session begins on the node only with its first action there.
        if isinstance(control, controls.Look | controls.LetGo):
            return {"tabs": []}
        raise


def _as_action(control: controls.Control) -> Action | None:
    """Return the action that carries out a person's request, or None for one that needs no action's checks."""
    match control:
        case controls.OpenUrl():
            return Navigate(control.url, tab_id=control.tab, wait_until="commit")
        case controls.Travel():
            return History(control.way, tab_id=control.tab)
        case controls.CloseOneTab():
            return CloseTab(tab_id=control.tab)
        case controls.AnswerDialog():
            return Dialog(control.accept, control.text, tab_id=control.tab)
        case controls.EnterText(pasted=True):
            return Paste(control.text, tab_id=control.tab)
    return None


def _visit(session: SessionContext, tab_id: str, work: Callable[[TabState], T]) -> T:
    return session.tab(tab_id).actor.ask(Visit(work), session.budget)


def _here(session: SessionContext, control: controls.Control) -> Mapping[str, Any]:
    budget = session.budget
    if isinstance(control, controls.Look):
        return _look(session, control)
    if isinstance(control, controls.NextPicture):
        return _visit(session, control.tab, lambda state: _picture(state, control.after, budget))
    hands = session.env.help_desk.hands.setdefault(session.memory.name, Hands())
    if isinstance(control, controls.LetGo):
        _let_go(session, hands)
        return {}
    hands.use()
    if action := _as_action(control):
        if action.url_opened:
            session.env.check_url(action.url_opened)
        perform_here(session, action)
    elif isinstance(control, controls.TabControl):
        _visit(session, control.tab, lambda state: _send_input(state, hands, control, budget))
    if isinstance(control, controls.PressKey | controls.EnterText):
        hands.typed_in.add(control.tab)
    return {}


def _look(session: SessionContext, control: controls.Look) -> dict[str, Any]:
    own, secrets = session.tabs.all_tabs(), session.memory.ledgers.secrets
    summaries = session.driver().tabs(session.budget) if control.titles and own.tabs else {}
    tabs = [
        {
            "tabId": tab.id,
            "url": secrets.mask_start(tab.url, _URL_CHARS),
            "title": secrets.mask_start(summaries[tab.id].title, _URL_CHARS) if tab.id in summaries else "",
            "current": tab.id == own.current,
            "borrowed": tab.borrowed,
            "trouble": tab.trouble,
            "dialog": tab.trouble and secrets.mask(_visit(session, tab.id, lambda state: state.driver.dialog)),
        }
        for tab in session.tabs.all_tabs().tabs
    ]
    return {"tabs": tabs}


# Pictures


def _picture(state: TabState, after: int, budget: Budget) -> dict[str, Any]:
    """Return the next picture, or else whether the page still answers. Every picture of the live view passes here."""
    tab, picture = state.driver, None
    state.check_place(tab.main)
    waiting = budget.within(_PICTURE_MS)
    # A screencast runs between requests too, when no secret is covered.
    if tab.screencast is not None and not state.guard.may_show_secret:
        picture = tab.screencast.next_picture(after, waiting)
    else:
        with contextlib.suppress(Interrupted, DocumentGone, Fault):
            picture = None if state.trouble else _changed_screenshot(state, after, waiting)
    if picture is not None:
        return {"picture": picture}
    waiting = budget.within(_PROBE_MS)
    if state.trouble or tab.main.navigating:
        sleep(_RETAKE_MS, budget)
        return {"answers": state.trouble in (None, "dialog")}
    return {"answers": tab.probe(tab.main).wait_done(waiting)}


def _changed_screenshot(state: TabState, after: int, budget: Budget) -> LivePicture:
    """Take screenshots until one differs, where there is no screencast or it must not be used."""
    tab = state.driver
    while True:
        view = tab.run_call(tab.main, calls.viewport_info(), budget)
        with state.guard.covered(budget):
            data = tab.screenshot("jpeg", QUALITY, None, False, budget)
        if (serial := zlib.crc32(data.encode())) != after:
            return {"data": data, "width": view["width"], "height": view["height"], "serial": serial}
        sleep(_RETAKE_MS, budget)


# Input


def _send_input(state: TabState, hands: Hands, control: controls.TabControl, whole: Budget) -> None:
    tab, budget = state.driver, whole.fork()
    state.check_place(tab.main)
    if state.trouble == "dialog":
        return
    if state.trouble:
        raise TabUnresponsive("The page does not respond. Reload it.")

    def on_event(event: TabEvent, _detail: object) -> None:
        # The browser confirms input that opens a dialog only once that is answered.
        if event is TabEvent.DIALOG:
            budget.cancel(Reason.DIALOG)

    tab.listeners.append(on_event)
    try:
        tab.keep_awake()
        match control:
            case controls.Pointer():
                _point(state, hands, control, budget)
            case controls.PressKey():
                if control.chord.endswith(("Enter", "Tab")):
                    _note_passwords(state, hands, budget)
                tab.key("press", parse_keys(control.chord), budget)
            case controls.EnterText():
                tab.insert_text(control.text, budget)
    except Interrupted as interruption:
        if interruption.reason is not Reason.DIALOG:
            raise
    finally:
        tab.listeners.remove(on_event)


def _point(state: TabState, hands: Hands, event: controls.Pointer, budget: Budget) -> None:
    tab, state.mouse = state.driver, (event.x, event.y)
    if event.kind == "down":
        _note_passwords(state, hands, budget)
        hands.pressed[tab.id, event.button] = state.mouse
    elif event.kind == "up":
        hands.pressed.pop((tab.id, event.button), None)
    step = MouseStep(event.kind, event.x, event.y, event.button, event.count, (event.delta_x, event.delta_y))
    tab.mouse([step], event.modifiers, budget)


def _note_passwords(state: TabState, hands: Hands, budget: Budget) -> None:
    """Before input that may send a form, learn its passwords. The agent's results then mask them as they do its own."""
    tab, budget = state.driver, budget.within(_PASSWORDS_MS)

    def note(frame: Frame) -> None:
        with contextlib.suppress(Interrupted, DocumentGone, Fault):
            for password, field in tab.run_call(frame, calls.typed_passwords(), budget) or ():
                state.ledgers.secrets.add(password, field)

    if tab.id in hands.typed_in:
        hands.typed_in.remove(tab.id)
        gevent.joinall([gevent.spawn(note, frame) for frame in tab.frames.values() if frame.url])


def _let_go(session: SessionContext, hands: Hands) -> None:
    budget = session.budget
    hands.let_go()
    for (tab_id, button), place in tuple(hands.pressed.items()):
        release = controls.Pointer(tab_id, "up", *place, button)  # type: ignore[arg-type]
        with contextlib.suppress(Fault):
            _visit(session, tab_id, lambda state, release=release: _send_input(state, hands, release, budget))  # type: ignore[misc]
    for tab_id in tuple(hands.typed_in):
        with contextlib.suppress(Fault):
            _visit(session, tab_id, lambda state: _note_passwords(state, hands, budget))
    hands.pressed.clear()
    hands.typed_in.clear()
