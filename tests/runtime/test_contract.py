"""One contract on every way in: the same results, faults, deadlines and aborts."""

import concurrent.futures
import contextlib
import time

import jsonschema
import pytest
from tabwarden.protocol import faults
from tabwarden.protocol.schema import protocol_schema
from tabwarden.runtime import AsyncClient, AsyncRuntime, CancelToken, Client

from ..harness import transports
from ..harness.pages import clicks, look, ref
from ..harness.processes import eventually

WAYS = {
    "embedded async": lambda _daemon: transports.OnLoop(AsyncRuntime()),
    "client": lambda daemon: Client(daemon.url, daemon.token),
    "async client": lambda daemon: transports.OnLoop(AsyncClient(daemon.url, daemon.token)),
    "http": transports.OverHttp,
    "websocket": transports.OverWebSocket,
    "cli": transports.OverCli,
    "mcp": lambda daemon: transports.OverMcp(daemon.env),
    "act": transports.OverAct,
}


@pytest.fixture(scope="module")
def kind(request):
    return request.config.getoption("--kind")


@pytest.fixture(scope="module")
def server(request, kind):
    return request.getfixturevalue("_shared_daemon" if kind in (None, "endpoint") else "kinds")


@pytest.fixture(scope="module", params=["embedded", *WAYS])
def caller(request, kind, server):
    if kind and request.param.startswith("embedded"):
        pytest.skip("the other kinds are a daemon's here")
    if request.param == "embedded":
        yield request.getfixturevalue("_shared_runtime")
        return
    with contextlib.closing(WAYS[request.param](server)) as caller:
        yield caller


@pytest.fixture
def session(caller, kind, server, name, site):
    if kind:
        # Not every way can name a browser, and the first command binds the session.
        assert (
            transports.fetch(server, "POST", "/command", {"session": name, "action": "list_tabs", "browser": kind})[0]
            == 200
        )
    with caller.session(name) as session:
        session.navigate(
            site.page(
                "<title>Form</title><input id=note aria-label=Note><button id=go>Go</button><button id=ask onclick=confirm('Sure?')>Ask</button>"
            )
        )
        yield session


def test_the_same_results(session):
    tree = look(session)
    assert tree == 'textbox "Note" @e1\nbutton "Go" @e2\nbutton "Ask" @e3'
    filled = session.fill("@e1", "한글 🙂")
    assert filled == {"element": {"ref": "@e1", "role": "textbox", "name": "Note"}, "value": "한글 🙂", "exact": True}
    jsonschema.validate(filled, protocol_schema()["$defs"]["fill.result"])
    session.click(ref(tree, 'button "Go"'))
    assert clicks(session) == ["go"]
    assert session.evaluate("el => ({text: el.value + '\\ud83d', list: [1.5, null]})", "@e1") == {
        "text": "한글 🙂\ufffd",
        "list": [1.5, None],
    }
    assert session.click("#ask")["dialog"]["message"] == "Sure?"
    assert session.dialog(False)["accepted"] is False


def test_the_same_faults(session):
    for attempt, fault in [
        (lambda: session.click("@e99"), faults.StaleRef),
        (lambda: session.click("button"), faults.ElementAmbiguous),
        (lambda: session.click("#none", timeout_ms=200), faults.ElementMissing),
        (lambda: session.evaluate("null.x"), faults.EvaluationFailed),
        (lambda: session.evaluate(7), faults.InvalidArgs),
        (lambda: session.evaluate("1", timeout_ms=0), faults.InvalidRequest),
        (lambda: session.navigate("chrome://version"), faults.UrlBlocked),
    ]:
        with pytest.raises(fault) as caught:
            attempt()
        assert caught.value.message
    assert clicks(session) == []


def test_the_same_deadline(session):
    session.fill("#note", "kept")
    began = time.monotonic()
    with pytest.raises(faults.OutcomeUnknown, match="deadline of 300 ms") as caught:
        session.evaluate("for(;;);", timeout_ms=300)
    assert 0.3 <= time.monotonic() - began < 2
    assert caught.value.details == {"reason": "deadline", "started": True}
    assert session.evaluate("note.value") == "kept"


def test_the_same_abort(session, site, name, background):
    token = CancelToken()
    running = background(session.evaluate, f"await fetch('/ok?{name}-abort'); for(;;);", cancel=token)
    eventually(lambda: site.asked_for(f"{name}-abort"))
    token.cancel()
    with pytest.raises((faults.OutcomeUnknown, ConnectionError, concurrent.futures.CancelledError)):
        running.result(10)
    assert session.evaluate("'next'", timeout_ms=5000) == "next"
    assert len(site.asked_for(f"{name}-abort")) == 1


def test_a_slow_evaluate_is_counted_once_and_answered(session):
    """The benchmark runs this for 40 s under a deadline of 60."""
    code = "window.count = (window.count ?? 0) + 1; await new Promise((go) => setTimeout(go, 1200)); count"
    assert session.evaluate(code, timeout_ms=60_000) == session.evaluate("count") == 1
