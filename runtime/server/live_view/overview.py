"""What the live view shows of sessions. Nothing here is a command, so none of it counts as a session's use."""

from __future__ import annotations

import time
from typing import Any

import gevent

from ....protocol.budget import Budget
from ....protocol.catalogue import Lane
from ....protocol.command import Command
from ....protocol.controls import Look
from ....protocol.faults import Fault
from ....protocol.masking import Masker
from ....protocol.timeline import target_of
from ...dispatch.dispatcher import Dispatcher

# A browser that is silent must not keep the others off the screen.
_LOOK_MS = 700
_TITLE_CHARS = 300


def _command(number: int, command: Command) -> dict[str, Any]:
    action = command.request.action
    return {
        "number": number,
        "action": action.action,
        "target": target_of(action, {}, (command.secrets or Masker()).with_urls_of(action)),
        "running": command.running or action.lane is not Lane.QUEUE,
        "remainingMs": round(command.budget.remaining_ms()),
    }


class Overview:
    """The facts for one window. `holder` stands for that window."""

    def __init__(self, dispatcher: Dispatcher, holder: str) -> None:
        self._dispatcher = dispatcher
        self._holder = holder
        self._desk = dispatcher.env.help_desk
        self._timelines = dispatcher.env.timelines

    def _tabs(self, name: str, budget: Budget, *, titles: bool) -> dict[str, Any]:
        try:
            return {"tabs": self._dispatcher.attend(name, Look(titles), budget).get("tabs", [])}
        except Fault as fault:
            return {"tabs": [], "problem": fault.message}

    def _help(self, name: str) -> dict[str, Any]:
        facts: dict[str, Any] = {}
        if request := self._desk.requests.get(name):
            facts["help"] = {"message": request.message, "waitedMs": round((time.monotonic() - request.began) * 1000)}
        if hold := self._desk.holds.get(name):
            left_ms = round((hold.alarm.due - time.monotonic()) * 1000)
            facts["hold"] = {"mine": hold.holder == self._holder, "remainingMs": left_ms}
        return facts

    def _work(self, name: str) -> dict[str, Any]:
        in_flight, timeline = self._dispatcher.in_flight.items(), self._timelines.of(name)
        commands = [_command(number, command) for command, number in in_flight if command.request.session == name]
        return {"commands": commands, "last": timeline.steps[-1] if timeline and timeline.steps else None}

    def everything(self) -> dict[str, Any]:
        """Return every browser, and every session with its current tab and the first of its tabs' troubles."""
        views, budget = self._dispatcher.survey(), Budget(_LOOK_MS)
        sessions = [session for view in views for session in view.sessions]
        looks = [gevent.spawn(self._tabs, each.info["session"], budget, titles=False) for each in sessions]
        titles, rows = self._dispatcher.titles(budget), []
        for session, look in zip(sessions, looks, strict=True):
            name, row = session.info["session"], look.get()
            tabs = row.pop("tabs")
            row |= {"name": name, "browser": session.info["browser"], "idleMs": session.info["idleMs"]}
            row |= {"tabCount": len(tabs), "trouble": next((tab["trouble"] for tab in tabs if tab["trouble"]), None)}
            if current := next((tab for tab in tabs if tab["current"]), None):
                title = session.secrets.mask_start(titles.get(current["tabId"], ""), _TITLE_CHARS)
                row |= {"title": title, "url": current["url"][:_TITLE_CHARS]}
            rows.append(row | self._help(name) | self._work(name))
        ended = self._timelines.ended.keys() - {row["name"] for row in rows}
        rows += [{"name": name, "ended": True} | self._work(name) for name in ended]
        return {"browsers": [view.info for view in views], "sessions": rows}

    def session(self, name: str) -> dict[str, Any]:
        """Return what a person needs to help a session."""
        for view in self._dispatcher.survey():
            if any(each.info["session"] == name for each in view.sessions):
                facts = self._tabs(name, Budget(_LOOK_MS), titles=True) | self._help(name)
                return facts | {"name": name, "browser": view.info["name"]}
        return {"name": name, "ended": True, "tabs": []}

    def history(self, name: str, after: int) -> dict[str, Any]:
        """Return a session's unanswered commands, and the steps that follow its first `after`."""
        timeline = self._timelines.of(name)
        steps, count = (timeline.after(after), timeline.count) if timeline else ([], 0)
        return self._work(name) | {"steps": steps, "stepCount": count}
