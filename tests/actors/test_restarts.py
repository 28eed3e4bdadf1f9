"""With a profile, logins, options, ref numbers and tabs outlast a stop or a kill of the browser or the runtime."""

import contextlib
import json
import os
import re
import signal
import stat
import time

import hypothesis
import psutil
import pytest
from hypothesis import strategies as st
from tabwarden.actors.browser import keeper
from tabwarden.actors.browser.kept_logins import CookieCopy
from tabwarden.actors.drivers.transport.channel import PipeChannel
from tabwarden.actors.services.kept_files import owner_of
from tabwarden.protocol import faults
from tabwarden.runtime import Client, Runtime

from ..harness.processes import Daemon, eventually
from ..harness.transports import OverMcp

DATABASE = """new Promise((done) => { const r = indexedDB.open('auth'); r.onupgradeneeded = () => r.result.createObjectStore('s');
r.onsuccess = () => { const t = r.result.transaction('s', 'readwrite'), q = t.objectStore('s').%s;
t.oncomplete = () => { r.result.close(); done(q.result ?? null) } } })"""


def kept(profile, owner="*", kind="*"):
    """All that the kept files say, as text."""
    texts = []
    for path in profile.rglob(f"tabwarden-kept/{owner}.{kind}.json"):
        with contextlib.suppress(FileNotFoundError):
            texts.append(path.read_text())
    return "".join(texts)


def wait_until_kept(profile, *parts):
    eventually(lambda: all(part in kept(profile) for part in parts))


def cookies_sent(session, site):
    url = site.page("", suffix="-who")
    session.navigate(url)
    return set(filter(None, (site.asked_for(url.rpartition("/")[2])[0]["headers"]["Cookie"] or "").split("; ")))


def browser_pid(caller, name="chrome"):
    return next(each["pid"] for each in caller.status()["browsers"] if each["name"] == name)


def kill_browser(caller, name="chrome", number=signal.SIGKILL):
    pid = browser_pid(caller, name)
    os.killpg(pid, number) if number == signal.SIGKILL else os.kill(pid, number)
    eventually(lambda: browser_pid(caller, name) != pid)


def refs(session):
    return [int(number) for number in re.findall(r"@e(\d+)", session.snapshot()["tree"])]


def no_tab(session):
    with pytest.raises(faults.NoTab, match="`restore`") as caught:
        session.snapshot()
    return caught.value.details


def test_all_comes_back_after_the_daemon_and_its_browser_are_killed(site, tmp_path):
    answer = site.page("<title>Paid</title><button>Next</button>", suffix="-paid")
    other = site.page("<title>Help</title>", suffix="-help")
    with Daemon(tmp_path) as daemon, Client(daemon.url, daemon.token) as client:
        shared, apart = client.session("shared"), client.session("apart", isolated=True, locale="de-DE")
        for session in (shared, apart):
            session.navigate(site.page("", headers={"Set-Cookie": f"sid={session.name}-sid; HttpOnly"}))
            session.evaluate(f"document.cookie = 'long={session.name}-long; max-age=999'")
            # Compressed values have lone surrogates.
            session.evaluate(f"localStorage.token = '{session.name}-token\\ud800', 0")
        apart.evaluate(DATABASE % "put(new Date(5), 'apart-key')")
        first = apart.navigate(site.page(f"<form method=post action={answer}><button>Pay</button></form>"))["tabId"]
        apart.click("button", observe=True)
        apart.navigate(other, new_tab=True)
        apart.switch_tab(first)
        marks = [f"{name}-{part}" for name in ("shared", "apart") for part in ("sid", "long", "token")]
        wait_until_kept(tmp_path, *marks, "apart-key", '"Help"', '"Paid","current":true')
        # More than the file has claimed ahead, just before the kill.
        apart.evaluate("document.body.innerHTML = '<a href=x>a</a>'.repeat(2500)")
        highest = max(map(int, re.findall(r"@e(\d+)", apart.snapshot(max_chars=0)["tree"])))
        pid = browser_pid(client)
        daemon.process.kill()
        os.killpg(pid, signal.SIGKILL)
    folder = tmp_path / "profile/tabwarden-kept"
    assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    asked = len(site.requests)
    with Daemon(tmp_path) as daemon, Client(daemon.url, daemon.token) as client:
        shared, apart = client.session("shared"), client.session("apart")
        lost = [{"url": answer, "title": "Paid"}, {"url": other, "title": "Help"}]
        assert no_tab(apart) == {"cause": "runtime_restarted", "lost": lost}
        assert (apart.list_tabs(), len(site.requests)) == ({"tabs": [], "lost": lost}, asked)
        assert not apart.tools().execute("restore").is_error
        assert [(tab["url"], tab["current"]) for tab in apart.list_tabs()["tabs"]] == [(answer, True), (other, False)]
        assert [each["headers"]["Content-Length"] for each in site.asked_for("-paid")] == ["0", None]
        assert min(refs(apart)) > highest > 2500
        assert apart.evaluate("navigator.language") == "de-DE"
        assert apart.evaluate(f"({DATABASE % 'get(`apart-key`)'}).then(Number)") == 5
        assert (apart.restore()["tabs"], len(site.asked_for("-paid"))) == ([], 2)
        for session in (shared, apart):
            assert cookies_sent(session, site) == {f"sid={session.name}-sid", f"long={session.name}-long"}
            assert session.evaluate(f"localStorage.token === '{session.name}-token\\ud800'")
        apart.close()
        assert list(folder.glob(f"{owner_of('apart')}*")) == []
    assert daemon.log.read_text() == ""


