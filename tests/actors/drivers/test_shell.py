"""The headless shell, and the tab that it keeps ready for the next isolated session."""

import subprocess

import pytest
from tabwarden.actors.drivers.chrome import standby
from tabwarden.protocol import faults
from tabwarden.protocol.budget import Budget

from ...harness import internals
from ...harness.processes import TABWARDEN, eventually


def ask(runtime, method):
    root = internals.driver(runtime, "shell").link.root
    return internals.on_hub(runtime, lambda: root.call(method, None, Budget(20_000)))


def jars(runtime):
    return ask(runtime, "Target.getBrowserContexts")["browserContextIds"]


def ready_tab(runtime):
    """The id of the tab in waiting, and our session on it."""
    runtime.session(isolated=True).navigate("about:blank")
    return eventually(lambda: internals.driver(runtime, "shell")._standby._ready)


def test_the_ready_tab_takes_the_options_of_the_session_that_gets_it(shell, site):
    tab, _ = ready_tab(shell)
    options = {"locale": "de-DE", "timezone": "Asia/Tokyo", "init_scripts": ["window.mark = 7"]}
    session = shell.session(isolated=True, viewport={"width": 400, "height": 300}, **options)
    assert session.navigate(site.page("Hello"))["tabId"] == tab
    seen = "[innerWidth, navigator.language, new Date().getTimezoneOffset(), mark]"
    assert session.evaluate(seen) == [400, "de-DE", -540, 7]
    assert site.requests[-1]["headers"]["Accept-Language"].startswith("de-DE")


def test_a_session_that_needs_another_jar_leaves_the_ready_tab_alone(shell, site):
    tab, _ = ready_tab(shell)
    state = "navigator.permissions.query({name: 'geolocation'}).then((status) => status.state)"
    granted, shared, plain = shell.session(permissions=["geolocation"]), shell.session(), shell.session(isolated=True)
    opened = [session.navigate(site.page("Hello"))["tabId"] for session in (granted, shared, plain)]
    assert [each == tab for each in opened] == [False, False, True]
    assert [session.evaluate(state) == "granted" for session in (granted, plain)] == [True, False]


def test_a_ready_tab_that_has_crashed_is_given_to_nobody(shell, site):
    tab, watch = ready_tab(shell)
    internals.on_hub(shell, lambda: watch.send("Page.crash"))
    eventually(lambda: watch.ended.done)
    session = shell.session(isolated=True)
    assert session.navigate(site.page("<title>Fine</title>"))["tabId"] != tab
    assert session.evaluate("document.title") == "Fine"


def test_a_tab_is_kept_ready_only_while_isolated_sessions_come(own_runtime, site, monkeypatch):
    monkeypatch.setattr(standby, "_KEPT_S", 1)
    runtime = own_runtime(browsers={"shell": "shell"})
    with runtime.session() as session:
        session.navigate(site.page("Hello"))
        assert internals.driver(runtime, "shell")._standby._keeper is None
    with runtime.session(isolated=True) as session:
        session.navigate(site.page("Hello"))
        eventually(lambda: len(jars(runtime)) == 2)
    eventually(lambda: jars(runtime) == ask(runtime, "Target.getTargets")["targetInfos"] == [])


@pytest.mark.parametrize(
    ("settings", "cause"), [({"shell": "/no/such"}, "`shell` names"), ({"extensions": ["."]}, "loads no extension")]
)
def test_a_shell_that_cannot_start_says_why(own_runtime, settings, cause):
    with pytest.raises(faults.BrowserOffline, match=cause):
        own_runtime(browsers={"shell": "shell"}, **settings)


def test_doctor_finds_and_starts_the_shell():
    said = subprocess.run([TABWARDEN, "doctor", "--shell"], capture_output=True, text=True, check=True).stdout
    assert "shell:   /" in said
    assert "started: HeadlessChrome" in said
