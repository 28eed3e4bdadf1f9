"""The body of every generated session method: it turns Python arguments into a call of `Session.call`.

Only the arguments that the caller gave are sent, and the runtime checks them. So a missing or unknown argument raises
`InvalidArgs`, as it does over HTTP, and not `TypeError`.
"""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

import attrs

from ...protocol.catalogue import CATALOGUE
from ...protocol.faults import InvalidArgs
from ...protocol.wire import wire_name

F = TypeVar("F", bound=Callable[..., Any])


@functools.cache
def _names(action: str) -> tuple[list[str], dict[str, str]]:
    """Return an action's positional arguments in order, and the wire name of each argument."""
    fields = attrs.fields(CATALOGUE[action])
    return [field.name for field in fields if not field.kw_only], {field.name: wire_name(field) for field in fields}


def wire_arguments(action: str, args: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
    """Return a Python call's arguments under their wire names."""
    positional, wire = _names(action)
    if len(args) > len(positional) or named.keys() & positional[: len(args)]:
        raise InvalidArgs(f"`{action}` takes these in order: {', '.join(positional)}.")
    given = dict(zip(positional, args, strict=False)) | named
    return {wire.get(name, name): value for name, value in given.items()}


def sends(action: str) -> Callable[[F], F]:
    """Make a declared method send this action. It keeps its signature, and stays a coroutine function if it is one."""

    def send(self: Any, /, *args: Any, timeout_ms: Any = None, cancel: Any = None, **named: Any) -> Any:
        return self.call(action, wire_arguments(action, args, named), timeout_ms=timeout_ms, cancel=cancel)

    async def send_async(self: Any, /, *args: Any, **named: Any) -> Any:
        return await send(self, *args, **named)

    def decorate(declared: F) -> F:
        return cast("F", functools.wraps(declared)(send_async if inspect.iscoroutinefunction(declared) else send))

    return decorate