def test_a_stop_keeps_the_last_login_and_a_logout_outlasts_a_killed_browser(site, tmp_path):
    login = "document.cookie = 'sid=1'; document.cookie = 'long=2; max-age=999'; localStorage.token = 'the-token'"
    with Runtime(profile=tmp_path) as runtime:
        for session in (runtime.session("shared"), runtime.session("apart", isolated=True)):
            session.navigate(site.page("<button>A</button>"))
            assert refs(session) == [1]
            session.evaluate(login)
        runtime.session(isolated=True).navigate(site.page("", headers={"Set-Cookie": "sid=unnamed"}))
        wait_until_kept(tmp_path, "unnamed")
        session.evaluate("localStorage.last = 'just-before'")
    assert ("unnamed" in kept(tmp_path), "just-before" in kept(tmp_path)) == (False, True)
    # The browser has written the rest, and another may change that before the next run.
    assert [each["name"] for each in json.loads(kept(tmp_path, "shared"))["cookies"]] == ["sid"]
    with Runtime(profile=tmp_path) as runtime:
        assert runtime.sessions() == []
        sessions = runtime.session("shared"), runtime.session("apart")
        for session in sessions:
            session.restore()
            assert refs(session) == [2]
            assert (cookies_sent(session, site), session.evaluate("localStorage.token")) == (
                {"sid=1", "long=2"},
                "the-token",
            )
        sessions[0].evaluate(
            "for (const name of ['sid', 'long']) document.cookie = name + '=; max-age=0'; localStorage.clear()"
        )
        sessions[1].evaluate(f"fetch('{site.raw('', {'Clear-Site-Data': json.dumps('*')})}').then(() => 0)")
        wait_until_kept(tmp_path, '"cookies":[],"removed":[{', '"text":""', '"cookies":[],"removed":[],"storage":[]')
        kill_browser(runtime)
        for session in sessions:
            assert no_tab(session)["cause"] == "browser_restarted"
            assert (cookies_sent(session, site), session.evaluate("localStorage.length")) == (set(), 0)


