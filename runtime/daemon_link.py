"""Finding or starting the daemon, and one HTTP request to it.

`tabwarden call` is run once per command, so this imports nothing heavy: http.client alone costs 20 ms.
"""

from __future__ import annotations

import json
import os
import socket
import sys
import time

from .home import check_writable, home, in_home, open_private, read_daemon_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# `serve` exits with this when another daemon has the home folder.
ALREADY_RUNNING = 75
_START_S = 100


class NoDaemon(Exception):
    """The error raised when no daemon can be reached or started."""


def _dial() -> tuple[socket.socket, dict[str, str]] | None:
    daemon = read_daemon_file()
    if daemon is None:
        return None
    sock = socket.socket()
    try:
        # The port of a daemon that was killed may be another program's by now.
        os.kill(int(daemon["pid"]), 0)
        sock.connect(("127.0.0.1", int(daemon["url"].rpartition(":")[2])))
    except (OSError, ValueError, OverflowError):
        sock.close()
        return None
    return sock, daemon


def is_running() -> bool:
    if found := _dial():
        found[0].close()
    return found is not None


def _start() -> tuple[socket.socket, dict[str, str]]:
    import subprocess

    check_writable()
    log_path, deadline = in_home("daemon.log"), time.monotonic() + _START_S
    while time.monotonic() < deadline:
        with open(log_path, "ab", opener=open_private) as log:
            seen = log.tell()
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "tabwarden.runtime", "serve"],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | {"TABWARDEN_HOME": home()},
                start_new_session=True,
            )
        # Another caller's daemon may win, or one may be on its way out.
        retry_at = deadline
        while time.monotonic() < retry_at:
            if found := _dial():
                process.returncode = 0  # The daemon outlives us, and is not waited for.
                return found
            if process.poll() == ALREADY_RUNNING:
                retry_at = min(retry_at, time.monotonic() + 2)
            elif process.returncode is not None:
                check_writable()
                with open(log_path, "rb") as said:
                    said.seek(seen)
                    raise NoDaemon(f"The daemon did not start. {said.read()[-2000:].decode(errors='replace').strip()}")
            time.sleep(0.02)
    raise NoDaemon(f"The daemon did not start within {_START_S} s. See {log_path}.")


def dial(*, start: bool) -> tuple[socket.socket, dict[str, str]]:
    """Return a socket to the daemon, and the contents of daemon.json."""
    if found := _dial():
        return found
    if not start:
        raise NoDaemon(f"No daemon is running for {home()}.")
    return _start()


def exchange(method: str, path: str, body: bytes = b"", *, start: bool) -> Any:
    """Send one request, once, and return the reply's JSON. Closing the socket, as Ctrl-C does, aborts the command."""
    sock, daemon = dial(start=start)
    head = (
        f"{method} {path} HTTP/1.0\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {daemon['token']}\r\n"
        f"Content-Length: {len(body)}\r\n\r\n"
    )
    with sock, sock.makefile("rb") as stream:
        # The daemon answers every command by its deadline, so this only catches a daemon that is frozen.
        sock.settimeout(130)
        try:
            sock.sendall(head.encode() + body)
            return json.loads(stream.read().partition(b"\r\n\r\n")[2])
        except (OSError, ValueError):
            details = {"reason": "browser_disconnected", "started": True}
            message = "The daemon went away before it answered. Look at the page before you send this again."
            return {"error": {"code": "outcome_unknown", "message": message, "details": details}}
