"""`tabwarden mcp`: the actions as MCP tools on stdio. It uses the running daemon, or else a runtime of its own."""

from __future__ import annotations

import asyncio
import os
import signal
from collections.abc import Sequence

from mcp.server.stdio import stdio_server

from ..api.base import AsyncCaller
from ..api.client import AsyncClient
from ..api.embedded import AsyncRuntime
from ..daemon_link import is_running
from ..integrations.mcp_server import McpServer, new_session_name
from ..integrations.model_policy import Policy
from .mcp_profile import own_profile


async def _serve(caller: AsyncCaller, policy: Policy, *, everything: bool) -> None:
    # In its own runtime, the session outlasts a restart.
    on_daemon = isinstance(caller, AsyncClient)
    session = new_session_name() if on_daemon else "mcp"
    if on_daemon:
        caller.own(session)
    server = McpServer(caller.request, policy, session, everything=everything, local=True)

    async def leave() -> None:
        if on_daemon:
            await server.close_session()
        await caller.close()

    def on_signal(number: int) -> None:
        # The SDK's thread that reads stdin cannot be stopped, and would keep the process.
        asyncio.ensure_future(leave()).add_done_callback(lambda _: os._exit(128 + number))

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, on_signal, number)
    try:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing)
    finally:
        await leave()


def run(
    allow: list[str], read_from: list[str], write_to: list[str], *, everything: bool, only: Sequence[str] = ()
) -> int:
    """Serve until standard input closes. The first three arguments widen what a model may do, and `only` narrows it."""
    policy = Policy.for_mcp(allow, read_from, write_to, only)
    everything = everything or bool(only)
    if is_running():
        asyncio.run(_serve(AsyncClient(start=False), policy, everything=everything))
    else:
        with own_profile() as profile:
            asyncio.run(_serve(AsyncRuntime(profile=profile), policy, everything=everything))
    return 0
