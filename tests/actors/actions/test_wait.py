"""A wait ends when its condition is true, and not before."""

import pytest
from tabwarden.protocol import faults


@pytest.mark.parametrize(
    ("change", "condition"),
    [
        ("p.id = 'new'", {"selector": "#new"}),
        ("p.hidden = true", {"selector": "#p", "state": "hidden"}),
        ("p.remove()", {"text": "Loading", "state": "detached"}),
        ("p.innerHTML = 'All <b>done</b>'", {"text": "All done"}),
        ("frames[0].document.body.append('Framed')", {"text": "Framed"}),
        ("window.ready = {}", {"expression": "window.ready"}),
        ("history.pushState(0, '', '/next/7')", {"url": "*/next/*"}),
        ("location = '/ok?delay=100'", {"text": "ok", "load": "load"}),
    ],
)
def test_a_wait_ends_when_its_condition_comes_true_and_not_before(session, show, change, condition):
    show("<p id=p>Loading</p><iframe></iframe>")
    with pytest.raises(faults.WaitTimeout):
        session.wait(**condition, timeout_ms=200)
    session.evaluate(f"setTimeout(() => {{ {change} }}, 100)")
    assert session.wait(**condition, timeout_ms=5000)["waitedMs"] >= 30


def test_network_idle_waits_for_a_request_that_is_already_under_way(session, show):
    show("<button onclick=\"fetch('/ok?delay=700').then(() => window.done = true)\">Go</button>")
    session.click("button")
    session.wait(load="networkidle")
    assert session.evaluate("window.done") is True


def test_text_in_a_hidden_frame_is_not_visible(session, show, site):
    show(f"<iframe style=visibility:hidden src={site.page('Paid')}></iframe>")
    session.wait(text="Paid", state="attached")
    with pytest.raises(faults.WaitTimeout):
        session.wait(text="Paid", timeout_ms=400)
