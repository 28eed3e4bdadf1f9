"""The faults of the fault run."""

import asyncio
import contextlib
import time

import gevent
import psutil
from tabwarden.actors.drivers.chrome import cdp
from tabwarden.protocol import faults
from tabwarden.protocol.budget import Budget

from . import internals
from .view_operator import operators_link, view_socket

# These reach every session of the managed browser.
WIDE = ("kill the browser", "raise in the browser actor")


class Absent(Exception):
    """A fault's target is gone for the moment, after an earlier fault."""


def _present(target):
    if target is None:
        raise Absent
    return target


class FaultInjectors:
    def __init__(self, stage, dice, neighbour):
        self._stage, self._dice = stage, dice
        runtime = self._runtime = stage.runtime
        self._kinds = {
            "abort": self._abort,
            "crash the renderer": lambda: internals.on_hub(
                runtime, lambda: self._tab().state.driver.session.send("Page.crash")
            ),
            "hang the renderer": self._hang,
            "fail a reply": lambda: self._tamper("fail"),
            "delay a reply": lambda: self._tamper("delay"),
            "drop a reply": lambda: self._tamper("drop"),
            "raise in the evaluate actor": lambda: self._raise_in(self._evaluate_actor()),
            "raise in the tab actor": lambda: self._raise_in(self._tab().actor),
            "raise in the session actor": lambda: self._raise_in(self._victim().actor),
            "raise in the browser actor": lambda: self._raise_in(self._browser_actor().me),
            "raise in the supervisor": lambda: self._raise_in(runtime.backend.dispatcher.supervisor),
            "kill the driver": lambda: self._driver().kill(),
            "kill the browser": lambda: self._browser().kill(),
            "pause the driver": lambda: self._pause(self._driver()),
            "pause the browser": lambda: self._pause(self._browser()),
            "pause the renderers": lambda: self._pause(*filter(_is_renderer, self._browser().children(recursive=True))),
            "cut a link": lambda: self._cut(stage.to_browser),
            "drop a client": lambda: self._cut(stage.to_client),
            "spoil the artifact folder": self._spoil,
            "a person takes over": self._take_over,
            **neighbour.kinds,
        }

    def choose(self):
        """Those that take long to get over are rare, or little else would run."""
        slow = ("kill", "pause", "cut", "spoil", "neighbour: a huge")
        weights = [1 if kind in WIDE else 4 if kind.startswith(slow) else 12 for kind in self._kinds]
        return self._dice.choices(list(self._kinds), weights)[0]

    def strike(self, kind):
        """Whether it did. Its target may be gone for the moment, after an earlier fault."""
        with contextlib.suppress(Absent, asyncio.InvalidStateError, faults.Fault, psutil.NoSuchProcess):
            self._kinds[kind]()
            return True
        return False

    def _browser_actor(self):
        return _present(internals.browser_actor(self._runtime))

    def _victim(self):
        return _present(self._browser_actor()._registry.sessions.get("victim"))

    def _tab(self):
        victim = self._victim()
        return _present(victim.tabs.get(victim.current))

    def _evaluate_actor(self):
        return _present(_present(self._tab().actor.ref._actor_weakref())._evaluator)

    def _chrome(self):
        link = self._browser_actor()._host.link
        return internals.on_hub(self._runtime, lambda: link.wait(Budget(30_000)))

    def _browser(self):
        self._browser_actor()
        return internals.browser_process(self._runtime)

    def _driver(self):
        return psutil.Process(_present(_present(self._chrome().playwright.driver).pid))

    def _abort(self):
        _present(self._stage.cancels.get("victim")).cancel()

    def _hang(self):
        with contextlib.suppress(faults.OutcomeUnknown):
            self._runtime.session("victim", browser="chrome").evaluate("for(;;);", timeout_ms=60)

    def _take_over(self):
        """The person moves the mouse, and presses nothing, so that every click is still the agent's."""
        tab = self._tab().id
        with view_socket(operators_link(f"http://127.0.0.1:{self._stage.port}", self._stage.token), "person") as ask:
            ask("take", "victim")
            try:
                ask("pointer", "victim", tab=tab, kind="move", x=5, y=5)
            finally:
                ask("hand_back", "victim")

    def _raise_in(self, child):
        internals.on_hub(self._runtime, lambda: child.tell(internals.Bug()))

    def _tamper(self, how):
        """The next command that goes to the victim's tab."""
        session = self._tab().state.driver.session

        def send(method, params=None):
            del session.send
            reply = cdp.Future()
            if how == "fail":
                reply.fail(internals.PlantedError(internals.REFUSAL))
            elif how == "delay":
                gevent.spawn_later(0.2, reply.follow, session.send(method, params))
            else:
                session.send(method, params)
            return reply

        session.send = send

    def _a_while(self):
        time.sleep(self._dice.uniform(0.02, 0.5))

    def _pause(self, *processes):
        with contextlib.ExitStack() as stack:
            for process in processes:
                process.suspend()
                stack.callback(process.resume)
            self._a_while()

    def _cut(self, cable):
        cable.pull()
        cable.plugged = True

    def _spoil(self):
        """Permissions do not stop root, but a file in the folder's place does."""
        link, spare = self._stage.folder / "artifacts", self._stage.folder / "spare"
        for target in ("/dev/null", "kept"):
            spare.symlink_to(target)
            spare.replace(link)
            self._a_while()


def _is_renderer(process):
    return "--type=renderer" in " ".join(process.cmdline())
