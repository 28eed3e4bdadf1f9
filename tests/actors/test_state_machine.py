"""The real dispatcher and actors under random schedules. The browser is a stand-in: this is about the books."""

import itertools
from collections import Counter
from unittest import mock

import gevent
import pykka
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from tabwarden.actors.core.future import Future
from tabwarden.actors.drivers import interface
from tabwarden.actors.drivers.capabilities import Capabilities
from tabwarden.protocol import limits
from tabwarden.protocol.budget import Budget, Reason
from tabwarden.protocol.faults import Fault
from tabwarden.protocol.request import parse_request
from tabwarden.protocol.settings import Settings
from tabwarden.runtime.dispatch import dispatcher

SMALL = {
    "SESSIONS_PER_BROWSER": 3,
    "TABS_PER_SESSION": 2,
    "COMMANDS_PER_SESSION": 3,
    "COMMANDS_PER_BROWSER": 5,
    "PRIORITY_SLOTS": 2,
}
USERS_URL = "http://127.0.0.1/users"
SESSIONS = st.sampled_from("abcd")
PICK = st.integers(0, 50)
QUEUED = [
    ("evaluate", {"code": "hold"}),
    ("navigate", {"url": "about:blank"}),
    ("navigate", {"url": "about:blank", "newTab": True}),
    ("find_tab", {"url": USERS_URL, "active": True}),
    ("close_tab", {}),
    ("list_tabs", {}),
]


def settled(value=None):
    future = Future()
    future.set(value)
    return future


class Tab(interface.TabDriver):
    def __init__(self, browser, tab_id):
        super().__init__(tab_id, interface.Frame(tab_id, None, "about:blank"))
        self.browser, self.capabilities = browser, Capabilities("stand-in")
        browser.held.append(self)

    def evaluator(self):
        def run(_function, _frame, _node, budget):
            self.browser.scripts.append(script := Future())
            return script.wait(budget)

        return mock.Mock(run=run)

    def probe(self, _frame=None):
        return settled()

    ping_browser = probe

    def close(self, ask=False, reason=None):
        if not self.closed:
            self.closed = True
            self.browser.held.remove(self)
            self.emit(interface.TabEvent.CLOSED, reason)

    def release(self):
        self.close()

    def replace_renderer(self, _budget):
        self.crashed = False

    def title(self, _budget):
        return ""

    def stop_script(self, _frame, callers_only):
        return settled(True)

    navigate = keep_awake = lambda *_: None


class Browser(interface.BrowserDriver, interface.Connector):
    kind, managed, version, has_groups = "managed", True, "stand-in", False

    def __init__(self):
        self.held, self.scripts, self._ids = [], [], itertools.count()

    def connect(self, events, _budget):
        self.events = events
        return self

    def open_tab(self, *_, **__):
        gevent.sleep(0)
        return Tab(self, f"t{next(self._ids)}")

    def attach_tab(self, tab_id, *_):
        gevent.sleep(0)
        return Tab(self, tab_id)

    def tabs(self, _budget):
        own = {tab.id: interface.TabSummary(tab.id, "about:blank", "") for tab in self.held}
        return own | {"users": interface.TabSummary("users", USERS_URL, "")}

    def front_tabs(self, *_, **__):
        return {"users"}

    def group(self, *_):
        return settled(False)

    def close(self, _budget):
        for tab in tuple(self.held):
            tab.close(reason=Reason.BROWSER_DISCONNECTED)

    forget_owner = lambda *_: None  # noqa: E731


Tab.__abstractmethods__ = Browser.__abstractmethods__ = frozenset()


