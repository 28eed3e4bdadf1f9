"""Actions on what surrounds a page: its requests, console and device."""

from __future__ import annotations

import typing

from ....protocol.budget import Interrupted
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
from ...page_script.caller_code import ANY_SCRIPT
from ...services.request_filters import ZEN_KINDS, Zen, filters_for
from ...session.context import SessionContext, in_session, on_page
from ...tab.context import Needs, TabContext
from ...tab.recovery import WatchedScript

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
        if url_matches(record["url"], args.filter or "")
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
    if page.state.held.borrowed:
        raise BorrowedTab("A borrowed tab is the user's, and is not emulated.", tabId=page.tab.id)
    page.tab.capabilities.emulate(args, page.budget)
    # Media queries and resize listeners follow with the next frame.
    page.read(None, "drawn")
    view = page.call(page.tab.main, "viewportInfo")
    return {"width": view["width"], "height": view["height"], "scale": view["scale"]}


@in_session(Preset)
def preset(scope: SessionContext, args: Preset) -> PresetSet:
    settings, memory = scope.env.settings, scope.session.memory
    kinds: list[ResourceKind] = (
        [] if args.preset != "zen" else ["images", "fonts"] if args.block is None else args.block
    )
    ads = scope.env.ad_lists.load(settings, scope.budget) if args.preset == "anti-ad" else None
    chosen = ads or (Zen(frozenset(ZEN_KINDS[kind] for kind in kinds)) if kinds else None)
    scope.command.start()
    filters = filters_for(settings, chosen)
    scope.on_own_tabs(lambda page: page.tab.capabilities.filter_requests(filters))
    memory.preset = chosen
    return {"preset": args.preset, "block": kinds}


@on_page(Cdp)
def cdp(page: TabContext, args: Cdp) -> CdpAnswer:
    page.stays_through.add(TabEvent.DIALOG)
    # Any command may run script, so one that is cut short is treated as an evaluate.
    suspect = WatchedScript(ANY_SCRIPT, page.tab.main, None)
    try:
        with page.state.recovery.evaluating(suspect, page.budget):
            return {
                "result": page.tab.capabilities.raw(
                    args.method, args.params, page.budget, borrowed=page.state.held.borrowed
                )
            }
    except Interrupted:
        page.abandoned = suspect
        raise
