"""Who may open the live view: an operator, who sees every session, or the holder of one session's help link.

The page never gets the daemon's token. `tabwarden watch` buys a ticket with it, and the page trades the ticket for a
pass. A pass is signed with the token and the port, so it outlasts a restart that keeps both, and no other. Before the
page shows its pass again, the daemon must repeat the greeting that came with it: another program may have the port.
"""

from __future__ import annotations

import hmac
import secrets
import time
from typing import Any

import attrs

from ....actors.services.help_desk import HelpDesk, HelpRequest
from ....protocol.budget import Budget
from ....protocol.faults import Unauthorized

_TICKET_MS = 120_000
_TICKETS = 16
_PASS_S = 7 * 24 * 3600


@attrs.frozen
class Grant:
    """What one window may do: everything, or with `request` only help that request's session."""

    request: HelpRequest | None = None


def _same(given: str, known: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), known.encode())


class Access:
    """The tickets, passes and help links of one server."""

    def __init__(self, token: str, desk: HelpDesk) -> None:
        self._token = token
        self._desk = desk
        self._tickets: dict[str, Budget] = {}

    def new_ticket(self) -> str:
        ticket = secrets.token_urlsafe(24)
        self._tickets = dict(list(self._tickets.items())[-_TICKETS:]) | {ticket: Budget(_TICKET_MS)}
        return ticket

    def _sign(self, purpose: str, name: str, port: str) -> str:
        return hmac.new(self._token.encode(), f"live view {purpose} {port} {name}".encode(), "sha256").hexdigest()

    def _pass(self, name: str, port: str) -> str:
        """Return the signed pass of that name, or raise if it has ended. The name begins with the time of its end."""
        ends = name.partition("-")[0]
        if not (ends.isdecimal() and len(ends) < 12 and time.time() < int(ends)):
            raise Unauthorized("This window's access has ended. Run `tabwarden watch` again.")
        return f"{name}.{self._sign('pass', name, port)}"

    def greet(self, name: str, port: str) -> dict[str, Any]:
        self._pass(name, port)
        return {"greeting": self._sign("greeting", name, port)}

    def trade(self, key: str, port: str) -> dict[str, Any]:
        """Trade the key in a link for the one that opens the socket."""
        for request in self._desk.requests.values():
            if _same(key, request.link_key):
                return {"socketKey": request.socket_key, "session": request.session}
        ticket = self._tickets.pop(key, None)
        if ticket is None or ticket.reason:
            raise Unauthorized("This link has been used or has ended. Ask the agent, or run `tabwarden watch`, again.")
        name = f"{int(time.time() + _PASS_S)}-{secrets.token_hex(16)}"
        return {"name": name, "socketKey": self._pass(name, port)} | self.greet(name, port)

    def grant(self, socket_key: str, port: str) -> Grant:
        for request in self._desk.requests.values():
            if _same(socket_key, request.socket_key):
                return Grant(request)
        if not _same(socket_key, self._pass(socket_key.partition(".")[0], port)):
            raise Unauthorized("This key does not open the live view.")
        return Grant()
