"""Many session life cycles of mixed commands, each checked against its page."""

import contextlib
import random
import tempfile
import threading
import time

import psutil
from tabwarden.protocol import faults
from tabwarden.runtime import CancelToken, Runtime, Secret
from tabwarden.runtime.recordings.plan import read_recording

from . import internals
from .pages import look, ref
from .processes import eventually
from .view_operator import view_socket

COMMANDS_PER_LIFE = 40
SECRET = "c0rrect-h0rse"
PAGE = """<input id=note aria-label=Note><button onclick="count++">Count</button><button id=ask onclick="confirm(1)">Ask</button>
<button id=pop onclick="window.open('/ok')">Pop</button><script>var count = 0</script>"""


@contextlib.contextmanager
def running(url):
    """A runtime with both managed browsers, a profile that keeps sessions, and a secret for the page."""
    secrets = {"pin": Secret(SECRET, [url.rpartition("/")[0]])}
    with (
        tempfile.TemporaryDirectory() as profile,
        Runtime(browsers={"chrome": "managed", "shell": "shell"}, profile=profile, secrets=secrets) as runtime,
    ):
        yield runtime


def _type_secret(session, url):
    session.navigate(url)
    session.fill("#note", secret="pin")
    assert 'textbox "Note" @e' in (tree := look(session))
    assert SECRET not in tree


def _get_help(session, url):
    tab = session.navigate(url)["tabId"]
    session.focus("#note")
    with view_socket(session.ask_human("Help", timeout_ms=200)["url"], session.name) as ask:
        ask("take", session.name)
        ask("text", session.name, tab=tab, text="by hand")
        ask("hand_back", session.name)
    assert session.ask_human("Help")["done"]
    assert session.evaluate("note.value") == "by hand"


def life(runtime, url, seed):
    """One session from its first command to its close. Returns how many commands it sent.

    One in four is isolated on the shell. Of each 25, one is recorded, one types a secret, and one gets a person's help.
    """
    options = {"browser": "shell", "isolated": True} if seed % 4 == 3 else {}
    with tempfile.TemporaryDirectory() as folder:
        session = runtime.session(f"soak{seed}", **options, **({"record": folder} if seed % 25 == 0 else {}))
        if beginning := {1: _type_secret, 2: _get_help}.get(seed % 25):
            beginning(session, url)
        sent = _mixed_commands(session, url, random.Random(seed))
        assert seed % 25 or len(read_recording(folder).steps) >= sent - 5
    return sent


def _has_lost_tabs(session):
    with contextlib.suppress(faults.OutcomeUnknown, faults.BrowserOffline):
        return session.list_tabs().get("lost")


def restart(runtime, url):
    """Kill the shell under a session that has logged in. Its page and its login must come back."""
    with runtime.session("soak-restarted", browser="shell", isolated=True) as session:
        session.navigate(url)
        session.evaluate("document.cookie = 'login=kept'")
        time.sleep(1.5)
        internals.browser_process(runtime, "shell").kill()
        eventually(lambda: _has_lost_tabs(session))
        session.restore()
        assert session.evaluate("[location.href, document.cookie]") == [url, "login=kept"]


def _mixed_commands(session, url, dice):
    sent = 1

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
