"""The base classes of runtimes and clients, one blocking and one async. Both send requests to a backend."""

from __future__ import annotations

import asyncio
import contextlib
import secrets
import threading
from collections.abc import Callable
from typing import Any, Self, Unpack

from ...protocol.budget import CancelToken
from ...protocol.catalogue.sessions import Configure, RuntimeState, SessionInfo
from ...protocol.command import Outcome
from ...protocol.faults import Fault, OutcomeUnknown
from ...protocol.large import is_large
from ..backends.interface import Backend, unwrap
from .methods import SessionKeywords
from .session import AsyncSession, Session

_Handles = tuple[Callable[[], object], Callable[[], object]]


def _submit(
    backend: Backend, request: dict[str, Any], cancel: CancelToken | None, on_outcome: Callable[[Outcome], object]
) -> _Handles:
    """Send a request. Returns the functions that abort the request, and that unhook it from its token."""
    if cancel is None:
        return backend.submit(request, on_outcome), lambda: None
    if cancel.cancelled:
        message = "It was cancelled before it was sent, and is safe to send again."
        raise OutcomeUnknown(message, reason="cancelled", started=False)
    abort = backend.submit(request, on_outcome)

    def on_cancel(_reason: object) -> None:
        abort()

    cancel.on_cancel(on_cancel)
    return abort, lambda: cancel.forget(on_cancel)


async def _submit_in_thread(submit: Callable[[], _Handles]) -> _Handles:
    submitting = asyncio.get_running_loop().run_in_executor(None, submit)
    try:
        return await asyncio.shield(submitting)
    except asyncio.CancelledError:
        # The thread goes on, and what it then sends must be aborted.
        submitting.add_done_callback(lambda done: done.exception() or [end() for end in done.result()])
        raise


def _isolates(options: SessionKeywords) -> bool:
    names = ["isolated", *(field.name for field in Configure.marked_fields("jar"))]
    return options.get("state") is not None or any(options.get(name) for name in names)


def _new_name(name: str | None, options: SessionKeywords) -> str:
    """Choose a session's name. An unnamed isolated one gets a new name, since sharing it would share its logins."""
    if name is not None:
        return name
    return f"isolated-{secrets.token_hex(6)}" if _isolates(options) else "default"


class Caller:
    """The base of `Runtime` and `Client`. Each command blocks the calling thread, and threads may share one."""

    backend: Backend

    def request(self, request: dict[str, Any], cancel: CancelToken | None = None) -> Any:
        """Send one request as on the wire. Returns its result, or raises its fault."""
        answered, outcomes = threading.Lock(), []
        answered.acquire()

        def on_outcome(outcome: Outcome) -> None:
            outcomes.append(outcome)
            answered.release()

        abort, unhook = _submit(self.backend, request, cancel, on_outcome)
        try:
            answered.acquire()
        except BaseException:
            abort()
            raise
        finally:
            unhook()
        return unwrap(outcomes.pop())

    def session(
        self, name: str | None = None, *, browser: str | None = None, **options: Unpack[SessionKeywords]
    ) -> Session:
        """Return a handle on the session of that name. Its options are those of `configure`.

        Without a name it is `default`, or if it is isolated a new session that ends with this caller.
        """
        chosen = _new_name(name, options)
        if name is None and _isolates(options):
            self.backend.own(chosen)
        return Session(self, chosen, browser, options)

    def sessions(self) -> list[SessionInfo]:
        return list(self.request({"action": "list_sessions"})["sessions"])

    def status(self) -> RuntimeState:
        state: RuntimeState = self.request({"action": "status"})
        return state

    def metrics(self) -> dict[str, float]:
        """Return every series of `GET /metrics`, by its name there."""
        return self.backend.metrics()

    def close(self) -> None:
        self.backend.close()

    def __deepcopy__(self, _memo: object) -> Self:
        # It is a handle. Libraries such as Gymnasium copy the arguments that they pass on.
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()


class AsyncCaller:
    """The base of `AsyncRuntime` and `AsyncClient`. It starts on first use, and never blocks the event loop.

    Cancelling a task aborts its command.
    """

    def __init__(self, start: Callable[[], Backend]) -> None:
        self._start = start
        self._lock = threading.Lock()
        self._backend: Backend | None = None
        self._closed = False
        # The owned sessions that the backend has not yet been told about.
        self._owned: list[str] = []

    def _started(self) -> Backend:
        with self._lock:
            if self._backend is None:
                if self._closed:
                    raise RuntimeError("It is closed.")
                self._backend = self._start()
            return self._backend

    async def backend(self) -> Backend:
        return self._backend or await asyncio.to_thread(self._started)

    async def request(self, request: dict[str, Any], cancel: CancelToken | None = None) -> Any:
        """Send one request as on the wire. Returns its result, or raises its fault."""
        loop = asyncio.get_running_loop()
        answered: asyncio.Future[Outcome] = loop.create_future()

        def on_outcome(outcome: Outcome) -> None:
            # The loop may have closed since.
            with contextlib.suppress(RuntimeError):
                loop.call_soon_threadsafe(lambda: None if answered.done() else answered.set_result(outcome))

        backend = await self.backend()
        while self._owned:
            backend.own(self._owned.pop())
        if backend.would_wait(request):
            abort, unhook = await _submit_in_thread(lambda: _submit(backend, request, cancel, on_outcome))
        else:
            abort, unhook = _submit(backend, request, cancel, on_outcome)
        try:
            outcome = await answered
        except BaseException:
            abort()
            raise
        finally:
            unhook()
        large = is_large(outcome.details if isinstance(outcome, Fault) else outcome)
        return await asyncio.to_thread(unwrap, outcome) if large else unwrap(outcome)

    def session(
        self, name: str | None = None, *, browser: str | None = None, **options: Unpack[SessionKeywords]
    ) -> AsyncSession:
        """Return a handle on the session of that name. Its options are applied before its first command."""
        chosen = _new_name(name, options)
        if name is None and _isolates(options):
            self.own(chosen)
        return AsyncSession(self, chosen, browser, options)

    def own(self, session: str) -> None:
        """Have the session end when this caller does, even if it is killed."""
        self._owned.append(session)

    async def sessions(self) -> list[SessionInfo]:
        return list((await self.request({"action": "list_sessions"}))["sessions"])

    async def status(self) -> RuntimeState:
        state: RuntimeState = await self.request({"action": "status"})
        return state

    async def metrics(self) -> dict[str, float]:
        return await asyncio.to_thread((await self.backend()).metrics)

    async def close(self) -> None:
        def close() -> None:
            with self._lock:
                self._closed = True
                if self._backend is not None:
                    self._backend.close()

        await asyncio.to_thread(close)

    async def __aenter__(self) -> Self:
        await self.backend()
        return self

    async def __aexit__(self, *_error: object) -> None:
        await self.close()

    def __await__(self) -> Any:
        return self.__aenter__().__await__()
