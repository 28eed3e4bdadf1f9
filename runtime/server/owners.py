"""Ends the sessions of a client that has gone.

An MCP server or another daemon makes sessions under names that only it knows. If it is killed, nobody else would
ever close them. So it claims them, and they end a short while after its connection unless it comes back.
"""

from __future__ import annotations

import gevent

from ..dispatch.dispatcher import Dispatcher

# The oldest claims go first. Their sessions have long been closed, because a browser takes only 128.
_CLAIMS = 10_000


class Owners:
    """The table of which connection has claimed each session, and how long the session may outlast it."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self._claims: dict[str, tuple[object, int]] = {}

    def claim(self, session: str, connection: object, grace_ms: int) -> None:
        self._claims.pop(session, None)
        self._claims[session] = connection, grace_ms
        if len(self._claims) > _CLAIMS:
            del self._claims[next(iter(self._claims))]

    def left(self, connection: object) -> None:
        for grace_ms in {grace_ms for owner, grace_ms in self._claims.values() if owner is connection}:
            gevent.spawn_later(grace_ms / 1000, self._end_sessions, (connection, grace_ms))

    def _end_sessions(self, claim: tuple[object, int]) -> None:
        for session in [session for session, each in self._claims.items() if each == claim]:
            if self._claims.get(session) == claim:
                del self._claims[session]
                self._dispatcher.close_session(session)
