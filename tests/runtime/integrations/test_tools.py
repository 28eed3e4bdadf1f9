"""Tools for a model, the trace, the published schema and MCP."""

import base64
import contextlib
import json
import os
import re
import subprocess

import jsonschema
import psutil
import pytest
from tabwarden.protocol import faults
from tabwarden.protocol.catalogue import CATALOGUE
from tabwarden.protocol.schema import protocol_schema

from ...harness.hosts import alive
from ...harness.pages import clicks, ref
from ...harness.processes import TABWARDEN, eventually
from ...harness.transports import OverMcp, fetch

LOGINS = ["cdp", "cookies", "endpoint", "route", "state", "storage"]


def test_tool_definitions_are_schemas_and_the_executor_gives_text_for_a_model(session, site):
    tools = session.tools()
    schemas = {tool["name"]: tool["input_schema"] for tool in tools.definitions}
    for schema in schemas.values():
        jsonschema.Draft202012Validator.check_schema(schema)
    assert tools.functions[0]["function"]["parameters"] == schemas["navigate"]
    assert not tools.execute("navigate", json.dumps({"url": site.page("<button id=go>Go</button>")})).is_error
    arguments = {"selector": ref(tools.execute("snapshot").text, 'button "Go"'), "timeoutMs": 5000}
    jsonschema.validate(arguments, schemas["click"])
    tools.execute("click", arguments)
    assert clicks(session) == ["go"]
    picture = tools.execute("screenshot")
    assert (picture.images[0][0], len(picture.text) < 200) == ("image/png", True)
    failed = [tools.execute("click", bad) for bad in ("{", "[]", {"selektor": "a"})]
    assert [result.is_error for result in failed] == [True] * 3
    assert "did you mean `selector`" in failed[2].text


def test_a_harness_can_evaluate_while_its_model_cannot(session, show, tmp_path):
    show("")
    tools = session.tools(["wait", "batch", "screenshot"])
    script = {"expression": "window.ran = true"}
    for name, arguments in [
        ("evaluate", {"code": "window.ran = true"}),
        ("wait", script),
        ("batch", {"steps": [{"action": "wait", "args": script}]}),
        ("batch", {"steps": [{"action": "cdp", "args": {"method": "Page.reload"}}]}),
        ("screenshot", {"path": str(tmp_path / "x.png")}),
    ]:
        assert tools.execute(name, arguments).text.startswith("forbidden")
    assert "expression" not in tools.definitions[0]["input_schema"]["properties"]
    assert session.evaluate("window.ran") is None
    with pytest.raises(faults.InvalidArgs):
        session.tools(["clik"])


def test_the_trace_has_commands_and_answers_without_secrets(own_runtime, site, tmp_path):
    runtime = own_runtime(trace=tmp_path / "trace.jsonl")
    session = runtime.session("traced")
    session.navigate(site.page("<input id=user><input id=pass type=password>"))
    session.batch(
        [
            {"action": "fill", "args": {"selector": each, "value": value}}
            for each, value in (("#user", "ada"), ("#pass", "hunter2"))
        ]
    )
    assert session.evaluate("pass.value") == "hunter2"
    session.cookies("set", [{"name": "login", "value": "hunter3"}])
    with pytest.raises(faults.ElementMissing):
        session.fill("#typo", "hunter4", timeout_ms=100)
    runtime.close()
    text = (tmp_path / "trace.jsonl").read_text()
    lines = list(map(json.loads, text.splitlines()))
    assert [line["action"] for line in lines] == ["navigate", "batch", "evaluate", "cookies", "fill"]
    assert (lines[1]["args"]["steps"][0]["args"]["value"], lines[4]["error"]["code"]) == ("ada", "element_missing")
    assert "hunter" not in text


