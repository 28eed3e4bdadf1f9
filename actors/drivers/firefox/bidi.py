"""A WebDriver BiDi connection."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

import gevent
import orjson

from ....protocol.budget import Budget, Interrupted, Reason
from ...core.future import Future
from ...core.pacing import from_json
from ..interface import DocumentGone
from ..transport.channel import Channel, read_all

Params = dict[str, Any]

_GONE = ("no such frame", "DiscardedBrowsingContextError", "destroyed", "was unloaded", "Actor ")


class BidiError(Exception):
    """Firefox refused a command."""


class Gone(BidiError, DocumentGone):
    pass


class Bidi:
    def __init__(self, channel: Channel, on_event: Callable[[str, Params], object]) -> None:
        self.channel = channel
        # The context that was last brought to the front.
        self.front: str | None = None
        self.ended: Future[None] = Future()
        self._on_event = on_event
        self._ids = itertools.count(1)
        # With the context that each is about, so that a closed tab's can be failed.
        self._pending: dict[int, tuple[Future[Any], str | None]] = {}
        self.reader = gevent.spawn(read_all, channel, lambda raw: self._take(from_json(raw)), self._end)

    def send(self, method: str, params: Params) -> Future[Any]:
        reply: Future[Any] = Future()
        if self.ended.done:
            reply.fail(Interrupted(Reason.BROWSER_DISCONNECTED))
            return reply
        serial = next(self._ids)
        self._pending[serial] = reply, params.get("target", {}).get("context")
        self.channel.send(orjson.dumps({"id": serial, "method": method, "params": params}))
        return reply

    def call(self, method: str, params: Params, budget: Budget) -> Any:
        budget.check()
        return self.send(method, params).wait(budget)

    def fail_scripts(self, context: str) -> None:
        for serial in [serial for serial, (_, about) in self._pending.items() if about == context]:
            self._pending.pop(serial)[0].fail(Gone("no such frame"))

    def _take(self, message: Params) -> None:
        if message["type"] == "event":
            self._on_event(message["method"], message["params"])
        elif waiting := self._pending.pop(message["id"], None):
            if message["type"] == "success":
                waiting[0].set(message["result"])
            else:
                text = f"{message['error']}: {message['message']}"
                waiting[0].fail((Gone if any(part in text for part in _GONE) else BidiError)(text))

    def _end(self) -> None:
        self.ended.set()
        while self._pending:
            self._pending.popitem()[1][0].fail(Interrupted(Reason.BROWSER_DISCONNECTED))
