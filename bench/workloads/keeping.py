"""What keeping logins and tabs for a restart adds to the whole task."""

import contextlib
import itertools
import statistics
import tempfile
import time
from pathlib import Path

from ..pages import FORM
from ..tools.ours import Embedded
from .basics import task, task_done

# Each page changes a cookie and localStorage, so that there is always something to write.
CHANGES = "<script>document.cookie = 'visit=' + Math.random(); localStorage.visit = Math.random()</script>"
TURN_S = 1.5


def measure(run):
    urls = itertools.cycle([run.site.raw(FORM + CHANGES) for _ in range(2)])
    for jar, isolated in (("shared cookies", False), ("isolated", True)):
        with contextlib.ExitStack() as stack:
            profile = stack.enter_context(tempfile.TemporaryDirectory())
            tools = {"temporary profile": Embedded(stack), "profile": Embedded(stack, profile=profile)}
            samples = {name: [] for name in tools}
            for tool in tools.values():
                tool.call("configure", isolated=isolated)
                task(tool, next(urls))
            for turn in range(max(2, round(8 * run.effort))):
                for name in list(tools)[:: -1 if turn % 2 else 1]:
                    until = time.monotonic() + TURN_S
                    while time.monotonic() < until:
                        began = time.perf_counter()
                        assert task_done(task(tools[name], next(urls)))
                        samples[name].append((time.perf_counter() - began) * 1000)
            written = "".join(path.read_text() for path in Path(profile).glob("tabwarden-kept/*.logins.json"))
            assert written.count("visit") == 2, "the cookie and the item were not kept"
        for name, times in samples.items():
            run.record(f"Keeping state / whole task, {jar}", name, *times)
        # By the mean: writing falls into a few of the tasks, which a median would leave out.
        without, kept = map(statistics.mean, samples.values())
        run.record(f"Keeping state / added, {jar} (target: under 5)", "profile", 100 * (kept / without - 1), unit="%")
