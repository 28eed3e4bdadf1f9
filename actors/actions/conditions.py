"""The actions `clock`, `route` and `endpoint`."""

from __future__ import annotations

import base64
import datetime
from typing import Any

from ...protocol.budget import Interrupted, Reason
from ...protocol.catalogue.conditions import Clock, ClockRead, Endpoint, EndpointInfo, Route, RouteInfo, Routes
from ...protocol.faults import Busy, Forbidden, StateMismatch
from ...protocol.har import Answer, header
from ..core.future import in_thread
from ..services.conditions import StandIn
from ..session.context import SessionContext, in_session, on_page
from ..tab.context import TabContext
from .read import page_time
from .read.observe import observed

_ROUTES = 100
_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)


@on_page(Clock)
def clock(page: TabContext, args: Clock) -> ClockRead:
    shared = page.state.ledgers.conditions.clock
    if shared is None or page.state.borrowed:
        raise StateMismatch("The tab has the real time. Give the session the option `clock` before it opens a tab.")

    def advance() -> None:
        try:
            page_time.advance(page, args.advance_ms, page.budget)
        except Interrupted as interruption:
            # A timer has opened a dialog, which the result tells of. The rest run once that is answered.
            if interruption.reason is not Reason.DIALOG:
                raise

    observed(page, args, advance)
    now = _EPOCH + datetime.timedelta(milliseconds=shared.now_ms)
    return {"time": now.isoformat(timespec="milliseconds").replace("+00:00", "Z"), "paused": shared.paused}


def _admit_lasting_script(session: SessionContext, what: str) -> None:
    """Keep secrets apart from a caller's script that can run in any page, at any time."""
    scripts = session.memory.ledgers.scripts
    if scripts.has_typed_secret:
        raise Forbidden(f"The session has typed a secret, which {what} could read. Use another session.")
    scripts.has_had_init_scripts = True


def _answer_of(args: Route) -> Answer:
    if args.abort:
        return Answer(0)
    headers = list((args.headers or {}).items())
    if not header(headers, "content-type"):
        headers.append(("Content-Type", "text/plain; charset=utf-8"))
    return Answer(args.status or 200, headers, base64.b64encode((args.body or "").encode(errors="replace")).decode())


def _listed(route: StandIn) -> RouteInfo:
    if route.answer.status:
        return {"url": route.url, "status": route.answer.status, "hits": route.hits}
    return {"url": route.url, "abort": True, "hits": route.hits}


@in_session(Route)
def route(session: SessionContext, args: Route) -> Routes:
    conditions = session.memory.ledgers.conditions

    def apply(page: TabContext) -> dict[str, Any]:
        page.tab.capabilities.controls().apply_routes(page.budget)
        return {}

    if args.cmd != "list":
        session.driver().check_controls("`route`")
        routes = [each for each in conditions.routes if args.url not in (None, each.url)]
        if args.cmd == "add":
            assert args.url is not None
            if len(routes) >= _ROUTES:
                raise Busy(f"A session has at most {_ROUTES} routes. Clear some first.")
            if args.runs_script:
                _admit_lasting_script(session, "a route's answer")
            routes.append(StandIn(args.url, in_thread(lambda: _answer_of(args), session.budget)))
        session.command.start()
        conditions.routes = routes
        for tab in session.own_tabs():
            session.on_tab(tab, apply)
    result: Routes = {"routes": list(map(_listed, conditions.routes))}
    if conditions.replay:
        result["notInHar"] = list(conditions.misses)
    return result


@in_session(Endpoint)
def endpoint(session: SessionContext, args: Endpoint) -> EndpointInfo:
    conditions = session.memory.ledgers.conditions
    session.driver().check_controls("`endpoint`")
    if not session.memory.options.isolated:
        raise StateMismatch(
            "`endpoint` needs a session with the option `isolated`, because any other shares its cookies and storage."
        )
    _admit_lasting_script(session, "an endpoint's client")

    def open_it(page: TabContext) -> dict[str, Any]:
        controls = page.tab.capabilities.controls()
        conditions.endpoint = controls.open_endpoint(session.open_tab_aside, session.env.check_url)
        return {}

    if conditions.endpoint is None or conditions.endpoint.ended.done:
        session.on_tab(next(iter(session.own_tabs()), None) or session.acquire(), open_it)
    assert conditions.endpoint is not None
    return {"url": conditions.endpoint.url}
