"""One file for each workload.

`compare(run, tool)` runs once for each tool and round. `measure(run)` runs once, and starts what it needs.
A row named "Title / name" goes into a table of that title. A file with `LONG` runs only when it is named.
"""