def test_logins_with_no_command_running_are_kept_and_then_nothing_is_done(site, tmp_path, monkeypatch):
    with Runtime(profile=tmp_path) as runtime:
        session, (gate, release) = runtime.session("apart", isolated=True), site.gate()
        elsewhere = site.page("", host="localhost")
        framed = site.cross_site("<script>localStorage.inner = 'in-a-frame'</script>")
        login = site.raw("", {"Set-Cookie": "sid=by-fetch; HttpOnly"})
        session.navigate(site.page(f"<iframe src={framed}></iframe>"), wait_until="load")
        session.evaluate(DATABASE % "put(1, 'key')")
        session.evaluate(f"void fetch('{gate}').then(() => fetch('{login}'))")
        sent = []
        send = PipeChannel.send
        monkeypatch.setattr(PipeChannel, "send", lambda self, raw: (sent.append(time.monotonic()), send(self, raw))[1])

        def falls_silent():
            eventually(lambda: sent and time.monotonic() - sent[-1] > 1.6)
            return {path: path.stat().st_mtime_ns for path in tmp_path.glob("tabwarden-kept/*")}

        falls_silent()
        release()
        wait_until_kept(tmp_path, "by-fetch", "in-a-frame", "records")
        # Later than any look that the command itself causes, and with no request.
        session.evaluate("void setTimeout(() => document.cookie = 'late=by-timer', 2000)")
        wait_until_kept(tmp_path, "by-timer")
        written = falls_silent()
        session.evaluate("document.cookie = 'late=by-timer'; localStorage.same = 1; delete localStorage.same")
        assert falls_silent() == written
        session.evaluate(f"void setTimeout(() => {{ localStorage.left = 'on-the-way'; location = '{elsewhere}' }})")
        wait_until_kept(tmp_path, "on-the-way")
        kill_browser(runtime)
        assert cookies_sent(session, site) == {"sid=by-fetch", "late=by-timer"}
        saved = session.state("save")["state"]
        stored = [(each["origin"], each["localStorage"][0]["value"]) for each in saved["origins"] + saved["frames"]]
        assert stored == [(site.url(""), "on-the-way"), (site.url("", "localhost"), "in-a-frame")]


def test_an_unreadable_file_costs_only_its_session_and_says_so_once(site, tmp_path, monkeypatch):
    names = ["oldest", "whole", "cut", "newer", "logins", "closed"]
    with Runtime(profile=tmp_path) as runtime:
        for name in names:
            runtime.session(name, isolated=True).navigate(site.page("", headers={"Set-Cookie": f"sid={name}"}))
    folder = tmp_path / "tabwarden-kept"
    files = {name: folder / f"{owner_of(name)}.session.json" for name in names}
    os.utime(files["oldest"], (0, 0))
    files["whole"].write_text("\ufeff" + files["whole"].read_text() + "\r\n")
    files["cut"].write_text(files["cut"].read_text()[:40])
    files["newer"].write_text('{"version": 2, "more": 1}')
    (folder / f"{owner_of('logins')}.logins.json").write_text('{"version": 1, "cookies": 7}')
    (folder / ".tabwarden-killed.part").write_text("half")
    monkeypatch.setattr(keeper, "SLEEPING", len(names) - 1)
    with Runtime(profile=tmp_path) as runtime:
        assert cookies_sent(runtime.session("whole"), site) == {"sid=whole"}
        for name, why in (("cut", "damaged"), ("newer", "a later release"), ("logins", "damaged")):
            with pytest.raises(faults.StateMismatch, match=f"{owner_of(name)}.*{why}"):
                cookies_sent(runtime.session(name), site)
            assert cookies_sent(runtime.session(name), site) == set()
        assert files["newer"].with_suffix(".unreadable").read_text() == '{"version": 2, "more": 1}'
        for name in ("closed", "cut", "newer", "logins"):
            runtime.session(name).close()
        assert {path.name.partition(".")[0] for path in folder.iterdir()} == {owner_of("whole")}


