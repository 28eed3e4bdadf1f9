"""Reaching a browser that is not ours, losing it, and getting it back."""

import contextlib
import time

import pytest
from tabwarden.protocol import faults

from ...harness.hangs import HANGS, form_page, survive
from ...harness.kinds import Cable, hosted
from ...harness.processes import Daemon, eventually


@contextlib.contextmanager
def cabled(request, kind):
    far = request.getfixturevalue("outside" if kind == "endpoint" else "daemon")
    with contextlib.closing(Cable(far.port)) as cable:
        spec = far.url.replace(str(far.port), str(cable.port), 1)
        yield cable, "node:" + spec.replace("//", f"//{far.token}@") if kind == "node" else spec


@pytest.mark.parametrize("form", ["http", "file", "folder"])
def test_the_forms_of_an_endpoint(own_runtime, outside, site, form):
    spec = {"http": f"http://127.0.0.1:{outside.port}", "file": outside.folder / "DevToolsActivePort"}
    session = own_runtime(browsers={"mine": str(spec.get(form, outside.folder))}).session("a")
    assert session.navigate(site.page(""))["tabId"] in outside.pages()


@pytest.mark.parametrize("kind", ["endpoint", "node"])
def test_a_cut_link_is_answered_at_once_and_the_tabs_come_back(request, own_runtime, site, name, background, kind):
    with cabled(request, kind) as (cable, spec):
        runtime = own_runtime(browsers={"mine": spec})
        session = runtime.session(name)
        tab = session.navigate(site.page("<input id=i>"))["tabId"]
        session.fill("#i", "kept")
        code = f"await fetch('/ok?once-{name}'); await new Promise(() => {{}})"
        running = background(session.evaluate, code, timeout_ms=60_000)
        eventually(lambda: site.asked_for(f"once-{name}"))
        began = time.monotonic()
        cable.pull()
        assert running.exception().details["reason"] == "browser_disconnected"
        assert time.monotonic() - began < 1
        eventually(lambda: not runtime.status()["browsers"][0]["connected"])
        with pytest.raises(faults.BrowserOffline):
            session.evaluate("1")
        cable.plugged = True
        eventually(lambda: runtime.status()["browsers"][0]["connected"])
        assert session.evaluate("i.value") == "kept"
        assert len(site.asked_for(f"once-{name}")) == 1
        assert session.close()["closedTabs"] == [tab]


@pytest.mark.parametrize("kind", ["endpoint", "node"])
def test_a_link_that_falls_silent_counts_as_cut_and_an_idle_one_does_not(request, own_runtime, monkeypatch, kind):
    monkeypatch.setattr("tabwarden.actors.drivers.transport.channel._PING_S", 0.5)
    with cabled(request, kind) as (cable, spec):
        runtime = own_runtime(browsers={"mine": spec})
        time.sleep(1.6)
        assert (cable.handshakes, runtime.status()["browsers"][0]["connected"]) == (1, True)
        cable.stalled = True
        eventually(lambda: not runtime.status()["browsers"][0]["connected"])


def test_sessions_of_one_name_stay_apart_on_a_node(own_runtime, daemon, http, site):
    spec = {"far": f"node:http://{daemon.token}@127.0.0.1:{daemon.port}"}
    sessions = [http.session(), own_runtime(browsers=spec).session(), own_runtime(browsers=spec).session()]
    tabs = [session.navigate(site.page(""))["tabId"] for session in sessions]
    assert [tab["groupTitle"] for tab in sessions[1].list_tabs()["tabs"]] == ["default"]
    assert [session.close()["closedTabs"] for session in sessions] == [[tab] for tab in tabs]


@pytest.mark.parametrize(
    ("user", "query", "settings", "cause"),
    [
        ("wrong", "", {}, "token"),
        (None, "?browser=none", {}, "no browser"),
        (None, "", {"allowed_hosts": ["a"]}, "allowed_hosts"),
    ],
)
def test_a_node_that_cannot_be_used_says_why(own_runtime, daemon, user, query, settings, cause):
    spec = f"node:http://{user or daemon.token}@127.0.0.1:{daemon.port}{query}"
    with pytest.raises(faults.BrowserOffline, match=cause):
        own_runtime(browsers={"far": spec}, **settings).session().list_tabs()


def test_a_node_with_the_same_allowed_hosts_stops_a_redirect(own_runtime, site, tmp_path):
    with Daemon(tmp_path, TABWARDEN_ALLOWED_HOSTS="127.0.0.1") as node:
        spec = f"node:http://{node.token}@127.0.0.1:{node.port}"
        with (
            own_runtime(browsers={"far": spec}, allowed_hosts=["127.0.0.1"]) as front,
            pytest.raises(faults.UrlBlocked),
        ):
            front.session().navigate(site.raw("", {"Location": site.cross_site("")}, 302))


def test_a_hosted_browser_gets_one_checked_connection(own_runtime, outside, site, tmp_path, monkeypatch):
    with hosted(outside, tmp_path) as (url, connections):
        with own_runtime(browsers={"far": url}) as wary, pytest.raises(faults.BrowserOffline) as caught:
            wary.session("a").navigate("about:blank")
        assert "CERTIFICATE_VERIFY_FAILED" in caught.value.message
        assert "secret" not in caught.value.message
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "tabwarden.crt"))
        with own_runtime(browsers={"far": url}) as runtime:
            survive(runtime.session("a"), form_page(site), HANGS["loop"])
    assert connections == ["/?key=secret"]


def test_a_session_that_is_closed_while_its_node_is_away_is_closed_there_later(own_runtime, daemon, http, name):
    with contextlib.closing(Cable(daemon.port)) as cable:
        runtime = own_runtime(browsers={"far": f"node:http://{daemon.token}@127.0.0.1:{cable.port}"})
        runtime.session(name).navigate("about:blank")
        cable.pull()
        eventually(lambda: not runtime.status()["browsers"][0]["connected"])
        runtime.session(name).close()
        assert len(http.sessions()) == 1
        cable.plugged = True
        eventually(lambda: http.sessions() == [])


def test_chrome_is_the_default_and_a_firefox_session_stays_where_it_is(own_runtime, outside, site):
    with contextlib.closing(Cable(outside.port)) as cable:
        cable.pull()
        runtime = own_runtime(
            browsers={"chrome": outside.url.replace(str(outside.port), str(cable.port), 1), "firefox": "firefox"}
        )
        runtime.session("early", browser="firefox").navigate(site.page(""))
        cable.plugged = True
        eventually(lambda: all(each["connected"] for each in runtime.status()["browsers"]))
        runtime.session("late").navigate(site.page(""))
        assert "Firefox" in runtime.session("early").evaluate("navigator.userAgent")
        assert "Chrome" in runtime.session("late").evaluate("navigator.userAgent")
