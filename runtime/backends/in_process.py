"""A dispatcher on its own hub thread."""

from __future__ import annotations

import atexit
import functools
import threading
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

from ...protocol.budget import Budget
from ...protocol.command import Command, Outcome
from ...protocol.faults import Fault
from ...protocol.named_secrets import Secret
from ...protocol.request import parse_request
from ...protocol.settings import Settings
from ...protocol.wire import decode, encode
from ..dispatch.dispatcher import Dispatcher
from ..dispatch.hub import HubThread
from ..secret_store import read_store, store_path
from .interface import Backend, Event


class InProcess(Backend):
    """The backend that runs the dispatcher and the actors on a thread of this process."""

    def __init__(self, settings: Settings, secrets: Mapping[str, Secret] | None = None) -> None:
        super().__init__()
        source = functools.partial(read_store, store_path()) if secrets is None else secrets
        self._closing = threading.Lock()
        self._owned: deque[str] = deque(maxlen=10_000)
        self.hub = HubThread()
        try:
            self.dispatcher = self.hub.run(lambda: Dispatcher(settings, source))
        except BaseException:
            self.hub.stop()
            raise
        atexit.register(self.close)
        try:
            self.hub.run(self.dispatcher.wait_ready)
        except BaseException:
            self.close()
            raise

    def submit(self, request: dict[str, Any], on_outcome: Callable[[Outcome], object]) -> Callable[[], object]:
        # A copy through JSON is checked as on the wire, and later changes by the caller do not reach it.
        parsed = parse_request(decode(encode(request)))
        budget = Budget(parsed.timeout_ms)

        def on_answer(command: Command, _reply: bytes) -> None:
            outcome = command.outcome
            assert outcome is not None
            # A fresh fault: the original's traceback would keep the actors' frames alive.
            on_outcome(Fault.from_wire(outcome.to_wire()) if isinstance(outcome, Fault) else outcome)

        if self.closed or not self.hub.post(self.dispatcher.submit, parsed, budget, on_answer):
            raise RuntimeError("The runtime is closed.")
        return lambda: self.hub.post(budget.cancel)

    def subscribe(self, session: str, on_event: Callable[[Event], object]) -> Callable[[], object]:
        events = self.dispatcher.env.events
        self.hub.post(events.subscribe, session, on_event)
        return lambda: self.hub.post(events.unsubscribe, session, on_event)

    def own(self, session: str) -> None:
        self._owned.append(session)

    def _close_owned(self) -> None:
        """Close the sessions that end with their caller. A profile would keep their logins."""
        if self._owned and self.dispatcher.env.settings.profile:
            live = {session.info["session"] for view in self.dispatcher.survey() for session in view.sessions}
            for session in live.intersection(self._owned):
                self.dispatcher.close_session(session)

    def metrics(self) -> dict[str, float]:
        return self.hub.run(lambda: self.dispatcher.metrics().samples())

    def close(self) -> None:
        if self.hub.forked:
            return
        with self._closing:
            if self.closed:
                return
            self.closed = True
            atexit.unregister(self.close)
            try:
                self.hub.run(self._close_owned)
                self.hub.run(self.dispatcher.close)
            finally:
                self.hub.stop()
                self.end_subscriptions()
