"""What MCP hosts rely on, over stdio and over the daemon's Streamable HTTP, through the official client."""

import concurrent.futures
import contextlib
import subprocess
from urllib.parse import urlencode

import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client
from tabwarden.runtime import CancelToken

from ...harness.processes import TABWARDEN, Daemon, eventually
from ...harness.transports import OnLoop, OverMcp, fetch

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
INITIALIZE = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}


class OverMcpHttp(OverMcp):
    def __init__(self, daemon, query=None):
        @contextlib.asynccontextmanager
        async def connect():
            url = f"{daemon.url}/mcp?{urlencode(query or {})}"
            async with (
                httpx2.AsyncClient(headers=daemon.headers, timeout=60, trust_env=False) as client,
                mcp.Client(streamable_http_client(url, http_client=client)) as inner,
            ):
                yield inner

        OnLoop.__init__(self, connect())


def over_http(daemon, query=None):
    return contextlib.closing(OverMcpHttp(daemon, query))


def tools_of(server):
    return {tool.name: tool for tool in server.run(server.inner.list_tools()).tools}


def test_tools_carry_the_catalogues_hints(daemon):
    with over_http(daemon, {"tools": "all"}) as server:
        tools = tools_of(server)
    hints = {name: tool.annotations and tool.annotations.model_dump(exclude_none=True) for name, tool in tools.items()}
    assert hints["snapshot"] == {"read_only_hint": True}
    assert hints["status"] == {"read_only_hint": True, "open_world_hint": False}
    assert hints["hover"] == {"destructive_hint": False, "idempotent_hint": True}
    assert [hints["click"], hints["evaluate"], hints["batch"]] == [None] * 3


def test_a_page_reaches_every_host_as_lines_and_a_program_as_json(daemon, site):
    with over_http(daemon) as server:
        assert server.tool("navigate", {"url": site.page("<h1>One</h1><p>Two")}).structured_content["status"] == 200
        page, picture = server.tool("snapshot", {}), server.tool("screenshot", {})
    assert (page.structured_content, picture.structured_content, picture.content[1].type) == (None, None, "image")
    assert page.content[0].text.endswith(page.meta["tabwarden/result"]["tree"])
    assert page.content[0].text.splitlines()[-1] == "Two"


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_an_allow_list_progress_and_an_unknown_tool(daemon, site, transport):
    only, reports = "navigate,wait,batch", []

    async def note(progress, total, _message):
        reports.append((progress, total))

    server = OverMcp(daemon.env, "--only", only) if transport == "stdio" else OverMcpHttp(daemon, {"only": only})
    with contextlib.closing(server):
        assert set(tools_of(server)) == set(only.split(","))
        server.tool("navigate", {"url": site.page("")})
        script = {"action": "evaluate", "args": {"code": "1"}}
        for name, args in [
            ("click", {"x": 1, "y": 1}),
            ("call", script),
            ("batch", {"steps": [script]}),
            ("wait", {"expression": "1"}),
        ]:
            assert server.tool(name, args).content[0].text.startswith("forbidden")
        with pytest.raises(mcp.MCPError, match="did you mean `navigate`") as refused:
            server.tool("navigat", {})
        assert refused.value.code == mcp.types.INVALID_PARAMS
        server.run(server.inner.call_tool("wait", {"ms": 1500, "timeoutMs": 9000}, progress_callback=note))
        assert reports[0] == (1, 9)


def test_an_allow_list_with_a_wrong_name_is_refused(daemon):
    done = subprocess.run(
        [TABWARDEN, "mcp", "--only", "clik"], env=daemon.env, input=b"", capture_output=True, check=False
    )
    assert (done.returncode != 0, b"did you mean `click`" in done.stderr) == (True, True)


def test_each_http_client_has_a_session_that_ends_with_it(daemon, http, site):
    with over_http(daemon) as first:
        first.tool("navigate", {"url": site.page("First")})
        with over_http(daemon) as second:
            second.tool("navigate", {"url": site.page("Second")})
            assert len(http.sessions()) == 2
        eventually(lambda: len(http.sessions()) == 1)
        assert first.tool("snapshot", {}).content[0].text.endswith("First")
    eventually(lambda: http.sessions() == [])


@pytest.mark.parametrize("query", [{}, {"session": "named"}], ids=["handshake", "no handshake"])
def test_cancelling_over_http_aborts_the_command(daemon, site, name, background, query):
    with over_http(daemon, query) as server:
        assert (server.inner.protocol_version >= "2026-07-28") is bool(query)
        server.tool("navigate", {"url": site.page("")})
        cancel, code = CancelToken(), f"await fetch('/ok?{name}-began'); await new Promise(() => {{}})"
        running = background(server.tool, "evaluate", {"code": code, "timeoutMs": 100_000}, cancel)
        eventually(lambda: site.asked_for(f"{name}-began"))
        cancel.cancel()
        with pytest.raises(concurrent.futures.CancelledError):
            running.result()
        assert server.tool("evaluate", {"code": "6 * 7", "timeoutMs": 10_000}).structured_content["value"] == 42


def test_http_keeps_the_model_policy_and_opens_no_working_folder(daemon, site, tmp_path):
    (tmp_path / "report.txt").write_text("report")
    with over_http(daemon, {"read-from": tmp_path}) as server:

        def upload(path):
            return server.tool("call", {"action": "upload", "args": {"selector": "input", "files": [str(path)]}})

        server.tool("navigate", {"url": site.page("<input type=file>")})
        for result in (upload(__file__), upload(daemon.home / "daemon.json"), server.tool("cookies", {})):
            assert result.content[0].text.startswith("forbidden")
        upload("report.txt")
        read = server.tool("evaluate", {"code": "document.querySelector('input').files[0].text()"})
        assert read.structured_content["value"] == "report"


def test_http_is_behind_the_daemons_checks_and_refuses_bad_requests(daemon):
    json_only = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    good = daemon.headers | json_only
    for path, body, headers, status in [
        ("/mcp", INITIALIZE, json_only, 401),
        ("/mcp", INITIALIZE, good | {"Origin": "https://other.example"}, 403),
        ("/mcp", INITIALIZE, good | {"Host": "other.example"}, 403),
        ("/mcp", INITIALIZE, good | {"Mcp-Session-Id": "ended"}, 404),
        ("/mcp", "{", good, 400),
        ("/mcp", INITIALIZE | {"method": "tools/list"}, good, 400),
        *((f"/mcp?{query}", INITIALIZE, good, 400) for query in ("only=", "onli=click", "write-to=", "session=a/b")),
        ("/mcp", INITIALIZE, good, 200),
    ]:
        assert fetch(daemon, "POST", path, body, headers)[0] == status, (path, body)


def test_a_daemon_stops_cleanly_under_an_http_clients_command(outside, tmp_path, site, name, background):
    with Daemon(tmp_path, "--browser", f"chrome={outside.url}") as daemon, over_http(daemon) as server:
        server.tool("navigate", {"url": site.page("")})
        code = f"await fetch('/ok?{name}-began'); await new Promise(() => {{}})"
        running = background(server.tool, "evaluate", {"code": code})
        eventually(lambda: site.asked_for(f"{name}-began"))
        fetch(daemon, "POST", "/stop")
        assert running.result().content[0].text.startswith("outcome_unknown")
        assert daemon.process.wait(20) == 0
    assert daemon.log.read_text() == ""
