"""A tool in the form that LangChain takes."""

# mypy: disable-error-code="import-not-found"

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Any

from langchain_core.tools import StructuredTool, ToolException

from ..model_results import ToolResult


def _content(result: ToolResult) -> Any:
    pictures = [{"type": "image", "base64": data, "mime_type": kind} for kind, data in result.images]
    content = [{"type": "text", "text": result.text}, *pictures] if pictures else result.text
    if result.is_error:
        raise ToolException(content)
    return content


def convert(
    definition: dict[str, Any],
    execute: Callable[..., Awaitable[ToolResult]],
    execute_blocking: Callable[..., ToolResult] | None,
) -> Any:
    """Return the tool. Without `execute_blocking`, which an async session lacks, it works only with `ainvoke`."""
    name = definition["name"]

    async def run(**arguments: Any) -> Any:
        return _content(await execute(name, arguments))

    def run_blocking(**arguments: Any) -> Any:
        if execute_blocking is None:
            raise TypeError("These tools are an async session's. Use `ainvoke`, or a session of `Runtime` or `Client`.")
        return _content(execute_blocking(name, arguments))

    return StructuredTool(
        name=name,
        description=definition["description"],
        args_schema=definition["input_schema"],
        func=run_blocking,
        coroutine=run,
        handle_tool_error=True,
    )
