"""`ask_human`, a person's hold on a session, and the limits of a help link. The view's socket is used directly."""

import base64
import contextlib
import json
import logging
import os
import socket
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tabwarden.actors.drivers.chrome.cdp import CdpSession
from tabwarden.actors.services import timelines
from tabwarden.protocol import faults
from tabwarden.protocol.controls import CONTROLS, parse_control
from tabwarden.runtime import Client

from ...harness.processes import eventually
from ...harness.transports import OverMcp, fetch
from ...harness.view_operator import operators_link, view_socket

DESK = "tabwarden.actors.services.help_desk"
SOON = {"timeout_ms": 250}


def test_a_held_session_is_paused_until_it_is_handed_back(rt, session, show, name):
    tab = show("<button>Go</button>")["tabId"]
    url = session.ask_human("Solve it", **SOON)["url"]
    assert rt.sessions()[0]["help"] == "Solve it"
    with view_socket(url) as ask:
        with pytest.raises(faults.StateMismatch, match="Take over first"):
            ask("key", name, tab=tab, chord="a")
        ask("take", name)
        assert rt.sessions()[0]["paused"] is True
        for action, args in [("click", {"selector": "button"}), ("snapshot", {}), ("close_tab", {})]:
            with pytest.raises(faults.Paused):
                session.batch([{"action": action, "args": args}])
        assert len(session.list_tabs()["tabs"]) == 1
        assert session.ask_human("Solve it", **SOON) == {"done": False, "url": url}
        ask("hand_back", name)
    # The answer came between two calls. It is given once.
    assert session.ask_human("Solve it", **SOON) == {"done": True, "url": url}
    again = session.ask_human("Solve it", **SOON)
    assert (again["done"], again["url"] == url) == (False, False)
    with view_socket(again["url"]) as ask:
        ask("take", name)
        ask("hand_back", name)
    session.click("button")
    assert session.ask_human("Solve it", **SOON)["done"] is False
    with pytest.raises(faults.InvalidArgs, match="cannot be part of a batch"):
        session.batch([{"action": "ask_human", "args": {"message": "Solve it"}}])


@pytest.mark.parametrize("limit", ["IDLE_S", "GONE_S"])
def test_a_person_who_walks_away_or_leaves_lets_the_session_go(session, show, name, monkeypatch, limit):
    monkeypatch.setattr(f"{DESK}.{limit}", 1)
    tab = show("<body style=height:200px onmouseup='window.released = true'>")["tabId"]
    url = session.ask_human("Solve it", **SOON)["url"]
    with session.events() as events, contextlib.ExitStack() as window:
        ask = window.enter_context(view_socket(url))
        ask("take", name)
        ask("pointer", name, tab=tab, kind="down", x=50, y=50)
        if limit == "GONE_S":
            window.close()
        assert [events.get(10_000)["state"] for _ in range(2)] == ["taken", "abandoned"]
    session.wait(expression="window.released")
    assert session.ask_human("Solve it", **SOON) == {"done": False, "url": url}


def test_a_help_link_opens_one_sessions_tabs_and_nothing_else(daemon, http, site):
    theirs = http.session("other").navigate(site.page("Private"))["tabId"]
    mine = http.session("helped").navigate(site.page("Puzzle"))["tabId"]
    url = http.session("helped").ask_human("Solve it", **SOON)["url"]
    key = url.partition("#key=")[2]
    assert daemon.token not in url
    assert fetch(daemon, "GET", "/sessions", headers={"Authorization": f"Bearer {key}"})[0] == 401
    with view_socket(url) as ask:
        assert ask("session", "helped").keys() == {"name", "browser", "tabs", "help"}
        for what, session in [("sessions", "helped"), ("close", "helped"), ("cancel", "helped"), ("take", "other")]:
            with pytest.raises(faults.Forbidden):
                ask(what, session)
        with pytest.raises(faults.TabBusy):
            ask("picture", "helped", tab=theirs)
        ask("take", "helped")
        with pytest.raises(faults.InvalidRequest, match="must begin with http"):
            ask("open", "helped", tab=mine, url="file:///")
        ask("hand_back", "helped")
        with pytest.raises(faults.Unauthorized):
            ask("take", "helped")


def test_an_agent_cannot_open_its_link_in_its_own_browser(rt, session, show, site):
    session.configure(init_scripts=[f"if (location.hash) navigator.sendBeacon('{site.url('/ok?in-the-view')}')"])
    show("Puzzle")
    url = session.ask_human("Solve it", **SOON)["url"]
    for spelling in (url, url.replace("127.0.0.1", "localhost").replace("-view", "-%76iew")):
        with pytest.raises(faults.UrlBlocked, match="for a person"):
            rt.session("accomplice").navigate(spelling)
    with pytest.raises(faults.UrlBlocked):
        session.navigate(site.raw("", {"Location": url}, 302))
    show(f"<a href='{url}'>Help</a>")
    session.click("a")
    with pytest.raises(faults.UrlBlocked):
        session.snapshot()
    assert site.asked_for("in-the-view") == []
    # The server's other pages are refusals, in which script has no origin.
    session.navigate(url.partition("/tabwarden")[0])
    assert session.evaluate("origin") == "null"


