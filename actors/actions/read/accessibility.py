"""The snapshot with `source: "ax"`: the browser's own accessibility tree, with the same refs as ours."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

import orjson

from ....protocol.budget import Budget
from ....protocol.catalogue.read import RefInfo, Snapshot
from ...core.pacing import pause
from ...drivers.interface import AxNode, Frame
from ...page_script import calls
from ...page_script.calls import Target
from ...tab.context import TabContext
from ...tab.refs import match_by_name

CONTROLS = frozenset(
    [
        "button",
        "checkbox",
        "combobox",
        "link",
        "listbox",
        "menuitem",
        "menuitemcheckbox",
        "menuitemradio",
        "option",
        "radio",
        "searchbox",
        "slider",
        "spinbutton",
        "switch",
        "tab",
        "textbox",
        "treeitem",
    ]
)
_WRAPPERS = frozenset(
    ["", "none", "generic", "RootWebArea", "LabelText", "LineBreak", "ListMarker", "MenuListPopup", "iframe"]
)
_FORGED = re.compile(r"@(?=e\d)")


def _shown(root: AxNode) -> Iterator[tuple[int, AxNode]]:
    """Nodes in order with their depths, without wrappers or text that is already a name or a value."""
    pending = [(iter([root]), 0, "")]
    while pending:
        pause()
        siblings, depth, said = pending[-1]
        if (node := next(siblings, None)) is None:
            pending.pop()
            continue
        if node.role == "text":
            if node.name and said != "\0" and node.name not in said:
                yield depth, node
            continue
        if node.role not in _WRAPPERS:
            yield depth, node
            depth, said = depth + 1, "\0" if node.role in CONTROLS else node.name or said
        pending.append((node.children, depth, said))


def _quote(text: str) -> str:
    return _FORGED.sub("＠", orjson.dumps(text).decode())


def _numbers(
    page: TabContext, frame: Frame, nodes: list[tuple[str, str, int | None]], budget: Budget
) -> dict[int, int]:
    """Return each control's ref number, by its node id."""
    ours = page.call(frame, calls.shown_refs(), budget=budget)
    keys = [(ref["role"], ref["name"]) for ref in ours["refs"]]
    matches = zip(ours["refs"], match_by_name(keys, nodes, ordered=ours["ordered"]), strict=True)
    numbers = {node_id: ref["number"] for ref, node_id in matches if node_id is not None}
    page.call(frame, calls.note_node_ids([(number, node_id) for node_id, number in numbers.items()]), budget=budget)
    # The others cost a round trip each.
    rest = [node_id for _, _, node_id in nodes if node_id is not None and node_id not in numbers]
    found = page.numbered(frame, lambda numbering: page.tab.refs_for(frame, rest, numbering, budget))
    return {**numbers, **{node_id: number for node_id, number in zip(rest, found, strict=True) if number}}


def ax_text(
    page: TabContext, frame: Frame, target: Target | None, args: Snapshot, refs: dict[str, RefInfo], budget: Budget
) -> str:
    scope = None
    if target is not None:
        scope = page.tab.node_id(frame, page.call(frame, calls.pin(target), budget=budget)["number"], budget)
    root = page.tab.ax_tree(frame, scope, budget)
    controls = [(node.role, node.name, node.node_id) for _, node in _shown(root) if node.role in CONTROLS]
    numbers = _numbers(page, frame, controls, budget)
    secret = set(page.call(frame, calls.secret_refs(), budget=budget))
    seen: Counter[tuple[str, str]] = Counter()
    lines = []
    for depth, node in _shown(root):
        number = numbers.get(node.node_id or 0) if node.role in CONTROLS else None
        if (args.max_depth and depth >= args.max_depth) or (args.interactive and number is None):
            continue
        parts = (
            [_FORGED.sub("＠", node.name)]
            if node.role == "text"
            else [node.role] + [_quote(node.name)] * bool(node.name)
        )
        if number is not None and node.node_id is not None:
            parts.append(f"@e{number}")
            nth = seen[node.role, node.name]
            seen[node.role, node.name] += 1
            refs[f"e{number}"] = {
                "role": node.role,
                "name": node.name,
                "nth": nth,
                "backendDOMNodeId": node.node_id,
            }
        parts += node.states
        if node.value and node.role != "link":
            parts.append("value=" + _quote("••••" if number in secret else node.value))
        lines.append("  " * (0 if args.interactive else min(depth, 40)) + " ".join(parts))
    return "\n".join(lines)
