"""The daemon's folder, and the file through which clients find it. Kept light: the CLI imports it."""

from __future__ import annotations

import json
import os


def home() -> str:
    if folder := os.environ.get("TABWARDEN_HOME"):
        return os.path.abspath(os.path.expanduser(folder))
    import platformdirs

    return platformdirs.user_state_dir("tabwarden")


def in_home(name: str) -> str:
    folder = home()
    os.makedirs(folder, mode=0o700, exist_ok=True)
    return os.path.join(folder, name)


def open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def read_daemon_file() -> dict[str, str] | None:
    try:
        with open(os.path.join(home(), "daemon.json"), "rb") as file:
            return dict(json.load(file))
    except (FileNotFoundError, ValueError):
        return None


def write_daemon_file(url: str, token: str) -> None:
    draft = in_home(f"daemon.json.{os.getpid()}")
    with open(draft, "w", encoding="utf-8", opener=open_private) as file:
        json.dump({"url": url, "token": token, "pid": os.getpid()}, file)
    os.replace(draft, in_home("daemon.json"))
