"""Actions as tools for a model: their definitions, and an executor that keeps to the policy."""

from __future__ import annotations

import asyncio
import concurrent.futures
import copy
import functools
from collections.abc import Awaitable, Callable
from typing import Any, Self

from ...protocol.budget import CancelToken
from ...protocol.catalogue import CATALOGUE
from ...protocol.faults import Fault, InvalidArgs
from ...protocol.schema import summary
from ...protocol.wire import decode
from ..model_results import ToolResult
from .model_policy import Policy, ToolCall
from .strict import from_strict, strict_schema

__all__ = ["AsyncTools", "ToolResult", "Tools"]


class _Toolbox:
    """The base of `Tools` and `AsyncTools`: the definitions in each form, and the check of a call."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._strict = False
        self.actions = policy.actions

    def strict(self) -> Self:
        """Return the same tools for OpenAI's strict mode. Use both their definitions and their `execute`."""
        tools = copy.copy(self)
        tools._strict = True
        return tools

    @property
    def definitions(self) -> list[dict[str, Any]]:
        """The tools' definitions, each with `name`, `description` and `input_schema`."""
        schemas = {name: self._policy.input_schema(name) for name in self.actions}
        return [
            {
                "name": name,
                "description": summary(CATALOGUE[name]),
                "input_schema": strict_schema(schema) if self._strict else schema,
            }
            for name, schema in schemas.items()
        ]

    @property
    def functions(self) -> list[dict[str, Any]]:
        """The definitions for APIs that take `{"type": "function", "function": {..., "parameters": ...}}`."""
        mode = {"strict": True} if self._strict else {}
        return [
            {"type": "function", "function": {"parameters": tool.pop("input_schema"), **tool, **mode}}
            for tool in self.definitions
        ]

    def for_pydantic_ai(self) -> list[Any]:
        """Return the tools for Pydantic AI's `Agent(tools=...)`."""
        from .for_pydantic_ai import convert

        return [convert(tool, self._execute_in_turn, strict=self._strict) for tool in self.definitions]

    def for_openai_agents(self) -> list[Any]:
        """Return the tools for the OpenAI Agents SDK's `Agent(tools=...)`. They are strict, as is its default."""
        from .for_openai_agents import convert

        tools = self.strict()
        return [convert(tool, tools._execute_in_turn) for tool in tools.definitions]

    def for_langchain(self) -> list[Any]:
        """Return the tools for LangChain's `create_agent` or `bind_tools`."""
        from .for_langchain import convert

        blocking = self.execute if isinstance(self, Tools) else None
        return [convert(tool, self._execute_in_turn, blocking) for tool in self.definitions]

    async def _execute_in_turn(self, name: str, arguments: dict[str, Any] | str) -> ToolResult:
        """Run a call after those that came before it. A framework starts all the calls of a model's turn at once."""
        raise NotImplementedError

    def _admit(self, name: str, arguments: dict[str, Any] | str | None) -> ToolCall:
        args = decode(arguments or "{}") if isinstance(arguments, str) else arguments or {}
        if not isinstance(args, dict):
            raise InvalidArgs("`args` must be an object.", field="args")
        rest = {key: value for key, value in args.items() if key != "timeoutMs"}
        if self._strict and name in self.actions:
            rest = from_strict(rest, self._policy.input_schema(name), "args")
        return self._policy.admit(name, rest, args.get("timeoutMs"))


class Tools(_Toolbox):
    """One session's tools for a model. They refuse what the policy does not allow, and bound what they return."""

    def __init__(self, send: Callable[..., Any], policy: Policy) -> None:
        super().__init__(policy)
        self._send = send
        self._one_thread = concurrent.futures.ThreadPoolExecutor(1, "tabwarden-tools")

    async def _execute_in_turn(self, name: str, arguments: dict[str, Any] | str) -> ToolResult:
        cancel = CancelToken()
        try:
            run = functools.partial(self.execute, name, arguments, cancel=cancel)
            return await asyncio.get_running_loop().run_in_executor(self._one_thread, run)
        except asyncio.CancelledError:
            cancel.cancel()
            raise

    def execute(
        self, name: str, arguments: dict[str, Any] | str | None = None, *, cancel: CancelToken | None = None
    ) -> ToolResult:
        """Run a model's tool call, with its arguments as an object or as JSON. A fault is a result, for the model."""
        call = None
        try:
            call = self._admit(name, arguments)
            status = self._send("status", timeout_ms=call.timeout_ms, cancel=cancel) if call.names_files else None
            args = call.arguments(status)
            return ToolResult.of(self._send(name, args, timeout_ms=call.timeout_ms, cancel=cancel), call.action)
        except Fault as fault:
            return ToolResult.of(fault, call.action if call else None)


class AsyncTools(_Toolbox):
    """The same tools as `Tools`, for an `AsyncSession`."""

    def __init__(self, send: Callable[..., Awaitable[Any]], policy: Policy) -> None:
        super().__init__(policy)
        self._send = send
        self._turn = asyncio.Lock()

    async def _execute_in_turn(self, name: str, arguments: dict[str, Any] | str) -> ToolResult:
        async with self._turn:
            return await self.execute(name, arguments)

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
