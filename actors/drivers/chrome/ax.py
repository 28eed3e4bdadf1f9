"""Chrome's accessibility tree, in the driver's terms."""

from __future__ import annotations

from ....protocol.budget import Budget
from ..base import AxNode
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


def _convert(raw: Params) -> AxNode:
    role = "" if raw["ignored"] else raw.get("role", {}).get("value", "")
    properties = {item["name"]: str(item["value"].get("value")).lower() for item in raw.get("properties", ())}
    states = [flag for flag in _FLAGS if properties.get(flag) == "true"]
    states += [words[properties[key]] for key, words in _PAIRS.items() if properties.get(key) in words]
    if role == "generic" and "editable" in properties and properties.get("focusable") == "true":
        role = "textbox"
    name = " ".join(str(raw.get("name", {}).get("value", "")).split()) if role else ""
    value = str(raw.get("value", {}).get("value", ""))
    return AxNode(_ROLES.get(role, role), name, value, states, raw.get("backendDOMNodeId"), [])


def ax_tree(frame: ChromeFrame, node_id: int | None, budget: Budget) -> AxNode:
    raws = frame.session.call("Accessibility.getFullAXTree", {"frameId": frame.id}, budget)["nodes"]
    nodes = {raw["nodeId"]: _convert(raw) for raw in raws if raw.get("role", {}).get("value") != "InlineTextBox"}
    for raw in {raw["nodeId"]: raw for raw in raws}.values():
        if raw["nodeId"] in nodes:
            nodes[raw["nodeId"]].children.extend(nodes[key] for key in raw.get("childIds", ()) if key in nodes)
    wanted = (node for node in nodes.values() if node_id is None or node.node_id == node_id)
    return next(wanted, AxNode("", "", "", [], None, []))
