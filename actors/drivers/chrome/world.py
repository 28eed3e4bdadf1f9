"""Our page script in a frame's isolated world, where a page's changes to built-ins cannot reach it."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import gevent.lock

from ....protocol.budget import Budget
from ....protocol.faults import FrameUnavailable
from ...core.future import Future
from ...core.pacing import paced
from ...page_script import BUNDLE, HEARS_PRESS
from ..interface import DocumentGone, TabDriver
from .cdp import CdpError, Params
from .frames import WORLD, ChromeFrame, chrome

_PRESSES = {"click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"}
# An element with this many listeners is a framework's root, which listens on behalf of everything in it.
_DELEGATING = 40
_GROUP = "tabwarden-nodes"
_AT_ONCE = 500
_DEFINE = f"globalThis[Symbol.for('tabwarden script')] = () => {BUNDLE}"
# The entry is kept in the world's own global, so that two callers at once get the same refs.
_START = "globalThis[Symbol.for('tabwarden')] ??= globalThis[Symbol.for('tabwarden script')]?.()"


@contextlib.contextmanager
def _in_document(frame: ChromeFrame) -> Iterator[None]:
    entry = frame.entry
    try:
        yield
    except DocumentGone:
        if frame.entry == entry:
            frame.forget_handles()
        raise
    except CdpError as error:
        if "Execution was terminated" in str(error) or "Target crashed" in str(error):
            raise FrameUnavailable(f"The frame did not finish answering ({error}). Try again.") from None
        raise


def _result(reply: Params) -> Any:
    if problem := reply.get("exceptionDetails"):
        raise RuntimeError(f"the page script failed: {problem.get('exception', problem).get('description')}")
    return reply["result"]


def _install(frame: ChromeFrame, budget: Budget) -> str:
    """Start the page script in the frame's document, unless it runs there, and return the handle to its entry."""
    if frame.entry is None:
        session, document = frame.session, frame.document
        context = frame.own_world(budget)

        def run(expression: str) -> Any:
            return _result(session.call("Runtime.evaluate", {"expression": expression, "contextId": context}, budget))

        entry = run(_START) if frame.has_script_from is session else {}
        if "objectId" not in entry:
            entry = run(f"{_DEFINE};{_START}")
        if frame.parent is None and frame.has_script_from is not session:
            # The renderer then has the text for each later document, and reuses the code that it has compiled.
            session.send("Page.addScriptToEvaluateOnNewDocument", {"source": _DEFINE, "worldName": WORLD + frame.id})
            frame.has_script_from = session
        if frame.document != document:
            raise DocumentGone
        frame.entry, frame.context = entry["objectId"], context
    return str(frame.entry)


def _send(frame: ChromeFrame, method: str, arguments: list[Params], *, by_value: bool = True) -> Future[Any]:
    # An object id names its process too, so it cannot reach a later document by accident, as a context id can.
    params = {
        "objectId": frame.entry,
        "functionDeclaration": f"function(...args){{return this.{method}(...args)}}",
        "arguments": arguments,
        "awaitPromise": True,
    }
    return frame.session.send(
        "Runtime.callFunctionOn", params | ({"returnByValue": True} if by_value else {"objectGroup": _GROUP})
    )


def _invoke(frame: ChromeFrame, method: str, arguments: list[Params], budget: Budget, *, by_value: bool = True) -> Any:
    _install(frame, budget)
    budget.check()
    result = _result(_send(frame, method, arguments, by_value=by_value).wait(budget))
    return result.get("value" if by_value else "objectId")


def _values(*values: Any) -> list[Params]:
    return [{"value": value} for value in values]


def call(frame: ChromeFrame, name: str, args: Sequence[Any], numbering: object, budget: Budget) -> Any:
    with _in_document(frame):
        return _invoke(frame, "call", _values(name, args, numbering), budget)


def post(frame: ChromeFrame, name: str, args: Sequence[Any]) -> None:
    if frame.entry is not None:
        _send(frame, "call", _values(name, args, None))


@contextlib.contextmanager
def _holding_nodes(frame: ChromeFrame) -> Iterator[None]:
    try:
        with _in_document(frame):
            yield
    finally:
        frame.session.send("Runtime.releaseObjectGroup", {"objectGroup": _GROUP})


def node_id(frame: ChromeFrame, ref: int, budget: Budget) -> int | None:
    with _holding_nodes(frame):
        handle = _invoke(frame, "node", _values(ref), budget, by_value=False)
        try:
            node = frame.session.call("DOM.describeNode", {"objectId": handle}, budget)["node"]
        except CdpError:
            return None
        return int(node["backendNodeId"])


def _learn(frame: ChromeFrame, fact: str, detail: Any, nodes: Sequence[Params], budget: Budget) -> Any:
    """Hand nodes to the page script. One that has gone meanwhile, or is another frame's, comes as null."""
    _install(frame, budget)
    handles: list[Params] = []
    where = {"executionContextId": frame.context, "objectGroup": _GROUP}
    with _holding_nodes(frame):
        for start in range(0, len(nodes), _AT_ONCE):
            batch = nodes[start : start + _AT_ONCE]
            for reply in [frame.session.send("DOM.resolveNode", node | where) for node in paced(batch)]:
                if not reply.wait_done(budget):
                    budget.check()
                found = None if reply.error else reply.result()["object"].get("objectId")
                handles.append({"objectId": found} if found else {"value": None})
        return _invoke(frame, "learn", _values(fact, detail) + handles, budget)


