"""Frames, history, waits, observing and batches."""

import time

import pytest
from tabwarden.protocol import faults

from ...harness.pages import clicks, look


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_selected_frame_is_where_selectors_snapshots_and_scripts_work(session, show, site, host):
    inner = site.page("<button id=inner>In</button><script>var where = 'frame'</script>", host=host, suffix="-inner")
    show(f"<button id=outer>Out</button><iframe id=f name=pay src={inner}></iframe><script>var where = 'main'</script>")
    main, child = session.frame("list")["frames"]
    assert (main["selected"], child["parentId"], child["name"], child["url"]) == (True, main["frameId"], "pay", inner)
    for naming in ({"selector": "#f"}, {"name": "pay"}, {"url": "*-inner"}, {"frame_id": child["frameId"]}):
        assert session.frame(**naming)["frameId"] == child["frameId"]
        assert session.evaluate("where") == "frame"
        session.frame("main")
    session.frame(name="pay")
    session.click("button")
    assert (look(session).split(" @")[0], clicks(session)) == ('button "In"', ["inner"])
    session.frame("main")
    assert (session.evaluate("where"), clicks(session)) == ("main", [])
    with pytest.raises(faults.FrameMissing):
        session.frame(name="none", timeout_ms=200)
    session.evaluate("setTimeout(() => f.remove(), 300)")
    session.frame(name="pay")
    with pytest.raises(faults.FrameMissing):
        session.wait(text="Never")
    with pytest.raises(faults.FrameMissing):
        session.click("button")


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


def steps(*pairs):
    return [{"action": action, "args": args} for action, args in pairs]


def test_a_batch_runs_in_order_and_stops_at_the_first_fault(session, site):
    url = site.page('<input id=i><button id=b onclick="i.value += confirm()">B</button>')
    done = session.batch(
        steps(
            ("navigate", {"url": url}),
            ("fill", {"selector": "#i", "value": "a"}),
            ("click", {"selector": "#b"}),
            ("dialog", {"accept": True}),
            ("evaluate", {"code": "i.value"}),
        )
    )
    assert done["results"][-1]["value"] == "atrue"
    with pytest.raises(faults.EvaluationFailed) as caught:
        session.batch(
            steps(
                ("evaluate", {"code": "1"}),
                ("evaluate", {"code": "throw 1"}),
                ("fill", {"selector": "#i", "value": "never"}),
            )
        )
    assert caught.value.details == {"step": 1, "results": [{"value": 1, "engine": done["results"][-1]["engine"]}]}
    assert session.evaluate("i.value") == "atrue"


def test_a_batch_has_one_budget_and_reports_the_steps_done(session, show):
    show("")
    with pytest.raises(faults.OutcomeUnknown) as caught:
        session.batch(steps(*[("evaluate", {"code": "new Promise((go) => setTimeout(go, 400))"})] * 3), timeout_ms=700)
    assert (caught.value.details["step"], len(caught.value.details["results"])) == (1, 1)


def test_a_batch_is_checked_whole_before_its_first_step(session, show):
    show("<button id=b>B</button>")
    first = ("click", {"selector": "#b"})
    for bad, field in [
        (steps(first, ("fill", {"selector": "#b"})), "args.steps[1].args.value"),
        (steps(first, ("batch", {})), "args.steps[1].action"),
        (steps(first, ("close_session", {})), "args.steps[1].action"),
        (steps(*[first] * 65), "args.steps"),
    ]:
        with pytest.raises(faults.InvalidArgs) as caught:
            session.batch(bad)
        assert caught.value.details["field"] == field
    assert clicks(session) == []
