"""The share of 100 runs with one seed, clock and HAR that see the same as the recording, also with every core busy."""

import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tabwarden.runtime import Runtime

from tests.harness.repeats import episode, page_on

LONG = True
RUNS = 100


def measure(run):
    url, runs = page_on(run.site), max(1, round(RUNS * run.effort))
    with Runtime() as runtime, tempfile.TemporaryDirectory() as folder:
        har = Path(folder, "episode.har")
        recorded = episode(runtime.session("recorded"), url, har, "record")
        for name, spinners in (("quiet", 0), ("under load", os.cpu_count())):
            with contextlib.ExitStack() as stack:
                for _ in range(spinners):
                    stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: 0"])).kill)
                same = 0
                for number in range(runs):
                    seen = episode(runtime.session(f"run{number}"), url, har, "replay")
                    same += seen == recorded
                    if differing := [pair for pair in zip(recorded, seen, strict=True) if pair[0] != pair[1]]:
                        print(f"run {number}, recorded and seen: {differing[0]}", file=sys.stderr)
            run.record(f"The same observations / {name}, {runs} runs", "tabwarden", 100 * same / runs, unit="%")
