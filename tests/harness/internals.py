"""Reaching into a running runtime: to count what it holds, and to break it."""

import contextlib
import gc
import time

import gevent
import greenlet
import psutil
import pykka
from tabwarden.actors.core.actor import Message
from tabwarden.actors.drivers.chrome import cdp
from tabwarden.protocol.budget import Budget

from .processes import eventually

REFUSAL = "refused for the test"


def on_hub(runtime, work):
    return runtime.backend.hub.run(work)


def browser_actor(runtime, name="chrome"):
    supervisor = runtime.backend.dispatcher.supervisor.ref._actor_weakref()
    child = supervisor._browsers[name].actor
    return child and child.ref._actor_weakref()


def driver(runtime, name="chrome"):
    return on_hub(runtime, lambda: browser_actor(runtime, name)._host.link.wait(Budget(30_000)))


def browser_process(runtime, name="chrome"):
    """The browser itself. Debian starts the shell from a script, which stays its parent."""
    process = psutil.Process(driver(runtime, name).pid)
    return next(iter(process.children()), process) if process.cmdline()[:1] == ["/bin/sh"] else process


def playwright_driver(runtime):
    """Playwright's driver, which is started if no command has needed it yet."""
    link = driver(runtime).playwright
    return on_hub(runtime, lambda: link.wait_ready(Budget(30_000)))


def session_entry(runtime, session):
    return browser_actor(runtime, session.browser or "chrome")._registry.sessions[session.name]


def browser_call(runtime, method, **params):
    """A CDP command from outside any session, as the browser's user or another tool might cause."""
    root = driver(runtime).link.root
    return on_hub(runtime, lambda: root.call(method, params, Budget(20_000)))


def open_outside(runtime, url, **options):
    """A tab in front that no session holds."""
    tab = browser_call(runtime, "Target.createTarget", url=url, **options)["targetId"]
    eventually(lambda: outside_evaluate(runtime, tab, "document.readyState + location.href") == "complete" + url)
    return tab


def outside_call(runtime, tab, method, **params):
    root = driver(runtime).link.root

    def work():
        session = root.attach(tab, Budget(20_000))
        try:
            return session.call(method, params, Budget(20_000))
        finally:
            session.detach()

    return on_hub(runtime, work)


def outside_evaluate(runtime, tab, expression):
    with contextlib.suppress(cdp.CdpError):
        reply = outside_call(
            runtime, tab, "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        return reply["result"].get("value")


def open_tabs(runtime):
    infos = browser_call(runtime, "Target.getTargets")["targetInfos"]
    return {info["targetId"] for info in infos if info["type"] == "page"}


class PlantedError(cdp.CdpError):
    """A refusal by the harness. Its name tells it where a log has no message, which could hold a secret."""


class Bug(Message):
    """No actor has a handler for this, so it raises inside whichever gets it."""


def actors():
    return sorted(ref.actor_class.__name__ for ref in pykka.ActorRegistry.get_all())


def holdings(runtime):
    """Everything that a leak would add to."""
    gc.collect()
    objects, hub = gc.get_objects(), on_hub(runtime, gevent.get_hub)
    return {
        "actors": actors(),
        # Not those of gevent's thread pool, which come and go with its ten threads.
        "greenlets": sum(isinstance(each, greenlet.greenlet) and bool(each) and each.parent is hub for each in objects),
        "cdp sessions": sum(isinstance(each, cdp.CdpSession) and not each.ended.done for each in objects),
        "pending": sum(len(each._pending) for each in objects if isinstance(each, cdp.CdpSession)),
        "descriptors": psutil.Process().num_fds() - len(psutil.Process().net_connections("tcp")),
        "links": sum(isinstance(each, cdp.Link) and not each.root.ended.done for each in objects),
        "connections": sum(
            each.raddr != () and each.laddr.port > 0 and each.status != "LISTEN" and each.laddr.port not in _listening()
            for each in psutil.Process().net_connections("tcp")
        ),
    }


def settled(measure):
    """A baseline. Work that a command leaves behind, such as grouping its tab, must not be part of it."""
    while True:
        first = measure()
        time.sleep(1)
        if measure() == first:
            return first


def _listening():
    return {each.laddr.port for each in psutil.Process().net_connections("tcp") if each.status == "LISTEN"}


class Tamper:
    """Fails or drops chosen CDP commands."""

    def __init__(self, monkeypatch):
        self._rules = {}
        self.hits = 0
        original = cdp.CdpSession.send

        def send(session, method, params=None):
            if method not in self._rules:
                return original(session, method, params)
            self.hits += 1
            reply = cdp.Future()
            if self._rules[method] is not None:
                reply.fail(cdp.CdpError(self._rules[method]))
            return reply

        monkeypatch.setattr(cdp.CdpSession, "send", send)

    def fail(self, method):
        self._rules[method] = REFUSAL

    def drop(self, method):
        self._rules[method] = None

    def clear(self):
        self._rules.clear()
