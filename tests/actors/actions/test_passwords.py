"""A password that was typed is masked in later results."""

from ...harness.pages import look


def test_a_password_that_is_sent_as_keys_is_masked(session, show):
    show("<input id=p type=password onchange='location.hash = `pw=` + value'>")
    assert "hunter2" not in str(session.send_keys("h u n t e r 2 Tab", selector="#p")) + str(session.list_tabs())
    assert session.evaluate("location.hash") == "#pw=hunter2"


def test_a_password_is_masked_in_a_header_and_in_a_field_that_replaces_its_own(session, show):
    show("<p id=w><input id=p type=password></p>")
    session.network("start")
    session.fill("#p", "hunter2secret")
    session.evaluate("await fetch('/ok', {headers: {'X-Pw': p.value}}); w.innerHTML = `<input value=${p.value}>`; 0")
    request = session.network(filter="/ok")["requests"][-1]
    detail = str(session.network("detail", request_id=request["requestId"]))
    assert "x-pw" in detail.lower()
    assert "hunter2secret" not in detail + look(session)
