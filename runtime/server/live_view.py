"""The live view: a page that shows the actor tree, and what it asks the daemon for."""

from __future__ import annotations

import base64
import contextlib
import hashlib
import re
import secrets
from importlib.resources import files

import orjson

from ...actors.tab.actor import TakeThumbnail
from ...protocol.budget import Budget, Interrupted
from ...protocol.faults import TabMissing
from .exchange import Exchange, Response, Route
from .guard import Guard

_TICKET_MS = 120_000
_TICKETS = 16
_LOOK_MS = 1000


class Watch:
    """The live view's routes. A link cannot carry a header, so the token buys a ticket that opens the page once."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._tickets: dict[str, Budget] = {}
        self.routes: dict[str, Route] = {
            "POST /watch/ticket": self._ticket,
            "GET /watch": self._page,
            "GET /watch/state": _state,
            "GET /watch/thumbnail": _thumbnail,
        }

    def _ticket(self, _exchange: Exchange) -> Response:
        ticket = secrets.token_urlsafe(24)
        self._tickets = dict(list(self._tickets.items())[-_TICKETS:]) | {ticket: Budget(_TICKET_MS)}
        return Response(orjson.dumps({"path": f"/watch?ticket={ticket}"}))

    def redeem(self, exchange: Exchange) -> bool:
        budget = self._tickets.pop(exchange.query.get("ticket", ""), None)
        return budget is not None and not budget.reason

    def _page(self, _exchange: Exchange) -> Response:
        page = files(__package__).joinpath("live_view.html").read_text("utf-8")
        (script,) = re.findall(r"<script>(.*)</script>", page, re.DOTALL)
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        policy = f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        policy += "img-src blob:; connect-src 'self'; frame-ancestors 'none'"
        return Response(
            page.replace("{token}", self._guard.token).encode(),
            200,
            "text/html; charset=utf-8",
            (("Content-Security-Policy", policy),),
        )


def _state(exchange: Exchange) -> Response:
    titles, browsers = exchange.dispatcher.titles(Budget(_LOOK_MS)), []
    for view in exchange.dispatcher.survey():
        sessions = []
        for session in view.sessions:
            tabs = [
                {
                    "tabId": tab.id,
                    "title": titles.get(tab.id, ""),
                    "url": tab.url[:500],
                    "state": tab.trouble,
                    "borrowed": tab.borrowed,
                    "mailbox": tab.actor.mailbox_depth,
                }
                for tab in session.tabs
            ]
            sessions.append(session.secrets.mask({**session.info, "tabs": tabs, "mailbox": session.mailbox_depth}))
        browsers.append({**view.info, "sessions": sessions})
    return Response(orjson.dumps({"browsers": browsers, "faults": list(exchange.dispatcher.recent_faults)}))


def _thumbnail(exchange: Exchange) -> Response:
    tabs = (tab for view in exchange.dispatcher.survey() for session in view.sessions for tab in session.tabs)
    if tab := next((tab for tab in tabs if tab.id == exchange.query.get("tab")), None):
        budget = Budget(_LOOK_MS)
        with contextlib.suppress(Interrupted):
            return Response(base64.b64decode(tab.actor.ask(TakeThumbnail(budget), budget)), 200, "image/jpeg")
    raise TabMissing("That tab cannot be pictured now.")
