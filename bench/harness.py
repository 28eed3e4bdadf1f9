"""Timing, and the record of one run."""

import importlib
import pkgutil
import statistics
import sys
import time
from collections import defaultdict


def modules(package):
    """Each file of a package. A new tool or workload needs no registering."""
    names = sorted(module.name for module in pkgutil.iter_modules(package.__path__))
    return [importlib.import_module(f"{package.__name__}.{name}") for name in names]


def percentile(samples, fraction):
    return sorted(samples)[min(len(samples) - 1, int(len(samples) * fraction))]


def summarise(samples):
    spread = percentile(samples, 0.75) - percentile(samples, 0.25)
    figures = {"median": statistics.median(samples), "spread": spread, "n": len(samples)}
    return figures | ({"p99": percentile(samples, 0.99)} if len(samples) >= 100 else {})


class Run:
    def __init__(self, site, effort):
        self.site = site
        self.effort = effort
        # By row, and then by tool.
        self.samples = defaultdict(lambda: defaultdict(list))
        self.failures = defaultdict(dict)
        self.units = {}

    def record(self, row, tool, *values, unit="ms"):
        self.samples[row][tool] += values
        self.units[row] = unit
        print(f"  {tool:28} {row:58} {statistics.median(values):10.2f} {unit}", file=sys.stderr, flush=True)

    def fail(self, row, tool, why):
        self.failures[row][tool] = why
        self.units.setdefault(row, "ms")
        print(f"  {tool:28} {row:58} {why}", file=sys.stderr, flush=True)

    def time(self, row, tool, work, *, before=None, check=None, seconds=0.6, least=3, warm=1):
        """`check` gets each result, and must find that the work was done. Only `work` is timed."""
        samples, count = [], 0
        until = None
        while len(samples) < least or time.monotonic() < until:
            if before:
                before()
            began = time.perf_counter()
            result = work()
            elapsed = (time.perf_counter() - began) * 1000
            assert check is None or check(result), f"{tool} did not do the work of {row!r}: {str(result)[:300]}"
            if (count := count + 1) > warm:
                samples.append(elapsed)
                until = until or time.monotonic() + seconds * self.effort
        self.record(row, tool, *samples)
        return count

    def results(self):
        return {
            row: {
                "unit": unit,
                "tools": {tool: summarise(values) for tool, values in self.samples.get(row, {}).items()},
                "failures": self.failures.get(row, {}),
            }
            for row, unit in self.units.items()
        }
