"""The action `page_tools`."""

from __future__ import annotations

from ...protocol.catalogue.page_tools import PageTools, ToolsUsed
from ...protocol.faults import InvalidArgs
from ...protocol.wire import suggest
from ..tab.context import TabContext
from .read.observe import on_input


@on_input(PageTools)
def page_tools(page: TabContext, args: PageTools) -> ToolsUsed:
    tab = page.tab
    tools = tab.capabilities.page_tools(page.budget)
    if args.name is None or args.cmd == "list":
        return {"tools": tools}
    name = args.name
    frames = [tool.get("frameId", tab.main.id) for tool in tools if tool["name"] == name]
    frames = [frame for frame in frames if args.frame_id in (None, frame)]
    # A framed page must not take over the name of one of the page's own tools.
    frames = [tab.main.id] if tab.main.id in frames else frames
    if not frames:
        hint = suggest(name[:80], [tool["name"][:80] for tool in tools]) if tools else ", nor any other"
        raise InvalidArgs(f"The page offers no tool {name[:80]!r}{hint}.", field="args.name")
    if len(frames) > 1:
        raise InvalidArgs(f"Several frames offer {name[:80]!r}. Give `frameId`.", field="args.frameId", frames=frames)
    result: ToolsUsed = {}

    def call() -> None:
        result["output"] = tab.capabilities.call_page_tool(frames[0], name, args.input or {}, page.budget)

    page.act(call)
    return result
