"""Many session life cycles of mixed commands, each checked against its page."""

import contextlib
import random
import threading

import psutil
from tabwarden.protocol import faults
from tabwarden.runtime import CancelToken

from . import internals
from .pages import look, ref

COMMANDS_PER_LIFE = 40
PAGE = """<input id=note aria-label=Note><button onclick="count++">Count</button><button id=ask onclick="confirm(1)">Ask</button>
<button id=pop onclick="window.open('/ok')">Pop</button><script>var count = 0</script>"""


def life(runtime, url, seed):
    """One session from its first command to its close. Returns how many commands it sent."""
    dice, session, sent = random.Random(seed), runtime.session(f"soak{seed}"), 1

    def load():
        session.navigate(url)
        return ref(look(session), 'button "Count"'), 0

    def hang():
        with contextlib.suppress(faults.OutcomeUnknown):
            session.evaluate("for(;;);", timeout_ms=30)
            raise AssertionError("it did not hang")

    def abort():
        cancel = CancelToken()
        threading.Timer(0.01, cancel.cancel).start()
        with contextlib.suppress(faults.OutcomeUnknown):
            session.evaluate("new Promise(() => {})", cancel=cancel)
            raise AssertionError("it was not aborted")

    (button, count), sent = load(), sent + 2
    while sent < COMMANDS_PER_LIFE:
        roll, sent = dice.random(), sent + 1
        if roll < 0.002:
            hang()
        elif roll < 0.004:
            abort()
        elif roll < 0.008:
            assert session.click("#ask")["dialog"]
            session.dialog(True)
            sent += 1
        elif roll < 0.010:
            assert session.click("#pop")["popups"]
        elif roll < 0.014:
            (button, count), sent = load(), sent + 1
        elif roll < 0.02:
            assert session.send_keys("Control+A Backspace", selector="#note")["value"] == ""
        elif roll < 0.10:
            session.click(button)
            count += 1
        elif roll < 0.16:
            assert session.fill("#note", f"text {sent}")["value"] == f"text {sent}"
        elif roll < 0.22:
            assert button in look(session)
        elif roll < 0.35:
            assert session.get(selector=button)["value"] == "Count"
        else:
            assert session.evaluate("count") == count
    assert session.close()["closedTabs"]
    return sent


def chatty(runtime, url):
    """A session whose tab Playwright has too."""
    session = runtime.session("chatty")
    session.navigate(url)
    session.send_keys("a")
    return session


def chatter(session, turns):
    """The page fetches and logs as fast as it can, and never navigates."""
    turn = "fetch('/ok?' + n).then((reply) => reply.text()).then((text) => console.log({n, text}))"
    for _ in range(turns // 250):
        session.evaluate(f"for (let n = 0; n < 250; n++) await {turn}", timeout_ms=120_000)
    assert session.console()["messages"][-1]["text"] == "{n: 249, text: ok}"


def holdings(runtime):
    """What must return to its baseline."""
    exposition = internals.on_hub(runtime, lambda: runtime.backend.dispatcher.metrics().exposition()).decode()
    return internals.holdings(runtime) | {
        "threads": sum("process_request" not in thread.name for thread in threading.enumerate()),
        "tabs": len(internals.open_tabs(runtime)),
        "series of sessions": exposition.count("soak"),
    }


def megabytes(runtime):
    """Resident memory of this process and of Playwright's driver."""
    processes = psutil.Process(), psutil.Process(internals.playwright_driver(runtime).pid)
    return [process.memory_info().rss / 1e6 for process in processes]
