"""A page's WebMCP tools are listed and called, under the same deadline as any action."""

import pytest
from tabwarden.protocol import faults

from ...harness.processes import eventually

TOOLS = """<p id=cart></p><script>
var calls = [];
const offer = (name, execute) => (document.modelContext ?? navigator.modelContext).registerTool(
  {name, description: `Does ${name}`, inputSchema: {type: "object", properties: {item: {type: "string"}}}, execute});
offer("add", async ({item}) => { calls.push(item); cart.append(item); return {count: calls.length} });
offer("fail", () => { throw new Error("Out of stock") });
offer("never", () => new Promise(() => {}));
offer("ask", () => confirm("Sure?"));
offer("leave", () => new Promise(() => { location = "/ok" }));
</script>"""


def test_a_tool_is_listed_and_called_once(session, show):
    show(TOOLS)
    tools = {tool["name"]: tool for tool in session.page_tools()["tools"]}
    assert tools.keys() == {"add", "fail", "never", "ask", "leave"}
    assert (tools["add"]["description"], *tools["add"]["inputSchema"]["properties"]) == ("Does add", "item")
    result = session.page_tools("call", "add", input={"item": "</script>'tea"}, observe=True)
    assert (result["output"], result["diff"]) == ({"count": 1}, "+ </script>'tea")
    assert session.evaluate("calls") == ["</script>'tea"]
    show("")
    assert session.page_tools() == {"tools": []}


def test_a_tool_that_fails_waits_asks_or_leaves_is_answered(session, show):
    show(TOOLS)
    with pytest.raises(faults.InvalidArgs, match="add"):
        session.page_tools("call", "addd")
    with pytest.raises(faults.EvaluationFailed, match="Out of stock"):
        session.page_tools("call", "fail")
    with pytest.raises(faults.OutcomeUnknown):
        session.page_tools("call", "never", timeout_ms=500)
    assert session.page_tools("call", "ask")["dialog"]["message"] == "Sure?"
    session.dialog(accept=True)
    assert session.page_tools("call", "leave")["navigation"]["url"].endswith("/ok")


def test_a_frame_offers_tools_and_cannot_take_the_name_of_the_pages_own(session, show, site):
    frame = site.cross_site(TOOLS.replace("calls.length", "'framed'"))
    show(f"{TOOLS}<iframe allow=tools src={frame}></iframe>")
    eventually(lambda: len(session.page_tools()["tools"]) == 10)
    framed = next(tool["frameId"] for tool in session.page_tools()["tools"] if "frameId" in tool)
    assert session.page_tools("call", "add", input={"item": "a"})["output"] == {"count": 1}
    assert session.page_tools("call", "add", input={"item": "b"}, frame_id=framed)["output"] == {"count": "framed"}
