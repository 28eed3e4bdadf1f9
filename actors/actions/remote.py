"""Forwards any action to a browser behind another daemon. Paths are the caller's, so files cross both ways."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import attrs
import orjson

from ...protocol.catalogue import Action
from ...protocol.catalogue.conditions import Endpoint
from ...protocol.catalogue.files import Screenshot, Upload
from ...protocol.catalogue.sessions import Configure
from ...protocol.catalogue.state import State
from ...protocol.catalogue.tabs import Navigate
from ...protocol.faults import InvalidArgs, OutcomeUnknown, Unsupported
from ...protocol.wire import encode
from ..core.future import in_thread
from ..core.pacing import from_base64
from ..drivers.remote_daemon import RemoteDaemon
from ..services import artifacts
from ..session.context import SessionContext
from .files import paths


def _fetch(session: SessionContext, node: RemoteDaemon, info: dict[str, Any], path: str | None) -> None:
    name = info.get("filename") or Path(info["path"]).name
    wanted = (
        paths.callers_path(session, path)
        if path
        else artifacts.artifact(session.env.settings, session.memory.name, name)
    )

    def begin() -> artifacts.Draft:
        return artifacts.Draft(wanted / Path(name).name if wanted.is_dir() else wanted)

    with paths.writing(wanted), in_thread(begin, session.budget) as draft:
        node.get_file(session.memory.name, info["path"], draft.file, session.budget)
        info["path"] = str(in_thread(draft.keep, session.budget))


def forward(session: SessionContext, action: Action) -> dict[str, Any]:
    """Perform an action on the node that has the session's browser."""
    if getattr(action, "record", None) or session.memory.options.record:
        raise Unsupported("A session on a node cannot be recorded from here. Record it on that machine.")
    if isinstance(action, Endpoint) or session.memory.options.har or (isinstance(action, Configure) and action.har):
        raise Unsupported("`har` and `endpoint` do not cross to a node. Use them on that machine's own daemon.")
    node, name, command, budget = session.daemon(), session.memory.name, session.command, session.budget
    args = {key: value for key, value in orjson.loads(encode(action)).items() if value is not None}
    # A file's path is one of this machine. Another argument may have the same name.
    path = args.pop("path") if "path" in action.powers_used() else None
    if isinstance(action, Upload):
        args["files"] = [node.put_file(name, each, budget) for each in paths.readable(session, action.files)]
    elif isinstance(action, Navigate) and not node.tab_ids(name):
        args.setdefault("group_title", name)
    elif isinstance(action, Screenshot):
        args["format"] = action.image_format
    elif isinstance(action, State) and action.cmd == "load" and path:
        args["state"], path = paths.read_json(session, path), None
    if isinstance(action, Configure) and isinstance(action.state, str):
        action = attrs.evolve(action, state=paths.read_json(session, action.state, "state"))
        args["state"] = action.state
    elif isinstance(state := session.memory.options.state, str):
        session.memory.options = attrs.evolve(session.memory.options, state=paths.read_json(session, state, "state"))
    request = {"session": name, "action": action.action, "args": args}
    # A path in an event is the node's, and means nothing here.
    publish = session.env.events.publish
    node.follow(name, lambda event: publish({key: value for key, value in event.items() if key != "path"}))
    had_started = command.started
    command.start()
    command.note = "The node gives it up too: the page may be half changed, and asynchronous work may go on."
    try:
        result: dict[str, Any] = node.send(request | {"options": orjson.loads(encode(session.memory.options))}, budget)
    except OutcomeUnknown as fault:
        fault.details["started"] |= had_started
        raise
    except InvalidArgs as fault:
        if "secret" in fault.details and fault.details["secret"] in session.env.vault.all(budget):
            reason = "Secrets are not sent to a node, which types those of its own store. Set it on that machine."
            raise Unsupported(f"{fault.message} {reason}", **fault.details) from None
        raise
    if isinstance(action, Configure):
        session.memory.options = session.memory.options.changed_by(action)
    command.tab_id, command.url = result.get("tabId", command.tab_id), result.get("url", command.url)
    if "path" in result:
        _fetch(session, node, result, path)
    elif "path" in result.get("download", {}):
        _fetch(session, node, result["download"], None)
    elif path and "state" in result:
        result["path"] = paths.save_state(session, result.pop("state"), path)
    elif path:
        result["path"] = paths.save(session, from_base64(result.pop("data")), path)
    return result