class Books(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.others = set(pykka.ActorRegistry.get_all())
        self.limits = mock.patch.multiple(limits, **SMALL)
        self.limits.start()
        self.browser = Browser()
        with mock.patch.object(dispatcher, "_connector", lambda *_: self.browser):
            self.dispatcher = dispatcher.Dispatcher(Settings(), {})
        self.dispatcher.wait_ready()
        self.budgets, self.answers, self.ran, self.promised_unstarted = [], Counter(), {}, []

    @property
    def actor(self):
        return self.dispatcher.supervisor.ref._actor_weakref()._browsers["chrome"].actor

    @property
    def registry(self):
        return self.actor.ref._actor_weakref()._registry

    def send(self, session, action, args):
        serial = len(self.budgets)
        self.budgets.append(Budget(60_000))

        def on_answer(command, _reply):
            self.answers[serial] += 1
            if isinstance(command.outcome, Fault) and command.outcome.details.get("started") is False:
                self.promised_unstarted.append(command)
            if (action, args) in QUEUED and not isinstance(command.outcome, Fault):
                self.ran.setdefault(session, []).append(serial)

        self.dispatcher.submit(
            parse_request({"session": session, "action": action, "args": args}), self.budgets[-1], on_answer
        )

    @rule(session=SESSIONS, commands=st.lists(st.sampled_from(QUEUED), min_size=1, max_size=4))
    def submit(self, session, commands):
        for command in commands:
            self.send(session, *command)

    @rule(session=SESSIONS, action=st.sampled_from(["cancel", "close_session", "dialog_status"]))
    def submit_priority(self, session, action):
        self.send(session, action, {})

    @precondition(lambda self: self.budgets)
    @rule(pick=PICK, reason=st.sampled_from([Reason.CANCELLED, Reason.DEADLINE]))
    def cancel_or_expire(self, pick, reason):
        self.budgets[-1 - pick % min(len(self.budgets), 6)].cancel(reason)

    @rule()
    def finish_scripts(self):
        while self.browser.scripts:
            self.browser.scripts.pop().set({"value": 1})

    @rule(pick=PICK, what=st.sampled_from(["renderer", "tab", "popup", "browser", "tab actor", "session actor"]))
    def crash(self, pick, what):
        sessions = list(self.registry.sessions.values())
        tabs = [tab for session in sessions for tab in session.tabs.values() if not tab.state.driver.closed]
        if what == "browser":
            self.browser.close(None)
            self.browser.events.on_disconnect(self.browser)
        elif what == "session actor" and sessions:
            sessions[pick % len(sessions)].actor.kill()
        elif tabs:
            tab = tabs[pick % len(tabs)]
            if what == "renderer":
                tab.state.driver.crashed = True
                tab.state.driver.emit(interface.TabEvent.CRASHED)
            elif what == "popup":
                self.browser.events.on_popup(tab.state.driver, Tab(self.browser, f"popup{next(self.browser._ids)}"))
            else:
                tab.state.driver.close() if what == "tab" else tab.actor.kill()

    @rule(turns=st.integers(1, 12))
    def let_actors_run(self, turns):
        for _ in range(turns):
            gevent.sleep(0)

    @rule()
    def let_everything_settle(self):
        gevent.sleep(0.002)

    @invariant()
    def nothing_is_answered_twice(self):
        assert set(self.answers.values()) <= {1}

    @invariant()
    def what_never_started_never_will(self):
        assert not any(command.started for command in self.promised_unstarted)

    @invariant()
    def a_sessions_commands_succeed_in_arrival_order(self):
        assert all(serials == sorted(serials) for serials in self.ran.values())

    @invariant()
    def no_limit_is_exceeded(self):
        registry = self.registry
        sessions = registry.sessions.values()
        assert len(sessions) <= 3
        assert all(len(session.queue) <= 3 and len(session.tabs) <= 2 for session in sessions)
        assert registry.queued == sum(len(session.queue) for session in sessions) <= 5
        assert registry.queued + registry.urgent <= 7

    @invariant()
    def a_tab_has_at_most_one_owner(self):
        holders = Counter(tab for session in self.registry.sessions.values() for tab in session.tabs)
        assert set(holders.values()) <= {1}
        assert set(Counter(tab.id for tab in self.browser.held).values()) <= {1}

    def teardown(self):
        try:
            for session in "abcd":
                for _ in range(3):
                    self.send(session, "close_session", {})
                    gevent.sleep(0.001)
            for _ in range(500):
                if len(self.answers) == len(self.budgets) and not (self.registry.owners or self.browser.held):
                    break
                gevent.sleep(0.002)
            assert self.answers == dict.fromkeys(range(len(self.budgets)), 1)
            registry = self.registry
            assert (registry.queued, registry.urgent, registry.sessions, registry.owners, self.browser.held) == (
                0,
                0,
                {},
                {},
                [],
            )
        finally:
            self.dispatcher.close()
            self.limits.stop()
        gevent.sleep(0.001)
        assert set(pykka.ActorRegistry.get_all()) <= self.others


TestBooks = Books.TestCase
TestBooks.settings = settings(max_examples=150, stateful_step_count=40)
