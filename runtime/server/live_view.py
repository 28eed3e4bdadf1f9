"""The live view: a page that shows the actor tree, and what it asks the daemon for."""

from __future__ import annotations

import base64
import contextlib
import hashlib
import re
import secrets
from importlib.resources import files

import orjson

from ...actors.drivers.interface import BrowserDriver, DocumentGone
from ...protocol.budget import Budget, Interrupted
from ...protocol.faults import FrameUnavailable, TabMissing
from .exchange import Exchange, Response, Route
from .guard import Guard

_TICKET_MS = 120_000
_TICKETS = 16
_LOOK_MS = 1000


class Watch:
    """A link cannot carry a header. So the token buys a ticket that opens the page once, with the token in it."""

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
    browsers = []
    for view in exchange.dispatcher.survey():
        summaries = {}
        with contextlib.suppress(Interrupted, DocumentGone):
            summaries = view.driver.tabs(Budget(_LOOK_MS)) if isinstance(view.driver, BrowserDriver) else {}
        sessions = []
        for session in view.entries:
            tabs = [
                {
                    "tabId": tab.id,
                    "title": summaries[tab.id].title if tab.id in summaries else "",
                    "url": tab.driver.main.url[:500],
                    "state": tab.state,
                    "borrowed": tab.borrowed,
                    "mailbox": tab.actor.mailbox_depth,
                }
                for tab in session.tabs.values()
            ]
            sessions.append(
                session.memory.secrets.mask(
                    {**session.describe(), "tabs": tabs, "mailbox": session.actor.mailbox_depth}
                )
            )
        browsers.append({**view.info, "sessions": sessions})
    return Response(orjson.dumps({"browsers": browsers, "faults": list(exchange.dispatcher.recent_faults)}))


def _thumbnail(exchange: Exchange) -> Response:
    """Past the session's queue: the point is to see a tab while it works."""
    wanted = exchange.query.get("tab", "")
    for tab in (session.tabs.get(wanted) for view in exchange.dispatcher.survey() for session in view.entries):
        budget = Budget(_LOOK_MS)
        if tab and not tab.state and not tab.driver.main.navigating:
            with contextlib.suppress(Interrupted, DocumentGone, FrameUnavailable):
                # A busy page would keep the request, and the session's own screenshot would wait behind it.
                tab.driver.probe(tab.driver.main).wait(budget.within(100))
                tab.driver.keep_awake()
                return Response(
                    base64.b64decode(tab.driver.screenshot("jpeg", 30, None, False, budget)), 200, "image/jpeg"
                )
    raise TabMissing("That tab cannot be pictured now.")
