"""The benchmark. Run it with `make bench`; docs/performance.md describes it."""
