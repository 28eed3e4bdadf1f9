import pytest
from tabwarden.protocol import faults

from ...harness import internals
from ...harness.pages import look
from ...harness.processes import eventually

GUARDED = "<title>Draft</title><button>Edit</button><script>onbeforeunload = (e) => e.preventDefault()</script>"


@pytest.mark.parametrize("handler", ["answer = confirm('Sure?')", "setTimeout(() => answer = confirm('Sure?'))"])
def test_a_click_that_opens_a_dialog_returns_and_names_it(rt, link, name, site, handler):
    session = rt.session(name, browser=link)
    tab = session.navigate(site.page(f'<button onclick="{handler}">Go</button>'))["tabId"]
    for accept in (True, False):
        result = session.click("button")
        assert (result["hit"]["name"], result["dialog"]) == (
            "Go",
            {"tabId": tab, "type": "confirm", "message": "Sure?"},
        )
        session.dialog(accept)
        assert session.evaluate("answer") is accept


def test_an_alert_during_load_is_named_by_navigate(session, show):
    assert show("<script>alert('Welcome')</script>After")["dialog"]["message"] == "Welcome"
    session.dialog(True)
    assert look(session) == "After"


def test_page_actions_fail_at_once_behind_a_dialog_but_navigate_and_close_tab_work(rt, session, show):
    body = "<button onclick='alert(1); alert(2)'>Go</button>"
    tab = show(body)["tabId"]
    session.click("button")
    for action, args in [
        ("snapshot", {}),
        ("evaluate", {"code": "1"}),
        ("click", {"selector": "button"}),
        ("wait", {"text": "Go"}),
    ]:
        with pytest.raises(faults.DialogOpen) as caught:
            session.call(action, args)
        assert caught.value.details["dialog"]["message"] == "1"
    assert session.dialog(True)["dialog"]["message"] == "2"
    assert "dialog" not in show(body)
    session.click("button")
    assert session.close_tab()["closed"]
    assert tab not in internals.open_tabs(rt)


def test_a_dialog_that_opens_under_a_wait_ends_it(session, show):
    show("<script>setTimeout(() => alert('Late'), 300)</script>")
    with pytest.raises(faults.DialogOpen):
        session.wait(text="Never")


def test_a_dialog_that_someone_else_answers_is_no_longer_reported(rt, name, site, outside):
    session = rt.session(name, browser="endpoint")
    tab = session.navigate(site.page("<button onclick='answer = confirm()'>Go</button>"))["tabId"]
    person = outside.attach(tab)
    outside.call("Page.enable", person)
    assert session.click("button")["dialog"]
    outside.call("Page.handleJavaScriptDialog", person, accept=True)
    eventually(lambda: not session.dialog_status()["open"])
    with pytest.raises(faults.NoDialog):
        session.dialog(False)
    assert session.evaluate("answer") is True


@pytest.mark.parametrize("accept", [True, False])
def test_beforeunload_is_a_dialog_for_navigate(session, show, accept):
    show(GUARDED)
    session.click("button")
    assert show("<title>Next</title>")["dialog"]["type"] == "beforeunload"
    session.dialog(accept)
    assert session.snapshot(timeout_ms=5000)["title"] == ("Next" if accept else "Draft")


def test_beforeunload_is_a_dialog_for_close_tab(rt, session, show):
    first = session.navigate("about:blank")["tabId"]
    session.navigate("about:blank", new_tab=True)
    tab = show(GUARDED)["tabId"]
    session.click("button")
    for accept in (False, True):
        result = session.close_tab()
        assert (result["closed"], result["dialog"]["type"], result["currentTab"]) == (False, "beforeunload", tab)
        session.dialog(accept)
        assert (tab in internals.open_tabs(rt)) is not accept
    assert rt.sessions()[0]["currentTab"] == first


def test_close_session_closes_its_tabs_whatever_they_ask(rt, session, show):
    tab = show(GUARDED)["tabId"]
    session.click("button")
    assert session.close()["closedTabs"] == [tab]
    assert tab not in internals.open_tabs(rt)
