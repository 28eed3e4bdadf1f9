"""Downloads that no command asked for have a cap, and none leaves anything in the profile."""

import socket
import uuid
from pathlib import Path

import pytest
from tabwarden.protocol import faults
from tabwarden.runtime import Runtime

from ...harness.processes import eventually

SAVE = """<script>async function save(count, size) {
  for (let n = 0; n < count; n++) {
    Object.assign(document.createElement("a"), {href: URL.createObjectURL(new Blob(["x".repeat(size)])), download: "f.txt"}).click();
    await new Promise((go) => setTimeout(go, 20));
  }
}</script>"""
FILE = {"Content-Disposition": "attachment; filename=asked.txt"}


@pytest.fixture
def capped(own_runtime, tmp_path, monkeypatch):
    monkeypatch.setattr("tabwarden.actors.tab.download_limit.UNASKED_FILES", 3)
    monkeypatch.setattr("tabwarden.actors.tab.download_limit.UNASKED_BYTES", 1000)
    return own_runtime(profile=tmp_path / "profile", artifacts=tmp_path / "artifacts").session("a")


def ends(events, count):
    """How the next downloads ended."""
    states = (each["state"] for each in events if each["event"] == "download" and each["state"] != "started")
    return sorted(next(states) for _ in range(count))


def kept(folder):
    return [path.stat().st_size for path in folder.glob("artifacts/*/*")]


@pytest.mark.parametrize(("size", "fit"), [(10, 3), (400, 2), (2000, 0)])
def test_a_page_that_saves_files_by_itself_is_capped_and_the_drop_is_reported(capped, site, tmp_path, size, fit):
    with capped.events() as events:
        capped.navigate(site.page(f"{SAVE}<script>save(8, {size})</script>"))
        assert ends(events, 8) == ["failed"] * (8 - fit) + ["finished"] * fit
    assert kept(tmp_path) == [size] * fit
    eventually(lambda: not list(tmp_path.glob("profile/Incoming/*")))
    asked = capped.download(url=site.raw("y" * 5000, FILE))
    assert (Path(asked["path"]).read_text(), asked["dropped"]) == ("y" * 5000, 8 - fit)


def test_what_a_click_or_a_navigation_asks_for_has_no_cap(capped, site, tmp_path):
    with capped.events() as events:
        capped.navigate(
            site.page(f"{SAVE}<button id=all onclick='save(6, 2000)'>All</button><script>save(4, 1)</script>")
        )
        assert ends(events, 4) == ["failed"] + ["finished"] * 3
        assert capped.navigate(site.raw("y" * 5000, FILE))["download"]["size"] == 5000
        capped.click("#all")
        capped.snapshot()
        assert ends(events, 7) == ["finished"] * 7
    assert sorted(kept(tmp_path)) == [1] * 3 + [2000] * 6 + [5000]


def test_a_download_is_found_among_many_that_nobody_collected(rt, name, site):
    session = rt.session(name)
    with session.events() as events:
        session.navigate(site.page(f"{SAVE}<a id=get href={site.raw('asked', FILE)}>Get</a>"))
        for _ in range(33):
            session.evaluate("await save(1, 1); await new Promise((go) => setTimeout(go, 100))")
        assert ends(events, 33) == ["finished"] * 33
    assert Path(session.download(selector="#get")["path"]).read_text() == "asked"


def test_a_download_that_breaks_off_or_outlives_its_session_or_run_leaves_nothing(tmp_path, background):
    incoming = tmp_path / "Incoming"
    incoming.mkdir()
    (incoming / f"{uuid.uuid4()}.crdownload").write_text("from a killed run")
    (incoming / "mine.txt").write_text("not Chrome's")

    def left():
        return [path for path in incoming.iterdir() if path.name != "mine.txt"]

    def begin(session):
        call = background(session.download, url=f"http://127.0.0.1:{server.getsockname()[1]}/")
        connection = server.accept()[0]
        connection.recv(4096)
        connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: a/b\r\nContent-Length: 99999\r\n\r\n" + bytes(5000))
        eventually(left)
        return call, connection

    with Runtime(profile=tmp_path) as runtime, socket.create_server(("127.0.0.1", 0)) as server:
        assert left() == []
        apart = runtime.session("apart", isolated=True)
        with begin(apart)[1]:
            apart.close()
            eventually(lambda: not left())
        call, connection = begin(runtime.session())
        server.close()
        connection.close()
        with pytest.raises(faults.DownloadFailed, match="broke off"):
            call.result()
        assert left() == []
    assert (incoming / "mine.txt").exists()
