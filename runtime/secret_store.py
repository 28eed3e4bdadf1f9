"""The user's store of secrets: one private file in the home folder."""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from ..protocol.faults import Fault, StateMismatch
from ..protocol.named_secrets import Secret, secrets_from
from .home import home, in_home, open_private, write_private

_FILE = "secrets.json"
_VERSION = 1


def store_path() -> str:
    return os.path.join(home(), _FILE)


def as_stored(secrets: Mapping[str, Secret]) -> dict[str, Any]:
    return {name: attrs.asdict(secret) for name, secret in secrets.items()}


def read_store(path: str) -> dict[str, Secret]:
    """Return the stored secrets. Raises for a file that cannot be used, and never quotes from it."""
    try:
        with open(path, "rb") as file:
            stored = json.load(file)
        if stored["version"] == _VERSION:
            return secrets_from(stored["secrets"])
        problem = f"its format is not version {_VERSION}. Upgrade tabwarden."
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        problem = f"{error.strerror}."
    except Fault as fault:
        problem = f"an entry is wrong. {fault.message}"
    except (ValueError, LookupError, TypeError):
        problem = "it is damaged. Mend it, or remove it and set the secrets again."
    raise StateMismatch(f"The store of secrets {path} cannot be used: {problem}")


@contextlib.contextmanager
def changing_store() -> Iterator[dict[str, Secret]]:
    """Yield the secrets, and then write them back. The lock keeps two changes at once from losing one."""
    with open(in_home("secrets.lock"), "wb", opener=open_private) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        secrets = read_store(store_path())
        yield secrets
        write_private(_FILE, {"version": _VERSION, "secrets": as_stored(secrets)})
