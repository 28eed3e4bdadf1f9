"""Actions on what surrounds a page: its requests, console and device."""

from __future__ import annotations

import typing

from ....protocol.catalogue.state import (
    Cdp,
    CdpAnswer,
    Console,
    ConsoleLog,
    Emulate,
    Emulated,
    Level,
    Network,
    Preset,
    PresetSet,
    RequestRecord,
    ResourceKind,
    Traffic,
)
from ....protocol.faults import BorrowedTab, StateMismatch
from ....protocol.urls import url_matches
from ...drivers.interface import TabEvent
from ...page_script import calls
from ...page_script.caller_code import ANY_SCRIPT
from ...services.request_filters import ZEN_KINDS, Zen, filters_for
from ...session.context import SessionContext, in_session, on_page
from ...tab.context import Needs, TabContext
from ...tab.evaluate_actor import SendRawCommand
from ...tab.ladder import CallerScript

_LISTED = ("requestId", "method", "url", "resourceType", "status", "error")


@on_page(Network, Needs.ANSWERS)
def network(page: TabContext, args: Network) -> Traffic:
    capabilities = page.tab.capabilities
    if args.cmd in ("start", "stop"):
        capabilities.record_requests(args.cmd == "start", page.budget)
        return {"recording": args.cmd == "start"}
    recording, records, dropped = capabilities.requests(page.budget)
    if args.cmd == "detail":
        for record in records:
            if record["requestId"] == args.request_id:
                return typing.cast(Traffic, record)
        raise StateMismatch("No such request is recorded. It may have been dropped, or the recording begun anew.")
    if not recording and not records:
        raise StateMismatch("The tab is not recording its requests. Use the cmd start first.")
    listed = [
        typing.cast(RequestRecord, {field: value for field, value in record.items() if field in _LISTED})
        for record in records
        if url_matches(page.state.ledgers.secrets.hide(record["url"]), args.filter or "")
    ]
    return {"recording": recording, "requests": listed, "dropped": dropped}


@on_page(Console, Needs.NOTHING)
def console(page: TabContext, args: Console) -> ConsoleLog:
    messages, dropped = page.tab.capabilities.console(clear=args.cmd == "clear")
    levels = typing.get_args(Level)
    wanted = [message for message in messages if levels.index(message["level"]) >= levels.index(args.level)]
    return {"messages": wanted[-args.limit :], "dropped": dropped + max(len(wanted) - args.limit, 0)}


@on_page(Emulate)
def emulate(page: TabContext, args: Emulate) -> Emulated:
    if page.state.borrowed:
        raise BorrowedTab("A borrowed tab is the user's, and is not emulated.", tabId=page.tab.id)
    page.tab.capabilities.emulate(args, page.budget)
    # Media queries and resize listeners follow with the next frame.
    page.look(calls.drawn())
    view = page.call(page.tab.main, calls.viewport_info())
    return {"width": view["width"], "height": view["height"], "scale": view["scale"]}


@in_session(Preset)
def preset(session: SessionContext, args: Preset) -> PresetSet:
    settings, memory = session.env.settings, session.memory
    kinds: list[ResourceKind] = (
        [] if args.preset != "zen" else ["images", "fonts"] if args.block is None else args.block
    )
    ads = session.env.ad_lists.load(settings, session.budget) if args.preset == "anti-ad" else None
    chosen = ads or (Zen(frozenset(ZEN_KINDS[kind] for kind in kinds)) if kinds else None)
    session.command.start()
    filters = filters_for(settings, chosen)

    def apply(page: TabContext) -> dict[str, object]:
        page.tab.capabilities.filter_requests(filters)
        page.state.preset = chosen
        return {}

    for tab in session.own_tabs():
        session.on_tab(tab, apply)
    memory.preset = chosen
    return {"preset": args.preset, "block": kinds}


@on_page(Cdp)
def cdp(page: TabContext, args: Cdp) -> CdpAnswer:
    page.stays_through.add(TabEvent.DIALOG)
    script = CallerScript(ANY_SCRIPT, page.tab.main, None)
    return {
        "result": page.run_script(SendRawCommand(script, page.budget, args.method, args.params, page.state.borrowed))
    }