def test_real_messages_fit_the_published_schema_and_bad_ones_do_not(daemon, site):
    schema = fetch(daemon, "GET", "/schema")[1]
    assert schema == protocol_schema()
    validator = jsonschema.Draft202012Validator(schema)
    validator.check_schema(schema)
    calls = [
        ("navigate", {"url": site.page("<button>A</button>")}),
        ("snapshot", {"source": "ax"}),
        ("click", {"selector": "button", "observe": True}),
    ]
    calls += [
        (name, {})
        for name in (
            "list_tabs",
            "history",
            "frame",
            "console",
            "cookies",
            "screenshot",
            "scroll",
            "read_page",
            "status",
            "list_sessions",
            "close_tab",
            "close_tab",
            "close_session",
        )
    ]
    for action, args in calls:
        request = {"session": "schema", "action": action, "args": args}
        reply = fetch(daemon, "POST", "/command", request)[1]
        validator.validate(request)
        validator.validate(reply)
        if "result" in reply:
            jsonschema.validate(reply["result"], schema["$defs"][f"{action}.result"] | {"additionalProperties": False})
    for bad in (
        {"action": "fill", "session": "a", "args": {"value": "a"}},
        {"action": "snapshot"},
        {"action": "fly", "session": "a"},
    ):
        assert not validator.is_valid(bad)


def test_the_official_mcp_client_completes_a_task_on_an_embedded_runtime(site, tmp_path):
    with contextlib.closing(OverMcp(os.environ | {"TABWARDEN_HOME": str(tmp_path)})) as server:
        listed = server.run(server.inner.list_tools())
        assert len(listed.model_dump_json(by_alias=True, exclude_none=True)) <= 11_000
        assert len(json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in listed.tools])) <= 11_000
        names = {tool.name for tool in listed.tools}
        others = re.findall(r"\w+", listed.tools[-1].description.partition(":")[2])
        assert [name for name in sorted(CATALOGUE) if name not in names and name not in others] == LOGINS
        server.tool("navigate", {"url": site.page("<input type=checkbox aria-label=News checked>")})
        box = ref(server.tool("snapshot", {}).content[0].text, 'checkbox "News"')
        assert "selector" in server.tool("call", {"action": "uncheck", "describe": True}).content[0].text
        assert (
            "unchecked"
            in server.tool("call", {"action": "uncheck", "args": {"selector": box, "observe": True}}).content[0].text
        )
        text, image = server.tool("screenshot", {}).content
        assert (image.mime_type, len(base64.b64decode(image.data))) == ("image/png", json.loads(text.text)["size"])
    assert not (tmp_path / "daemon.json").exists()


@pytest.mark.parametrize("terminated", [False, True])
def test_mcp_uses_the_running_daemon_and_closes_its_own_session(daemon, http, terminated):
    with contextlib.closing(OverMcp(daemon.env, "--tools", "all")) as server:
        assert {tool.name for tool in server.run(server.inner.list_tools()).tools} == set(CATALOGUE) - set(LOGINS)
        server.tool("navigate", {"url": "about:blank"})
        server.tool("list_tabs", {"session": "named"})
        assert len(http.sessions()) == 2
        if terminated:
            (process,) = [child for child in psutil.Process().children() if "mcp" in child.cmdline()]
            process.terminate()
            eventually(lambda: not alive([process]))
    eventually(lambda: [info["session"] for info in http.sessions()] == ["named"])


def test_mcp_leaves_no_process_when_its_input_closes_under_a_command(tmp_path, site, name):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    steps = [
        {"action": "navigate", "args": {"url": site.page("")}},
        {"action": "evaluate", "args": {"code": f"await fetch('/ok?{name}-mcp'); for(;;);"}},
    ]
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "batch", "arguments": {"steps": steps}}},
    ]
    with subprocess.Popen(
        [TABWARDEN, "mcp"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"TABWARDEN_HOME": str(tmp_path)},
    ) as process:
        process.stdin.write("".join(json.dumps({"jsonrpc": "2.0"} | message) + "\n" for message in messages))
        process.stdin.flush()
        eventually(lambda: site.asked_for(f"{name}-mcp"))
        children = psutil.Process(process.pid).children(recursive=True)
        process.communicate(timeout=20)
    assert process.returncode == 0
    eventually(lambda: not alive(children))
