"""The session API, on a daemon. Closing a client aborts its commands, and leaves its sessions open."""

from __future__ import annotations

import os

from ...protocol.faults import BrowserOffline, InvalidArgs
from ...protocol.settings import is_endpoint_url
from ..backends.daemon_client import DaemonClient
from ..daemon_link import NoDaemon, dial
from .base import AsyncCaller, Caller


def _own_daemon(*, start: bool = False) -> tuple[str, str]:
    try:
        sock, daemon = dial(start=start)
    except NoDaemon as error:
        raise BrowserOffline(str(error)) from None
    sock.close()
    return daemon["url"], daemon["token"]


def _remote(url: str | None, token: str | None, start: bool, by_session: bool) -> DaemonClient:
    if url is None:
        _own_daemon(start=start)
        # The daemon's port and token change when it is started again.
        return DaemonClient(_own_daemon)
    token = (token or os.environ.get("TABWARDEN_TOKEN", "")).strip()
    if not (token and url.startswith(("http://", "https://")) and is_endpoint_url(url.strip())):
        raise InvalidArgs("Give an http or https `url`, with its `token` or TABWARDEN_TOKEN.", field="url")
    # The WebSocket library would refuse it too, but with the token in its message.
    if not (token.isascii() and token.isprintable()):
        raise InvalidArgs("`token` must be one line of plain ASCII.", field="token")
    return DaemonClient(lambda: (url.strip().rstrip("/"), token), by_session=by_session)


class Client(Caller):
    """A blocking client of a daemon.

    Without a `url` it uses the home folder's daemon, and starts one if none runs and `start` is true.

    With `by_session`, each session gets a connection with its name in the URL, for a load balancer.
    """

    def __init__(
        self, url: str | None = None, token: str | None = None, *, start: bool = True, by_session: bool = False
    ) -> None:
        self.backend = _remote(url, token, start, by_session)


class AsyncClient(AsyncCaller):
    """A `Client` for asyncio. It connects on first use."""

    def __init__(
        self, url: str | None = None, token: str | None = None, *, start: bool = True, by_session: bool = False
    ) -> None:
        super().__init__(lambda: _remote(url, token, start, by_session))


connect = Client
connect_async = AsyncClient
