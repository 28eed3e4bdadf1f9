"""The contract's sentences on tabs."""

import base64
import statistics
import time

import pytest
from tabwarden.protocol import faults
from tabwarden.protocol.budget import Budget

from ...harness import internals
from ...harness.pages import clicks, look, ref
from ...harness.processes import eventually


def ids(session):
    return [tab["tabId"] for tab in session.list_tabs()["tabs"]]


def in_extension(rt, expression):
    extension = internals.driver(rt)._extension
    return internals.on_hub(rt, lambda: extension.call(f"(async () => {expression})", [], Budget(10_000)))


def group_of(rt, tab):
    """The group as Chrome itself reports it."""
    return in_extension(
        rt,
        f"""{{
        const {{tabId}} = (await chrome.debugger.getTargets()).find((target) => target.id === "{tab}");
        const {{groupId}} = await chrome.tabs.get(tabId);
        return groupId < 0 ? null : chrome.tabGroups.get(groupId);
    }}""",
    )


@pytest.fixture
def users_tab(rt, site):
    """Opens a tab in front, as the browser's user would."""
    opened = []

    def open_one(body="<title>Mine</title><button id=b>B</button>"):
        url = site.page(body)
        opened.append(internals.open_outside(rt, url))
        return opened[-1], url

    yield open_one
    for tab in internals.open_tabs(rt) & set(opened):
        internals.browser_call(rt, "Target.closeTarget", targetId=tab)


def test_navigate_opens_a_tab_only_when_there_is_none_or_it_is_asked_to(session, show, site):
    first = show("<title>One</title>")
    assert (first["title"], first["status"]) == ("One", 200)
    assert session.navigate(site.url("/missing")) | {"title": ""} == {
        "tabId": first["tabId"],
        "url": site.url("/missing"),
        "title": "",
        "status": 404,
    }
    second = session.navigate("about:blank", new_tab=True)["tabId"]
    assert [(tab["tabId"], tab["current"]) for tab in session.list_tabs()["tabs"]] == [
        (first["tabId"], False),
        (second, True),
    ]


def test_navigate_follows_redirects_and_names_a_failure(session, site):
    end = site.page("<title>End</title>")
    for start in (site.raw("", {"Location": end}, 302), site.page(f"<script>location.replace('{end}')</script>")):
        result = session.navigate(start)
        assert (result["url"], result["title"]) == (end, "End")
    with pytest.raises(faults.NavigationFailed, match=r"ERR_UNSAFE_PORT|deniedPortAccess"):
        session.navigate("http://127.0.0.1:1/")
    assert session.navigate(end)["status"] == 200


def test_new_tabs_join_a_collapsed_group_with_the_sessions_name_and_take_no_focus(rt, session, show, users_tab):
    front, _ = users_tab("<script>var lost = 0; onblur = document.onvisibilitychange = () => lost++</script>")
    tabs = [show("")["tabId"], session.navigate("about:blank", new_tab=True)["tabId"]]
    assert [(tab["groupTitle"], tab["active"]) for tab in session.list_tabs()["tabs"]] == [(session.name, False)] * 2
    first, second = (group_of(rt, tab) for tab in tabs)
    assert first == second
    assert (first["title"], first["collapsed"]) == (session.name, True)
    assert internals.outside_evaluate(rt, front, "[lost, document.visibilityState]") == [0, "visible"]
    assert rt.status()["browsers"][0]["groups"] is True


def test_group_title_names_the_group_when_a_tab_is_opened(rt, session):
    title = 'Taxes "2027" \'); //'
    tab = session.navigate("about:blank", group_title=title)["tabId"]
    session.navigate("about:blank", group_title="Ignored")
    assert session.list_tabs()["tabs"][0]["groupTitle"] == group_of(rt, tab)["title"] == title


def test_grouping_goes_on_after_the_extensions_worker_is_killed(rt, session, show):
    show("")
    session.list_tabs()
    worker = internals.driver(rt)._extension._worker
    internals.on_hub(rt, lambda: worker.link.root.send("Target.closeTarget", {"targetId": _worker_id(worker)}))
    eventually(lambda: worker.ended.done)
    session.navigate("about:blank", new_tab=True)
    eventually(lambda: [tab["groupTitle"] for tab in session.list_tabs()["tabs"]] == [session.name] * 2)
    assert len({group_of(rt, tab)["id"] for tab in ids(session)}) == 1


