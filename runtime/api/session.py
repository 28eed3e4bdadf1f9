"""`Session` and `AsyncSession`. Their methods for the actions are generated, in `methods.py`."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Iterable, Iterator
from typing import Any, Protocol, Self

from ...protocol.budget import CancelToken
from ...protocol.catalogue import parse_action
from ...protocol.catalogue.batch import Batch
from ...protocol.catalogue.sessions import Configure
from ...protocol.faults import Fault
from ...protocol.masking import arguments_of
from ...protocol.wire import decode, encode
from ..integrations.computer import SCREEN_SIDE, AsyncComputer, Computer
from ..integrations.model_policy import Folders, Policy
from ..integrations.tools import AsyncTools, Tools
from .methods import AsyncMethods, Methods, SessionKeywords
from .sending import wire_arguments
from .subscriptions import AsyncSubscription, Subscription


class _Caller(Protocol):
    """What a session needs of the runtime or client that made it. An async one's members are awaited."""

    @property
    def backend(self) -> Any: ...

    def request(self, request: dict[str, Any], cancel: CancelToken | None = None) -> Any: ...


class _Handle:
    """A handle on a named session. The session itself begins with its first command, and ends with `close`."""

    def __init__(self, name: str, browser: str | None, options: SessionKeywords) -> None:
        self.name = name
        self.browser = browser
        self._options = wire_arguments(Configure.action, (), dict(options))

    def _request(self, action: str, args: dict[str, Any] | None, timeout_ms: int | None) -> dict[str, Any]:
        # The options go with every request: a session that was closed meanwhile must begin again isolated.
        options = None if args is self._options else self._options or None
        optional = {"args": args, "timeoutMs": timeout_ms, "browser": self.browser, "options": options}
        return {"session": self.name, "action": action} | {
            key: value for key, value in optional.items() if value is not None
        }

    @contextlib.contextmanager
    def _remembering_options(self, action: str, args: dict[str, Any] | None) -> Iterator[None]:
        """Keep what a `configure` sets, also in a batch that fails later, for when the session begins again."""

        def remember(steps: int | None) -> None:
            for step in list(parse_action(action, decode(encode(args))).steps_taken())[:steps]:
                if isinstance(step, Configure):
                    self._options = self._options | arguments_of(step)

        try:
            yield
        except Fault as fault:
            if action == Batch.action and fault.details.get("results"):
                remember(len(fault.details["results"]))
            raise
        if action in (Configure.action, Batch.action):
            remember(None)


def _evaluate_args(*values: object) -> dict[str, Any]:
    names = ("code", "selector", "args", "backendDOMNodeId", "tabId")
    return {name: value for name, value in zip(names, values, strict=True) if value is not None}


class Session(_Handle, Methods):
    """A handle on a named session, with a method for each action. Each blocks until its result or its fault."""

    def __init__(self, caller: _Caller, name: str, browser: str | None, options: SessionKeywords) -> None:
        super().__init__(name, browser, options)
        self._caller = caller
        if self._options:
            self.call(Configure.action, self._options)

    def call(
        self,
        action: str,
        args: dict[str, Any] | None = None,
        *,
        timeout_ms: int | None = None,
        cancel: CancelToken | None = None,
    ) -> Any:
        """Send any action by its name, with its arguments as on the wire. Returns the result, or raises the fault."""
        with self._remembering_options(action, args):
            return self._caller.request(self._request(action, args, timeout_ms), cancel)

    def evaluate(
        self,
        code: str,
        selector: str | None = None,
        *,
        args: list[Any] | None = None,
        backend_dom_node_id: int | None = None,
        tab_id: str | None = None,
        timeout_ms: int | None = None,
        cancel: CancelToken | None = None,
    ) -> Any:
        """Run JavaScript in the page and return its value."""
        given = _evaluate_args(code, selector, args, backend_dom_node_id, tab_id)
        return self.call("evaluate", given, timeout_ms=timeout_ms, cancel=cancel)["value"]

    def events(self) -> Subscription:
        """Subscribe to the session's events from now on."""
        return Subscription(self._caller.backend, self.name)

    def tools(self, actions: Iterable[str] | None = None, *, read_from: Folders = (), write_to: Folders = ()) -> Tools:
        """Return tools for a model. By default they can read and use pages, but not run script or touch files.

        `actions` names the actions to allow instead. Files are then read only from the working folder, `artifacts`
        and the folders `read_from`. They are made only in `artifacts` and the folders `write_to`.
        """
        return Tools(self.call, Policy.for_tools(actions, read_from, write_to))

    def computer(self, *, max_side: int = SCREEN_SIDE) -> Computer:
        """Return the current tab as the screen of a computer-use model, in pictures of at most `max_side` pixels."""
        return Computer(self.call, max_side)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()


class AsyncSession(_Handle, AsyncMethods):
    """A handle on a named session for asyncio. It has the methods of `Session`, as coroutines."""

    def __init__(self, caller: _Caller, name: str, browser: str | None, options: SessionKeywords) -> None:
        super().__init__(name, browser, options)
        self._caller = caller
        self._configured = not self._options
        # The lock is fair, so commands that are gathered keep their order.
        self._configuring = asyncio.Lock()

    async def call(
        self,
        action: str,
        args: dict[str, Any] | None = None,
        *,
        timeout_ms: int | None = None,
        cancel: CancelToken | None = None,
    ) -> Any:
        """Send any action by its name, as `Session.call` does."""
        if not self._configured or self._configuring.locked():
            async with self._configuring:
                if not self._configured:
                    await self._caller.request(self._request(Configure.action, self._options, timeout_ms), cancel)
                    self._configured = True
        with self._remembering_options(action, args):
            return await self._caller.request(self._request(action, args, timeout_ms), cancel)

    async def evaluate(
        self,
        code: str,
        selector: str | None = None,
        *,
        args: list[Any] | None = None,
        backend_dom_node_id: int | None = None,
        tab_id: str | None = None,
        timeout_ms: int | None = None,
        cancel: CancelToken | None = None,
    ) -> Any:
        """Run JavaScript in the page and return its value."""
        given = _evaluate_args(code, selector, args, backend_dom_node_id, tab_id)
        return (await self.call("evaluate", given, timeout_ms=timeout_ms, cancel=cancel))["value"]

    def events(self) -> AsyncSubscription:
        return AsyncSubscription(self._caller.backend, self.name)

    def tools(
        self, actions: Iterable[str] | None = None, *, read_from: Folders = (), write_to: Folders = ()
    ) -> AsyncTools:
        return AsyncTools(self.call, Policy.for_tools(actions, read_from, write_to))

    def computer(self, *, max_side: int = SCREEN_SIDE) -> AsyncComputer:
        return AsyncComputer(self.call, max_side)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_error: object) -> None:
        await self.close()
