"""The contract's sentences on sessions, limits and deadlines."""

import json
import time

import pytest
from tabwarden.protocol import faults

from ...harness import internals
from ...harness.pages import look, ref
from ...harness.processes import eventually
from ...harness.transports import fetch

HOLD = "new Promise(() => {})"


def info_of(caller, session):
    return next((info for info in caller.sessions() if info["session"] == session.name), None)


@pytest.fixture
def fill_queue(rt, background):
    """Block a session in a command, and put more behind it, in order."""

    def fill(session, behind=0, code="1"):
        futures = [background(session.evaluate, HOLD)]
        eventually(lambda: info_of(rt, session)["running"])
        for count in range(behind):
            futures.append(background(session.evaluate, code.format(count)))
            eventually(lambda count=count: info_of(rt, session)["queued"] == count + 1)
        return futures

    return fill


def test_a_session_begins_with_its_first_command_and_ends_with_close_session(rt, session):
    assert rt.sessions() == []
    assert session.list_tabs() == {"tabs": []}
    assert [info["session"] for info in rt.sessions()] == [session.name]
    session.close()
    assert rt.sessions() == []
    assert session.close() == {"closedTabs": [], "releasedTabs": []}


def test_an_idle_limit_ends_only_sessions_that_are_idle(own_runtime, site):
    runtime = own_runtime(idle_limit_s=0.5)
    idle, busy = runtime.session("idle"), runtime.session("busy")
    tab = idle.navigate(site.page(""))["tabId"]
    busy.navigate(site.page(""))
    assert busy.evaluate("new Promise((done) => setTimeout(done, 1500, 'kept'))") == "kept"
    assert [info["session"] for info in runtime.sessions()] == ["busy"]
    eventually(lambda: tab not in internals.open_tabs(runtime))


def test_the_first_command_binds_a_session_until_it_is_closed(own_runtime, site):
    runtime = own_runtime(browsers={"work": "managed", "chrome": "managed"})
    runtime.session("a", browser="work").navigate(site.page("<script>document.cookie = 'from=work'</script>"))
    assert runtime.session("a").evaluate("document.cookie") == "from=work"
    with pytest.raises(faults.SessionBrowser) as caught:
        runtime.session("a", browser="chrome").list_tabs()
    assert caught.value.details == {"browser": "work"}
    runtime.session("a").close()
    runtime.session("a").navigate(site.page(""))
    assert runtime.session("a").evaluate("document.cookie") == ""
    assert [info["browser"] for info in runtime.sessions()] == ["chrome"]


def test_an_unnamed_session_goes_to_the_only_connected_browser(own_runtime):
    runtime = own_runtime(browsers={"chrome": "ws://127.0.0.1:1/none", "other": "managed"})
    runtime.session("a").list_tabs()
    assert [info["browser"] for info in runtime.sessions()] == ["other"]
    with pytest.raises(faults.BrowserOffline, match=r"127\.0\.0\.1:1"):
        runtime.session("b", browser="chrome").navigate("about:blank")
    assert len(runtime.sessions()) == 1


