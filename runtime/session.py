"""The typed session API. Each method takes its signature and its docstring from its action in the catalogue."""

from __future__ import annotations

import abc
import functools
import inspect
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, Self, TypeVar, cast

import attrs

from ..protocol.budget import CancelToken
from ..protocol.catalogue import Action, Returns, files, input, read, sessions, tabs
from ..protocol.catalogue.sessions import RuntimeState, SessionInfo, Viewport
from ..protocol.faults import InvalidArgs
from ..protocol.wire import wire_name

P = ParamSpec("P")
R = TypeVar("R")


class _Method(Generic[P, R]):
    def __init__(self, action: Callable[P, Returns[R]]) -> None:
        self._action = cast("type[Action]", action)
        fields = attrs.fields(self._action)
        self._positional = [field.name for field in fields if not field.kw_only]
        self._wire = {field.name: wire_name(field) for field in fields}
        self.__doc__ = action.__doc__

    def arguments(self, args: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
        if len(args) > len(self._positional) or named.keys() & self._positional[: len(args)]:
            raise InvalidArgs(f"`{self._action.action}` takes these in order: {', '.join(self._positional)}.")
        given = dict(zip(self._positional, args, strict=False)) | named
        return {self._wire.get(name, name): value for name, value in given.items()}

    def __get__(self, session: Session, _owner: type) -> Callable[P, R]:
        def method(*args: Any, timeout_ms: int | None = None, cancel: CancelToken | None = None, **named: Any) -> Any:
            return session.call(self._action.action, self.arguments(args, named), timeout_ms=timeout_ms, cancel=cancel)

        method.__doc__, method.__name__ = self.__doc__, self._action.action
        method.__signature__ = self._signature  # type: ignore[attr-defined]
        return cast("Callable[P, R]", method)

    @functools.cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self._action)


class Session:
    """A handle on a named session. The session itself begins with its first command, and ends with `close`."""

    def __init__(self, caller: Caller, name: str, browser: str | None) -> None:
        self._caller = caller
        self.name = name
        self.browser = browser

    def call(
        self,
        action: str,
        args: dict[str, Any] | None = None,
        *,
        timeout_ms: int | None = None,
        cancel: CancelToken | None = None,
    ) -> Any:
        """Any action by its name, with its arguments as on the wire. Returns the result, or raises the fault."""
        request = {"session": self.name, "action": action, "args": args, "browser": self.browser}
        return self._caller.request(request if timeout_ms is None else request | {"timeoutMs": timeout_ms}, cancel)

    def evaluate(
        self,
        code: str,
        selector: str | None = None,
        *,
        backend_dom_node_id: int | None = None,
        tab_id: str | None = None,
        timeout_ms: int | None = None,
        cancel: CancelToken | None = None,
    ) -> Any:
        """Run JavaScript in the page and return its value."""
        args = {"code": code, "selector": selector, "backendDOMNodeId": backend_dom_node_id, "tabId": tab_id}
        given = {name: value for name, value in args.items() if value is not None}
        return self.call("evaluate", given, timeout_ms=timeout_ms, cancel=cancel)["value"]

    cancel = _Method(sessions.Cancel)
    click = _Method(input.Click)
    close = close_session = _Method(sessions.CloseSession)
    close_tab = _Method(tabs.CloseTab)
    configure = _Method(sessions.Configure)
    dialog = _Method(sessions.Dialog)
    dialog_status = _Method(sessions.DialogStatus)
    fill = _Method(input.Fill)
    find_tab = _Method(tabs.FindTab)
    list_tabs = _Method(tabs.ListTabs)
    navigate = _Method(tabs.Navigate)
    screenshot = _Method(files.Screenshot)
    snapshot = _Method(read.Snapshot)
    switch_tab = _Method(tabs.SwitchTab)
    wait = _Method(read.Wait)
    window_new = _Method(tabs.WindowNew)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()


class Caller(abc.ABC):
    """What a runtime and a client have in common."""

    @abc.abstractmethod
    def request(self, request: dict[str, Any], cancel: CancelToken | None = None) -> Any:
        """Send one request as on the wire. Returns its result, or raises its fault."""

    def session(
        self,
        name: str = "default",
        *,
        browser: str | None = None,
        isolated: bool | None = None,
        viewport: Viewport | dict[str, float] | None = None,
        locale: str | None = None,
        timezone: str | None = None,
        init_scripts: list[str] | None = None,
    ) -> Session:
        """A handle on the session of that name. Options are passed to `configure`."""
        session = Session(self, name, browser)
        options = {
            "isolated": isolated,
            "viewport": viewport,
            "locale": locale,
            "timezone": timezone,
            "initScripts": init_scripts,
        }
        if any(value is not None for value in options.values()):
            session.call("configure", options)
        return session

    def sessions(self) -> list[SessionInfo]:
        return list(self.request({"action": "list_sessions"})["sessions"])

    def status(self) -> RuntimeState:
        state: RuntimeState = self.request({"action": "status"})
        return state
