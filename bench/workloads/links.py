"""The same actions on each kind of browser, over the daemon's WebSocket."""

import contextlib
import itertools
import tempfile
import time
from pathlib import Path

from tabwarden.protocol.faults import OutcomeUnknown

from tests.harness.kinds import every_kind
from tests.harness.processes import OutsideChrome

from ..pages import FORM
from ..tools.ours import WebSocket, start_daemon


def _rows(run, tool, name):
    urls = itertools.cycle([run.site.raw(FORM) for _ in range(2)])
    run.time("Links / navigate", name, lambda: tool.open(next(urls)), warm=3)
    run.time("Links / snapshot", name, tool.snapshot, check=lambda tree: "Count" in tree)
    button = tool.ref(tool.snapshot(), "button", "Count")
    run.time("Links / evaluate", name, lambda: tool.evaluate("6 * 7"), check=lambda text: text == "42")
    clicks = run.time("Links / click by ref", name, lambda: tool.click(button))
    assert tool.evaluate("count") == str(clicks)
    began = time.perf_counter()
    with contextlib.suppress(OutcomeUnknown):
        tool.hang(300)
    run.record("Links / a hang's answer after its deadline", name, (time.perf_counter() - began) * 1000 - 300)
    tool.call("close_session")


def measure(run):
    with contextlib.ExitStack() as stack:
        outside = stack.enter_context(OutsideChrome())
        near = start_daemon(stack, "--browser", "pipe=managed", "--browser", f"endpoint={outside.url}")
        far = stack.enter_context(every_kind(Path(stack.enter_context(tempfile.TemporaryDirectory()))))
        for kind, daemon in {"pipe": near, "endpoint": near, "extension": far, "node": far, "firefox": far}.items():
            _rows(run, WebSocket(stack, daemon, kind, kind), f"tabwarden {kind}")
