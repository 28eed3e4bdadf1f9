"""Serves a route from an asyncio application, which runs on a thread of its own so that it cannot hold up the hub.

The hub keeps the socket, with its checks and time limits. It hands over the request's body, and writes what comes back.
"""

from __future__ import annotations

import asyncio
import contextlib
import threading
from collections.abc import Awaitable, Callable, Iterator, MutableMapping
from typing import Any, Protocol

import gevent.queue

from ...protocol.faults import BrowserOffline
from ..dispatch.hub import HubThread
from .exchange import Exchange, Response
from .guard import Environ

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

_ANSWER_S = 2
_CLOSE_S = 10
# The server sets these itself.
_OUR_HEADERS = ("content-type", "cache-control", "connection")
_STOPPING = "The daemon is stopping."


class Application(Protocol):
    """An ASGI application. A fault that it raises before its response becomes the daemon's usual refusal."""

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None: ...

    def interrupt(self) -> None:
        """Have the requests that are under way answered now."""


def _scope(environ: Environ) -> Message:
    names = [name for name in environ if name.startswith("HTTP_") or name == "CONTENT_TYPE"]
    headers = {name.removeprefix("HTTP_").replace("_", "-").lower(): environ[name] for name in names}
    return {
        "type": "http",
        "method": environ["REQUEST_METHOD"],
        "path": environ["PATH_INFO"],
        "query_string": environ["QUERY_STRING"].encode("latin-1"),
        "headers": [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers.items()],
    }


class AsgiBridge:
    """A route that an ASGI application answers. Its thread starts, and `load` is called there, on first use."""

    def __init__(self, hub: HubThread, load: Callable[[], Application]) -> None:
        self._hub = hub
        self._load = load
        self._application: Application | None = None
        self._loop: asyncio.AbstractEventLoop | None = None
        self._thread = threading.Thread(target=self._run, name="tabwarden-asgi", daemon=True)
        self._stop = asyncio.Event()
        self._closed = False
        # The requests that will end by themselves. A GET is a stream, which does not.
        self._answering: set[asyncio.Task[Any]] = set()

    def _run(self) -> None:
        assert self._loop is not None
        loop = self._loop
        # The runner ends by cancelling every task and waiting for it.
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(self._until_stopped())

    async def _until_stopped(self) -> None:
        await self._stop.wait()
        if self._application and self._answering:
            self._application.interrupt()
            await asyncio.wait(self._answering, timeout=_ANSWER_S)

    def respond(self, exchange: Exchange) -> Response:
        """Hand a request over, and wait for the head of its response. It runs on the hub."""
        body = exchange.read()
        if self._closed:
            raise BrowserOffline(_STOPPING)
        if self._loop is None:
            self._loop = asyncio.new_event_loop()
            self._thread.start()
        parts = self._parts(exchange, body, self._loop)
        head = next(parts)
        headers = {name.decode("latin-1").lower(): value.decode("latin-1") for name, value in head["headers"]}
        others = tuple((name, value) for name, value in headers.items() if name not in _OUR_HEADERS)
        chunks = (part.get("body", b"") for part in parts)
        return Response(chunks, head["status"], headers.get("content-type", "application/json"), others)

    def _parts(self, exchange: Exchange, body: bytes, loop: asyncio.AbstractEventLoop) -> Iterator[Message]:
        """Yield the response's head and its pieces. The application learns when the client has gone."""
        parts: gevent.queue.Queue[Message | Exception] = gevent.queue.Queue()
        gone = asyncio.Event()

        def leave() -> None:
            # The loop may have closed since.
            with contextlib.suppress(RuntimeError):
                loop.call_soon_threadsafe(gone.set)

        serving = self._serve(_scope(exchange.environ), body, gone, lambda part: self._hub.post(parts.put, part))
        asyncio.run_coroutine_threadsafe(serving, loop)
        try:
            part = exchange.wait(parts.get, leave)
            if isinstance(part, Exception):
                raise part
            yield part
            while not isinstance(part := exchange.wait(parts.get, leave), Exception):
                yield part
                if not part.get("more_body"):
                    return
        finally:
            leave()

    async def _serve(
        self, scope: Message, body: bytes, gone: asyncio.Event, put: Callable[[Message | Exception], object]
    ) -> None:
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive() -> Message:
            if unread:
                return unread.pop()
            await gone.wait()
            return {"type": "http.disconnect"}

        async def send(message: Message) -> None:
            put(message)

        if scope["method"] != "GET" and (task := asyncio.current_task()):
            self._answering.add(task)
            task.add_done_callback(self._answering.discard)
        try:
            self._application = self._application or self._load()
            await self._application(scope, receive, send)
        except Exception as error:
            put(error)
        finally:
            # It ends a response that was left unfinished.
            put(BrowserOffline(_STOPPING))

    def close(self) -> None:
        """Answer the requests that are under way, and end the application's thread. Call it off the hub."""
        self._hub.run(lambda: setattr(self, "_closed", True))
        if self._loop is not None:
            self._loop.call_soon_threadsafe(self._stop.set)
            self._thread.join(_CLOSE_S)
