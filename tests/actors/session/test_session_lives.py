"""A session keeps its options for as long as its caller counts on them, and nothing is left of it afterwards."""

import contextlib
import json
import time

import psutil
import pytest
from tabwarden.protocol import faults, limits
from tabwarden.runtime import Client

from ...harness import internals
from ...harness.kinds import Cable
from ...harness.processes import eventually
from ...harness.transports import OverMcp

SMALL = {"width": 500, "height": 400}


def test_options_that_a_dialog_kept_from_one_tab_hold_in_none_until_they_are_sent_again(session, show, site):
    first = show("")["tabId"]
    width = session.evaluate("innerWidth")
    session.navigate(site.cross_site("<button onclick=alert()>A</button>"), new_tab=True)
    session.click("button")
    with pytest.raises(faults.DialogOpen):
        session.configure(viewport=SMALL)
    session.dialog(True)
    session.wait(expression=f"innerWidth === {width}", tab_id=first, timeout_ms=5000)
    session.configure(viewport=SMALL)
    for tab in (first, None):
        session.wait(expression="innerWidth === 500", tab_id=tab, timeout_ms=5000)


def test_a_handle_keeps_the_options_of_a_batch_as_far_as_it_came(session, show):
    steps = [("configure", {"viewport": SMALL}), ("switch_tab", {"tabId": "none"}), ("configure", {"locale": "fr-FR"})]
    with pytest.raises(faults.Fault, match="Step 1"):
        session.batch([{"action": action, "args": args} for action, args in steps])
    session.close()
    show("")
    assert session.evaluate("[innerWidth, navigator.language === 'fr-FR']") == [500, False]


@pytest.mark.parametrize("zone", ["Mars/Olympus", "posixrules"])
def test_a_bad_time_zone_begins_no_session(rt, name, site, zone):
    with pytest.raises(faults.InvalidArgs, match="timezone"):
        rt.session(name, timezone=zone)
    assert rt.session(name).navigate(site.page(""))["status"] == 200


def test_each_isolated_session_without_a_name_is_a_new_one(rt, site):
    first, second, url = rt.session(isolated=True), rt.session(isolated=True), site.page("")
    first.navigate(url)
    first.evaluate("document.cookie = 'who=first'")
    second.navigate(url)
    assert second.evaluate("document.cookie") == ""


@pytest.mark.parametrize("end", ["close", "idle limit"])
def test_a_session_that_was_made_isolated_begins_again_isolated(own_runtime, site, end):
    runtime, url = own_runtime(idle_limit_s=1), site.page("")
    runtime.session("shared").navigate(url)
    runtime.session("shared").evaluate("document.cookie = 'who=owner'")
    session = runtime.session("guest")
    session.configure(isolated=True)
    if end == "close":
        session.close()
    else:
        eventually(lambda: runtime.sessions() == [])
        # As a caller by name would, on the wire.
        session = runtime.session("guest")
    session.navigate(url)
    assert session.evaluate("document.cookie") == ""


def test_a_state_that_is_cut_short_leaves_no_tab(rt, session, show):
    show("")
    before = internals.open_tabs(rt)
    for timeout_ms in (2, 5, 10, 20, 40):
        with contextlib.suppress(faults.OutcomeUnknown):
            session.state("save", timeout_ms=timeout_ms)
    session.state("save")
    eventually(lambda: internals.open_tabs(rt) == before)


def test_events_end_with_their_runtime_and_are_refused_after_it(own_runtime, daemon, background):
    for caller in (own_runtime(), Client(daemon.url, daemon.token)):
        session = caller.session("a")
        reading = background(list, session.events())
        caller.close()
        assert reading.result(5) == []
        with pytest.raises(RuntimeError, match="closed"):
            session.events()


def test_a_session_that_closes_while_a_tab_opens_is_answered_at_once(rt, site, background):
    session = rt.session("a")
    for pause in (0.002, 0.01, 0.02):
        session.navigate(
            site.page("<script>onpagehide = () => { for (const t = Date.now(); Date.now() - t < 300;); }</script>")
        )
        opening = background(session.navigate, "about:blank", new_tab=True)
        time.sleep(pause)
        assert session.close(timeout_ms=3000)["closedTabs"]
        opening.exception()


def test_sessions_that_hold_nothing_give_way_and_others_do_not(rt, site):
    rt.session("working").navigate(site.page("<title>Mine</title>"))
    rt.session("prepared", locale="de-DE")
    for index in range(limits.SESSIONS_PER_BROWSER + 20):
        with pytest.raises(faults.NoTab):
            rt.session(f"empty{index}").snapshot()
    names = [info["session"] for info in rt.sessions()]
    assert (len(names), names[:2]) == (limits.SESSIONS_PER_BROWSER, ["working", "prepared"])
    assert rt.session("working").evaluate("document.title") == "Mine"
    assert rt.session("empty0").navigate("about:blank")["url"] == "about:blank"


def test_a_session_with_only_a_route_or_a_clipboard_does_not_give_way(rt, site):
    url = site.page("<title>Real</title>")
    rt.session("routed").route("add", url=url, status=418, body="Stand-in")
    rt.session("copied").clipboard("write", text="Mine")
    for index in range(limits.SESSIONS_PER_BROWSER):
        rt.session(f"empty{index}").list_tabs()
    assert rt.session("routed").navigate(url)["status"] == 418
    assert rt.session("copied").clipboard("read")["text"] == "Mine"


def test_a_claimed_session_ends_after_its_client_unless_that_comes_back(daemon, http):
    def claim(socket, name):
        socket.send(json.dumps({"own": name, "graceMs": 500}))
        socket.send(json.dumps({"session": name, "action": "list_tabs"}))
        socket.recv(5)

    with daemon.socket() as socket:
        claim(socket, "lost")
        claim(socket, "regained")
    with daemon.socket() as socket:
        claim(socket, "regained")
        eventually(lambda: [info["session"] for info in http.sessions()] == ["regained"])
        time.sleep(0.3)
        assert len(http.sessions()) == 1


def test_the_session_of_a_killed_mcp_server_ends(daemon, http):
    with contextlib.closing(OverMcp(daemon.env)) as server:
        server.tool("navigate", {"url": "about:blank"})
        assert len(http.sessions()) == 1
        (process,) = [child for child in psutil.Process().children() if "mcp" in child.cmdline()]
        process.kill()
    eventually(lambda: http.sessions() == [])


def test_the_sessions_of_a_runtime_that_is_gone_end_on_its_node(own_runtime, daemon, http, monkeypatch):
    monkeypatch.setattr("tabwarden.actors.drivers.remote_daemon._GRACE_MS", 200)
    with contextlib.closing(Cable(daemon.port)) as cable:
        runtime = own_runtime(browsers={"far": f"node:http://{daemon.token}@127.0.0.1:{cable.port}"})
        runtime.session("a").navigate("about:blank")
        assert len(http.sessions()) == 1
        cable.pull()
        eventually(lambda: http.sessions() == [])
