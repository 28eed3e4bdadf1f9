"""Several actions as one command."""

import pytest
from tabwarden.protocol import faults

from ...harness.pages import clicks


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
