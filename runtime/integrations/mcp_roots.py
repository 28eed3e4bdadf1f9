"""Asks an MCP host for its roots: the folders that the user has opened in it, from which a model may upload."""

from __future__ import annotations

from pathlib import Path
from urllib.parse import unquote, urlsplit

from mcp import MCPError, types
from mcp.server.session import ServerSession

from .model_files import resolve

# From this version on a server sends no requests. It answers with a question, and the host calls the tool again.
_ASKS_IN_RESULTS = "2026-07-28"


async def ask_for_roots(
    session: ServerSession, params: types.CallToolRequestParams, timeout_ms: int
) -> list[Path] | types.InputRequiredResult | None:
    """Return the roots, None if the host has none, or the result that asks for them.

    They are asked for at each upload, because they can change. If the host fails to answer, no folder is a root.
    """
    capabilities = session.client_capabilities
    if capabilities is None or capabilities.roots is None:
        return None
    if session.protocol_version < _ASKS_IN_RESULTS:
        try:
            answer: object = await session.send_request(
                types.ListRootsRequest(), types.ListRootsResult, timeout_ms / 2000
            )
        except (MCPError, ValueError):
            return []
    elif params.input_responses is None:
        return types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
    else:
        answer = params.input_responses.get("roots")
    if not isinstance(answer, types.ListRootsResult):
        return []
    urls = [urlsplit(str(root.uri)) for root in answer.roots]
    return [resolve(unquote(url.path)) for url in urls if url.netloc in ("", "localhost")] if urls else None
