"""Any action, on a browser behind another daemon. Paths are the caller's, so files cross in both directions."""

from __future__ import annotations

import base64
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from ...protocol.catalogue import Action
from ...protocol.catalogue.files import Screenshot, Upload
from ...protocol.catalogue.sessions import Configure
from ...protocol.catalogue.state import State
from ...protocol.catalogue.tabs import Navigate
from ...protocol.faults import OutcomeUnknown
from ...protocol.wire import encode
from ..core.future import in_thread
from ..drivers.remote_daemon import RemoteDaemon
from ..services import artifacts
from .files import paths

if TYPE_CHECKING:
    from ..session.context import SessionContext


def _fetch(scope: SessionContext, node: RemoteDaemon, info: dict[str, Any], path: str | None) -> None:
    name = info.get("filename") or Path(info["path"]).name
    wanted = (
        paths.callers_path(scope, path) if path else artifacts.artifact(scope.env.settings, scope.session.name, name)
    )

    def begin() -> artifacts.Draft:
        return artifacts.Draft(wanted / Path(name).name if wanted.is_dir() else wanted)

    with paths.writing(wanted), in_thread(begin, scope.budget) as draft:
        node.get_file(scope.session.name, info["path"], draft.file, scope.budget)
        info["path"] = str(in_thread(draft.keep, scope.budget))


def _follow(scope: SessionContext, node: RemoteDaemon) -> None:
    session, events = scope.session, scope.env.events

    def on_event(event: dict[str, Any]) -> None:
        if event["event"] == "tab" and event["state"] in ("closed", "released"):
            session.remote_tabs.pop(event["tabId"], None)
        elif event["event"] == "tab":
            session.remote_tabs[event["tabId"]] = None
        # The path means nothing here.
        events.publish({key: value for key, value in event.items() if key != "path"})

    node.follow(session.name, on_event)


def forward(scope: SessionContext, node: RemoteDaemon, action: Action) -> dict[str, Any]:
    session, command, budget = scope.session, scope.command, scope.budget
    args = {key: value for key, value in orjson.loads(encode(action)).items() if value is not None}
    path = args.pop("path", None)
    if isinstance(action, Upload):
        args["files"] = [node.put_file(session.name, each, budget) for each in paths.readable(scope, action.files)]
    elif isinstance(action, Navigate) and not session.remote_tabs:
        args.setdefault("group_title", session.name)
    elif isinstance(action, Screenshot):
        args["format"] = action.image_format
    elif isinstance(action, State) and action.cmd == "load" and path:
        args["state"], path = paths.read_json(scope, path), None
    request = {"session": session.name, "action": action.action, "args": args}
    _follow(scope, node)
    had_started = command.started
    command.start()
    command.note = "The node gives it up too: the page may be half changed, and asynchronous work may go on."
    try:
        result: dict[str, Any] = node.send(request | {"options": orjson.loads(encode(session.memory.options))}, budget)
    except OutcomeUnknown as fault:
        fault.details["started"] |= had_started
        raise
    if isinstance(action, Configure):
        session.memory.options = session.memory.options.changed_by(action)
    command.tab_id, command.url = result.get("tabId", command.tab_id), result.get("url", command.url)
    if "path" in result:
        _fetch(scope, node, result, path)
    elif "path" in result.get("download", {}):
        _fetch(scope, node, result["download"], None)
    elif path and "state" in result:
        result["path"] = paths.save_state(scope, result.pop("state"), path)
    elif path:
        result["path"] = paths.save(scope, base64.b64decode(result.pop("data")), path)
    return result
