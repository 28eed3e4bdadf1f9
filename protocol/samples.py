"""A parser of Prometheus' text format."""


def parse_samples(exposition: str) -> dict[str, float]:
    """Return each series' value by its name, labels included."""
    lines = (line.rpartition(" ") for line in exposition.splitlines() if line[0] != "#")
    return {name: float(value) for name, _, value in lines if "_created" not in name}
