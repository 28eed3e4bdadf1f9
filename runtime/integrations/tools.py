"""Actions as tools for a model: their definitions, and an executor that keeps to the policy."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from ...protocol.catalogue import CATALOGUE
from ...protocol.faults import Fault, InvalidArgs
from ...protocol.schema import summary
from ...protocol.wire import decode
from ..model_results import ToolResult
from .model_policy import Policy, ToolCall

__all__ = ["AsyncTools", "ToolResult", "Tools"]


class _Toolbox:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self.actions = policy.actions

    @property
    def definitions(self) -> list[dict[str, Any]]:
        """The tools' definitions, each with `name`, `description` and `input_schema`."""
        return [
            {"name": name, "description": summary(CATALOGUE[name]), "input_schema": self._policy.input_schema(name)}
            for name in self.actions
        ]

    @property
    def functions(self) -> list[dict[str, Any]]:
        """The definitions for APIs that take `{"type": "function", "function": {..., "parameters": ...}}`."""
        return [
            {"type": "function", "function": {"parameters": tool.pop("input_schema"), **tool}}
            for tool in self.definitions
        ]

    def _admit(self, name: str, arguments: dict[str, Any] | str | None) -> ToolCall:
        args = decode(arguments or "{}") if isinstance(arguments, str) else arguments or {}
        if not isinstance(args, dict):
            raise InvalidArgs("`args` must be an object.", field="args")
        rest = {key: value for key, value in args.items() if key != "timeoutMs"}
        return self._policy.admit(name, rest, args.get("timeoutMs"))


class Tools(_Toolbox):
    """One session's tools for a model. They refuse what the policy does not allow, and bound what they return."""

    def __init__(self, send: Callable[..., Any], policy: Policy) -> None:
        super().__init__(policy)
        self._send = send

    def execute(self, name: str, arguments: dict[str, Any] | str | None = None) -> ToolResult:
        """Run a model's tool call, with its arguments as an object or as JSON. A fault is a result, for the model."""
        call = None
        try:
            call = self._admit(name, arguments)
            status = self._send("status", timeout_ms=call.timeout_ms) if call.names_files else None
            args = call.arguments(status)
            return ToolResult.of(self._send(name, args, timeout_ms=call.timeout_ms), call.action)
        except Fault as fault:
            return ToolResult.of(fault, call.action if call else None)


class AsyncTools(_Toolbox):
    """The same tools as `Tools`, for an `AsyncSession`."""

    def __init__(self, send: Callable[..., Awaitable[Any]], policy: Policy) -> None:
        super().__init__(policy)
        self._send = send

    async def execute(self, name: str, arguments: dict[str, Any] | str | None = None) -> ToolResult:
        """Run a model's tool call, as `Tools.execute` does."""
        call = None
        try:
            call = self._admit(name, arguments)
            if call.names_files:
                status = await self._send("status", timeout_ms=call.timeout_ms)
                args = await asyncio.to_thread(call.arguments, status)
            else:
                args = call.arguments()
            return ToolResult.of(await self._send(name, args, timeout_ms=call.timeout_ms), call.action)
        except Fault as fault:
            return ToolResult.of(fault, call.action if call else None)
