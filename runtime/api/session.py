"""The typed session API. Each method takes its signature and its docstring from its action in the catalogue."""

from __future__ import annotations

import asyncio
import functools
import inspect
from collections.abc import Callable, Coroutine, Iterable
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, Self, TypedDict, TypeVar, cast, overload

import attrs

from ...protocol import catalogue
from ...protocol.budget import CancelToken
from ...protocol.catalogue import Action, Returns, files, input, parse_action, read, sessions, tabs
from ...protocol.faults import InvalidArgs
from ...protocol.secrets import arguments_of
from ...protocol.wire import decode, encode, wire_name
from ..integrations.model_policy import Folders, Policy
from ..integrations.tools import AsyncTools, Tools
from .subscriptions import AsyncSubscription, Subscription

if TYPE_CHECKING:
    from .base import AsyncCaller, Caller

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

    @overload
    def __get__(self, session: Session, owner: type) -> Callable[P, R]: ...

    @overload
    def __get__(self, session: AsyncSession, owner: type) -> Callable[P, Coroutine[Any, Any, R]]: ...

    def __get__(self, session: Session | AsyncSession, owner: type) -> Any:
        def method(*args: Any, timeout_ms: int | None = None, cancel: CancelToken | None = None, **named: Any) -> Any:
            return session.call(self._action.action, self.arguments(args, named), timeout_ms=timeout_ms, cancel=cancel)

        method.__doc__, method.__name__ = self.__doc__, self._action.action
        method.__signature__ = self._signature  # type: ignore[attr-defined]
        return method

    @functools.cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self._action)


class SessionOptions(TypedDict, total=False):
    isolated: bool
    viewport: catalogue.options.Viewport | dict[str, float]
    locale: str
    timezone: str
    init_scripts: list[str]


_CONFIGURE = _Method(sessions.Configure)


class _Handle:
    """A handle on a named session. The session itself begins with its first command, and ends with `close`."""

    def __init__(self, name: str, browser: str | None, options: SessionOptions) -> None:
        self.name = name
        self.browser = browser
        self._options = _CONFIGURE.arguments((), dict(options))

    def _request(self, action: str, args: dict[str, Any] | None, timeout_ms: int | None) -> dict[str, Any]:
        # The options go with every request: a session that was closed meanwhile must begin again isolated.
        options = None if args is self._options else self._options or None
        optional = {"args": args, "timeoutMs": timeout_ms, "browser": self.browser, "options": options}
        return {"session": self.name, "action": action} | {
            key: value for key, value in optional.items() if value is not None
        }

    def _remember_options(self, action: str, args: dict[str, Any] | None) -> None:
        """Keep what a `configure` has set, also within a batch, for when the session begins again."""
        if action in ("configure", "batch"):
            for step in parse_action(action, decode(encode(args))).steps_taken():
                if isinstance(step, sessions.Configure):
                    self._options = self._options | arguments_of(step)

    batch = _Method(catalogue.batch.Batch)
    cancel = _Method(sessions.Cancel)
    cdp = _Method(catalogue.state.Cdp)
    check = _Method(input.Check)
    click = _Method(input.Click)
    close = _Method(sessions.CloseSession)
    close_session = _Method(sessions.CloseSession)
    close_tab = _Method(tabs.CloseTab)
    configure = _Method(sessions.Configure)
    console = _Method(catalogue.state.Console)
    cookies = _Method(catalogue.state.Cookies)
    dblclick = _Method(input.DoubleClick)
    dialog = _Method(sessions.Dialog)
    dialog_status = _Method(sessions.DialogStatus)
    download = _Method(files.Download)
    drag = _Method(input.Drag)
    emulate = _Method(catalogue.state.Emulate)
    fill = _Method(input.Fill)
    find = _Method(read.Find)
    find_tab = _Method(tabs.FindTab)
    focus = _Method(input.Focus)
    frame = _Method(tabs.SelectFrame)
    get = _Method(read.Get)
    history = _Method(tabs.History)
    hover = _Method(input.Hover)
    is_ = _Method(read.Is)
    key_type = _Method(input.KeyType)
    keyboard = _Method(input.Keyboard)
    list_tabs = _Method(tabs.ListTabs)
    mouse = _Method(input.Mouse)
    navigate = _Method(tabs.Navigate)
    network = _Method(catalogue.state.Network)
    preset = _Method(catalogue.state.Preset)
    read_page = _Method(read.ReadPage)
    save_as_pdf = _Method(files.SaveAsPdf)
    screenshot = _Method(files.Screenshot)
    scroll = _Method(input.Scroll)
    select_option = _Method(input.SelectOption)
    send_keys = _Method(input.SendKeys)
    snapshot = _Method(read.Snapshot)
    state = _Method(catalogue.state.State)
    storage = _Method(catalogue.state.Storage)
    switch_tab = _Method(tabs.SwitchTab)
    uncheck = _Method(input.Uncheck)
    upload = _Method(files.Upload)
    wait = _Method(read.Wait)
    window_new = _Method(tabs.WindowNew)


