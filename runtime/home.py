"""The daemon's folder, and the file through which clients find it. Kept light: the CLI imports it."""

from __future__ import annotations

import json
import os
import sys


def home() -> str:
    if folder := os.environ.get("TABWARDEN_HOME"):
        return os.path.abspath(os.path.expanduser(folder))
    # These are the folders that platformdirs gives. Importing it would double the time of every CLI call.
    if sys.platform == "darwin":
        return os.path.expanduser("~/Library/Application Support/tabwarden")
    return os.path.join(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"), "tabwarden")


def in_home(name: str) -> str:
    folder = home()
    os.makedirs(folder, mode=0o700, exist_ok=True)
    return os.path.join(folder, name)


def open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def read_daemon_file() -> dict[str, str] | None:
    """Return the `url`, `token` and `pid` in daemon.json, or None if it is missing or damaged."""
    try:
        with open(os.path.join(home(), "daemon.json"), "rb") as file:
            daemon = json.load(file)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    kinds = {"url": str, "token": str, "pid": int}
    is_whole = isinstance(daemon, dict) and all(isinstance(daemon.get(key), kind) for key, kind in kinds.items())
    return daemon if is_whole else None


def write_private(name: str, value: object) -> None:
    draft = in_home(f"{name}.{os.getpid()}")
    try:
        with open(draft, "w", encoding="utf-8", opener=open_private) as file:
            json.dump(value, file)
        os.replace(draft, in_home(name))
    except OSError as error:
        if os.path.exists(draft):
            os.remove(draft)
        raise OSError(error.errno, error.strerror, in_home(name)) from None


def check_writable() -> None:
    """Raise OSError if the home folder takes no new file. A daemon could then not even log why it failed."""
    name = f"probe-{os.getpid()}"
    try:
        write_private(name, None)
    except OSError as error:
        raise OSError(error.errno, error.strerror, home()) from None
    os.remove(in_home(name))
