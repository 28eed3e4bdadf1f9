"""Sessions at work while seeded faults strike, checked against what the pages themselves told the server."""

import collections
import concurrent.futures
import contextlib
import itertools
import logging
import random
import tempfile
import threading
import time
import types
from pathlib import Path

from tabwarden.protocol import faults
from tabwarden.runtime import CancelToken, Client, Runtime, Secret
from tabwarden.runtime.recordings.plan import read_recording
from tabwarden.runtime.server.guard import Guard
from tabwarden.runtime.server.http import Server
from tabwarden.runtime.server.pairing import Pairing
from tabwarden.runtime.server.routes import Routes

from . import internals
from .fault_injectors import WIDE, FaultInjectors
from .kinds import Cable
from .neighbour import Neighbour
from .processes import OutsideChrome

DEADLINE_MS = 400
SECRET = "c0rrect-h0rse"
# Each button reports its own click, and does so before its handler returns.
PAGE = """<input id=note><button id=b onclick="const x = new XMLHttpRequest(); x.open('GET', '/ok?click=' + b.name, false); x.send()">B</button>"""


@contextlib.contextmanager
def stage(site, spec="managed"):
    """A runtime with a browser of its own, one behind a cable, a server behind another, and a link as its artifact folder.

    It has a profile, so that sessions are kept for a restart, and a secret for the site.
    """
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "kept").mkdir()
        (folder / "artifacts").symlink_to("kept")
        chrome = stack.enter_context(OutsideChrome())
        to_browser = stack.enter_context(contextlib.closing(Cable(chrome.port)))
        browsers = {"chrome": spec, "far": chrome.url.replace(str(chrome.port), str(to_browser.port), 1)}
        folders = {"artifacts": folder / "artifacts", "profile": folder / "profile"}
        runtime = stack.enter_context(
            Runtime(browsers=browsers, secrets={"pin": Secret(SECRET, [site.url("")])}, **folders)
        )
        dispatcher, guard = runtime.backend.dispatcher, Guard("t" * 16)
        routes = Routes(dispatcher, guard, Pairing(dispatcher, guard, as_chrome=False), print)
        server = internals.on_hub(runtime, lambda: Server(0, routes))
        stack.callback(internals.on_hub, runtime, server.finish)
        to_client = stack.enter_context(contextlib.closing(Cable(server.server_port)))
        client = stack.enter_context(Client(f"http://127.0.0.1:{to_client.port}", guard.token))
        yield types.SimpleNamespace(
            runtime=runtime,
            client=client,
            to_browser=to_browser,
            to_client=to_client,
            folder=folder,
            cancels={},
            port=server.server_port,
            token=guard.token,
        )


