"""Writes the files that are generated from the catalogue: `make generate`."""

import json
from pathlib import Path

from tabwarden.protocol import faults
from tabwarden.protocol.catalogue import CATALOGUE
from tabwarden.protocol.schema import fields_of, result_type, schema_of, summary
from tabwarden.protocol.settings import Settings

from .session_methods import session_methods

ROOT = Path(__file__).parents[2]
SHARED = ("tabId", "observe")
EFFECTS = ("dialog", "navigation", "popups", "download", "tabClosed", "denied", "recovery", "diff", "settled")
HEAD = """# Reference

Generated from the code by `make generate`. `tabwarden schema` prints the exact types.

Arguments have their wire names here. In Python they are in snake case, and `is` is `is_`. A `*` marks a required one.
Actions on a page take `tabId`, which is the current tab by default. Those marked "Observable" take `observe`.

A result may also tell what the action caused:

| Key | Meaning |
|---|---|
| `dialog` | A dialog is open, and blocks the page until `dialog` answers it |
| `navigation`, `popups`, `download`, `tabClosed` | The page began to leave, opened tabs, began a download, or closed |
| `denied` | The page asked for these permissions, or for a `passkey`, and was denied |
| `recovery` | A script had to be stopped before this command could run |
| `diff`, `settled` | With `observe`: what changed since the last look, and whether the page came to rest within 3 s |
"""


def _type(schema):
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if "anyOf" in schema:
        return " or ".join(map(_type, schema["anyOf"]))
    if "properties" in schema:
        return f"{{{', '.join(schema['properties'])}}}"
    return f"list of {_type(schema['items'])}" if "items" in schema else schema.get("type", "any")


def _table(schema, hidden=()):
    rows = [
        f"| `{name}`{'*' * (name in schema.get('required', ()))} | {_type(part)}"
        + (f" = {json.dumps(part['default'])}" if "default" in part else "")
        + f" | {part.get('description', '')} |"
        for name, part in schema["properties"].items()
        if name not in hidden
    ]
    return "\n".join(["| Name | Type | Meaning |", "|---|---|---|", *rows]) if rows else ""


def reference():
    parts = [HEAD.rstrip(), "## Actions"]
    for name, action in sorted(CATALOGUE.items()):
        keys = ", ".join(
            f"`{key}`"
            for key in schema_of(result_type(action))["properties"]
            if key not in EFFECTS or name.startswith("dialog_")
        )
        observable = " Observable." * any(field.name == "observe" for field in fields_of(action))
        parts += [
            f"### {name}",
            summary(action) + observable + (f" Gives {keys}." if keys else ""),
            _table(schema_of(action), SHARED),
        ]
    parts += [
        "## Faults",
        "Each fault is a class in `tabwarden.protocol.faults`. Catching a family catches all in its table.",
    ]
    for family in faults.Fault.__subclasses__():
        rows = [
            f"| `{kind.code}` | `{kind.__name__}` | {kind.status} | {summary(kind)} |"
            for kind in family.__subclasses__()
        ]
        table = "\n".join(["| Code | Class | HTTP | Meaning |", "|---|---|---|---|", *sorted(rows)])
        parts += [f"### {family.__name__}", summary(family), table]
    parts += ["## Settings", _table(schema_of(Settings))]
    return "\n\n".join(filter(None, parts)) + "\n"


GENERATED = {"docs/reference.md": reference, "runtime/api/methods.py": session_methods}

if __name__ == "__main__":
    for name, generate in GENERATED.items():
        (ROOT / name).write_text(generate())
