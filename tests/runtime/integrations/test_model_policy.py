"""A model gets less than its owner: the same rules through MCP and through `session.tools()`."""

import asyncio
import contextlib
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import types
from tabwarden.protocol import faults
from tabwarden.runtime import AsyncRuntime
from tabwarden.runtime.integrations.model_files import FileRules

from ...harness.transports import OverMcp

FORM = (
    """<input id=file type=file onchange="fetch('/ok?' + location.hash.slice(1), {method: 'POST', body: files[0]})">"""
)


def received(session, site, name):
    """The bodies that the site has been sent, once no request is under way."""
    session.wait(load="networkidle")
    return [request["body"].decode() for request in site.asked_for(f"?{name}-upload")]


def open_form(session, site, name):
    session.navigate(site.page(FORM) + f"#{name}-upload")


def upload(path):
    return {"action": "upload", "args": {"selector": "#file", "files": [str(path)]}}


def text_of(server, request):
    return server.tool("call", request).content[0].text


@pytest.fixture
def project(tmp_path):
    """A folder with one file, and beside it another file that a link leads to."""
    (tmp_path / "project").mkdir()
    (tmp_path / "project/report.txt").write_text("report")
    (tmp_path / "outside.txt").write_text("outside")
    (tmp_path / "project/link.txt").symlink_to(tmp_path / "outside.txt")
    return tmp_path / "project"


