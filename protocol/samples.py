"""Prometheus' text format, as a dict."""


def parse_samples(exposition: str) -> dict[str, float]:
    """Each series under the name that it has there, labels included."""
    lines = (line.rpartition(" ") for line in exposition.splitlines() if line[0] != "#")
    return {name: float(value) for name, _, value in lines if "_created" not in name}
