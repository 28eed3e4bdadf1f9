"""A typed call of a function of the page script."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

import attrs

P = ParamSpec("P")
T_co = TypeVar("T_co", covariant=True)
T = TypeVar("T")

# Each declaration, by the name that its function has in JavaScript.
DECLARED: dict[str, Callable[..., Any]] = {}


@attrs.frozen
class PageCall(Generic[T_co]):
    """A function's name and arguments, ready to be sent. Its type parameter is the type of the function's value."""

    name: str
    args: tuple[Any, ...]


def page_function(declaration: Callable[P, T]) -> Callable[P, PageCall[T]]:
    """Turn a declaration into a function that makes its PageCall. `snake_case` here is `camelCase` in the page."""
    head, *rest = declaration.__name__.split("_")
    name = head + "".join(word.title() for word in rest)
    DECLARED[name] = declaration

    @functools.wraps(declaration)
    def make(*args: P.args, **_none: P.kwargs) -> PageCall[T]:
        return PageCall(name, args)

    return make