class FaultRun:
    """Faults aim at `victim`, which is a client's, and at the link of `remote`. `bystander` is left alone. The victim is recorded."""

    def __init__(self, stage, site, seed):
        self.stage, self.site, self.dice = stage, site, random.Random(seed)
        self.sessions = {
            "victim": stage.client.session("victim", browser="chrome", record=str(stage.folder / "recording")),
            "remote": stage.runtime.session("remote", browser="far"),
            "bystander": stage.runtime.session("bystander", browser="chrome"),
        }
        # Another site has other renderers.
        self._urls = {
            name: site.raw(PAGE, host="localhost" if name == "bystander" else "127.0.0.1") for name in self.sessions
        }
        self.done = threading.Event()
        self.faults = collections.Counter()
        # The records are plain text, which the garbage collector skips. It would stop the runtime to walk them.
        self.outcomes = {}
        self.clicks = []
        self.saved = {}
        self.answers = []
        self.late_ms = []
        self.bystander_faults = []
        self.bugs = []
        self.exits = []
        self.secrets_typed = self.secrets_shown = self.restored = 0
        # Odd from a fault that reaches every session until the bystander has a page again.
        self.epoch = 0
        self._count_answers(stage.runtime.backend.dispatcher)

    def _count_answers(self, dispatcher):
        """At the dispatcher, because a client that has been dropped cannot count its own."""
        submit = dispatcher.submit

        def counted(request, budget, on_answer):
            index = len(self.answers)
            self.answers.append(0)

            def note(command, reply):
                self.answers[index] += 1
                on_answer(command, reply)

            submit(request, budget, note)

        dispatcher.submit = counted

    def _send(self, name, action, timeout_ms, **args):
        began = time.monotonic()
        cancel = self.stage.cancels[name] = CancelToken()
        try:
            return self.sessions[name].call(action, args, timeout_ms=timeout_ms, cancel=cancel)
        except faults.Fault as fault:
            return fault
        finally:
            self.late_ms.append((time.monotonic() - began) * 1000 - timeout_ms)

    def _step(self, name, serial):
        mark, timeout_ms = f"{name}-{serial}", 20_000 if name == "bystander" else DEADLINE_MS
        if isinstance(outcome := self._send(name, "evaluate", timeout_ms, code=f"b.name = '{mark}'"), faults.Fault):
            return outcome
        outcome = self._send(name, "click", timeout_ms, selector="#b")
        failed = isinstance(outcome, faults.Fault)
        self.outcomes[mark] = (
            "done" if not failed else "unsent" if outcome.details.get("started") is False else "failed"
        )
        if name == "victim" and serial % 16 == 1:
            self._type_secret(name)
        elif name == "victim" and serial % 4 == 0:
            self._send(name, "send_keys", timeout_ms, keys="a", selector="#note")
        elif name == "victim" and serial % 4 == 2:
            # The name is new each time, because a download that is cut short may be reported later.
            saved = self._send(name, "download", timeout_ms, url=self.site.raw(mark, suffix=f"/{mark}.html"))
            if not isinstance(saved, faults.Fault):
                self.saved[mark] = str(Path(saved["path"]).relative_to(self.stage.folder / "artifacts"))
        return outcome

    def _type_secret(self, name):
        """A document in which script has run takes no secret, and one that has a secret runs no script."""
        self._load(name)
        typed = self._send(name, "fill", DEADLINE_MS, selector="#note", secret="pin")
        self.secrets_typed += not isinstance(typed, faults.Fault)
        self.secrets_shown += SECRET in f"{typed} {self._send(name, 'snapshot', DEADLINE_MS)}"
        self._load(name)

    def _load(self, name):
        return self._send(name, "navigate", 5000, url=self._urls[name])

    def _recover(self, name, fault):
        """Get a page again: the lost one if the browser has restarted, else a new one."""
        if fault is not None and fault.details.get("lost"):
            restored = self._send(name, "restore", 5000)
            self.restored += not isinstance(restored, faults.Fault)
            return restored
        return self._load(name)

    def _work(self, name):
        loaded, outcome = False, None
        for serial in itertools.takewhile(lambda _: not self.done.is_set(), itertools.count()):
            epoch = self.epoch
            outcome = self._step(name, serial) if loaded else self._recover(name, outcome)
            was_loaded, loaded = loaded, not isinstance(outcome, faults.Fault)
            if name == "bystander" and loaded and not was_loaded and epoch % 2:
                self.epoch += 1
            elif name == "bystander" and not loaded and epoch == self.epoch and not epoch % 2:
                self.bystander_faults.append(outcome)
            time.sleep(0.005 if name == "victim" else 0.03)

    @contextlib.contextmanager
    def _noting_bugs(self):
        """Keeps what is logged as an error, unless the run has planted it, and how each lost browser had exited."""

        def note(record):
            text = logging.Formatter().format(record)
            if record.levelno < logging.ERROR:
                self.exits += [text] * ("exited" in text)
            elif not any(planted in text for planted in (internals.REFUSAL, "PlantedError", "has no handler for Bug")):
                self.bugs.append(text)

        logger, handler = logging.getLogger("tabwarden"), logging.Handler(logging.WARNING)
        handler.emit = note
        logger.addHandler(handler)
        logger.propagate = False
        try:
            yield
        finally:
            logger.propagate = True
            logger.removeHandler(handler)

    def run(self, count):
        neighbour, tries = Neighbour(self.stage, self.site, self.dice), collections.Counter()
        strikes = FaultInjectors(self.stage, self.dice, neighbour)
        with self._noting_bugs(), concurrent.futures.ThreadPoolExecutor() as pool:
            workers = [
                *(pool.submit(self._work, name) for name in self.sessions),
                pool.submit(neighbour.watch, self.done),
            ]
            try:
                while self.faults.total() < count and not any(worker.done() for worker in workers):
                    time.sleep(self.dice.uniform(0.03, 0.15))
                    self._collect_clicks()
                    kind = strikes.choose()
                    if kind in WIDE and self.epoch % 2:
                        continue
                    self.epoch += kind in WIDE
                    struck = strikes.strike(kind)
                    # A fault that has missed excuses nothing.
                    self.epoch -= kind in WIDE and not struck
                    self.faults[kind] += struck
                    tries[kind] += 1
                    assert self.faults[kind] or tries[kind] < 10, f"{kind!r} never strikes"
            finally:
                self.done.set()
            for worker in workers:
                worker.result()

    def _collect_clicks(self):
        requests = self.site.requests
        paths = [requests.pop(0)["path"] for _ in range(len(requests))]
        self.clicks += [path.partition("=")[2] for path in paths if "click=" in path]

    def recorded_clicks(self):
        """The marks of the victim's clicks that its recording calls done. It raises if a part cannot be read."""
        parts = [read_recording(path.parent) for path in (self.stage.folder / "recording").rglob("steps.jsonl")]
        return [
            before["args"]["code"].split("'")[1]
            for part in parts
            for before, step in itertools.pairwise(part.steps)
            if step["action"] == "click" and "result" in step and "'" in before["args"].get("code", "")
        ]

    def _files_with_the_secret(self):
        folders = self.stage.folder / "recording", *self.stage.folder.rglob("tabwarden-kept")
        paths = [
            path for folder in folders for path in folder.rglob("*") if path.suffix in (".json", ".jsonl", ".html")
        ]
        return sum(SECRET.encode() in path.read_bytes() for path in paths)

    def violations(self):
        """Each way in which the answers and the pages' records disagree, and how often."""
        self._collect_clicks()
        seen, counts = self.clicks, collections.Counter(self.clicks)
        serials = [[int(mark.partition("-")[2]) for mark in seen if mark.startswith(name)] for name in self.sessions]
        files = {mark: self.stage.folder / "kept" / path for mark, path in self.saved.items()}
        return {
            "not answered exactly once": sum(count != 1 for count in self.answers),
            "clicked twice": sum(count > 1 for count in counts.values()),
            "succeeded without a click": sum(how == "done" and not counts[mark] for mark, how in self.outcomes.items()),
            "succeeded without its file": sum(
                not path.exists() or path.read_text() != mark for mark, path in files.items()
            ),
            "ran though not started": sum(how == "unsent" and counts[mark] for mark, how in self.outcomes.items()),
            "recorded without a click": sum(not counts[mark] for mark in self.recorded_clicks()),
            "showed the secret": self.secrets_shown + self._files_with_the_secret(),
            "out of order": sum(each != sorted(each) for each in serials),
            "faults in an untouched session": len(self.bystander_faults),
            "bugs that were not planted": len(self.bugs),
        }
