"""The fault run: 1,000 seeded faults under load."""

import gc

from tests.harness.fault_run import FaultRun, stage

LONG = True
LATE_MS = 50


def measure(run):
    with stage() as scene:
        # As the daemon does. This process also has the benchmark's libraries, which take 100 ms to walk.
        gc.freeze()
        faults_run = FaultRun(scene, run.site, seed=2)
        faults_run.run(int(1000 * run.effort))
        done = {"commands": len(faults_run.answers), "clicks": len(faults_run.outcomes), "files": len(faults_run.saved)}
        # Counted here, because the saved files go with the stage.
        violations = faults_run.violations()
        figures = {**faults_run.faults, **done, **violations}
    for name, count in figures.items():
        run.record(f"Faults / {name}", "tabwarden", count, unit="count")
    run.record("Faults / latest answer after its deadline", "tabwarden", max(faults_run.late_ms))
    if any(violations.values()) or max(faults_run.late_ms) > LATE_MS:
        raise AssertionError(
            f"The fault run broke the promise: {figures}, {max(faults_run.late_ms):.0f} ms late",
            faults_run.bystander_faults,
            faults_run.bugs,
        )
