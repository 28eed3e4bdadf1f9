"""Requests, console, cookies, storage, emulation, presets and raw CDP."""

import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from tabwarden.protocol import faults

from ...harness import internals
from ...harness.pages import look, ref
from ...harness.site import PACKAGES


def test_network_records_requests_with_bodies_that_outlive_the_page(session, show, site):
    api = site.raw('{"ok": "é"}', {"Content-Type": "application/json", "X-Trace": "7"}, suffix="-api")
    show("")
    with pytest.raises(faults.StateMismatch, match="start"):
        session.network()
    session.network("start")
    session.evaluate(
        f"await (await fetch('{api}', {{method: 'POST', body: 'asked'}})).text(); await fetch('http://127.0.0.1:1/').catch(() => {{}})"
    )
    first, failed = session.network()["requests"]
    assert (first["method"], first["url"], first["status"], failed["error"]) == (
        "POST",
        api,
        200,
        "net::ERR_UNSAFE_PORT",
    )
    session.network("stop")
    show("")
    detail = session.network("detail", request_id=first["requestId"])
    assert (detail["postData"], detail["body"], detail["responseHeaders"]["x-trace"]) == ("asked", '{"ok": "é"}', "7")
    assert session.network(filter="*-api") == {"recording": False, "requests": [first], "dropped": 0}


def test_recording_covers_redirects_frames_and_workers_and_sends_nothing_again(session, show, site):
    pixel = site.raw("no picture", {"Content-Type": "image/png", "Cache-Control": "no-store"}, suffix="-pixel")
    script = site.raw("fetch('/ok?worker').then(() => postMessage(1))", {"Content-Type": "text/javascript"})
    frame = site.cross_site("<script>fetch('/ok?frame').then(() => parent.postMessage(1, '*'))</script>")
    moved = site.raw("", {"Location": "/ok?moved"}, 302)
    show("")
    session.network("start")
    show(
        f"<script>var told = 0; onmessage = new Worker('{script}').onmessage = () => told++</script><img src={pixel}><iframe src={frame}></iframe>"
    )
    session.wait(expression=f"told === 2 && fetch('{moved}')")
    statuses = {each["url"]: each.get("status") for each in session.network()["requests"]}
    wanted = {
        site.url("/ok?worker"): 200,
        site.url("/ok?frame", "localhost"): 200,
        moved: 302,
        site.url("/ok?moved"): 200,
    }
    assert wanted.items() <= statuses.items()
    assert (pixel in statuses, len(site.asked_for(urlsplit(pixel).path))) == (True, 1)


def test_the_network_buffer_has_a_cap_and_reports_what_it_dropped(session, show, monkeypatch):
    monkeypatch.setattr("tabwarden.actors.drivers.chrome.traffic._KEPT", 5)
    show("")
    session.network("start")
    session.evaluate("for (let n = 0; n < 12; n++) await (await fetch('/ok?' + n)).text()")
    listed = session.network()
    assert ([each["url"].split("?")[1] for each in listed["requests"]], listed["dropped"]) == (
        ["7", "8", "9", "10", "11"],
        7,
    )


def test_console_has_logs_errors_and_a_cap(session, show):
    show("<script>console.log('hi', 2, {a: 1}, [true], null); console.warn('careful'); missing()</script>")
    show("")
    messages = session.console("clear")["messages"]
    assert [(each["level"], each["text"].split("\n")[0]) for each in messages] == [
        ("log", "hi 2 {a: 1} [true] null"),
        ("warning", "careful"),
        ("error", "Uncaught ReferenceError: missing is not defined"),
    ]
    session.evaluate("for (let n = 0; n < 1500; n++) console.info(n); console.error('last')")
    session.wait(load="load")
    assert session.console(level="error") == {"messages": [{"level": "error", "text": "last"}], "dropped": 501}
    assert session.console(limit=2)["dropped"] == 1499


def test_cookies_are_those_of_the_sessions_own_jar(rt, site, name):
    shared, own = rt.session("shared"), rt.session("own", isolated=True)
    for session in (shared, own):
        session.navigate(site.page(""))
    shared.cookies("set", [{"name": name, "value": "shared"}])
    own.cookies(
        "set",
        [
            {"name": "seen", "value": "1"},
            {"name": "unseen", "value": "2", "httpOnly": True},
            {"name": "far", "value": "3", "domain": "localhost"},
        ],
    )
    assert own.evaluate("document.cookie") == "seen=1"
    assert sorted(cookie["name"] for cookie in own.cookies(all=True)["cookies"]) == ["far", "seen", "unseen"]
    own.cookies("clear")
    assert [cookie["name"] for cookie in own.cookies(all=True)["cookies"]] == ["far"]
    assert shared.cookies("clear", name=name)["cookies"][0]["value"] == "shared"
    with pytest.raises(faults.InvalidArgs, match="cookies"):
        own.cookies("set", [{"name": "__Host-x", "value": "1", "domain": ".example.com"}])


