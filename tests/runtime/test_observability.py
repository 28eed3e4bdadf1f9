import logging

import pytest
from prometheus_client.parser import text_string_to_metric_families
from tabwarden.protocol import faults

from ..harness.hangs import HANGS, hang_until_deadline
from ..harness.processes import eventually
from ..harness.transports import fetch


def test_metrics_count_evaluates_timeouts_terminations_and_rungs(rt, session, show):
    show("")
    before = rt.metrics()
    for kind in ("never settles", "dialog", "loop"):
        hang_until_deadline(session, HANGS[kind].code)
        session.evaluate("1")
    grown = {name: value - before.get(name, 0) for name, value in rt.metrics().items()}
    assert grown["tabwarden_evaluate_duration_seconds_count"] == 6
    assert grown["tabwarden_evaluate_duration_seconds_sum"] >= 0.75
    assert grown["tabwarden_evaluate_timeouts_total"] == grown['tabwarden_restarts_total{part="evaluate_actor"}'] == 3
    assert grown['tabwarden_commands_total{action="evaluate",outcome="outcome_unknown"}'] == 3
    assert grown["tabwarden_terminations_total"] >= 1
    assert [grown[f'tabwarden_recoveries_total{{rung="{rung}"}}'] for rung in ("probe", "dialog", "terminate")] == [
        1
    ] * 3


def test_metrics_show_mailbox_depths_and_busy_refusals(rt, session, show, background):
    show("")
    series = 'tabwarden_busy_refusals_total{limit="commands_per_session"}'
    before = rt.metrics().get(series, 0)
    for _ in range(34):
        background(session.evaluate, "new Promise(() => {})")
    eventually(lambda: rt.metrics().get(series) == before + 2)
    assert rt.metrics()['tabwarden_mailbox_depth{actor="session"}'] == 31


def test_the_daemon_serves_its_metrics_to_prometheus(daemon, http):
    http.session("a").list_tabs()
    status, text = fetch(daemon, "GET", "/metrics")
    families = {family.name: family for family in text_string_to_metric_families(text)}
    assert status == 200
    assert {sample.labels["actor"]: sample.value for sample in families["tabwarden_actors"].samples}["session"] == 1


def test_the_log_has_session_id_and_duration_but_no_page_content(session, site, caplog):
    caplog.set_level(logging.DEBUG)
    session.navigate(site.page("<title>hunter2</title><input type=password>", suffix="-hunter2"))
    session.fill("input", "hunter2")
    session.snapshot()
    hang_until_deadline(session, "alert('hunter2')")
    with pytest.raises(faults.EvaluationFailed):
        session.evaluate("throw new Error('hunter2')")
    # A command is logged after its caller has been answered.
    eventually(lambda: "evaluation_failed" in caplog.text)
    records = [record for record in caplog.records if record.name == "tabwarden.commands"]
    assert [(record.session, record.action, record.outcome) for record in records[-2:]] == [
        (session.name, "evaluate", "outcome_unknown"),
        (session.name, "evaluate", "evaluation_failed"),
    ]
    assert records[-2].duration_ms >= 250
    assert len({record.command_id for record in records}) == 5
    assert "hunter2" not in caplog.text