def test_what_a_person_types_is_recorded_nowhere(own_runtime, site, tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "tabwarden")
    runtime = own_runtime(trace=str(tmp_path / "trace"))
    session = runtime.session("a")
    form = f"<form action={site.page('Welcome')}><input name=user autofocus><input name=pw type=password><button>Go"
    tab = session.navigate(site.page(form))["tabId"]
    session.focus("[name=user]")
    url = session.ask_human("Log in", **SOON)["url"]
    with session.events() as events, view_socket(url) as ask:
        ask("take", "a")
        ask("text", "a", tab=tab, text="my-name", pasted=True)
        for key in ["Tab", *"my-secret", "Enter"]:
            ask("key", "a", tab=tab, chord=key)
        heard = [events.get(10_000) for _ in range(2)]
        ask("hand_back", "a")
    assert heard[1]["state"] == "navigated"
    assert site.asked_for("?user=my-name&pw=my-secret")
    assert session.ask_human("Log in", **SOON)["done"]
    steps = list(runtime.backend.dispatcher.env.timelines.of("a").steps)
    # The agent can read the page afterwards, but not the password.
    assert session.snapshot()["url"].endswith("pw=••••")
    runtime.close()
    *traced, last = (tmp_path / "trace").read_text().splitlines()
    recorded = json.dumps([heard, steps, traced, caplog.text])
    assert [text for text in ("my-name", "my-secret", url.partition("=")[2]) if text in recorded] == []
    assert "my-secret" not in last
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", urlsplit(url).port))


def test_watching_is_not_use_and_the_page_does_not_notice(daemon, http, site):
    session = http.session("watched")
    listen = "seen = []; for (const type of ['resize', 'blur', 'focus', 'visibilitychange']) addEventListener(type, () => seen.push(type), true)"
    tab = session.navigate(site.page("Still"))["tabId"]
    session.screenshot()
    session.evaluate(listen)
    with view_socket(operators_link(daemon.url, daemon.token)) as ask:
        picture = ask("picture", "watched", tab=tab)["picture"]
        assert base64.b64decode(picture["data"]).startswith(b"\xff\xd8")
        # A page that does not change sends no pictures, so this takes its whole second.
        while "picture" in (later := ask("picture", "watched", tab=tab, after=picture["serial"])):
            picture = later["picture"]
        assert later == {"answers": True}
        assert ask("session", "watched")["stepCount"] >= 3
    assert http.sessions()[0]["idleMs"] >= 1000
    assert session.evaluate("[seen, innerWidth, innerHeight]") == [[], picture["width"], picture["height"]]


def test_pictures_stop_with_the_watching_and_the_tab_stays_awake(session, show, name, monkeypatch):
    monkeypatch.setattr("tabwarden.actors.drivers.chrome.awake._WATCHED_S", 0)
    tab, sent, send = show("<progress></progress>")["tabId"], [], CdpSession.send

    def note(self, method, params=None):
        if method.endswith("Screencast"):
            sent.append(params and params["maxWidth"] > 1)
        return send(self, method, params)

    monkeypatch.setattr(CdpSession, "send", note)
    with view_socket(session.ask_human("Look", **SOON)["url"]) as ask:
        first = ask("picture", name, tab=tab)["picture"]
        assert ask("picture", name, tab=tab, after=first["serial"])["picture"]["serial"] > first["serial"]
    eventually(lambda: sent == [None, True, None, False])


def test_a_model_is_offered_ask_human_and_mcp_gives_a_link_without_a_daemon(rt, tmp_path):
    tools = rt.session("model").tools()
    assert "#key=" in tools.execute("ask_human", {"message": "Solve it", "timeoutMs": 250}).text
    with contextlib.closing(OverMcp(os.environ | {"TABWARDEN_HOME": str(tmp_path)})) as mcp:
        mcp.tool("navigate", {"url": "about:blank", "session": "a"})
        call = {"action": "ask_human", "args": {"message": "Solve it"}, "session": "a", "timeoutMs": 1000}
        with view_socket(mcp.tool("call", call).structured_content["url"]) as ask:
            ask("take", "a")
            ask("hand_back", "a")
        assert mcp.tool("call", call).structured_content["done"] is True


def test_cancel_with_an_id_stops_no_other_command(daemon, background):
    with Client(daemon.url, daemon.token) as client:
        hang = {"id": "mine", "session": "a", "action": "evaluate", "args": {"code": "new Promise(() => {})"}}
        client.session("a").navigate("about:blank")
        hung = background(fetch, daemon, "POST", "/command", hang)
        eventually(lambda: client.sessions()[0]["running"])
        assert client.session("a").cancel("an earlier one") == {"cancelled": False}
        assert client.session("a").cancel("mine") == {"cancelled": True, "action": "evaluate"}
        assert hung.result(5)[1]["error"]["details"]["reason"] == "cancelled"


@given(st.lists(st.integers(0, 2 * timelines.STEPS), max_size=5))
def test_a_reader_of_a_timeline_gets_each_kept_step_once_and_in_order(bursts):
    timeline, read = timelines.Timeline(), 0
    for burst in bursts:
        for _ in range(burst):
            timeline.add({"time": timeline.count})
        assert [step["time"] for step in timeline.after(read)] == list(range(read, read + burst))[-timelines.STEPS :]
        read = timeline.count


FIELDS = st.sampled_from(["tab", "url", "kind", "x", "y", "chord", "text", "accept", "way", "after"])


@given(
    st.sampled_from(sorted(CONTROLS)),
    st.dictionaries(FIELDS, st.sampled_from(["Typed+Typed", "up", 1, True, [], None])),
)
def test_a_persons_request_is_parsed_or_refused_without_quoting_it(name, args):
    try:
        outcome = repr(parse_control(name, args))
    except faults.InvalidRequest as fault:
        outcome = fault.message
    assert "Typed" not in outcome.replace("tab='Typed+Typed'", "")


def test_another_runtimes_browser_can_open_the_link(rt, own_runtime, site):
    asker = own_runtime().session("asker")
    asker.navigate(site.page("Puzzle"))
    helper = rt.session("helper")
    helper.navigate(asker.ask_human("Solve it", **SOON)["url"])
    helper.click("text=Take over")
    helper.click("text=Hand back")
    assert asker.ask_human("Solve it")["done"]
