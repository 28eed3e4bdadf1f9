"""Checks of a profile before Chrome starts on it. The folder may be a desktop Chrome's, and must come to no harm.

These block.
"""

from __future__ import annotations

import contextlib
import fcntl
import socket
import sqlite3
import sys
from pathlib import Path

from .....protocol.faults import BrowserOffline
from ...profile import LOCK

# How a cookie begins that is encrypted with the fixed key of `--password-store=basic`. On macOS all begin so.
_FIXED_KEY = b"v10"


def _encryptions(database: Path) -> set[bytes]:
    query = "SELECT DISTINCT CAST(substr(encrypted_value, 1, 3) AS BLOB) FROM cookies WHERE length(encrypted_value)"
    try:
        # As `immutable`, SQLite takes no lock and writes no journal.
        with contextlib.closing(sqlite3.connect(f"{database.as_uri()}?immutable=1", uri=True)) as cookies:
            return {prefix for (prefix,) in cookies.execute(query)}
    except sqlite3.Error:
        return set()  # Chrome could read no cookie from it either.


def refuse_keyring(folder: Path) -> None:
    """Refuse a profile whose cookies need the keyring. Our Chrome uses none, and deletes what it cannot decrypt."""
    readable = {_FIXED_KEY} if sys.platform != "darwin" or (folder / LOCK).exists() else set()
    if any(_encryptions(folder / name) - readable for name in ("Default/Cookies", "Default/Network/Cookies")) or any(
        _encryptions(database) - readable for database in folder.glob("Profile */**/Cookies")
    ):
        raise BrowserOffline(
            f"The cookies of the profile {folder} are encrypted by the system's keyring, and a managed Chrome would "
            "delete them. Nothing was changed. Give `profile` another folder, or connect to that Chrome while it runs."
        )


def _is_locked(path: Path) -> bool:
    with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return True
    return False


def _is_running(folder: Path) -> bool:
    """Whether a Chrome listens on the profile's socket or, from another container, has its databases locked."""
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        probe.connect(str((folder / "SingletonSocket").readlink()))
        return True
    return any(_is_locked(path) for pattern in ("*/LOCK", "*/*/LOCK") for path in folder.glob(pattern))


def clear_dead_holder(folder: Path) -> None:
    """Refuse a profile that a Chrome is running on, and else remove the lock that a dead one left.

    Chrome never does that itself for a lock made under another host name, and every new container has one.
    """
    lock = folder / "SingletonLock"
    if not lock.is_symlink():
        return
    if _is_running(folder):
        host, _, pid = str(lock.readlink()).rpartition("-")
        raise BrowserOffline(
            f"The profile {folder} is in use by a Chrome (process {pid} on {host}). Close it, or use another.",
            pid=int(pid) if pid.isdecimal() else None,
        )
    for name in ("SingletonSocket", "SingletonCookie", lock.name):
        (folder / name).unlink(missing_ok=True)
