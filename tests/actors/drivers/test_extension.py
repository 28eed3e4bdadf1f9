"""The extension in a headed Chrome whose user is signed in and at work in the front tab."""

import pytest
from tabwarden.protocol import faults
from tabwarden.runtime import Client
from websockets.exceptions import InvalidStatus

from ...harness.hangs import hang_until_deadline
from ...harness.kinds import Popup, connected, users_chrome
from ...harness.pages import look, ref
from ...harness.processes import Daemon, connect, eventually
from ...harness.transports import fetch

FRONT = "<title>My mail</title><h1>Inbox</h1><input id=draft autofocus><script>window.left = 0; onblur = document.onvisibilitychange = () => left++</script>"


@pytest.fixture(scope="module")
def chrome(display):
    with users_chrome(headless=False, env=display) as chrome:
        chrome.popup = Popup(chrome)
        yield chrome


@pytest.fixture(scope="module")
def paired(chrome, tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("paired")) as daemon:
        chrome.popup.pair(daemon)
        yield daemon


@pytest.fixture
def agent(paired, name):
    with Client(paired.url, paired.token) as client:
        yield client.session(name)
        client.session(name).close()


@pytest.fixture
def front(chrome, site):
    tab = chrome.call("Target.createTarget", url=site.page(FRONT, headers={"Set-Cookie": "login=ada"}))["targetId"]
    link = chrome.attach(tab)
    eventually(lambda: chrome.evaluate(link, "window.left === 0 && document.visibilityState === 'visible'"))
    yield tab, link
    chrome.call("Target.closeTarget", targetId=tab)


def held(chrome):
    return chrome.popup.run(
        "chrome.runtime.sendMessage({name: 'state'}).then((r) => r.value.tabs.map((t) => t.session + ': ' + t.title))"
    )


def test_a_session_uses_the_login_in_a_collapsed_group_and_leaves_the_front_tab_alone(chrome, agent, front, site, name):
    agent.navigate(site.page("<title>Errand</title><input id=i><button id=b onclick=alert(1)>B</button>"))
    assert "login=ada" in agent.evaluate("document.cookie")
    agent.key_type("typed", "#i")
    assert agent.screenshot()["size"] > 1000
    groups = eventually(lambda: chrome.popup.run("chrome.tabGroups.query({collapsed: true})"))
    assert [group["title"] for group in groups] == [name]
    assert held(chrome) == [f"{name}: Errand"]
    assert chrome.evaluate(front[1], "[left, document.visibilityState]") == [0, "visible"]
    with pytest.raises(faults.TabMissing):
        agent.evaluate("1", tab_id=front[0])


def attached(chrome, tab):
    return chrome.call("Target.getTargetInfo", targetId=tab)["targetInfo"]["attached"]


def test_the_front_tab_keeps_its_dialogs_and_downloads_and_is_not_attached_to(chrome, agent, front, site):
    tab, link = front
    chrome.call("Page.enable", link)
    agent.navigate(site.cross_site("<button onclick='window.said = confirm(1)'>Ask</button>"))
    agent.send_keys("a")
    mine = site.raw("mine", {"Content-Disposition": "attachment; filename=mine.txt"})
    chrome.evaluate(link, f"location = '{mine}'")
    eventually((chrome.folder / "Downloads/mine.txt").exists)
    with pytest.raises(faults.DownloadFailed):
        agent.download(timeout_ms=300)
    chrome.send("Runtime.evaluate", link, expression="window.said = prompt('Mine?')")
    chrome.wait_for("Page.javascriptDialogOpening")
    assert not agent.dialog_status()["open"]
    hang_until_deadline(agent, "for(;;);")
    assert agent.evaluate("1") == 1
    chrome.call("Page.handleJavaScriptDialog", link, accept=True, promptText="yes")
    assert chrome.evaluate(link, "said") == "yes"
    chrome.call("Target.detachFromTarget", sessionId=link)
    assert (attached(chrome, tab), attached(chrome, agent.list_tabs()["tabs"][0]["tabId"])) == (False, True)


