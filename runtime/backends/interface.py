"""The interface of a backend, which takes the API's requests: a dispatcher in this process, or a daemon."""

from __future__ import annotations

import abc
from collections.abc import Callable
from typing import Any

from ...protocol.command import Outcome
from ...protocol.faults import Fault
from ...protocol.large import decode_texts

Event = dict[str, Any]


def unwrap(outcome: Outcome) -> Any:
    """Return the result or raise the fault. Large values are decoded here, in the caller's thread."""
    if isinstance(outcome, Fault):
        outcome.details = decode_texts(outcome.details)
        raise outcome
    return decode_texts(outcome)


class Backend(abc.ABC):
    """The interface through which the API sends requests.

    Any thread may call its methods. Callbacks run in the backend's own thread, and must not block.
    """

    def __init__(self) -> None:
        # The function that ends each subscription. Closing calls them, or their readers would wait for ever.
        self.subscriptions: set[Callable[[], object]] = set()
        self.closed = False

    def end_subscriptions(self) -> None:
        while self.subscriptions:
            self.subscriptions.pop()()

    @abc.abstractmethod
    def submit(self, request: dict[str, Any], on_outcome: Callable[[Outcome], object]) -> Callable[[], object]:
        """Send a request, and return the function that aborts it. It calls back exactly once, unless it raises."""

    def would_wait(self, request: dict[str, Any]) -> bool:
        """Whether `submit` would first have to make a connection."""
        return False

    @abc.abstractmethod
    def subscribe(self, session: str, on_event: Callable[[Event], object]) -> Callable[[], object]:
        """Subscribe to a session's events, for all later requests. Returns the function that unsubscribes."""

    def own(self, session: str) -> None:  # noqa: B027
        """Have the session end once this caller has gone."""

    @abc.abstractmethod
    def metrics(self) -> dict[str, float]: ...

    @abc.abstractmethod
    def close(self) -> None: ...
