"""`Runtime`: tabwarden inside a host program."""

from __future__ import annotations

import atexit
import threading
from collections.abc import Callable
from typing import Any, Self, Unpack

from ..protocol.budget import Budget, CancelToken
from ..protocol.command import Command
from ..protocol.faults import Fault
from ..protocol.request import parse_request
from ..protocol.settings import Settings
from ..protocol.wire import decode, encode
from .dispatcher import Dispatcher
from .hub import HubThread
from .session import Caller
from .settings import SettingsArguments, load_settings


class Engine:
    """A dispatcher on its hub thread, usable from any other thread."""

    def __init__(self, settings: Settings) -> None:
        self._closing = threading.Lock()
        self._closed = False
        self.hub = HubThread()
        self.dispatcher = self.hub.run(lambda: Dispatcher(settings))
        atexit.register(self.close)
        try:
            self.hub.run(self.dispatcher.wait_ready)
        except BaseException:
            self.close()
            raise

    def submit(
        self,
        request: dict[str, Any],
        on_answer: Callable[[Command, bytes], object],
        cancel: CancelToken | None,
    ) -> Callable[..., object]:
        """Returns the function that aborts it. It goes through JSON, so that it is checked as on the wire."""
        parsed = parse_request(decode(encode(request)))
        budget = Budget(parsed.timeout_ms)
        if cancel is not None and cancel.cancelled:
            budget.cancel()
        if self._closed or not self.hub.post(self.dispatcher.submit, parsed, budget, on_answer):
            raise RuntimeError("The Runtime is closed.")

        def abort(_reason: object = None) -> None:
            self.hub.post(budget.cancel)

        if cancel is not None:
            cancel.on_cancel(abort)
        return abort

    def close(self) -> None:
        if self.hub.forked:
            return
        with self._closing:
            if self._closed:
                return
            self._closed = True
            atexit.unregister(self.close)
            try:
                self.hub.run(self.dispatcher.close)
            finally:
                self.hub.stop()


class Runtime(Caller):
    """Starts its browsers at once, and ends them in `close`. Any thread may use it.

    Settings come from the arguments, then from `TABWARDEN_*` variables, then from the settings file.
    """

    def __init__(self, **settings: Unpack[SettingsArguments]) -> None:
        self._engine = Engine(load_settings(settings))

    def request(self, request: dict[str, Any], cancel: CancelToken | None = None) -> Any:
        answered = threading.Lock()
        answered.acquire()
        outcomes = []

        def on_answer(command: Command, _reply: bytes) -> None:
            outcomes.append(command.outcome)
            answered.release()

        abort = self._engine.submit(request, on_answer, cancel)
        try:
            answered.acquire()
        except BaseException:
            abort()
            raise
        finally:
            if cancel is not None:
                cancel.forget(abort)
        if isinstance(outcomes[0], Fault):
            # A fresh one: the original's traceback would keep the actors' frames alive.
            raise Fault.from_wire(outcomes[0].to_wire())
        return outcomes[0]

    def metrics(self) -> dict[str, float]:
        """Every series of `GET /metrics`, by its name there."""
        return self._engine.hub.run(lambda: self._engine.dispatcher.metrics().samples())

    def close(self) -> None:
        """Answer all that is pending, close the sessions and end the managed browsers."""
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()
