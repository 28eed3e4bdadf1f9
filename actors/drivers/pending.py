"""The table of requests that wait for their replies. Every link has one: CDP, BiDi, the extension and other daemons."""

from __future__ import annotations

import itertools
from typing import Any

from ..core.future import Future

# One count serves all tables: Chrome answers a command for a session that has ended without naming the session.
_serials = itertools.count(1)
# Chrome takes only ids that fit in 32 bits.
_MOST_IDS = 1 << 30


class Reply(Future[Any]):
    """The reply to one request. `about` is whatever its link needs to know of the request later."""

    def __init__(self, about: Any) -> None:
        super().__init__()
        self.id = next(_serials) % _MOST_IDS
        self.about = about


class PendingReplies:
    """A table of replies by their requests' ids. A reply leaves it when it is settled, by whoever does that."""

    def __init__(self) -> None:
        self._replies: dict[int, Reply] = {}
        self._closed_by: BaseException | None = None

    def __len__(self) -> int:
        return len(self._replies)

    def expect(self, about: Any = None) -> Reply:
        """Return the reply to a new request. It has failed already if the link is closed, and then nothing is sent."""
        reply = Reply(about)
        if self._closed_by is not None:
            reply.fail(self._closed_by)
        else:
            self._replies[reply.id] = reply
            reply.when_done(lambda: self._replies.pop(reply.id))
        return reply

    def get(self, request_id: Any) -> Reply | None:
        return self._replies.get(request_id)

    def fail(self, error: BaseException, about: Any = None) -> None:
        """Fail all that wait now, or only those that are about one thing."""
        for reply in [each for each in self._replies.values() if about is None or each.about == about]:
            reply.fail(error)

    def close(self, error: BaseException) -> None:
        """Fail all that wait, and every later one."""
        self._closed_by = self._closed_by or error
        self.fail(error)
