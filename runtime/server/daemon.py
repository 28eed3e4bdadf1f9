"""`tabwarden serve`: one daemon for each home folder."""

from __future__ import annotations

import contextlib
import fcntl
import logging
import os
import secrets
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

from ...protocol.faults import Busy, InvalidArgs
from ...protocol.settings import Settings
from ..engine import Engine
from ..home import home, in_home, open_private, read_daemon_file, write_daemon_file
from ..settings import load_settings
from .guard import Guard
from .http import Server
from .routes import Routes


@contextlib.contextmanager
def serving(settings: Settings, on_stop: Callable[[], object]) -> Iterator[tuple[str, str]]:
    """A runtime behind a server. Yields its URL and its token."""
    guard = Guard(settings.token or secrets.token_urlsafe(32), tuple(name.lower() for name in settings.server_names))
    with contextlib.closing(Engine(settings)) as engine:
        try:
            server = engine.hub.run(lambda: Server(settings.port, Routes(engine.dispatcher, guard, on_stop)))
        except OSError as error:
            raise InvalidArgs(f"Port {settings.port} cannot be used: {error.strerror}.", field="port") from None
        try:
            yield f"http://127.0.0.1:{server.server_port}", guard.token
        finally:
            engine.hub.run(engine.dispatcher.refuse_all)
            engine.hub.run(server.finish)


def serve(arguments: dict[str, Any], log_level: str) -> None:
    settings = load_settings(arguments, {"profile": os.path.join(home(), "profile")})
    logging.basicConfig(level=log_level.upper(), format="%(asctime)s %(levelname)s %(name)s %(message)s")
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    with contextlib.ExitStack() as stack:
        lock = stack.enter_context(open(in_home("daemon.lock"), "wb", opener=open_private))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            pid = (read_daemon_file() or {}).get("pid", "unknown")
            raise Busy(f"A daemon is already running for {home()} (process {pid}). `tabwarden stop` ends it.") from None
        _remove_daemon_file()
        url, token = stack.enter_context(serving(settings, stopping.set))
        stack.callback(_remove_daemon_file)
        write_daemon_file(url, token)
        print(f"tabwarden is serving at {url}. The token is in {in_home('daemon.json')}.", flush=True)
        stopping.wait()


def _remove_daemon_file() -> None:
    with contextlib.suppress(FileNotFoundError):
        os.remove(in_home("daemon.json"))
