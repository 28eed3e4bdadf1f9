"""A tool in the form that Pydantic AI takes."""

# mypy: disable-error-code="import-not-found"

from __future__ import annotations

import base64
from collections.abc import Awaitable, Callable
from typing import Any

from pydantic_ai import BinaryContent, Tool
from pydantic_ai.exceptions import ToolFailed

from ..model_results import ToolResult


def convert(definition: dict[str, Any], execute: Callable[..., Awaitable[ToolResult]], *, strict: bool) -> Any:
    async def run(**arguments: Any) -> Any:
        result = await execute(definition["name"], arguments)
        pictures = [BinaryContent(base64.b64decode(data), media_type=kind) for kind, data in result.images]
        if pictures:
            return [result.text, *pictures]
        if result.is_error:
            # Not `ModelRetry`, which would end the run at a tool's second fault.
            raise ToolFailed(result.text)
        return result.text

    return Tool.from_schema(
        run, definition["name"], definition["description"], definition["input_schema"], sequential=True, strict=strict
    )
