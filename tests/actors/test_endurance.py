"""Short forms of the benchmark's soak and fault run."""

import gc

from ..harness import internals, soak
from ..harness.fault_run import FaultRun, stage
from ..harness.processes import eventually


def test_session_life_cycles_leave_nothing(site):
    with soak.running(url := site.raw(soak.PAGE)) as runtime:
        soak.restart(runtime, url)
        # These start what a runtime keeps once it has it: Playwright for each browser, and the live view's server.
        for browser in ("chrome", "shell"):
            with runtime.session("warm", browser=browser) as warm:
                warm.navigate(url)
                warm.send_keys("a")
        for seed in range(100, 104):
            soak.life(runtime, url, seed)
        before = internals.settled(lambda: soak.holdings(runtime))
        for seed in range(20):
            soak.life(runtime, url, seed)
        eventually(lambda: soak.holdings(runtime) == before)


def test_a_page_that_fetches_and_logs_without_end_fills_nothing(own_runtime, site):
    session, counts = soak.chatty(own_runtime(), site.raw(soak.PAGE)), []
    for turns in (250, 500):
        soak.chatter(session, turns)
        site.requests.clear()
        gc.collect()
        counts.append(len(gc.get_objects()))
    assert counts[1] - counts[0] < 250


def test_answers_stay_true_under_faults(site):
    with stage(site) as scene:
        faults_run = FaultRun(scene, site, seed=1)
        faults_run.run(60)
        assert not any(faults_run.violations().values()), (
            faults_run.violations(),
            faults_run.bystander_faults,
            faults_run.bugs,
        )
        assert faults_run.recorded_clicks()
    assert max(faults_run.late_ms) < 200
    assert any(outcome == "done" for mark, outcome in faults_run.outcomes.items() if "victim" in mark)
