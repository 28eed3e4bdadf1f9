"""What happens in a session between its commands, for whoever subscribes to it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

Event = dict[str, Any]
Subscriber = Callable[[Event], object]


class Events:
    """The subscribers to each session's events. They run on the hub, must not block, and outlive the session."""

    def __init__(self) -> None:
        self._subscribers: dict[str, list[Subscriber]] = {}

    def subscribe(self, session: str, subscriber: Subscriber) -> None:
        self._subscribers.setdefault(session, []).append(subscriber)

    def unsubscribe(self, session: str, subscriber: Subscriber) -> None:
        if remaining := [other for other in self._subscribers.pop(session, ()) if other != subscriber]:
            self._subscribers[session] = remaining

    def publish(self, event: Event) -> None:
        for subscriber in tuple(self._subscribers.get(event["session"], ())):
            subscriber(event)
