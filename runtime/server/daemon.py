"""`tabwarden serve`: one daemon for each home folder."""

from __future__ import annotations

import contextlib
import fcntl
import gc
import logging
import os
import queue
import secrets
import signal
from collections.abc import Callable, Iterator
from typing import Any

import attrs

from ...protocol.faults import Busy, InvalidArgs, Unsupported
from ...protocol.named_secrets import Secret
from ...protocol.settings import Settings
from ..backends.in_process import InProcess
from ..home import check_writable, home, in_home, open_private, read_daemon_file, write_private
from ..settings import load_settings, names_browsers
from .asgi_bridge import Application, AsgiBridge
from .guard import Guard
from .http import Server
from .pairing import Pairing, read_pairing
from .routes import Routes


def _listen(port: int, routes: Routes) -> Server:
    """Start the server. The extension dials the port on which it was paired, so that one is tried first."""
    if not port and routes.pairing.port:
        with contextlib.suppress(OSError):
            return Server(routes.pairing.port, routes)
        logging.getLogger("tabwarden").warning("The extension's port is taken. Run `tabwarden pair` again.")
    return Server(port, routes)


def _mcp_application(backend: InProcess) -> Application:
    """Load MCP's SDK, which is optional and slow to import, when the first client comes."""
    try:
        from .mcp_http import McpOverHttp
    except ModuleNotFoundError as error:
        raise Unsupported(f"/mcp needs the extra `mcp`: install tabwarden[mcp]. ({error})") from None
    return McpOverHttp(backend)


@contextlib.contextmanager
def serving(
    settings: Settings,
    on_stop: Callable[[], object],
    *,
    default_browsers: bool = False,
    given_secrets: dict[str, Secret] | None = None,
) -> Iterator[tuple[str, str]]:
    """Run a runtime behind a server. Yields its URL and its token."""
    guard = Guard(
        settings.token or secrets.token_urlsafe(32), tuple(settings.server_names), tuple(settings.allowed_origins)
    )
    with contextlib.closing(InProcess(settings, given_secrets)) as backend:
        mcp = AsgiBridge(backend.hub, lambda: _mcp_application(backend))
        pairing = Pairing(backend.dispatcher, guard, as_chrome=default_browsers)
        routes = Routes(backend.dispatcher, guard, pairing, on_stop, mcp.respond)
        try:
            server = backend.hub.run(lambda: _listen(settings.port, routes))
        except OSError as error:
            raise InvalidArgs(f"Port {settings.port} cannot be used: {error.strerror}.", field="port") from None
        # A full garbage collection stops the hub for as long as it takes to walk the heap. This leaves it only what
        # commands allocate, and not the modules.
        gc.freeze()
        try:
            yield server.url, guard.token
        finally:
            mcp.close()
            # The browsers close next, because the extension's tabs can be closed only while its socket is open.
            backend.hub.run(backend.dispatcher.close_browsers)
            backend.hub.run(server.finish)


def serve(arguments: dict[str, Any], log_level: str) -> None:
    settings = load_settings(arguments, {"profile": os.path.join(home(), "profile")})
    default_browsers = not names_browsers(arguments)
    if default_browsers and read_pairing():
        settings = attrs.evolve(settings, browsers=settings.browsers | {"chrome": "extension"})
    logging.basicConfig(level=log_level.upper(), format="%(asctime)s %(levelname)s %(name)s %(message)s")
    # A queue and not an Event: a signal's handler would deadlock on the lock that its own thread holds while it waits.
    stops: queue.SimpleQueue[None] = queue.SimpleQueue()

    def stop(*_signal: object) -> None:
        stops.put(None)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, stop)
    with contextlib.ExitStack() as stack:
        lock = stack.enter_context(open(in_home("daemon.lock"), "wb", opener=open_private))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            pid = (read_daemon_file() or {}).get("pid", "unknown")
            raise Busy(f"A daemon is already running for {home()} (process {pid}). `tabwarden stop` ends it.") from None
        _remove_daemon_file()
        check_writable()
        url, token = stack.enter_context(serving(settings, stop, default_browsers=default_browsers))
        stack.callback(_remove_daemon_file)
        write_private("daemon.json", {"url": url, "token": token, "pid": os.getpid()})
        # Standard output may be a log on a disk that is full, which is no reason to stop.
        with contextlib.suppress(OSError):
            os.write(1, os.fsencode(f"tabwarden is serving at {url}. The token is in {in_home('daemon.json')}.\n"))
        # A signal that the system gives to another thread wakes no wait of this one.
        while True:
            with contextlib.suppress(queue.Empty):
                return stops.get(timeout=1)


def _remove_daemon_file() -> None:
    with contextlib.suppress(FileNotFoundError):
        os.remove(in_home("daemon.json"))
