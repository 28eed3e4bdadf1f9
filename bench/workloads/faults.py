"""The fault run: 1,000 seeded faults under load."""

import logging

from tabwarden.runtime import Runtime

from tests.support.havoc import Havoc

LONG = True


def measure(run):
    # Each planted bug is logged.
    logging.getLogger("tabwarden").setLevel(logging.CRITICAL)
    with Runtime() as runtime:
        havoc = Havoc(runtime, run.site, seed=2)
        havoc.run(int(1000 * run.effort))
    figures = {**havoc.faults, "commands": len(havoc.late_ms), "clicks": len(havoc.outcomes), **havoc.violations()}
    for name, count in figures.items():
        run.record(f"Faults / {name}", "tabwarden", count, unit="count")
    run.record("Faults / latest answer after its deadline", "tabwarden", max(havoc.late_ms))
