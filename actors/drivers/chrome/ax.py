"""Chrome's accessibility tree, in the driver's terms."""

from __future__ import annotations

from ....protocol.budget import Budget
from ....protocol.large import JsonText, Reader
from ...core.pacing import paced, pause
from ..interface import AxNode, AxRow
from .cdp import Params
from .frames import ChromeFrame

# Chrome's own names for what ARIA has no role for, and the roles that our script gives them.
_ROLES = {
    "StaticText": "text",
    "DisclosureTriangle": "button",
    "DisclosureTriangleGrouped": "button",
    "Iframe": "iframe",
    "image": "img",
    **dict.fromkeys(("Date", "DateTime", "InputTime", "ColorWell"), "textbox"),
    **dict.fromkeys(("doc-backlink", "doc-biblioref", "doc-glossref", "doc-noteref"), "link"),
}
_FLAGS = ("disabled", "readonly", "required", "selected", "focused", "modal")
_PAIRS = {
    "checked": {"true": "checked", "false": "unchecked", "mixed": "mixed"},
    "expanded": {"true": "expanded", "false": "collapsed"},
    "pressed": {"true": "pressed"},
    "invalid": {"true": "invalid"},
}


def _convert(raw: Params) -> AxRow:
    role = "" if raw["ignored"] else raw.get("role", {}).get("value", "")
    properties = {item["name"]: str(item["value"].get("value")).lower() for item in raw.get("properties", ())}
    states = [flag for flag in _FLAGS if properties.get(flag) == "true"]
    states += [words[properties[key]] for key, words in _PAIRS.items() if properties.get(key) in words]
    if role == "generic" and "editable" in properties and properties.get("focusable") == "true":
        role = "textbox"
    name = " ".join(str(raw.get("name", {}).get("value", "")).split()) if role else ""
    value = str(raw.get("value", {}).get("value", ""))
    return (
        _ROLES.get(role, role),
        name,
        value,
        tuple(states),
        raw.get("backendDOMNodeId"),
        tuple(raw.get("childIds", ())),
    )


def ax_tree(frame: ChromeFrame, node_id: int | None, budget: Budget) -> AxNode:
    nodes = frame.session.call("Accessibility.getFullAXTree", {"frameId": frame.id}, budget, ("nodes",))["nodes"]
    rows: dict[str, AxRow] = {}
    # A few at a time: decoded whole, a long table's tree takes half a gigabyte.
    for run in Reader(nodes.data, pause).runs() if isinstance(nodes, JsonText) else [nodes]:
        budget.check()
        rows |= {raw["nodeId"]: _convert(raw) for raw in run if raw.get("role", {}).get("value") != "InlineTextBox"}
    wanted = (row for row in paced(rows.values()) if node_id in (None, row[4]))
    return AxNode(*next(wanted, ("", "", "", (), None, ())), rows)
