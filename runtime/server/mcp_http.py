"""MCP's Streamable HTTP transport, at the daemon's `/mcp`. It runs on the thread of an `AsgiBridge`.

A client that shakes hands gets an MCP session, and with it a browser session that ends when it does. The versions of
MCP from 2026-07-28 have no handshake, so nothing tells one client from another. They are served if the URL names the
browser session, and are otherwise told to use an earlier version.
"""

from __future__ import annotations

import asyncio
import concurrent.futures
import secrets
from collections.abc import Callable
from typing import Any, Literal
from urllib.parse import parse_qs

import attrs
from mcp import types
from mcp.server.streamable_http import StreamableHTTPServerTransport
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.datastructures import Headers
from starlette.responses import JSONResponse

from ...protocol.command import Outcome
from ...protocol.faults import Busy, InvalidArgs
from ...protocol.request import session_name
from ...protocol.wire import structure
from ..backends.interface import Backend, unwrap
from ..integrations.mcp_server import McpServer, new_session_name
from ..integrations.model_policy import Policy
from .asgi_bridge import Message, Receive, Send

_CLIENTS = 1000
# A client that has had no request or stream open for this long is taken to have gone.
_IDLE_S = 1800


@attrs.frozen
class _Options:
    """The URL's query: the flags of `tabwarden mcp`, and a session. It is the owner's, and no model can change it."""

    tools: Literal["core", "all"] = "core"
    session: str | None = attrs.field(default=None, validator=session_name)
    only: list[str] = attrs.field(factory=list)
    allow: list[str] = attrs.field(factory=list)
    read_from: list[str] = attrs.field(factory=list, metadata={"wire": "read-from"})
    write_to: list[str] = attrs.field(factory=list, metadata={"wire": "write-to"})

    def __attrs_post_init__(self) -> None:
        # A relative path would start from wherever the daemon happened to be started.
        for name, folders in (("read-from", self.read_from), ("write-to", self.write_to)):
            if not all(folder.startswith(("/", "~")) for folder in folders):
                raise ValueError(f"`{name}` must be an absolute path")


def _options(scope: Message) -> _Options:
    query = parse_qs(scope["query_string"].decode(errors="replace"), keep_blank_values=True)
    single = {name: query[name][-1] for name in ("tools", "session") if name in query}
    return structure({**query, **single}, _Options, InvalidArgs)


def _error(status: int, code: int, message: str, **more: Any) -> JSONResponse:
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": {"code": code, "message": message, **more}}, status)


class McpOverHttp:
    """The ASGI application that keeps the table of MCP clients. The daemon has checked token, Host and Origin."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._clients: dict[str, tuple[StreamableHTTPServerTransport, asyncio.Task[None]]] = {}
        self._aborts: set[Callable[[], object]] = set()

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        version, client = headers.get("mcp-protocol-version"), headers.get("mcp-session-id")
        if version is not None and version not in HANDSHAKE_PROTOCOL_VERSIONS:
            await self._without_handshake(version, scope, receive, send)
        elif client is None:
            await self._welcome(scope, receive, send)
        elif client in self._clients:
            await self._clients[client][0].handle_request(scope, receive, send)
        else:
            await _error(404, types.INVALID_REQUEST, "This MCP session has ended. Initialize anew.")(
                scope, receive, send
            )

    def interrupt(self) -> None:
        for abort in self._aborts:
            abort()

    async def _request(self, request: dict[str, Any]) -> Any:
        """Send a request to the runtime. Cancelling the task aborts the command."""
        answered: concurrent.futures.Future[Outcome] = concurrent.futures.Future()
        answered.set_running_or_notify_cancel()
        abort = self._backend.submit(request, answered.set_result)
        self._aborts.add(abort)
        try:
            outcome = await asyncio.wrap_future(answered)
        except asyncio.CancelledError:
            abort()
            raise
        finally:
            self._aborts.discard(abort)
        return unwrap(outcome)

    def _server(self, options: _Options) -> McpServer:
        policy = Policy.for_mcp(options.allow, options.read_from, options.write_to, options.only)
        everything = options.tools == "all" or bool(options.only)
        session = options.session or new_session_name()
        return McpServer(self._request, policy, session, everything=everything, local=False)

    async def _without_handshake(self, version: str, scope: Message, receive: Receive, send: Send) -> None:
        options = _options(scope)
        if options.session is None:
            message = "This version of MCP has no sessions. Use an earlier one, or add ?session=NAME to the URL."
            data = {"supported": list(HANDSHAKE_PROTOCOL_VERSIONS), "requested": version}
            await _error(400, types.UNSUPPORTED_PROTOCOL_VERSION, message, data=data)(scope, receive, send)
            return
        manager = StreamableHTTPSessionManager(self._server(options).sdk, stateless=True)
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    async def _welcome(self, scope: Message, receive: Receive, send: Send) -> None:
        """Begin an MCP session with this request. It is kept only if the request is a handshake that succeeds."""
        if len(self._clients) >= _CLIENTS:
            raise Busy(f"The daemon has {_CLIENTS} MCP clients already.", limit="connections")
        options, client, ready = _options(scope), secrets.token_hex(16), asyncio.Event()
        server, transport = self._server(options), StreamableHTTPServerTransport(client, idle_timeout=_IDLE_S)
        accepted = False

        async def serve() -> None:
            try:
                async with transport.connect() as streams:
                    ready.set()
                    assert transport.idle_scope is not None
                    with transport.idle_scope:
                        await server.run(*streams)
            finally:
                await transport.terminate()
                # A session that the URL names is its owner's to close.
                if options.session is None:
                    await server.close_session()

        async def note_status(message: Message) -> None:
            nonlocal accepted
            accepted |= message.get("status") == 200
            await send(message)

        serving = asyncio.create_task(serve())
        self._clients[client] = transport, serving
        serving.add_done_callback(lambda _: self._clients.pop(client))
        try:
            await ready.wait()
            await transport.handle_request(scope, receive, note_status)
        finally:
            if not accepted:
                serving.cancel()
