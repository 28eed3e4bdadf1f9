"""A WebDriver BiDi connection."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import gevent
import orjson

from ....protocol.budget import Budget, Interrupted, Reason
from ...core.future import Future
from ...core.pacing import from_json
from ..interface import DocumentGone
from ..pending import PendingReplies
from ..transport.channel import Channel, read_all

Params = dict[str, Any]

_GONE = ("no such frame", "DiscardedBrowsingContextError", "destroyed", "was unloaded", "Actor ")


class BidiError(Exception):
    """The error of a command that Firefox refused."""


class Gone(BidiError, DocumentGone):
    """The error of a command whose document or tab has gone."""


class Bidi:
    """The one connection to a Firefox. Its reader greenlet settles replies, and passes events to `on_event`."""

    def __init__(self, channel: Channel, on_event: Callable[[str, Params], object]) -> None:
        self.channel = channel
        # The context that was last brought to the front.
        self.front: str | None = None
        self.ended: Future[None] = Future()
        self._on_event = on_event
        # A reply's `about` is the context that its script runs in, so that those of a closed tab can be failed.
        self._pending = PendingReplies()
        self.reader = gevent.spawn(read_all, channel, lambda raw: self._take(from_json(raw)), self._end)

    def send(self, method: str, params: Params) -> Future[Any]:
        reply = self._pending.expect(params.get("target", {}).get("context"))
        if self.ended.done:
            reply.fail(Interrupted(Reason.BROWSER_DISCONNECTED))
        else:
            self.channel.send(orjson.dumps({"id": reply.id, "method": method, "params": params}))
        return reply

    def call(self, method: str, params: Params, budget: Budget) -> Any:
        budget.check()
        return self.send(method, params).wait(budget)

    def fail_scripts(self, context: str) -> None:
        self._pending.fail(Gone("no such frame"), about=context)

    def _take(self, message: Params) -> None:
        if message["type"] == "event":
            self._on_event(message["method"], message["params"])
        elif reply := self._pending.get(message["id"]):
            if message["type"] == "success":
                reply.set(message["result"])
            else:
                text = f"{message['error']}: {message['message']}"
                reply.fail((Gone if any(part in text for part in _GONE) else BidiError)(text))

    def _end(self) -> None:
        self.ended.set()
        self._pending.fail(Interrupted(Reason.BROWSER_DISCONNECTED))
