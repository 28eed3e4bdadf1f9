"""`observe` waits for the page to come to rest, and tells what changed."""

import time

import pytest


@pytest.mark.parametrize(
    "reaction",
    [
        "say()",
        "setTimeout(say, 400)",
        "kept(say, 150)",
        "clearTimeout(setTimeout(say, 300)); setTimeout(say, 300)",
        "fetch('/ok?delay=300').then(say)",
        "setTimeout(() => fetch('/ok?delay=100').then(() => setTimeout(say, 100)), 100)",
        "requestAnimationFrame(() => requestAnimationFrame(say))",
        "out.animate({opacity: [0, 1]}, 300).onfinish = say",
    ],
)
def test_observe_waits_until_the_page_is_quiet_and_returns_the_diff(session, show, reaction):
    script = "const kept = setTimeout.bind(window), say = () => out.textContent = 'Saved'; const real = setTimeout"
    show(f'<p>Same</p><p id=out>Idle</p><span onclick="{reaction}">Go</span><script>{script}</script>')
    result = session.click("span", observe=True)
    assert (result["diff"], result["settled"]) == ("- Idle\n+ Saved", True)
    assert session.evaluate("setTimeout === real")


def test_observe_is_bounded_and_does_not_wait_for_what_was_going_on_before(session, show):
    show("""<p id=out></p><span id=calm>Calm</span><span id=busy onclick="setInterval(() => out.textContent = Math.random(), 10)">Busy</span>
        <script>fetch('/never?poll'); (function poll() { setTimeout(poll, 500) })()</script>""")
    began = time.monotonic()
    assert session.click("#calm", observe=True) | {"hit": 0, "x": 0, "y": 0} == {
        "hit": 0,
        "x": 0,
        "y": 0,
        "diff": "(no change)",
        "settled": True,
    }
    assert time.monotonic() - began < 2
    result = session.click("#busy", observe=True, timeout_ms=1000)
    assert (result["settled"], result["diff"][:4]) == (False, "+ 0.")


def test_observe_does_not_wait_for_a_poll_that_sets_its_own_timer_again(session, show):
    show('<button onclick="(function poll() { setTimeout(poll, 150) })()">Poll</button>')
    assert session.click("button", observe=True)["settled"]


def test_observe_across_a_navigation_gives_the_new_page(session, show, site):
    late = site.page("<p id=p>Loading</p><script>setTimeout(() => p.textContent = 'Ready', 300)</script>")
    assert session.navigate(late, observe=True)["diff"] == "Ready"
    show(f"<a href={late}>Go</a><button onclick=alert(1)>Ask</button>")
    assert session.click("button", observe=True)["settled"] is False
    session.dialog(True)
    assert session.click("a", observe=True)["diff"] == "Ready"
