"""The server of an embedded runtime, which has none until `ask_human` needs a link to the live view."""

from __future__ import annotations

import secrets

from ..dispatch.dispatcher import Dispatcher
from .guard import Guard
from .http import Server
from .pairing import Pairing
from .routes import Routes


def serve_when_asked(dispatcher: Dispatcher) -> None:
    def start() -> str:
        # Nobody is told the token, so only help links open anything. A Server sets `server_url` to its
        # own address, so this runs only once.
        guard = Guard(secrets.token_urlsafe(32))
        server = Server(0, Routes(dispatcher, guard, Pairing(dispatcher, guard, as_chrome=False), lambda: None))
        dispatcher.on_close.callback(server.finish)
        return server.url

    dispatcher.env.help_desk.server_url = start