def _worker_id(worker):
    return worker.call("Target.getTargetInfo", {}, Budget(5000))["targetInfo"]["targetId"]


def test_without_the_extension_sessions_work_and_status_says_that_groups_are_off(rt, name):
    session = rt.session(name, browser="endpoint")
    session.navigate("about:blank")
    assert session.list_tabs()["tabs"][0]["groupTitle"] is None
    assert {each["name"]: each["groups"] for each in rt.status()["browsers"]}["endpoint"] is False


def test_a_background_tab_that_has_been_idle_behaves_like_a_front_one(rt, session, show, users_tab, monkeypatch):
    monkeypatch.setattr("tabwarden.actors.drivers.chrome.awake._AWAKE_S", 0.4)
    menu = "requestAnimationFrame(() => requestAnimationFrame(() => { item.hidden = false; document.body.bgColor = 'lime' }))"
    tab = show(f"""<button id=menu onclick="{menu}">Menu</button><button id=item hidden>Item</button>""")["tabId"]
    front, _ = users_tab("<body bgcolor=red>")
    time.sleep(2.5)
    session.click("#menu")
    session.click("#item")
    assert clicks(session) == ["menu", "item"]
    frame = "const t = performance.now(); await new Promise(requestAnimationFrame); performance.now() - t"
    # A throttled tab draws once a second.
    assert statistics.median(session.evaluate(frame) for _ in range(15)) < 300
    picture = session.screenshot()
    pixel = f"""const image = await createImageBitmap(await (await fetch("data:image/png;base64,{picture["data"]}")).blob());
        const canvas = new OffscreenCanvas(1, 1).getContext("2d"); canvas.drawImage(image, -600, -400);
        canvas.getImageData(0, 0, 1, 1).data"""
    assert session.evaluate(pixel) == [0, 255, 0, 255]
    assert len(base64.b64decode(picture["data"])) == picture["size"]
    assert [(each["tabId"], each["active"]) for each in session.list_tabs()["tabs"]] == [(tab, False)]
    assert internals.outside_evaluate(rt, front, "document.visibilityState") == "visible"


def test_a_tab_keeps_drawing_for_the_whole_of_a_long_command(session, show, monkeypatch):
    monkeypatch.setattr("tabwarden.actors.drivers.chrome.awake._AWAKE_S", 0.4)
    show("<p id=count>")
    gaps = session.evaluate("""const gaps = [], until = performance.now() + 4000;
        for (let last = performance.now(); last < until; last = performance.now()) {
          count.textContent = await new Promise(requestAnimationFrame);
          gaps.push(performance.now() - last);
        }
        gaps""")
    # A throttled tab draws once a second.
    assert statistics.median(gaps[-3:]) < 300


def test_a_popup_that_messages_its_opener_and_closes_is_reported_and_the_session_carries_on(rt, link, name, site):
    session = rt.session(name, browser=link)
    popup = site.page("<button onclick=\"opener.postMessage('signed in'); window.close()\">Allow</button>")
    body = f"<button onclick=\"window.open('{popup}')\">Sign in</button><script>onmessage = (e) => document.title = e.data</script>"
    opener = session.navigate(site.page(body))["tabId"]
    (reported,) = session.click("button")["popups"]
    assert reported["url"] == popup
    assert ids(session) == [opener, reported["tabId"]]
    session.click(ref(look(session, tab_id=reported["tabId"]), 'button "Allow"'), tab_id=reported["tabId"])
    session.wait(expression="document.title === 'signed in'", timeout_ms=5000)
    eventually(lambda: ids(session) == [opener])


def test_a_noopener_link_gives_its_tab_to_the_session_in_its_group(rt, session, show, site, users_tab):
    front, _ = users_tab()
    target = site.cross_site("<title>Away</title>")
    opener = show(f"<a href={target} target=_blank rel=noopener>Away</a>")["tabId"]
    (popup,) = session.click("a")["popups"]
    assert session.snapshot(tab_id=popup["tabId"])["title"] == "Away"
    assert [tab["active"] for tab in session.list_tabs()["tabs"]] == [False, False]
    assert group_of(rt, popup["tabId"]) == group_of(rt, opener)
    assert internals.outside_evaluate(rt, front, "document.visibilityState") == "visible"