def test_a_temporary_profile_keeps_no_file_and_its_lost_tabs_show_no_password(site, own_runtime):
    runtime = own_runtime()
    session = runtime.session(state={"cookies": [{"name": "sid", "value": "given", "domain": "127.0.0.1"}]})
    target = site.page("<title>In</title>", suffix="-login")
    session.navigate(site.page(f"<form action={target}><input type=password name=pw></form>"))
    session.fill("input", "hunter2-secret")
    session.send_keys("Enter", observe=True)
    with pytest.raises(faults.NavigationFailed):
        session.navigate("http://127.0.0.1:1/", new_tab=True)
    session.navigate(site.page(""), new_tab=True)
    session.close_tab()
    folder = re.search(r"--user-data-dir=(\S+)", " ".join(psutil.Process(browser_pid(runtime)).cmdline()))[1]
    # A browser that is asked to exit closes its tabs first.
    kill_browser(runtime, number=signal.SIGTERM)
    assert [tab["url"] for tab in no_tab(session)["lost"]] == [f"{target}?pw=••••", "http://127.0.0.1:1/"]
    restored = session.restore()
    assert ([tab["url"] for tab in restored["tabs"]], restored["failed"][0]["url"]) == ([target], "http://127.0.0.1:1/")
    again = site.asked_for("-login")[-1]
    assert (again["path"].endswith("-login"), again["headers"]["Cookie"]) == (True, "sid=given")
    assert "Default" in os.listdir(folder)
    assert "tabwarden-kept" not in os.listdir(folder)


def test_a_state_to_begin_from_does_not_undo_a_logout(site, tmp_path):
    state = {"cookies": [{"name": name, "value": "given", "domain": "127.0.0.1"} for name in ("sid", "theme")]}
    with Runtime(profile=tmp_path) as runtime:
        session = runtime.session("a", state=state)
        assert cookies_sent(session, site) == {"sid=given", "theme=given"}
        session.cookies("clear", name="sid")
    with Runtime(profile=tmp_path) as runtime:
        assert cookies_sent(runtime.session("a", state=state), site) == {"theme=given"}


def test_mcp_without_a_daemon_is_still_logged_in_after_a_restart(site, tmp_path):
    env = os.environ | {"TABWARDEN_HOME": str(tmp_path)}
    url = site.page("<title>Inbox</title>", headers={"Set-Cookie": "sid=mcp"}, suffix="-inbox")
    with contextlib.closing(OverMcp(env)) as server:
        server.tool("navigate", {"url": url})
    with contextlib.closing(OverMcp(env)) as server, contextlib.closing(OverMcp(env)) as second:
        assert "`restore`" in server.tool("snapshot", {}).content[0].text
        assert "Inbox" in server.tool("call", {"action": "restore"}).content[0].text
        assert not second.tool("navigate", {"url": url}).is_error
    assert [each["headers"]["Cookie"] for each in site.asked_for("-inbox")] == [None, "sid=mcp", None]


def test_a_killed_firefox_gets_its_cookies_back(site, tmp_path):
    with Runtime(profile=tmp_path, browsers={"firefox": "firefox"}) as runtime:
        sessions = runtime.session("shared"), runtime.session("apart", isolated=True)
        for session in sessions:
            session.navigate(site.page("", headers={"Set-Cookie": f"sid=of-{session.name}"}), timeout_ms=90_000)
        wait_until_kept(tmp_path, "of-shared", "of-apart")
        kill_browser(runtime, "firefox")
        for session in sessions:
            assert len(session.restore(timeout_ms=90_000)["tabs"]) == 1
            assert cookies_sent(session, site) == {f"sid=of-{session.name}"}


JARS = st.dictionaries(st.sampled_from("abcd"), st.tuples(st.sampled_from("xy"), st.sampled_from([-1, 2e9])))


@hypothesis.given(st.lists(JARS, min_size=1, max_size=6), st.data())
def test_whichever_recent_jar_the_profile_has_the_copy_makes_it_the_last(jars, data):
    def listed(jar):
        return [{"name": name, "value": value, "expires": expires} for name, (value, expires) in jar.items()]

    copy = CookieCopy(CookieCopy().followed_by(listed(jars[0]), 0).held)
    for second, jar in enumerate(jars):
        copy = copy.followed_by(listed(jar), second)
    wanted, removed = copy.to_keep(everything=False)
    on_disk = {name: cookie for name, cookie in data.draw(st.sampled_from(jars)).items() if cookie[1] > 0}
    left = {name: cookie for name, cookie in on_disk.items() if name not in [each.name for each in removed]}
    assert left | {each.name: (each.value, each.expires) for each in wanted} == jars[-1]