def test_a_borrowed_tab_is_left_open_and_clean(chrome, agent, front):
    tab, link = front
    marks = "[document.documentElement.outerHTML, Object.keys(window), String(setTimeout)]"
    before = chrome.evaluate(link, marks)
    agent.find_tab("127.0.0.1", active=True)
    agent.fill(ref(look(agent), "textbox"), "Dear Bob", observe=True)
    agent.screenshot(annotate=True)
    assert agent.close() == {"closedTabs": [], "releasedTabs": [tab]}
    assert (chrome.evaluate(link, marks), chrome.evaluate(link, "draft.value")) == (before, "Dear Bob")
    chrome.call("Target.detachFromTarget", sessionId=link)
    eventually(lambda: not attached(chrome, tab))
    assert chrome.popup.run("chrome.tabs.query({active: true}).then(([tab]) => [tab.title, tab.groupId])") == [
        "My mail",
        -1,
    ]


def test_the_popup_can_release_a_borrowed_tab(chrome, agent, front):
    assert agent.find_tab("127.0.0.1", active=True)["tabId"] == front[0]
    agent.fill("#draft", "Dear Bob")
    chrome.popup.run("release.click()")
    eventually(lambda: not agent.list_tabs()["tabs"])
    assert held(chrome) == []
    assert chrome.evaluate(front[1], "draft.value") == "Dear Bob"


def test_a_stopped_worker_fails_its_command_at_once_and_the_link_comes_back(chrome, paired, agent, site, background):
    agent.navigate(site.page("<input id=i>"))
    agent.fill("#i", "kept")
    running = background(agent.evaluate, "await fetch('/ok?before-the-stop'); await new Promise(() => {})")
    eventually(lambda: site.asked_for("before-the-stop"))
    targets = chrome.call("Target.getTargets", filter=[{"type": "service_worker"}])["targetInfos"]
    (worker,) = [each["targetId"] for each in targets if each["url"].startswith(chrome.popup.origin)]
    chrome.call("Target.closeTarget", targetId=worker)
    assert running.exception(10).details == {"reason": "browser_disconnected", "started": True}
    eventually(lambda: "disconnected" in paired.log.read_text())
    eventually(lambda: connected(paired, "extension"), 45)
    assert agent.evaluate("i.value") == "kept"
    assert len(site.asked_for("before-the-stop")) == 1


def test_a_mailto_link_does_not_cost_the_session_its_tab(agent, site):
    agent.navigate(site.page("<input id=i><a href=mailto:someone@example.com>Write</a>"))
    agent.click("a", observe=True)
    agent.key_type("still here", "#i")
    hang_until_deadline(agent, "for(;;);")
    assert agent.evaluate("i.value") == "still here"


def test_a_saved_state_names_the_foreign_frame_that_it_cannot_read(agent, site):
    agent.navigate(site.page(f"<script>localStorage.a = 1</script><iframe src={site.cross_site('')}></iframe>"))
    saved = agent.state("save")
    assert {"name": "a", "value": "1"} in saved["state"]["origins"][0]["localStorage"]
    assert [each.partition(": ")[0] for each in saved["skipped"]] == [site.url("", "localhost")]


def test_a_code_has_few_tries_and_one_use(tmp_path):
    origin = {"Origin": "chrome-extension://" + "a" * 32}
    with Daemon(tmp_path, "--browser", "mine=extension") as daemon:

        def attempt(code, headers=origin):
            return fetch(daemon, "POST", "/extension/pair", {"code": code}, headers)[0]

        code = fetch(daemon, "POST", "/pair")[1]["code"]
        assert attempt(code, {"Origin": "http://page.test"}) == attempt(code, {}) == 403
        assert attempt(code, origin | {"Host": "rebound.test"}) == 403
        assert fetch(daemon, "GET", "/extension", None, origin | {"Host": "rebound.test"})[0] == 403
        assert [attempt(each) for each in ["wrong"] * 5 + [code]] == [401] * 6
        code = fetch(daemon, "POST", "/pair")[1]["code"]
        assert [attempt(code), attempt(code)] == [200, 401]
        for options in (
            {},
            {"subprotocols": [daemon.token]},
            {"origin": "http://page.test"},
            {"origin": origin["Origin"]},
        ):
            with (
                pytest.raises(InvalidStatus, match=r"40[13]"),
                connect(f"ws://127.0.0.1:{daemon.port}/extension", **options),
            ):
                pass
    # The pairing is kept: the next daemon waits for the extension, on the port that it dials.
    with Daemon(tmp_path) as again:
        assert again.port == daemon.port
        assert fetch(again, "GET", "/status")[1]["browsers"][0]["kind"] == "extension"