def test_a_popup_that_alerts_as_it_loads_can_be_answered(session, show, site):
    alerting = site.page("<script>alert('Hello')</script>Loaded")
    show(f"<button onclick=\"window.open('{alerting}')\">Pop</button>")
    (popup,) = session.click("button")["popups"]
    eventually(lambda: session.dialog_status(tab_id=popup["tabId"])["open"])
    session.dialog(True, tab_id=popup["tabId"])
    assert look(session, tab_id=popup["tabId"]) == "Loaded"


def test_find_tab_searches_the_sessions_own_tabs_by_url_or_host_name(rt, session, site, users_tab):
    _, users_url = users_tab()
    near = session.navigate(site.page(""))
    far = session.navigate(site.cross_site(""), new_tab=True)
    assert session.find_tab(near["url"])["tabId"] == near["tabId"]
    assert session.evaluate("location.href") == near["url"]
    assert session.find_tab("localhost")["tabId"] == far["tabId"]
    for url in (near["url"][:-1], "local", users_url):
        with pytest.raises(faults.TabMissing):
            session.find_tab(url)


def test_find_tab_borrows_the_active_tab_and_close_session_leaves_it_open_and_clean(rt, session, users_tab):
    _, behind = users_tab()
    tab, url = users_tab()
    with pytest.raises(faults.TabMissing) as caught:
        session.find_tab(behind, active=True)
    assert url not in caught.value.message
    info = session.find_tab(url, active=True)
    assert info == {
        "tabId": tab,
        "url": url,
        "title": "Mine",
        "active": True,
        "current": True,
        "groupTitle": None,
        "borrowed": True,
    }
    button = ref(look(session), 'button "B"')
    session.click(button)
    assert session.close() == {"closedTabs": [], "releasedTabs": [tab]}
    assert internals.outside_evaluate(rt, tab, "got.length") == 1
    assert group_of(rt, tab) is None
    assert not internals.browser_call(rt, "Target.getTargetInfo", targetId=tab)["targetInfo"]["attached"]
    session.find_tab("127.0.0.1", active=True)
    with pytest.raises(faults.StaleRef):
        session.click(button)


def test_closing_a_session_frees_a_borrowed_tab_that_it_has_hung(rt, session, users_tab, background, site, name):
    tab, url = users_tab()
    session.find_tab(url, active=True)
    background(session.evaluate, f"fetch('/ok?spin-{name}'); await new Promise((go) => setTimeout(go, 20)); for(;;);")
    eventually(lambda: site.asked_for(f"spin-{name}"))
    time.sleep(0.1)
    session.close()
    assert internals.outside_evaluate(rt, tab, "document.title") == "Mine"


def test_a_tab_has_one_session_and_another_gets_tab_busy(rt, session, users_tab):
    borrowed, url = users_tab()
    own = session.navigate("about:blank")["tabId"]
    session.find_tab(url, active=True)
    other = rt.session("other")
    for attempt in (
        lambda: other.find_tab(url, active=True),
        lambda: other.snapshot(tab_id=borrowed),
        lambda: other.navigate(url, tab_id=own),
        lambda: other.switch_tab(own),
        lambda: other.close_tab(tab_id=own),
        lambda: other.dialog(True, tab_id=own),
    ):
        with pytest.raises(faults.TabBusy):
            attempt()
    session.close()
    assert other.find_tab(url, active=True)["tabId"] == borrowed


def test_close_tab_refuses_a_borrowed_tab_and_emulation_never_touches_it(rt, name, users_tab):
    tab, url = users_tab()
    session = rt.session(name, viewport={"width": 300, "height": 300})
    session.find_tab(url, active=True)
    session.configure(locale="fr-FR")
    assert session.evaluate("[innerWidth, navigator.language]") == [1280, "en-US"]
    with pytest.raises(faults.BorrowedTab):
        session.close_tab()
    assert tab in internals.open_tabs(rt)


def test_after_close_tab_the_current_tab_is_the_one_opened_last_else_the_one_borrowed_last(session, users_tab):
    first, second, third = (session.navigate("about:blank", new_tab=True)["tabId"] for _ in range(3))
    borrowed = [session.find_tab(users_tab()[1], active=True)["tabId"] for _ in range(2)]
    session.switch_tab(second)
    assert [session.close_tab()["currentTab"] for _ in range(3)] == [third, first, borrowed[1]]