def test_storage_reads_and_writes_both_kinds(rt, site, name):
    session = rt.session(name, isolated=True)
    session.navigate(site.page("<script>localStorage.key1 = 'page'</script>"))
    session.storage("set", "__proto__", "odd")
    session.storage("set", "s", "1", type="session")
    assert session.storage()["items"] == {"key1": "page", "__proto__": "odd"}
    session.storage("remove", "key1")
    assert session.evaluate("[localStorage.length, sessionStorage.s]") == [1, "1"]
    assert session.storage("clear")["items"] == {}
    session.navigate("about:blank")
    with pytest.raises(faults.StateMismatch):
        session.storage()


def test_saved_state_moves_a_login_to_another_session_and_to_playwright(rt, site, tmp_path, outside):
    login = "<script>document.cookie = 'login=' + location.hostname; localStorage.user = location.hostname</script>"
    first, second, tabs = (
        rt.session("first", isolated=True),
        rt.session("second", isolated=True),
        internals.open_tabs(rt),
    )
    for url in (site.page(login), site.cross_site(login)):
        tab = first.navigate(url)["tabId"]
    requests = len(site.requests)
    saved = first.state("save", str(tmp_path / "state.json"))
    assert (saved["cookies"], saved["origins"]) == (2, 2)
    as_windows_saves_it = tmp_path / "windows.json"
    as_windows_saves_it.write_text(Path(saved["path"]).read_text(), "utf-8-sig", newline="\r\n")
    second.state("load", str(as_windows_saves_it))
    assert [each["path"] for each in site.requests[requests:] if "favicon" not in each["path"]] == []
    for host in ("127.0.0.1", "localhost"):
        tabs.add(second.navigate(site.page("", host=host))["tabId"])
        assert second.evaluate("[document.cookie, localStorage.user]") == [f"login={host}", host]
    assert internals.open_tabs(rt) <= tabs | {tab}
    script = f"""from playwright.sync_api import sync_playwright
with sync_playwright() as p:
    context = p.chromium.connect_over_cdp({outside.url!r}).new_context(storage_state={saved["path"]!r})
    context.storage_state(path={str(tmp_path / "theirs.json")!r})"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert rt.session("third", isolated=True).state("load", str(tmp_path / "theirs.json")) == {
        "cookies": 2,
        "origins": 2,
    }
    with pytest.raises(faults.InvalidArgs, match=r"state\.cookies\[0\]\.value"):
        second.state("load", state={"cookies": [{"name": "x"}]})


def test_emulate_changes_one_tab(rt, name, site):
    session = rt.session(name, isolated=True)
    url = site.page("<meta name=viewport content=width=device-width>")
    other = session.navigate(url)["tabId"]
    session.navigate(url, new_tab=True)
    assert session.emulate(viewport={"width": 390, "height": 700}, mobile=True, user_agent="Phone")["width"] == 390
    session.emulate(color_scheme="dark", timezone="Asia/Tokyo", geolocation={"latitude": 35, "longitude": 139})
    facts = "[innerWidth, navigator.userAgent === 'Phone', matchMedia('(prefers-color-scheme: dark)').matches, navigator.maxTouchPoints > 0]"
    assert (session.evaluate(facts), session.evaluate(facts, tab_id=other)) == (
        [390, True, True, True],
        [1280, False, False, False],
    )
    assert session.evaluate(
        "[new Date(0).getHours(), (await new Promise((go) => navigator.geolocation.getCurrentPosition(go))).coords.latitude]"
    ) == [9, 35]
    for offline, answer in ((True, "failed"), (False, "ok")):
        session.emulate(offline=offline)
        assert session.evaluate("fetch('/ok').then((response) => response.text(), () => 'failed')") == answer


def test_zen_blocks_the_chosen_kinds_in_the_sessions_own_tabs(rt, session, site, name):
    def loads(who, mark, **options):
        parts = f"<img src=/ok?{name}{mark}-image><link rel=stylesheet href=/ok?{name}{mark}-css><script src=/ok?{name}{mark}-script></script>"
        who.navigate(
            site.page(f"{parts}<iframe src={site.cross_site(f'<img src=/ok?{name}{mark}-framed>')}></iframe>"),
            wait_until="load",
            **options,
        )
        return sorted(request["path"].rpartition("-")[2] for request in site.asked_for(f"{name}{mark}-"))

    everything = ["css", "framed", "image", "script"]
    assert loads(session, "a") == everything
    assert session.preset("zen")["block"] == ["images", "fonts"]
    assert loads(session, "b") == ["css", "script"]
    session.preset("zen", ["css", "javascript"])
    assert loads(session, "c", new_tab=True) == ["framed", "image"]
    assert loads(rt.session("other"), "d") == everything
    session.preset("none")
    assert loads(session, "e") == everything
    users = internals.open_outside(rt, site.page(""))
    session.find_tab("127.0.0.1", active=True)
    session.preset("zen")
    assert loads(session, "f") == everything
    with pytest.raises(faults.BorrowedTab):
        session.emulate(offline=True)
    internals.browser_call(rt, "Target.closeTarget", targetId=users)


def test_anti_ad_applies_real_filter_lists(session, own_runtime, site, name, tmp_path):
    with pytest.raises(faults.Unsupported, match="filter_lists"):
        session.preset("anti-ad")
    (easylist,) = PACKAGES.glob("webext-ublock-origin-chromium/**/easylist.txt")
    mine = tmp_path / "mine.txt"
    mine.write_text(
        "-first-rule\n@@-first-rule-but-allowed\n127.0.0.1##a[b='c\n127.0.0.1##.sponsor\n", "utf-8-sig", newline="\r\n"
    )
    session = own_runtime(filter_lists=[mine, easylist]).session()
    session.preset("anti-ad")
    paths = ["/photo.png", "/-first-rule", "/-first-rule-but-allowed", "/ads/banners/x.gif"]
    session.navigate(
        site.page("".join(f"<img src={path}?{name}-ad>" for path in paths) + "<p>Story<p class=sponsor>Buy"),
        wait_until="load",
    )
    assert sorted(request["path"].split("?")[0] for request in site.asked_for(f"{name}-ad")) == [
        "/-first-rule-but-allowed",
        "/photo.png",
    ]
    session.wait(text="Buy", state="hidden", timeout_ms=5000)
    assert look(session) == "Story"


def test_allowed_hosts_hold_for_navigate_redirects_links_popups_and_frames(own_runtime, site):
    session = own_runtime(allowed_hosts=["127.0.0.*"]).session()
    away = site.page("", host="localhost", suffix="-not-allowed")
    with pytest.raises(faults.UrlBlocked):
        session.navigate(away)
    with pytest.raises(faults.UrlBlocked, match="allowed_hosts"):
        session.navigate(site.raw("", {"Location": away}, 302))
    session.navigate(
        site.page(f"<iframe src={away}></iframe><a id=pop href={away} target=_blank>Pop</a><a id=go href={away}>Go</a>")
    )
    for link, button in (("#pop", "left"), ("#go", "middle")):
        (popup,) = session.click(link, button=button)["popups"]
        with pytest.raises(faults.UrlBlocked):
            session.snapshot(tab_id=popup["tabId"])
    session.click("#go")
    with pytest.raises(faults.UrlBlocked):
        session.snapshot()
    assert site.asked_for("-not-allowed") == []


def test_cdp_reaches_the_tab_and_nothing_beyond_it(rt, session, show):
    other = rt.session("other").navigate("about:blank")["tabId"]
    show("<button onclick=alert(1)>Go</button>")
    assert session.cdp("Runtime.evaluate", {"expression": "6 * 7"})["result"]["result"]["value"] == 42
    for method, params in [
        ("Target.attachToTarget", {"targetId": other}),
        ("Target.createTarget", {"url": "chrome://version"}),
        ("Browser.close", {}),
        ("Storage.getCookies", {"browserContextId": "x"}),
    ]:
        with pytest.raises(faults.Forbidden):
            session.cdp(method, params)
    with pytest.raises(faults.UrlBlocked):
        session.cdp("Page.navigate", {"url": "file:///etc/hostname"})
    with pytest.raises(faults.EvaluationFailed, match=r"Page\.nonsense"):
        session.cdp("Page.nonsense")
    with pytest.raises(faults.OutcomeUnknown):
        session.cdp("Runtime.evaluate", {"expression": "for(;;);"}, timeout_ms=200)
    session.cdp("Page.disable")
    assert session.click(ref(look(session), 'button "Go"'))["dialog"]


def test_a_tab_that_raw_commands_have_wedged_is_freed(session, show):
    show("")
    session.cdp("Fetch.enable")
    with pytest.raises(faults.OutcomeUnknown):
        session.evaluate("fetch('/ok')", timeout_ms=200)
    assert session.evaluate("(await fetch('/ok')).status", timeout_ms=5000) == 200
