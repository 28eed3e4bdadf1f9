"""The fault run: 1,000 seeded faults under load, half of them on the headless shell."""

import gc

from tests.harness.fault_run import FaultRun, stage

LONG = True
LATE_MS = 50


def _run_on(run, spec, seed):
    with stage(run.site, spec) as scene:
        # As the daemon does. This process also has the benchmark's libraries, which take 100 ms to walk.
        gc.freeze()
        faults_run = FaultRun(scene, run.site, seed)
        faults_run.run(int(500 * run.effort))
        # Counted here, because the files go with the stage.
        violations = faults_run.violations()
        done = {
            "commands": len(faults_run.answers),
            "clicks": len(faults_run.outcomes),
            "recorded clicks": len(faults_run.recorded_clicks()),
            "files": len(faults_run.saved),
            "secrets typed": faults_run.secrets_typed,
            "restores": faults_run.restored,
        }
    for name, count in {**faults_run.faults, **done, **violations}.items():
        run.record(f"Faults / {name}", spec, count, unit="count")
    run.record("Faults / latest answer after its deadline", spec, late_ms := max(faults_run.late_ms))
    if any(violations.values()) or late_ms > LATE_MS:
        return (
            spec,
            violations,
            f"{late_ms:.0f} ms late",
            faults_run.bystander_faults,
            faults_run.bugs,
            faults_run.exits,
        )
    return None


def measure(run):
    if broken := list(filter(None, [_run_on(run, "managed", seed=2), _run_on(run, "shell", seed=3)])):
        raise AssertionError("The fault run broke the promise", broken)