def test_default_mcp_tools_reach_neither_the_token_nor_other_folders(daemon, http, site, name, project):
    session, token_file = http.session(name), daemon.home / "daemon.json"
    open_form(session, site, name)
    url = site.raw("payload", {"Content-Disposition": "attachment; filename=a.txt"})
    # The server's own idea of `artifacts` is not the daemon's, and the daemon's home is in an open folder.
    env = daemon.env | {"TABWARDEN_ARTIFACTS": str(project)}
    with contextlib.closing(OverMcp(env, "--read-from", str(daemon.home), cwd=project)) as server:
        refused = [upload(path) for path in (token_file, "daemon.json", "link.txt", "../outside.txt")]
        refused += [
            {"action": "download", "args": {"url": url, "path": path}}
            for path in ("../.profile", str(project / "new"), "~/../../new")
        ]
        refused += [{"action": each, "args": {"path": str(project / "new")}} for each in ("screenshot", "save_as_pdf")]
        refused += [{"action": each} for each in ("cookies", "storage")]
        refused += [{"action": "state", "args": {"cmd": "save"}}, {"action": "cdp", "args": {"method": "Page.reload"}}]
        refused += [{"action": "batch", "args": {"steps": [upload("report.txt"), step]}} for step in refused]
        refused += [upload("outside.txt") | {"cwd": str(project.parent)}, {"action": "list_tabs", "options": {}}]
        for request in refused:
            assert text_of(server, request | {"session": name}).startswith("forbidden"), request
        assert received(session, site, name) == []
        assert not (daemon.home / ".profile").exists()
        assert not (project / "new").exists()
        text_of(server, {"action": "download", "args": {"url": url, "path": f"{name}/got.txt"}, "session": name})
        assert (daemon.home / "artifacts" / name / "got.txt").read_text() == "payload"
        for path in ("report.txt", f"{name}/got.txt"):
            text_of(server, upload(path) | {"session": name})
        assert received(session, site, name) == ["report", "payload"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_hosts_roots_replace_the_working_folder(daemon, http, site, name, project, mode):
    session, root = http.session(name), project.with_name("the root é")
    open_form(session, site, name)
    root.mkdir()
    (root / "mine.txt").write_text("mine")

    async def roots(_context):
        return types.ListRootsResult(roots=[types.Root(uri=root.as_uri())])

    with contextlib.closing(OverMcp(daemon.env, cwd=project, list_roots_callback=roots, mode=mode)) as server:
        assert text_of(server, upload(project / "report.txt") | {"session": name}).startswith("forbidden")
        text_of(server, upload("mine.txt") | {"session": name})
    assert received(session, site, name) == ["mine"]


def test_flags_widen_mcp_and_its_instructions_say_that_logins_are_shared(daemon, site, name, tmp_path):
    flags = ["--tools", "all", "--allow", "cookies", "--write-to", str(tmp_path)]
    with contextlib.closing(OverMcp(daemon.env, *flags)) as server:
        assert "share the browser's cookies and logins" in server.inner.instructions
        server.tool("navigate", {"url": site.page("", headers={"Set-Cookie": f"{name}=1"})})
        assert name in server.tool("cookies", {}).content[0].text
        assert server.tool("storage", {}).content[0].text.startswith("forbidden")
        server.tool("screenshot", {"path": str(tmp_path / "shot.png")})
    assert (tmp_path / "shot.png").read_bytes().startswith(b"\x89PNG")


def test_one_name_is_one_tool(session):
    assert [tool["name"] for tool in session.tools("click").definitions] == ["click"]


def test_named_tools_keep_the_path_rules(own_runtime, site, name, project, monkeypatch):
    monkeypatch.chdir(project)
    own = {"trace": project / "trace.jsonl", "profile": project / "profile", "artifacts": project.with_name("made")}
    session = own_runtime(**own, file_roots=[project]).session(name)
    open_form(session, site, name)
    tools = session.tools(["upload", "state", "navigate"])
    for request in [
        *map(upload, ["trace.jsonl", "profile/chrome/Local State", "link.txt"]),
        {"action": "state", "args": {"cmd": "save", "path": str(project / "state.json")}},
        {"action": "state", "args": {"cmd": "load", "path": "../outside.txt"}},
        {"action": "navigate", "args": {"url": own["trace"].as_uri()}},
    ]:
        assert tools.execute(request["action"], request["args"]).text.startswith("forbidden"), request
    tools.execute("state", {"cmd": "save", "path": "state.json"})
    assert [path.parent for path in project.parent.rglob("state.json")] == [own["artifacts"]]
    # A working folder that is the user's home is not open.
    monkeypatch.setenv("HOME", str(project))
    assert tools.execute("upload", upload(project / "report.txt")["args"]).text.startswith("forbidden")
    session.tools(["upload"], read_from=project.parent).execute("upload", upload(project / "link.txt")["args"])
    assert received(session, site, name) == ["outside"]


def test_async_tools_keep_the_path_rules(site, tmp_path):
    async def save():
        async with AsyncRuntime(artifacts=tmp_path / "made") as runtime:
            tools = runtime.session().tools(["navigate", "save_as_pdf"])
            await tools.execute("navigate", {"url": site.page("Hello")})
            for path in ("in.pdf", "../out.pdf"):
                await tools.execute("save_as_pdf", {"path": path})

    asyncio.run(save())
    assert list(tmp_path.rglob("*.pdf")) == [tmp_path / "made/in.pdf"]


@pytest.fixture(scope="module")
def maze(tmp_path_factory):
    """An open folder with a home in it, and links that lead out, back, nowhere and round."""
    top = tmp_path_factory.mktemp("maze")
    artifacts = top / "open/home/artifacts"
    artifacts.mkdir(parents=True)
    for folder in (top, top / "open", artifacts.parent, artifacts):
        (folder / "file").write_text(folder.name)
        for link, target in {
            "out": top / "file",
            "up": top,
            "in": artifacts,
            "loop": "loop",
            "gone": top / "new",
        }.items():
            (folder / link).symlink_to(target)
    status = {"artifacts": str(artifacts), "privatePaths": [str(artifacts.parent)]}
    return top, FileRules.of(status, [top / "open"], [])


PARTS = ["..", ".", "file", "open", "home", "artifacts", "out", "up", "in", "loop", "gone", "new", "\0"]


@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=5), st.booleans())
def test_no_path_leads_out_of_the_open_folders(maze, parts, absolute):
    top, rules = maze
    path = os.path.join(top if absolute else "", *parts)
    with contextlib.suppress(faults.Forbidden, OSError):
        assert rules.to_read(path).read_text() in ("open", "artifacts")
    with contextlib.suppress(faults.Forbidden):
        assert Path(os.path.realpath(rules.to_write(path))).is_relative_to(rules.artifacts)


def test_a_loop_of_links_hides_no_other_link(maze):
    _, rules = maze
    assert rules.to_read("in/file").read_text() == "artifacts"
    with pytest.raises(faults.Forbidden):
        rules.to_read("loop/../out")
