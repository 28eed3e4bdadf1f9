"""The harness: all the code that the benchmark shares with the tests.

`bench/` may import this package and no other part of `tests/`. It holds no tests, only what they run on: test sites,
processes, transports, fault injectors, and the generators of checked-in files.
"""
