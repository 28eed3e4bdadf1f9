"""The latest steps of each session, kept in memory for the live view."""

from __future__ import annotations

import itertools
import time
from collections import deque

from ...protocol.command import Command
from ...protocol.faults import Fault
from ...protocol.timeline import Step, steps_of

STEPS = 200
# The timelines that are kept of sessions that have ended, or whose first command was refused.
_ENDED = 20


class Timeline:
    """One session's latest steps, and the count of all that it has had."""

    def __init__(self) -> None:
        self.steps: deque[Step] = deque(maxlen=STEPS)
        self.count = 0

    def add(self, step: Step) -> None:
        self.steps.append(step)
        self.count += 1

    def after(self, count: int) -> list[Step]:
        """Return the steps that are kept, without the session's first `count`."""
        return list(itertools.islice(self.steps, max(count - (self.count - len(self.steps)), 0), None))


class Timelines:
    """The timeline of every session, by its name. A session that takes an ended one's name goes on with its steps."""

    def __init__(self) -> None:
        self._live: dict[str, Timeline] = {}
        self.ended: dict[str, Timeline] = {}

    def of(self, session: str) -> Timeline | None:
        return self._live.get(session) or self.ended.get(session)

    def session_began(self, session: str) -> None:
        self._live[session] = self.of(session) or Timeline()
        self.ended.pop(session, None)

    def session_ended(self, session: str) -> Timeline:
        timeline = self.ended[session] = self.of(session) or Timeline()
        self._live.pop(session, None)
        if len(self.ended) > _ENDED:
            del self.ended[next(iter(self.ended))]
        return timeline

    def record(self, command: Command) -> None:
        """Add an answered command."""
        session = command.request.session
        timeline = self.of(session)
        if timeline is None and session and isinstance(command.outcome, Fault):
            timeline = self.session_ended(session)
        if timeline is not None:
            for step in steps_of(command):
                timeline.add(step)

    def note(self, session: str, text: str, code: str | None = None) -> None:
        """Add something that was not a command. With a fault's code, it is a trouble."""
        step: Step = {"time": time.time(), "note": text}
        if code is not None:
            step["error"] = {"code": code, "message": ""}
        if timeline := self.of(session):
            timeline.add(step)
