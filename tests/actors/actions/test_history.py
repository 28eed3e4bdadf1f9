"""Going back and forward, and reloading."""

import pytest
from tabwarden.protocol import faults

from ...harness.pages import clicks


def test_history_lists_goes_back_and_forward_and_reloads(session, show):
    show("<title>One</title>")
    with pytest.raises(faults.HistoryMissing):
        session.history("back")
    two = show("<title>Two</title>")["url"]
    session.evaluate("history.pushState(0, '', '#spa'); window.kept = true")
    assert [(each["title"], each["current"]) for each in session.history()["entries"]] == [
        ("One", False),
        ("Two", False),
        ("Two", True),
    ]
    assert (session.history("back")["url"], session.evaluate("window.kept")) == (two, True)
    assert [session.history(cmd)["title"] for cmd in ("back", "forward")] == ["One", "Two"]
    session.evaluate("window.kept = true")
    assert (session.history("reload")["status"], session.evaluate("window.kept")) == (200, None)


def test_reload_replaces_an_unresponsive_renderer_and_keeps_the_tab(session, show):
    show("<title>Before</title>")
    page = show("<title>Here</title>")
    with pytest.raises(faults.OutcomeUnknown):
        session.evaluate("for(;;) alert(1)", timeout_ms=200)
    assert session.history("reload") == page
    assert "tabwarden" not in str(session.history()["entries"])


def test_beforeunload_is_a_dialog_for_reload(session, show):
    show("<button>Edit</button><script>onbeforeunload = (e) => e.preventDefault()</script>")
    session.click("button")
    assert session.history("reload")["dialog"]["type"] == "beforeunload"
    session.dialog(False)
    assert len(clicks(session)) == 1
