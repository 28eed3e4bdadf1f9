"""The fault run: 1,000 seeded faults under load."""

import logging

from tests.support.havoc import Havoc, stage

LONG = True


def measure(run):
    # Each planted bug is logged.
    logging.getLogger("tabwarden").setLevel(logging.CRITICAL)
    with stage() as scene:
        havoc = Havoc(scene, run.site, seed=2)
        havoc.run(int(1000 * run.effort))
        done = {"commands": len(havoc.answers), "clicks": len(havoc.outcomes), "files": len(havoc.saved)}
        figures = {**havoc.faults, **done, **havoc.violations()}
    for name, count in figures.items():
        run.record(f"Faults / {name}", "tabwarden", count, unit="count")
    run.record("Faults / latest answer after its deadline", "tabwarden", max(havoc.late_ms))
