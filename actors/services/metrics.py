"""What a runtime counts. Labels come from fixed sets, so the number of series is bounded."""

from __future__ import annotations

import collections

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from ...protocol.samples import parse_samples

_BUCKETS = (0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 30, 120)


class Metrics:
    """The Prometheus series of one runtime."""

    def __init__(self) -> None:
        # Its own registry: two runtimes, and the host's metrics, stay apart.
        self._registry = CollectorRegistry()

        def counter(name: str, text: str, *labels: str) -> Counter:
            return Counter(f"tabwarden_{name}", text, labels, registry=self._registry)

        def gauge(name: str, text: str, label: str) -> Gauge:
            return Gauge(f"tabwarden_{name}", text, [label], registry=self._registry)

        # Counted in a plain table: a labelled counter costs a tenth of a whole evaluate.
        self.commands: collections.Counter[tuple[str, str]] = collections.Counter()
        self._commands = counter("commands", "Commands answered, by fault code or ok.", "action", "outcome")
        self.evaluate_seconds = Histogram(
            "tabwarden_evaluate_duration_seconds",
            "How long evaluates took, queueing included.",
            buckets=_BUCKETS,
            registry=self._registry,
        )
        self.evaluate_timeouts = counter("evaluate_timeouts", "Evaluates that reached their deadline.")
        self.terminations = counter("terminations", "Scripts that were told to terminate.")
        self.recoveries = counter("recoveries", "Runs of the ladder, by the rung that ended them.", "rung")
        self.fallbacks = counter("evaluate_fallbacks", "Evaluates that fell back to Playwright.", "reason")
        self.busy = counter("busy_refusals", "Commands refused at a limit.", "limit")
        self.restarts = counter("restarts", "Restarts after a failure.", "part")
        self.mailbox_depth = gauge("mailbox_depth", "Messages waiting, summed by kind of actor.", "actor")
        self.actors = gauge("actors", "Live actors.", "actor")

    def exposition(self) -> bytes:
        while self.commands:
            labels, count = self.commands.popitem()
            self._commands.labels(*labels).inc(count)
        return generate_latest(self._registry)

    def samples(self) -> dict[str, float]:
        return parse_samples(self.exposition().decode())
