"""Tests share one real browser per link. Each test's sessions are closed after it, and must leave nothing."""

import collections
import concurrent.futures
import contextlib
import gc
import itertools
import logging
import os
import signal
import subprocess

import hypothesis.strategies
import pytest
from tabwarden.protocol.faults import Unsupported
from tabwarden.runtime import Client, Runtime

from .harness import internals
from .harness.differences import DIFFERENCES, RACES, UNSUPPORTED
from .harness.kinds import every_kind
from .harness.processes import Daemon, OutsideChrome, eventually
from .harness.site import Site
from .harness.transports import OverHttp, OverWebSocket

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the processes that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

_names = itertools.count()
# The files that have few tests and yet take long.
_SLOW_FILES = (
    "test_endurance.py",
    "test_kinds.py",
    "test_install.py",
    "test_docs.py",
    "test_events.py",
    "test_typing.py",
)


def pytest_addoption(parser):
    kinds = ["endpoint", "extension", "firefox", "node", "shell"]
    parser.addoption("--kind", choices=kinds, help="the browser of `session`")


def pytest_collection_modifyitems(config, items):
    """Put long files first, so that no worker is left with one at the end.

    With `--kind`, keep only the tests that reach their browser through `session` alone.
    """
    sizes = collections.Counter(item.path for item in items)
    items.sort(key=lambda item: (item.path.name not in _SLOW_FILES, -sizes[item.path], item.path))
    if kind := config.getoption("--kind"):
        in_process = {"rt", "way", "daemon", "own_runtime", "monkeypatch", "tamper", "users_tab", "outside", "caplog"}
        items[:] = [item for item in items if "session" in item.fixturenames and not in_process & {*item.fixturenames}]
        for item in items:
            for part, reason in DIFFERENCES.get(kind, {}).items():
                if part in item.name:
                    item.add_marker(pytest.mark.xfail(reason=reason, strict=part not in RACES))


def pytest_collection_finish():
    # Hypothesis starts first, because it looks for the owner of its random numbers among objects that are not frozen.
    hypothesis.find(hypothesis.strategies.none(), lambda _: True)
    # A full garbage collection of every test's modules would stop this process for long enough to pass for lateness.
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    try:
        return (yield)
    except Unsupported as fault:
        if any(part in fault.message for part in UNSUPPORTED.get(item.config.getoption("--kind"), ())):
            pytest.skip(fault.message)
        raise


@pytest.fixture(scope="session", autouse=True)
def _own_home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("TABWARDEN_") and name not in ("TABWARDEN_CHROME", "TABWARDEN_SHELL"):
                patch.delenv(name)
        patch.setenv("TABWARDEN_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(autouse=True)
def errors_logged():
    """A bug that the runtime survives is logged, and fails the test unless the test clears this list."""
    records = []
    handler = logging.Handler(logging.ERROR)
    handler.emit = records.append
    logging.getLogger().addHandler(handler)
    yield records
    logging.getLogger().removeHandler(handler)
    assert [logging.Formatter().format(record) for record in records] == []


@pytest.fixture(scope="session")
def site():
    with Site() as site:
        yield site


@pytest.fixture(scope="module")
def display():
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "1100x500x24"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        yield os.environ | {"DISPLAY": f":{int(server.stdout.readline())}"}
        server.terminate()


@pytest.fixture(scope="session")
def outside():
    with OutsideChrome() as chrome:
        yield chrome


@pytest.fixture(scope="session")
def _shared_runtime(outside):
    with Runtime(browsers={"chrome": "managed", "endpoint": outside.url}) as runtime:
        yield runtime


def close_sessions(caller):
    for info in caller.sessions():
        caller.session(info["session"]).close()


@pytest.fixture
def rt(_shared_runtime):
    before = internals.actors()
    yield _shared_runtime
    close_sessions(_shared_runtime)
    eventually(lambda: internals.actors() == before)


@pytest.fixture(scope="session")
def _shared_shell():
    with Runtime(browsers={"shell": "shell"}) as runtime:
        yield runtime


@pytest.fixture
def shell(_shared_shell):
    """A runtime whose only browser is the headless shell."""
    yield _shared_shell
    close_sessions(_shared_shell)


@pytest.fixture
def name():
    return f"s{next(_names)}"


@pytest.fixture
def session(request, name):
    kind = request.config.getoption("--kind")
    caller = request.getfixturevalue({None: "rt", "endpoint": "rt", "shell": "shell"}.get(kind, "anywhere"))
    return caller.session(name, browser=kind)


@pytest.fixture(scope="session")
def kinds(request, tmp_path_factory):
    with every_kind(tmp_path_factory.mktemp("kinds"), shell=request.config.getoption("--kind") == "shell") as daemon:
        yield daemon
    assert daemon.log.read_text() + daemon.node.log.read_text() == ""


@pytest.fixture
def anywhere(kinds):
    """A caller for the browsers `extension`, `firefox` and `node`."""
    with Client(kinds.url, kinds.token) as caller:
        yield caller
        close_sessions(caller)


@pytest.fixture
def show(session, site):
    """Open a page with this body in `session`."""
    return lambda body, **options: session.navigate(site.page(body, **options))


@pytest.fixture
def own_runtime():
    """Starts runtimes that a test may break or configure."""
    with contextlib.ExitStack() as stack:
        yield lambda **settings: stack.enter_context(Runtime(**settings))


@pytest.fixture(scope="session")
def _shared_daemon(outside, tmp_path_factory):
    browsers = ["--browser", "chrome=managed", "--browser", f"endpoint={outside.url}"]
    with Daemon(tmp_path_factory.mktemp("daemon"), *browsers) as daemon:
        yield daemon
    assert daemon.log.read_text() == ""


@pytest.fixture
def daemon(_shared_daemon):
    yield _shared_daemon
    with contextlib.closing(OverHttp(_shared_daemon)) as caller:
        close_sessions(caller)


@pytest.fixture
def http(daemon):
    with contextlib.closing(OverHttp(daemon)) as caller:
        yield caller


@pytest.fixture(params=["embedded", "http", "websocket"])
def way(request):
    if request.param == "embedded":
        yield request.getfixturevalue("rt")
        return
    kind = OverHttp if request.param == "http" else OverWebSocket
    with contextlib.closing(kind(request.getfixturevalue("daemon"))) as caller:
        yield caller


@pytest.fixture(params=["chrome", "endpoint"])
def link(request):
    return request.param


@pytest.fixture
def background():
    """Runs a call in another thread, and returns its future."""
    pool = concurrent.futures.ThreadPoolExecutor(200)
    yield pool.submit
    pool.shutdown(wait=False)


@pytest.fixture
def tamper(monkeypatch):
    return internals.Tamper(monkeypatch)
