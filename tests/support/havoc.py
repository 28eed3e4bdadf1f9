"""Seeded faults under load, checked against what the pages themselves told the server."""

import collections
import concurrent.futures
import contextlib
import itertools
import random
import threading
import time

import gevent
import psutil
from tabwarden.actors.drivers.chrome import cdp
from tabwarden.protocol import faults
from tabwarden.runtime import CancelToken

from . import inside

DEADLINE_MS = 400
# Each button reports its own click, and does so before its handler returns.
PAGE = """<input id=note><button id=b onclick="const x = new XMLHttpRequest(); x.open('GET', '/ok?click=' + b.name, false); x.send()">B</button>"""
# These reach every session.
WIDE = ("kill the browser", "raise in the browser actor")


class Havoc:
    def __init__(self, runtime, site, seed):
        self.runtime, self.site, self.dice = runtime, site, random.Random(seed)
        # Another site has other renderers.
        self.urls = {"victim": site.raw(PAGE), "bystander": site.raw(PAGE, host="localhost")}
        self.done = threading.Event()
        self.cancels = {}
        self.faults = collections.Counter()
        self.outcomes = {}
        self.late_ms = []
        self.bystander_faults = []
        # Odd from a fault that reaches every session until the bystander has a page again.
        self.epoch = 0

    def _send(self, session, action, timeout_ms, **args):
        began = time.monotonic()
        cancel = self.cancels[session.name] = CancelToken()
        try:
            return session.call(action, args, timeout_ms=timeout_ms, cancel=cancel)
        except faults.Fault as fault:
            return fault
        finally:
            self.late_ms.append((time.monotonic() - began) * 1000 - timeout_ms)

    def _work(self, name):
        session, timeout_ms = self.runtime.session(name), DEADLINE_MS if name == "victim" else 20_000
        loaded = False
        for serial in itertools.count():
            if self.done.is_set():
                return
            epoch, mark = self.epoch, f"{name}-{serial}"
            if not loaded:
                outcome = self._send(session, "navigate", 5000, url=self.urls[name])
            elif not isinstance(
                outcome := self._send(session, "evaluate", timeout_ms, code=f"b.name = '{mark}'"), faults.Fault
            ):
                outcome = self.outcomes[mark] = self._send(session, "click", timeout_ms, selector="#b")
                if name == "victim" and serial % 4 == 0:
                    self._send(session, "send_keys", timeout_ms, keys="a", selector="#note")
            was_loaded, loaded = loaded, not isinstance(outcome, faults.Fault)
            if name == "bystander" and loaded and not was_loaded and epoch % 2:
                self.epoch += 1
            elif name == "bystander" and not loaded and epoch == self.epoch and not epoch % 2:
                self.bystander_faults.append(outcome)
            time.sleep(0.005)

    def _victim(self):
        entry = inside.session_entry(self.runtime, self.runtime.session("victim"))
        return entry, entry.tabs[entry.current]

    def _abort(self):
        self.cancels["victim"].cancel()

    def _crash(self):
        tab = self._victim()[1].driver
        inside.on_hub(self.runtime, lambda: tab.session.send("Page.crash"))

    def _tamper(self, how):
        """The next command that goes to the victim's tab."""
        session = self._victim()[1].driver.session

        def send(method, params=None):
            del session.send
            reply = cdp.Future()
            if how == "fail":
                reply.fail(cdp.CdpError("refused for the test"))
            elif how == "delay":
                real = session.send(method, params)
                gevent.spawn_later(0.2, reply.follow, real)
            else:
                session.send(method, params)
            return reply

        session.send = send

    def _pause(self, pid):
        process = psutil.Process(pid)
        process.suspend()
        time.sleep(self.dice.uniform(0.02, 0.5))
        process.resume()

    def _strike(self):
        runtime = self.runtime

        def raise_in(child):
            inside.on_hub(runtime, lambda: child.tell(inside.Bug()))

        strikes = {
            "abort": self._abort,
            "crash the renderer": self._crash,
            "hang the renderer": lambda: self._send(runtime.session("victim"), "evaluate", 60, code="for(;;);"),
            "fail a reply": lambda: self._tamper("fail"),
            "delay a reply": lambda: self._tamper("delay"),
            "drop a reply": lambda: self._tamper("drop"),
            "raise in the session actor": lambda: raise_in(self._victim()[0].actor),
            "raise in the tab actor": lambda: raise_in(self._victim()[1].actor),
            "raise in the supervisor": lambda: raise_in(runtime.backend.dispatcher.supervisor),
            "raise in the browser actor": lambda: raise_in(inside.browser_actor(runtime).me),
            "kill the driver": lambda: psutil.Process(inside.driver(runtime).playwright.driver.pid).kill(),
            "pause the driver": lambda: self._pause(inside.driver(runtime).playwright.driver.pid),
            "pause the browser": lambda: self._pause(inside.driver(runtime).pid),
            "kill the browser": lambda: psutil.Process(inside.driver(runtime).pid).kill(),
        }
        weights = [1 if name in WIDE else 3 if name.startswith(("kill", "pause")) else 15 for name in strikes]
        (kind,) = self.dice.choices(list(strikes), weights)
        if kind in WIDE:
            if self.epoch % 2:
                return
            self.epoch += 1
        # Its target may be gone for the moment, after an earlier fault.
        with contextlib.suppress(KeyError, AttributeError, faults.Fault, psutil.NoSuchProcess):
            strikes[kind]()
            self.faults[kind] += 1

    def run(self, count):
        with concurrent.futures.ThreadPoolExecutor() as pool:
            workers = [pool.submit(self._work, name) for name in self.urls]
            try:
                while self.faults.total() < count and not any(worker.done() for worker in workers):
                    time.sleep(self.dice.uniform(0.03, 0.15))
                    self._strike()
            finally:
                self.done.set()
            for worker in workers:
                worker.result()

    def violations(self):
        """Each way in which the answers and the pages' records disagree, and how often."""
        seen = [request["path"].partition("=")[2] for request in self.site.asked_for("click=")]
        counts = collections.Counter(seen)
        failed = {mark: fault for mark, fault in self.outcomes.items() if isinstance(fault, faults.Fault)}
        serials = [[int(mark.partition("-")[2]) for mark in seen if mark.startswith(name)] for name in self.urls]
        return {
            "clicked twice": sum(count > 1 for count in counts.values()),
            "succeeded without a click": sum(mark not in failed and not counts[mark] for mark in self.outcomes),
            "ran though not started": sum(
                fault.details.get("started") is False and counts[mark] for mark, fault in failed.items()
            ),
            "out of order": sum(each != sorted(each) for each in serials),
            "faults in an untouched session": len(self.bystander_faults),
        }