def test_a_current_tab_that_closes_any_other_way_leaves_none(rt, session, show):
    kept = show("")["tabId"]
    lost = session.navigate("about:blank", new_tab=True)["tabId"]
    internals.browser_call(rt, "Target.closeTarget", targetId=lost)
    eventually(lambda: rt.sessions()[0]["tabs"] == [kept])
    with pytest.raises(faults.NoTab):
        session.snapshot()
    with pytest.raises(faults.TabMissing):
        session.snapshot(tab_id=lost)
    assert session.navigate("about:blank")["tabId"] not in (kept, lost)


def test_a_tab_that_closes_under_a_command_fails_it_at_once(rt, session, show, background):
    tab = show("")["tabId"]
    waiting = background(session.evaluate, "new Promise(() => {})")
    eventually(lambda: rt.sessions()[0]["running"])
    internals.browser_call(rt, "Target.closeTarget", targetId=tab)
    assert isinstance(waiting.exception(5), faults.TabMissing)


def test_window_new_opens_a_current_tab_in_another_window(rt, session, show, site):
    first = show("")["tabId"]
    second = session.window_new(site.page("<title>There</title>"))
    assert second["title"] == session.evaluate("document.title") == "There"
    windows = {
        internals.browser_call(rt, "Browser.getWindowForTarget", targetId=tab)["windowId"]
        for tab in (first, second["tabId"])
    }
    assert len(windows) == 2


def test_an_unresponsive_tab_fails_at_once_until_it_answers_again(session, show):
    show("")
    with pytest.raises(faults.OutcomeUnknown):
        session.evaluate(
            "const x = new XMLHttpRequest(); x.open('GET', '/ok?delay=2500', false); x.send()", timeout_ms=200
        )
    with pytest.raises(faults.TabUnresponsive):
        session.snapshot()
    assert session.list_tabs()["tabs"][0]["state"] == "unresponsive"
    eventually(lambda: "state" not in session.list_tabs()["tabs"][0])
    assert session.evaluate("1") == 1


def test_close_tab_works_on_an_unresponsive_tab(rt, session, show):
    tab = show("")["tabId"]
    with pytest.raises(faults.OutcomeUnknown):
        session.evaluate("for(;;) alert(1)", timeout_ms=200)
    assert session.close_tab() == {"tabId": tab, "closed": True, "currentTab": None}
    assert tab not in internals.open_tabs(rt)


def test_a_hung_tab_or_a_dialog_that_no_session_holds_affects_nothing(own_runtime, outside, site):
    hung = outside.call(
        "Target.createTarget",
        url=site.cross_site("<script>fetch('/ok?unheld-hang'); setTimeout(() => { for(;;); }, 50)</script>"),
    )
    asking = outside.call("Target.createTarget", url="about:blank")
    person = outside.attach(asking["targetId"])
    outside.call("Page.enable", person)
    outside.send("Runtime.evaluate", person, expression="window.answer = confirm('Yours?')")
    eventually(lambda: site.asked_for("unheld-hang"))
    time.sleep(0.2)
    session = own_runtime(browsers={"chrome": outside.url}).session()
    session.navigate(site.page("<button id=b>B</button>"), timeout_ms=10_000)
    session.click("#b")
    assert clicks(session) == ["b"]
    outside.call("Page.handleJavaScriptDialog", person, accept=True)
    assert outside.evaluate(person, "answer") is True
    for tab in (hung, asking):
        outside.call("Target.closeTarget", **tab)


def test_ten_sessions_that_open_pages_at_once_see_only_their_own(rt, site, background):
    def work(index):
        session, url = rt.session(f"crowd{index}"), site.page(f"<title>{index}</title>")
        mine = [session.navigate(url, new_tab=True)["tabId"] for _ in range(2)]
        assert [(tab["tabId"], tab["title"]) for tab in session.list_tabs()["tabs"]] == [
            (tab, str(index)) for tab in mine
        ]
        return mine

    working = [background(work, index) for index in range(10)]
    while not all(future.done() for future in working):
        tab = internals.browser_call(rt, "Target.createTarget", url="about:blank")["targetId"]
        time.sleep(0.2)
        internals.browser_call(rt, "Target.closeTarget", targetId=tab)
    assert len({tab for future in working for tab in future.result()}) == 20
