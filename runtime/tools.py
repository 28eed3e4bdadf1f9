"""Actions as tools for a model: their definitions, and an executor that keeps to the allowed ones."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import attrs

from ..protocol.catalogue import CATALOGUE, Lane, parse_action
from ..protocol.command import Outcome
from ..protocol.faults import Fault, Forbidden, InvalidArgs
from ..protocol.render import pictures, render
from ..protocol.schema import schema_of, summary
from ..protocol.wire import decode, suggest

if TYPE_CHECKING:
    from .session import AsyncSession, Session

# Enough for nearly every task on a page.
CORE = [
    "navigate",
    "snapshot",
    "find",
    "read_page",
    "click",
    "fill",
    "select_option",
    "check",
    "send_keys",
    "hover",
    "scroll",
    "wait",
    "dialog",
    "screenshot",
    "evaluate",
    "list_tabs",
    "switch_tab",
]
# None of these runs script, or reads or writes files or logins. A screenshot's `path` is refused too.
_DEFAULT = [name for name in CORE if name != "evaluate"] + [
    "uncheck",
    "key_type",
    "dblclick",
    "drag",
    "get",
    "history",
    "close_tab",
]


def input_schema(name: str) -> dict[str, Any]:
    schema = schema_of(CATALOGUE[name])
    schema["properties"]["timeoutMs"] = {"type": "integer"}
    return schema


@attrs.frozen
class ToolResult:
    """`text` is for the model. Each of `images` is a media type and its base64."""

    text: str
    images: list[tuple[str, str]]
    is_error: bool
    outcome: Outcome

    @classmethod
    def of(cls, outcome: Outcome) -> ToolResult:
        return cls(render(outcome), pictures(outcome), isinstance(outcome, Fault), outcome)


class _Toolbox:
    def __init__(self, actions: Iterable[str] | None) -> None:
        self.actions = list(_DEFAULT if actions is None else actions)
        known = [name for name, cls in CATALOGUE.items() if cls.lane is not Lane.RUNTIME]
        for name in self.actions:
            if name not in known:
                raise InvalidArgs(f"`actions` has {name!r}, which is not known{suggest(name, known)}.", field="actions")

    def _withheld(self, name: str) -> list[str]:
        """Arguments that would do what only an action that is not allowed should."""
        scripts = {"wait": ["expression"], "configure": ["initScripts"]} if "evaluate" not in self.actions else {}
        files = {"screenshot": ["path"]} if not {"download", "save_as_pdf"} & set(self.actions) else {}
        return (scripts | files).get(name, [])

    @property
    def definitions(self) -> list[dict[str, Any]]:
        """Each with `name`, `description` and `input_schema`."""
        tools = []
        for name in self.actions:
            schema = input_schema(name)
            for argument in self._withheld(name):
                del schema["properties"][argument]
            tools.append({"name": name, "description": summary(CATALOGUE[name]), "input_schema": schema})
        return tools

    @property
    def functions(self) -> list[dict[str, Any]]:
        """The same, for APIs that take `{"type": "function", "function": {..., "parameters": ...}}`."""
        return [
            {"type": "function", "function": {"parameters": tool.pop("input_schema"), **tool}}
            for tool in self.definitions
        ]

    def _permit(self, name: str, args: dict[str, Any]) -> None:
        if name not in self.actions:
            raise Forbidden(f"The tool {name[:80]!r} is not available{suggest(name[:80], self.actions)}.")
        if used := [argument for argument in self._withheld(name) if args.get(argument) is not None]:
            raise Forbidden(f"`{used[0]}` is not available.")
        if name == "batch":
            parse_action(name, args)
            for step in args["steps"]:
                self._permit(step["action"], step.get("args") or {})

    def _prepare(self, name: str, arguments: dict[str, Any] | str | None) -> tuple[dict[str, Any], Any]:
        args = decode(arguments or "{}") if isinstance(arguments, str) else arguments or {}
        if not isinstance(args, dict):
            raise InvalidArgs("`args` must be an object.", field="args")
        rest = {key: value for key, value in args.items() if key != "timeoutMs"}
        self._permit(name, rest)
        return rest, args.get("timeoutMs")


class Tools(_Toolbox):
    def __init__(self, session: Session, actions: Iterable[str] | None) -> None:
        super().__init__(actions)
        self._session = session

    def execute(self, name: str, arguments: dict[str, Any] | str | None = None) -> ToolResult:
        """Run a model's tool call, with its arguments as an object or as JSON. A fault is a result, for the model."""
        try:
            args, timeout_ms = self._prepare(name, arguments)
            return ToolResult.of(self._session.call(name, args, timeout_ms=timeout_ms))
        except Fault as fault:
            return ToolResult.of(fault)


class AsyncTools(_Toolbox):
    def __init__(self, session: AsyncSession, actions: Iterable[str] | None) -> None:
        super().__init__(actions)
        self._session = session

    async def execute(self, name: str, arguments: dict[str, Any] | str | None = None) -> ToolResult:
        try:
            args, timeout_ms = self._prepare(name, arguments)
            return ToolResult.of(await self._session.call(name, args, timeout_ms=timeout_ms))
        except Fault as fault:
            return ToolResult.of(fault)
