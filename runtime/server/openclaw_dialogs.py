"""Dialogs as the act routes show them, and answers that are given before their dialog opens."""

from __future__ import annotations

import hashlib
from typing import Any, ClassVar

import gevent

from ...actors.core.future import Future
from ...protocol.budget import Budget
from ...protocol.faults import Fault
from ...protocol.request import Request
from ..dispatch.dispatcher import Dispatcher


def dialog_id(dialog: dict[str, Any]) -> str:
    """Name a dialog by its tab and its words, so that an answer cannot go to another question."""
    words = f"{dialog['type']} {dialog['message']}".encode(errors="replace")
    return f"{dialog['tabId']}:{hashlib.sha256(words).hexdigest()[:8]}"


def blocked_by(dialog: dict[str, Any]) -> dict[str, Any]:
    """Return the part of a reply that tells of an open dialog."""
    record = {"id": dialog_id(dialog), "type": dialog["type"], "message": dialog["message"]}
    record |= {"defaultValue": dialog["defaultPrompt"]} if "defaultPrompt" in dialog else {}
    return {"blockedByDialog": True, "browserState": {"dialogs": {"pending": [record], "recent": []}}, "dialog": dialog}


class ArmedAnswer:
    """The answer to a tab's next dialog. It ends when it is used or replaced, when the tab closes, or at its time."""

    _by_tab: ClassVar[dict[tuple[Dispatcher, str], ArmedAnswer]] = {}

    def __init__(self, dispatcher: Dispatcher, tab_id: str, answer: Request, lasts_ms: int) -> None:
        self._dispatcher = dispatcher
        self._tab_id = tab_id
        self._answer = answer
        self.used = False
        # Whether the dialog took the answer.
        self.given: Future[bool] = Future()
        if earlier := self._by_tab.get((dispatcher, tab_id)):
            earlier._end()
        self._by_tab[dispatcher, tab_id] = self
        self._expiry = gevent.get_hub().loop.timer(lasts_ms / 1000)
        self._expiry.start(self._end)
        dispatcher.env.events.subscribe(answer.session, self._on_event)

    @classmethod
    def waiting(cls, dispatcher: Dispatcher, session: str) -> dict[str, ArmedAnswer]:
        """Return a session's unused answers, by tab."""
        ours = (each for each in cls._by_tab.values() if each._dispatcher is dispatcher)
        return {each._tab_id: each for each in ours if each._answer.session == session}

    def _end(self) -> None:
        del self._by_tab[self._dispatcher, self._tab_id]
        self._expiry.close()
        self._dispatcher.env.events.unsubscribe(self._answer.session, self._on_event)

    def _on_event(self, event: dict[str, Any]) -> None:
        what = (event["event"], event.get("state")) if event.get("tabId") == self._tab_id else None
        if what == ("dialog", "opened"):
            self.used = True
            gevent.spawn(self._give)
        if what in (("dialog", "opened"), ("tab", "closed"), ("tab", "released")):
            self._end()

    def _give(self) -> None:
        self._dispatcher.submit(
            self._answer,
            Budget(self._answer.timeout_ms),
            lambda command, _reply: self.given.set(not isinstance(command.outcome, Fault)),
        )