def refs_for(frame: ChromeFrame, node_ids: Sequence[int], numbering: object, budget: Budget) -> Any:
    return _learn(frame, "ref", numbering, [{"backendNodeId": node} for node in node_ids], budget)


def _ask_for_listeners(frame: ChromeFrame, budget: Budget) -> Future[Any]:
    everywhere = {"objectId": _page_document(frame, budget), "depth": -1, "pierce": True}
    return frame.session.send("DOMDebugger.getEventListeners", everywhere)


def reveal(tab: TabDriver, frame: ChromeFrame, shared: dict[Any, Any], budget: Budget) -> None:
    with _in_document(frame):
        listeners = _ask_for_listeners(frame, budget)
        of_window = frame.page_window and frame.session.send(
            "DOMDebugger.getEventListeners", {"objectId": frame.page_window}
        )
        # One search covers all frames of a session.
        if frame.session not in shared:
            shared[frame.session] = _search_shadow_roots(frame)
            frame.session.send("DOM.disable")
        _install(frame, budget)
        if shared[frame.session].wait(budget)["resultCount"]:
            with shared.setdefault((frame.session, "turn"), gevent.lock.Semaphore()):
                _reveal_shadow_roots(tab, frame, shared[frame.session].result()["resultCount"], budget)
        delegates = _reveal_listeners(frame, listeners, budget)
        types = {each["type"] for each in of_window.wait(budget)["listeners"]} if of_window else _PRESSES
        frame.listens_widely = delegates or not types.isdisjoint(_PRESSES - {"click", "dblclick"})
    reveal_frames(tab, frame, budget)


def reveal_frames(tab: TabDriver, frame: ChromeFrame, budget: Budget) -> None:
    children = [other.id for other in tab.children(frame) if other.id not in frame.revealed]
    asked = {child: frame.session.send("DOM.getFrameOwner", {"frameId": child}) for child in children}
    owners = {child: reply.result() for child, reply in asked.items() if reply.wait_done(budget) and not reply.error}
    budget.check()
    if owners:
        _learn(
            frame, "frame", list(owners), [{"backendNodeId": each["backendNodeId"]} for each in owners.values()], budget
        )
        frame.revealed.update(owners)


def _search_shadow_roots(frame: ChromeFrame) -> Future[Any]:
    """Find the children of all shadow roots. A search takes 5 ms, where a pierced document takes 400."""
    frame.session.send("DOM.getDocument", {"depth": 0})
    return frame.session.send("DOM.performSearch", {"query": ":host>*"})


def _reveal_shadow_roots(tab: TabDriver, frame: ChromeFrame, count: int, budget: Budget) -> None:
    session = frame.session
    peers = [peer for peer in map(chrome, tab.frames.values()) if peer.session is session and peer.entry]
    if count == sum(_invoke(peer, "shadowCensus", [], budget) for peer in peers):
        return
    try:
        search = _search_shadow_roots(frame).wait(budget)
        if search["resultCount"]:
            wanted = {"searchId": search["searchId"], "fromIndex": 0, "toIndex": search["resultCount"]}
            found = session.call("DOM.getSearchResults", wanted, budget)["nodeIds"]
            _learn(frame, "shadow", None, [{"nodeId": node} for node in found], budget)
    finally:
        session.send("DOM.disable")


def _page_document(frame: ChromeFrame, budget: Budget) -> str:
    """The document in the page's own world. Asking for listeners from ours crashes the renderer."""
    if frame.page_document is None:
        document, window_id = frame.document, None
        if frame.root is frame:
            window = frame.session.send("Runtime.evaluate", {"expression": "window"})
            found = _result(frame.session.call("Runtime.evaluate", {"expression": "document"}, budget))
            window_id = _result(window.wait(budget))["objectId"]
        else:
            found = frame.session.call("DOM.resolveNode", {"backendNodeId": node_id(frame, 0, budget)}, budget)[
                "object"
            ]
        if frame.document != document:
            raise DocumentGone
        frame.page_document, frame.page_window = found["objectId"], window_id
    return str(frame.page_document)


def _reveal_listeners(frame: ChromeFrame, asked: Future[Any], budget: Budget) -> bool:
    """Tell the page script which elements listen for presses. Returns whether a framework's root does."""
    listeners = asked.wait(budget)["listeners"]
    counts = Counter(listener.get("backendNodeId") for listener in paced(listeners))
    nodes = {listener.get("backendNodeId") for listener in paced(listeners) if listener["type"] in _PRESSES}
    new = [node for node in nodes - frame.revealed if node and counts[node] < _DELEGATING]
    if new:
        _learn(frame, "listener", None, [{"backendNodeId": node} for node in new], budget)
        frame.revealed.update(new)
    return any(counts[node] >= _DELEGATING for node in nodes)


def hears_press(frame: ChromeFrame, x: float, y: float, budget: Budget) -> bool:
    params: Params = {"expression": f"({HEARS_PRESS})(getEventListeners, {x}, {y})", "includeCommandLineAPI": True}
    params |= {} if frame.root is frame else {"contextId": frame.page_world or 0}
    with contextlib.suppress(CdpError):
        reply = frame.session.call("Runtime.evaluate", params | {"silent": True}, budget)
        if "exceptionDetails" not in reply:
            return reply["result"].get("value") is not False
        # An extension does not get that function, so there a listener anywhere in the document counts.
        listeners = _ask_for_listeners(frame, budget).wait(budget)["listeners"]
        return any(listener["type"] in _PRESSES for listener in paced(listeners))
    return True
