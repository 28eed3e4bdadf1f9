"""Turns a caller's `code` into one async function, whatever form it has.

A parser decides the form, so that the code is sent once and never tried in several shapes. It needs no
`eval` in the page, and so no content security policy can stop it.
"""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Iterator
from typing import Any

import attrs
import orjson
import tree_sitter
import tree_sitter_javascript

from ...protocol import limits
from ...protocol.budget import Budget
from ..core.pacing import pause
from . import RUNNER

_LANGUAGE = tree_sitter.Language(tree_sitter_javascript.language())
# The name of every caller's script. On a stack, it tells those from the page's own.
SOURCE_URL = "tabwarden-evaluate"
_FUNCTIONS = {"arrow_function", "function_expression", "function_declaration"}
_CHUNK = 8192
_SCHEDULES = re.compile(r"\b(?:set(?:Timeout|Interval)|request(?:AnimationFrame|IdleCallback))\b")
_DEFERS = re.compile(r"\b(?:await|async|function|then)\b|=>")
_SPINS = re.compile(r"\bwhile\s*\(|;\s*;")
# Code that is made of these alone, and calls only these methods, cannot leave anything behind in a page.
_READING_NODES = re.compile(
    r"program|(expression|return)_statement|statement_block|comment|arrow_function|formal_parameters|arguments|array"
    r"|(member|subscript|binary|unary|ternary|parenthesized|call)_expression|optional_chain|(property_)?identifier"
    r"|string(_fragment)?|escape_sequence|number|true|false|null|undefined"
)
_READING_METHODS = re.compile(
    rb"querySelector(All)?|getElementById|(get|has)Attribute|getItem|matches|closest|includes|(starts|ends)With|trim"
)


@attrs.frozen
class Script:
    """A caller's code, ready to be sent.

    `function` takes the element, if there is one, and returns what runner.js does.
    The first flags are guessed from the text, and only set how closely the tab is watched afterwards.
    """

    function: str
    schedules: bool
    defers: bool
    spins: bool
    only_reads: bool = False

    @property
    def may_hang_later(self) -> bool:
        """Whether it may leave a timer with an endless loop behind, even when it has given its value."""
        return self.schedules and self.spins

    def in_own_task(self) -> Script:
        """Return the script so that it begins a moment later.

        Else it could run while a loop ahead of it is paused, and its value would be lost when that loop is stopped.
        """
        turn = "new Promise((go)=>{const c=new MessageChannel;c.port1.onmessage=go;c.port2.postMessage(0)})"
        return attrs.evolve(self, function=f"async function(){{await {turn};return ({self.function})(...arguments)}}")


# Stands for whatever script a raw CDP command may run. It has no name by which to know it.
ANY_SCRIPT = Script("", schedules=False, defers=True, spins=False)


def _statements(node: tree_sitter.Node) -> list[tree_sitter.Node]:
    return [child for child in node.named_children if child.type not in ("comment", "empty_statement")]


def _last_values(node: tree_sitter.Node) -> Iterator[tree_sitter.Node]:
    """Yield the expressions whose value is the value of `node`, in source order."""
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type == "expression_statement":
            yield from _statements(node)[:1]
        elif node.type in ("program", "statement_block", "else_clause"):
            pending += _statements(node)[-1:]
        elif node.type in ("if_statement", "try_statement", "catch_clause"):
            fields = ("alternative", "consequence", "handler", "body")
            pending += filter(None, map(node.child_by_field_name, fields))


def _is_function(node: tree_sitter.Node) -> bool:
    while node.type == "parenthesized_expression" and (inner := _statements(node)):
        node = inner[0]
    return node.type in _FUNCTIONS


def _only_reads(root: tree_sitter.Node) -> bool:
    pending = [root]
    while pending:
        node = pending.pop()
        operator, callee = map(node.child_by_field_name, ("operator", "function"))
        method = callee and callee.child_by_field_name("property")
        if not _READING_NODES.fullmatch(node.type) or (operator and operator.type in ("delete", "instanceof")):
            return False
        if callee and not (method and _READING_METHODS.fullmatch(method.text or b"")):
            return False
        pending += node.named_children
    return True


def _parse(source: bytes, budget: Budget) -> tree_sitter.Node:
    if len(source) <= _CHUNK:
        return tree_sitter.Parser(_LANGUAGE).parse(source).root_node

    def read(offset: int, _point: object) -> bytes:
        # A whole library takes long to parse, and other sessions' deadlines must be served meanwhile.
        pause()
        return b"" if budget.reason else source[offset : offset + _CHUNK]

    root = tree_sitter.Parser(_LANGUAGE).parse(read).root_node
    budget.check()
    return root


def function_body(code: str, argument: str, budget: Budget) -> str:
    source = code.encode()
    root = _parse(source, budget)
    statements = _statements(root)
    values = list(_last_values(root))
    # Alone, a named function is meant to be called, and `{}` is an object.
    if len(statements) == 1 and (
        statements[0].type == "function_declaration"
        or (statements[0].type == "statement_block" and not _statements(statements[0]))
    ):
        values = statements
    parts, position = [], 0
    for value in values:
        call = f"({argument})" if _is_function(value) else ""
        expression = source[value.start_byte : value.end_byte]
        parts += [source[position : value.start_byte], b"return (", expression, b")", call.encode()]
        position = value.end_byte
    return b"".join([*parts, source[position:]]).decode()


def compile_script(
    code: str, *, with_element: bool, budget: Budget, truth: bool = False, args: list[Any] | None = None
) -> Script:
    """Make a caller's code into a Script. With `truth`, its value is whether the code's own is truthy."""
    if len(code) < _CHUNK // 4 and args is None:
        return _compile_short(code, with_element, truth)
    return _compile(code, with_element, truth, budget, args)


@functools.lru_cache(256)
def _compile_short(code: str, with_element: bool, truth: bool) -> Script:
    return _compile(code, with_element, truth, Budget(math.inf), None)


def _compile(code: str, with_element: bool, truth: bool, budget: Budget, args: list[Any] | None) -> Script:
    # Without an element, a page's own global `el` is not shadowed. The block lets code declare its own.
    name = "el" if with_element else ""
    body = function_body(code, ",".join(filter(None, [name, "" if args is None else "...args"])), budget)
    # As a literal, a key `__proto__` would set the prototype.
    given = "" if args is None else f"const args=JSON.parse({orjson.dumps(orjson.dumps(args).decode()).decode()});"
    function = f"async({name})=>{{{given}{{{body}\n}}}}"
    if truth:
        function = f"async()=>!!(await ({function})())"
    schedules = bool(_SCHEDULES.search(code))
    return Script(
        f"function({name}){{return ({RUNNER})({function},{name or 'null'},{limits.RESULT_BYTES})\n"
        f"//# sourceURL={SOURCE_URL}\n}}",
        schedules=schedules,
        defers=schedules or bool(_DEFERS.search(code)),
        spins=bool(_SPINS.search(code)),
        only_reads=len(code) < _CHUNK // 4 and _only_reads(_parse(code.encode(), budget)),
    )