def test_commands_run_one_at_a_time_in_arrival_order(daemon, http, site, name):
    http.session(name).navigate(site.page("<script>var log = []</script>"))
    with daemon.socket() as ws:
        for index in range(30):
            code = (
                f"log.push({index}); await new Promise((done) => setTimeout(done, {index % 3 * 4})); log.push({index})"
            )
            ws.send(json.dumps({"id": index, "session": name, "action": "evaluate", "args": {"code": code}}))
        assert [json.loads(ws.recv(10))["id"] for _ in range(30)] == list(range(30))
    assert http.session(name).evaluate("log") == [index // 2 for index in range(60)]


def test_a_slow_page_in_one_session_does_not_hold_up_another(rt, site, background):
    slow, quick = rt.session("slow"), rt.session("quick")
    for session in (slow, quick):
        session.navigate(site.page(""))
    spinning = background(slow.evaluate, "for(;;);")
    eventually(lambda: info_of(rt, slow)["running"])
    quick.navigate(site.page("<button>Go</button>"), timeout_ms=10_000)
    quick.click("button", timeout_ms=10_000)
    assert not spinning.done()


def test_dialog_and_dialog_status_bypass_the_queue(session, show, background):
    show("")
    asking = background(session.evaluate, "prompt('Name?', 'anon')")
    dialog = eventually(lambda: session.dialog_status()["dialog"])
    assert (dialog["type"], dialog["message"], dialog["defaultPrompt"]) == ("prompt", "Name?", "anon")
    assert session.dialog(True, "Ada")["answered"] == dialog
    assert asking.result(5) == "Ada"
    assert session.dialog_status() == {"open": False, "dialog": None}


def test_cancel_aborts_the_running_command_and_the_next_one_runs(session, show, fill_queue):
    show("")
    running, waiting = fill_queue(session, 1)
    assert session.cancel() == {"cancelled": True, "action": "evaluate"}
    assert running.exception(5).details == {"reason": "cancelled", "started": True}
    assert waiting.result(5) == 1
    assert session.cancel() == {"cancelled": False}


def test_close_session_cancels_running_and_waiting_commands_and_closes_its_tabs(rt, session, show, fill_queue):
    tabs = [show("")["tabId"], session.navigate("about:blank", new_tab=True)["tabId"]]
    futures = fill_queue(session, 3)
    assert session.close() == {"closedTabs": tabs, "releasedTabs": []}
    assert [future.exception(5).details for future in futures] == [
        {"reason": "session_closed", "started": started} for started in (True, False, False, False)
    ]
    assert not internals.open_tabs(rt) & set(tabs)


def test_a_session_closed_while_its_tab_opens_leaves_no_tab(rt, daemon, http, site, outside):
    before = set(outside.pages())
    with daemon.socket() as ws:
        for index in range(8):
            common = {"session": "brief", "browser": "endpoint"}
            ws.send(json.dumps(common | {"action": "navigate", "args": {"url": site.page("")}}))
            time.sleep(index * 0.004)
            ws.send(json.dumps(common | {"action": "close_session"}))
        for _ in range(16):
            ws.recv(10)
    eventually(lambda: set(outside.pages()) <= before)


def test_sessions_share_cookies_unless_isolated(rt, site, name):
    page = site.page("")
    sessions = [rt.session("a"), rt.session("b"), rt.session("c", isolated=True), rt.session("d", isolated=True)]
    for session in sessions:
        session.navigate(page)
    sessions[0].evaluate(f"document.cookie = '{name}=shared'")
    sessions[2].evaluate(f"document.cookie = '{name}=own'")
    sessions[2].navigate(page, new_tab=True)
    read = f"(await cookieStore.get('{name}'))?.value"
    assert [session.evaluate(read) for session in sessions] == ["shared", "shared", "own", None]
    with pytest.raises(faults.StateMismatch):
        sessions[0].configure(isolated=True)
    for session in sessions:
        session.close()
    assert internals.browser_call(rt, "Target.getBrowserContexts")["browserContextIds"] == []


def test_configure_applies_to_a_sessions_tabs_from_their_first_request(rt, site, name):
    options = {"viewport": {"width": 500, "height": 400}, "locale": "de-DE", "timezone": "Asia/Tokyo"}
    session = rt.session(name, init_scripts=["window.early = 'yes'"], **options)
    note = (
        "<script>var seen = [window.early, navigator.language, (1.5).toLocaleString(), new Date(0).getHours()]</script>"
    )
    frame, popup = site.cross_site(note + "<button>Far</button>"), site.page(note)
    url = site.page(
        f"{note}<script>var width = innerWidth</script><iframe src={frame}></iframe><a href={popup} target=_blank>Pop</a>"
    )
    session.navigate(url)
    expected = ["yes", "de-DE", "1,5", 9]
    assert session.evaluate("[width, ...seen]") == [500, *expected]
    assert site.asked_for(url.rpartition("/")[2])[0]["headers"]["Accept-Language"].startswith("de-DE")
    assert session.evaluate("seen", ref(look(session), 'button "Far"')) == expected
    assert session.evaluate("seen", tab_id=session.click("a")["popups"][0]["tabId"]) == expected
    rt.session("plain").navigate(url)
    assert rt.session("plain").evaluate("[width, ...seen.slice(0, 3)]") == [1280, None, "en-US", "1.5"]
    with pytest.raises(faults.InvalidArgs, match="timezone"):
        session.configure(timezone="Mars/Olympus")


def test_list_sessions_shows_browser_tabs_queue_and_idle_time(rt, session, show, fill_queue, daemon, http):
    tab = show("")["tabId"]
    time.sleep(0.1)
    assert info_of(rt, session)["idleMs"] >= 100
    fill_queue(session, 2)
    info = info_of(rt, session)
    assert (info["browser"], info["tabs"], info["currentTab"], info["queued"], info["idleMs"]) == (
        "chrome",
        [tab],
        tab,
        2,
        0,
    )
    assert info["running"]["action"] == "evaluate"
    http.session("remote").list_tabs()
    assert [each["session"] for each in fetch(daemon, "GET", "/sessions")[1]["sessions"]] == ["remote"]


def test_a_browser_takes_128_sessions(rt):
    for index in range(128):
        rt.session(f"n{index}", locale="de-DE").list_tabs()
    with pytest.raises(faults.Busy) as caught:
        rt.session("more").list_tabs()
    assert caught.value.details["limit"] == "sessions_per_browser"
    rt.session("more", browser="endpoint").list_tabs()
    rt.session("n0").close()
    rt.session("another").list_tabs()


def test_a_session_takes_32_tabs_and_a_popup_past_that_is_closed(rt, session, show):
    show("<button onclick='window.popup = window.open()'>Pop</button>")
    first = session.list_tabs()["tabs"][0]["tabId"]
    for _ in range(31):
        session.navigate("about:blank", new_tab=True)
    with pytest.raises(faults.Busy) as caught:
        session.navigate("about:blank", new_tab=True)
    assert caught.value.details["limit"] == "tabs_per_session"
    session.click("button", tab_id=first)
    session.wait(expression="popup.closed", tab_id=first, timeout_ms=10_000)
    assert len(session.list_tabs()["tabs"]) == 32


def test_32_commands_a_session_and_128_a_browser_leave_room_for_priority_messages(daemon, http, site):
    names = [f"full{index}" for index in range(4)]
    with daemon.socket() as ws:
        for name in names:
            http.session(name).navigate(site.page(""))
        for name in names:
            for _ in range(32):
                ws.send(json.dumps({"session": name, "action": "evaluate", "args": {"code": HOLD}}))
            eventually(lambda name=name: info_of(http, http.session(name))["queued"] == 31)
            status, reply = fetch(daemon, "POST", "/command", {"session": name, "action": "list_tabs"})
            assert (status, reply["error"]["details"]["limit"]) == (429, "commands_per_session")
        status, reply = fetch(daemon, "POST", "/command", {"session": "fifth", "action": "list_tabs"})
        assert (status, reply["error"]["details"]["limit"]) == (429, "commands_per_browser")
        assert len(http.sessions()) == 4
        assert http.session(names[0]).dialog_status()["open"] is False
        assert http.session(names[0]).close()["closedTabs"]
        assert http.session("fifth").list_tabs() == {"tabs": []}


def test_the_deadline_covers_queueing_and_a_command_that_never_started_never_will(session, show, fill_queue):
    show("")
    fill_queue(session)
    with pytest.raises(faults.OutcomeUnknown, match="safe to send again") as caught:
        session.evaluate("window.ran = true", timeout_ms=100)
    assert caught.value.details == {"reason": "deadline", "started": False}
    session.cancel()
    assert session.evaluate("window.ran") is None


@pytest.mark.parametrize(
    ("action", "args", "fault"),
    [
        ("wait", {"text": "Never"}, faults.WaitTimeout),
        ("wait", {"expression": "for(;;);"}, faults.WaitTimeout),
        ("click", {"selector": "#none"}, faults.ElementMissing),
        ("click", {"selector": "#unseen"}, faults.ElementHidden),
        ("fill", {"selector": "#none", "value": ""}, faults.ElementMissing),
    ],
)
def test_a_wait_fails_with_its_own_fault_in_the_last_100_ms(session, show, action, args, fault):
    show("<button id=unseen hidden>Unseen</button>")
    began = time.monotonic()
    with pytest.raises(fault):
        session.call(action, args, timeout_ms=500)
    assert time.monotonic() - began >= 0.4
    assert session.evaluate("1") == 1


def test_a_navigation_past_its_deadline_is_stopped_and_not_sent_again(session, show, site, name):
    show("<title>Stay</title>")
    with pytest.raises(faults.OutcomeUnknown):
        session.navigate(site.url(f"/never?{name}-once"), timeout_ms=400)
    assert session.snapshot(timeout_ms=5000)["title"] == "Stay"
    assert len(site.asked_for(f"{name}-once")) == 1
