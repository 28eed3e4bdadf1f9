"""Generates the typed methods of `Session` and `AsyncSession` from the catalogue. `reference.py` writes them out."""

import keyword
import types
import typing
from collections import defaultdict

import attrs
from tabwarden.protocol.catalogue import CATALOGUE, Lane
from tabwarden.protocol.catalogue.marks import Power
from tabwarden.protocol.catalogue.options import SessionOptions
from tabwarden.protocol.schema import fields_of, result_type, summary

HEAD = '''# GENERATED from the catalogue by `make generate`. Do not edit.
# fmt: off
# ruff: noqa: B006, E501, I001
# mypy: disable-error-code="empty-body"
"""The sessions' typed methods, one for each action. `sends` gives each its body."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

from ...protocol.budget import CancelToken
'''
# `evaluate` is written by hand, because it returns the script's value and not the whole result.
ACTIONS = {name: cls for name, cls in sorted(CATALOGUE.items()) if cls.lane is not Lane.RUNTIME and name != "evaluate"}


class _Writer:
    """Writes annotations as source text, and collects the imports that they need."""

    def __init__(self):
        self.imports = defaultdict(set)

    def name(self, cls):
        self.imports[cls.__module__.removeprefix("tabwarden.")].add(cls.__name__)
        return cls.__name__

    def annotation(self, hint, is_path):
        origin, members = typing.get_origin(hint), typing.get_args(hint)
        if origin is typing.Literal:
            return f"Literal{list(members)}"
        parts = [self.annotation(member, is_path) for member in members]
        if origin in (typing.Union, types.UnionType):
            return " | ".join(parts)
        if origin is list and " | " in parts[0]:
            # A list is invariant: `list[str | PathLike[str]]` would refuse a `list[Path]`.
            return f"Sequence[{parts[0]}]"
        if origin:
            return f"{origin.__name__}[{', '.join(parts)}]"
        if attrs.has(hint):
            return f"{self.name(hint)} | dict[str, Any]"
        if hint is str and is_path:
            return "str | PathLike[str]"
        return "None" if hint is types.NoneType else hint.__name__

    def field(self, field):
        is_path = field.metadata.get("power") in (Power.READ_FILES, Power.WRITE_FILES) or "paths" in field.metadata
        return f"{field.name}: {self.annotation(field.type, is_path)}"

    def parameter(self, field):
        default = field.default.factory() if isinstance(field.default, attrs.Factory) else field.default
        return self.field(field) + ("" if default is attrs.NOTHING else f" = {default!r}")

    def method(self, action, define):
        name = action.action + "_" * keyword.iskeyword(action.action)
        positional = [self.parameter(field) for field in fields_of(action) if not field.kw_only]
        named = [self.parameter(field) for field in fields_of(action) if field.kw_only]
        parameters = [
            "self",
            *positional,
            "*",
            *named,
            "timeout_ms: int | None = None, cancel: CancelToken | None = None",
        ]
        return (
            f'    @sends("{action.action}")\n'
            f"    {define} {name}({', '.join(parameters)}) -> {self.name(result_type(action))}:\n"
            f'        """{summary(action)}"""\n'
        )


def session_methods():
    """Return the source of runtime/api/methods.py."""
    writer = _Writer()
    body = '\n\nclass SessionKeywords(TypedDict, total=False):\n    """The options that `session()` takes as keywords."""\n\n'
    body += "".join(f"    {writer.field(field)}\n" for field in fields_of(SessionOptions))
    for name, define, kind in (("Methods", "def", "blocking methods"), ("AsyncMethods", "async def", "coroutines")):
        body += f'\n\nclass {name}:\n    """The actions as {kind}."""\n\n'
        body += "".join(writer.method(action, define) for action in ACTIONS.values())
        body += "    close = close_session\n"
    imports = [
        f"from ...{module} import {', '.join(sorted(names))}\n" for module, names in sorted(writer.imports.items())
    ]
    return HEAD + "".join(imports) + "from .sending import sends\n" + body
