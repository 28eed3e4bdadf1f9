"""The fault run: 1,000 seeded faults under load."""

from tests.harness.fault_run import Havoc, stage

LONG = True
LATE_MS = 50


def measure(run):
    with stage() as scene:
        havoc = Havoc(scene, run.site, seed=2)
        havoc.run(int(1000 * run.effort))
        done = {"commands": len(havoc.answers), "clicks": len(havoc.outcomes), "files": len(havoc.saved)}
        figures = {**havoc.faults, **done, **havoc.violations()}
    for name, count in figures.items():
        run.record(f"Faults / {name}", "tabwarden", count, unit="count")
    run.record("Faults / latest answer after its deadline", "tabwarden", max(havoc.late_ms))
    if any(havoc.violations().values()) or max(havoc.late_ms) > LATE_MS:
        raise AssertionError(
            f"The fault run broke the promise: {figures}, {max(havoc.late_ms):.0f} ms late",
            havoc.bystander_faults,
            havoc.bugs,
        )
