"""`tabwarden secret`: changes and lists the user's store. It needs no daemon."""

from __future__ import annotations

import argparse
import getpass
import json
import sys
from collections.abc import Mapping
from typing import Any

from ...protocol.faults import InvalidArgs
from ...protocol.named_secrets import LONGEST, Secret, check_name, checked_origins
from ..secret_store import changing_store, read_store, store_path
from ..terminal import show


def line_of(listed: Mapping[str, Any]) -> str:
    return f"{listed['name']}{' (TOTP)' * listed['totp']}: {' '.join(listed['origins'])}"


def _read_value(name: str) -> str:
    if sys.stdin.isatty():
        try:
            return getpass.getpass(f"Value of {name} (not shown): ")
        except EOFError:
            return ""
    # `echo` and editors end the line. Other space may be a part of the value.
    return sys.stdin.buffer.read(8 * LONGEST).decode("utf-8-sig").rstrip("\r\n")


def _set(options: argparse.Namespace) -> str:
    check_name(options.name)
    # The origins are checked before the user is asked to type.
    origins = checked_origins(options.origin)
    secret = Secret(_read_value(options.name), origins, options.totp)
    with changing_store() as secrets:
        verb = "Replaced" if options.name in secrets else "Stored"
        secrets[options.name] = secret
    return f"{verb} {line_of(secret.listed(options.name))}"


def _list(options: argparse.Namespace) -> str:
    listed = [secret.listed(name) for name, secret in sorted(read_store(store_path()).items())]
    return json.dumps({"secrets": listed}) if options.json else "\n".join(map(line_of, listed)) or "No secrets."


def _remove(options: argparse.Namespace) -> str:
    with changing_store() as secrets:
        if secrets.pop(options.name, None) is None:
            raise InvalidArgs(f"No secret has the name {options.name!r}. See `tabwarden secret list`.", field="name")
    return f"Removed {options.name}"


def run(options: argparse.Namespace) -> int:
    return show({"set": _set, "list": _list, "remove": _remove}[options.verb](options), "", 0)
