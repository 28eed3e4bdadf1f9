"""The command line's actions, made from the catalogue. The daemon parses them, so the CLI imports nothing heavy."""

from __future__ import annotations

import argparse
import functools
import types
import typing
from collections.abc import Callable
from typing import Any, Literal, NoReturn

import attrs
import orjson

from ..protocol.catalogue import CATALOGUE
from ..protocol.command import Outcome
from ..protocol.faults import Fault, InvalidArgs
from ..protocol.render import as_json, render
from ..protocol.schema import fields_of, summary, without_none
from ..protocol.wire import decode, did_you_mean, wire_name
from .terminal import EXIT_CODES, FAULT

ALIASES = {action.alias: name for name, action in CATALOGUE.items() if action.alias}
_YES, _NO = ("true", "yes", "accept"), ("false", "no", "dismiss")


class Usage(Exception):
    """An exception that carries help or a usage error, to show in place of running an action."""

    def __init__(self, text: str, code: int) -> None:
        super().__init__(text)
        self.code = code

    def shown(self) -> tuple[str, str, int]:
        text = str(self)
        return (text, "", self.code) if not self.code or text.startswith("{") else ("", text, self.code)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Usage(f"{self.prog}: {message}. See `{self.prog} --help`.", EXIT_CODES["invalid_args"])

    def print_help(self, file: Any = None) -> NoReturn:
        raise Usage(self.format_help().rstrip(), 0)


# argparse names these four functions in its messages, as in "invalid json value".
def switch(text: str) -> bool:
    if text.lower() not in _YES + _NO:
        raise argparse.ArgumentTypeError(f"give one of {', '.join(_YES + _NO)}")
    return text.lower() in _YES


def json(text: str) -> Any:
    return orjson.loads(text)


def selector_or_point(text: str) -> Any:
    return orjson.loads(text) if text.lstrip().startswith("{") else text


def text_or_json(text: str) -> Any:
    """Read a value that may be a plain text, such as a path, or else JSON. What begins as JSON does must be valid."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        if text.lstrip().startswith(("{", '"')):
            raise
        return text


def _options(annotation: Any) -> dict[str, Any]:
    """Return the keywords of `add_argument` that read a field of this type."""
    origin, members = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Literal:
        return {"choices": members}
    if origin is list and not attrs.has(members[0]):
        return _options(members[0]) | {"nargs": "*"}
    if annotation == str | list[str]:
        return {"nargs": "+"}
    if str in members and any(map(attrs.has, members)):
        return {"type": selector_or_point}
    if origin in (typing.Union, types.UnionType) and str in members:
        return {"type": text_or_json}
    kinds: dict[Any, Callable[[str], Any]] = {str: str, int: int, float: float, bool: switch}
    return {"type": kinds.get(annotation, json)}


def _base(name: str, description: str) -> _Parser:
    parser = _Parser(
        f"tabwarden {name}", description=description, argument_default=argparse.SUPPRESS, allow_abbrev=False
    )
    common = parser.add_argument_group("for every action")
    common.add_argument("--timeout-ms", dest="timeoutMs", type=int, metavar="N", help="the deadline; 30000 by default")
    common.add_argument("--browser", metavar="NAME", help="the browser that the session uses")
    common.add_argument("--json", action="store_true", help="print the result or the fault as JSON")
    if name != "call":
        common.add_argument("-s", "--session", metavar="NAME", help="by default TABWARDEN_SESSION, or `default`")
    return parser


@functools.cache
def _call_parser() -> _Parser:
    parser = _base("call", "Send one command as on the wire, and print its result or its fault as JSON.")
    parser.add_argument("session")
    parser.add_argument("action")
    parser.add_argument("args", nargs="?", help="a JSON object, or - to read it from standard input")
    return parser


@functools.cache
def _action_parser(action: str) -> _Parser:
    parser = _base(action, summary(CATALOGUE[action]))
    fields = {field.name: field for field in fields_of(CATALOGUE[action])}
    required = [name for name, field in fields.items() if field.default is attrs.NOTHING]
    for name in (*required, *CATALOGUE[action].positional, *fields):
        field, kind = fields[name], without_none(fields[name].type)
        options = _options(kind) | {"help": field.metadata["doc"].replace("%", "%%")}
        if "arg_" + wire_name(field) not in (each.dest for each in parser._actions) and (
            name in required or name in CATALOGUE[action].positional
        ):
            # argparse would check the absence of an optional one against its type and choices.
            count = "*" if options.get("nargs") == "+" else "?"
            lenient: dict[str, Any] = (
                {} if name in required else {"nargs": count, "default": None if count == "?" else argparse.SUPPRESS}
            )
            parser.add_argument("arg_" + wire_name(field), metavar=wire_name(field), **options | lenient)
        elif name not in required:
            flags = ["--" + name.replace("_", "-"), *(["-i"] if name == "interactive" else [])]
            if kind is bool:
                options = {
                    "help": options["help"],
                    "action": "store_true" if field.default is False else argparse.BooleanOptionalAction,
                }
            elif "choices" not in options:
                options["metavar"] = "JSON" if options.get("type") is json else name.upper()
            parser.add_argument(*flags, dest="flag_" + wire_name(field), **options)
    return parser


@attrs.frozen
class Invocation:
    """A parsed command line: the request to send, and how to print its outcome."""

    request: dict[str, Any]
    as_json: bool

    def show(self, outcome: Outcome) -> tuple[str, str, int]:
        """Return the standard output, the standard error and the exit code for an outcome."""
        if isinstance(outcome, Fault):
            code = EXIT_CODES.get(outcome.code, FAULT)
            return (as_json({"error": outcome.to_wire()}), "", code) if self.as_json else ("", render(outcome), code)
        if self.as_json:
            return as_json(outcome), "", 0
        # A text that was cut ends with its cursor.
        if "value" in outcome and outcome.keys() <= {"value", "engine", "truncated", "cursor"}:
            value = outcome["value"]
            return value if isinstance(value, str) else as_json(value), "", 0
        return render(outcome), "", 0


def parse(argv: list[str], session: str, stdin: str) -> Invocation:
    """Parse an action's command line. Raises `Usage` for a mistake or a request for help."""
    name = argv[0].replace("-", "_")
    name = ALIASES.get(name, name)
    if name != "call" and name not in CATALOGUE:
        hint = did_you_mean(name, [*CATALOGUE, *ALIASES])
        raise Usage(
            f"tabwarden: {argv[0]!r} is not a command{hint}. See `tabwarden --help`.", EXIT_CODES["invalid_args"]
        )
    given = vars((_call_parser() if name == "call" else _action_parser(name)).parse_intermixed_args(argv[1:]))
    request = {"session": session, "action": name} | {
        key: given[key] for key in ("session", "action", "timeoutMs", "browser") if key in given
    }
    if name == "call":
        text = given.get("args", "{}")
        # Bytes of the command line that are not UTF-8 are left for the JSON parser to refuse.
        data = (stdin if text == "-" else text).encode(errors="surrogatepass")
        try:
            return Invocation(request | {"args": decode(data)}, as_json=True)
        except Fault as fault:
            shown = Invocation(request, as_json=True).show(InvalidArgs(f"`args`: {fault.message}", field="args"))
            raise Usage(shown[0], shown[2]) from None
    args = {
        key.partition("_")[2]: value
        for key, value in given.items()
        if key.startswith(("arg_", "flag_")) and value is not None
    }
    if args.get("code") == "-":
        args["code"] = stdin
    if "json" not in given:
        args = CATALOGUE[name].text_output_defaults(args) | args
    return Invocation(request | {"args": args}, "json" in given)
