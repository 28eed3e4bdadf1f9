"""A tool in the form that the OpenAI Agents SDK takes."""

# mypy: disable-error-code="import-not-found"

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Any

from agents import FunctionTool, ToolOutputImage, ToolOutputText

from ..model_results import ToolResult


def convert(definition: dict[str, Any], execute: Callable[..., Awaitable[ToolResult]]) -> Any:
    async def run(_context: Any, arguments: str) -> Any:
        result = await execute(definition["name"], arguments)
        pictures = [ToolOutputImage(image_url=url) for url in result.image_urls]
        return [ToolOutputText(text=result.text), *pictures] if pictures else result.text

    return FunctionTool(definition["name"], definition["description"], definition["input_schema"], run)
