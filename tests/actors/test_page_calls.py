"""tsc holds the page script to the declarations in calls.py, as mypy holds the actions to them."""

import collections
import json
import re
import subprocess
import types
import typing
from importlib.resources import files
from pathlib import Path

from tabwarden.actors.page_script import _PARTS, calls, likeness_calls  # noqa: F401
from tabwarden.actors.page_script.call import DECLARED

TESTS = Path(__file__).parents[1]
PLAIN = {str: "string", int: "number", float: "number", bool: "boolean", type(None): "null", typing.Any: "any"}


def typescript(hint, *, result):
    """`undefined` in a result reaches Python as None, or as a key that is absent."""
    origin, members = typing.get_origin(hint), typing.get_args(hint)
    if hint in PLAIN:
        return PLAIN[hint] + " | undefined" * (result and hint is type(None))
    if origin is typing.Literal:
        return " | ".join(map(json.dumps, members))
    parts = [typescript(member, result=result) for member in members]
    if origin in (typing.Union, types.UnionType):
        return " | ".join(parts)
    if origin is dict:
        return f"Record<{', '.join(parts)}>"
    if origin in (list, tuple):
        return f"({parts[0]})[]" if origin is list else f"[{', '.join(parts)}]"
    keys = typing.get_type_hints(hint).items()
    fields = (f"{key}{'?' * (key in hint.__optional_keys__)}: {typescript(part, result=result)}" for key, part in keys)
    return f"{{{'; '.join(fields)}}}"


def complaints(declared, folder):
    lines = []
    for name, declaration in declared.items():
        hints = typing.get_type_hints(declaration)
        value = "void" if (returns := hints.pop("return")) is type(None) else typescript(returns, result=True)
        parameters = ", ".join(f"{key}: {typescript(hint, result=False)}" for key, hint in hints.items())
        lines.append(f"CALLS.{name} satisfies ({parameters}) => ({value}) | Promise<{value}>;")
    lines.append(f"({{{', '.join(f'{name}: 0' for name in declared)}}}) satisfies Record<keyof typeof CALLS, 0>;")
    (folder / "declared.ts").write_text("\n".join(lines))
    include = [f"{files('tabwarden.actors.page_script')}/**/*.js", "declared.ts"]
    options = {"typeRoots": [str(TESTS / "node_modules/@types")]}
    config = {"extends": str(TESTS / "tsconfig.json"), "compilerOptions": options, "include": include}
    (folder / "tsconfig.json").write_text(json.dumps(config))
    command = [TESTS / "node_modules/.bin/tsc", "--project", folder]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def test_the_page_script_has_the_declared_functions_and_no_others(tmp_path):
    assert complaints(DECLARED, tmp_path) == ""


def test_a_wrong_or_missing_declaration_is_noticed(tmp_path):
    def has_text(text: int) -> calls.Point: ...

    found = complaints(
        {name: each for name, each in DECLARED.items() if name != "drawn"} | {"hasText": has_text}, tmp_path
    )
    assert "text: number" in found
    assert "'drawn' is missing" in found


def test_no_function_is_declared_twice():
    """The scripts share one scope, in which a second function of a name silently replaces the first."""
    parts = "".join(files(calls.__package__).joinpath(f"{name}.js").read_text() for name in _PARTS.split())
    names = collections.Counter(re.findall(r"^(?:async )?function\*? (\w+)", parts, re.MULTILINE))
    assert len(names) > 200
    assert [name for name, count in names.items() if count > 1] == []