def _evaluate_args(code: str, selector: str | None, node_id: int | None, tab_id: str | None) -> dict[str, Any]:
    args = {"code": code, "selector": selector, "backendDOMNodeId": node_id, "tabId": tab_id}
    return {name: value for name, value in args.items() if value is not None}


class Session(_Handle):
    def __init__(self, caller: Caller, name: str, browser: str | None, options: SessionOptions) -> None:
        super().__init__(name, browser, options)
        self._caller = caller
        if self._options:
            self.call("configure", self._options)

    def call(
        self,
        action: str,
        args: dict[str, Any] | None = None,
        *,
        timeout_ms: int | None = None,
        cancel: CancelToken | None = None,
    ) -> Any:
        """Any action by its name, with its arguments as on the wire. Returns the result, or raises the fault."""
        result = self._caller.request(self._request(action, args, timeout_ms), cancel)
        self._remember_options(action, args)
        return result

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
        args = _evaluate_args(code, selector, backend_dom_node_id, tab_id)
        return self.call("evaluate", args, timeout_ms=timeout_ms, cancel=cancel)["value"]

    def events(self) -> Subscription:
        """The session's events from now on."""
        return Subscription(self._caller.backend, self.name)

    def tools(self, actions: Iterable[str] | None = None, *, read_from: Folders = (), write_to: Folders = ()) -> Tools:
        """Tools for a model. By default they can read and use pages, but not run script or touch files.

        `actions` names the actions to allow instead. Files are then read only from the working folder, `artifacts`
        and the folders `read_from`. They are made only in `artifacts` and the folders `write_to`.
        """
        return Tools(self, Policy.for_tools(actions, read_from, write_to))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()


class AsyncSession(_Handle):
    """The same methods as `Session`, to be awaited."""

    def __init__(self, caller: AsyncCaller, name: str, browser: str | None, options: SessionOptions) -> None:
        super().__init__(name, browser, options)
        self._caller = caller
        self._configured = not self._options
        # It is fair, so commands that are gathered keep their order.
        self._configuring = asyncio.Lock()

    async def call(
        self,
        action: str,
        args: dict[str, Any] | None = None,
        *,
        timeout_ms: int | None = None,
        cancel: CancelToken | None = None,
    ) -> Any:
        if not self._configured or self._configuring.locked():
            async with self._configuring:
                if not self._configured:
                    await self._caller.request(self._request("configure", self._options, timeout_ms), cancel)
                    self._configured = True
        result = await self._caller.request(self._request(action, args, timeout_ms), cancel)
        self._remember_options(action, args)
        return result

    async def evaluate(
        self,
        code: str,
        selector: str | None = None,
        *,
        backend_dom_node_id: int | None = None,
        tab_id: str | None = None,
        timeout_ms: int | None = None,
        cancel: CancelToken | None = None,
    ) -> Any:
        args = _evaluate_args(code, selector, backend_dom_node_id, tab_id)
        return (await self.call("evaluate", args, timeout_ms=timeout_ms, cancel=cancel))["value"]

    def events(self) -> AsyncSubscription:
        return AsyncSubscription(self._caller.backend, self.name)

    def tools(
        self, actions: Iterable[str] | None = None, *, read_from: Folders = (), write_to: Folders = ()
    ) -> AsyncTools:
        return AsyncTools(self, Policy.for_tools(actions, read_from, write_to))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_error: object) -> None:
        await self.close()
