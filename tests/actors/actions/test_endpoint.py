import itertools
import json
import subprocess
import sys

import pytest
from tabwarden.protocol.faults import Forbidden, StateMismatch
from tabwarden.runtime import Secret
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

JUDGE = """
import json, sys
from playwright.sync_api import sync_playwright
endpoint, other = sys.argv[1:]
with sync_playwright() as playwright:
    browser = playwright.chromium.connect_over_cdp(endpoint)
    [context] = browser.contexts
    [page] = context.pages
    seen = {"typed": page.input_value("input"), "framed": page.frame_locator("iframe").locator("p").inner_text()}
    page.set_viewport_size({"width": 700, "height": 500})
    page.fill("input", "set up")
    context.add_cookies([{"name": "judge", "value": "1", "url": other}])
    seen["cookies"] = sorted(each["name"] for each in context.cookies())
    further = context.new_page()
    further.goto(other)
    assert further.screenshot().startswith(b"\\x89PNG")
    with page.expect_popup() as popup:
        page.click("a")
    popup.value.close()
    seen["raw"] = context.new_cdp_session(page).send("Runtime.evaluate", {"expression": "6 * 7"})["result"]["value"]
    browser.close()
    print(json.dumps(seen))
"""


class Cdp:
    def __init__(self, ws):
        self.ws, self.events, self._ids = ws, [], itertools.count(1)

    def __call__(self, method, session=None, **params):
        self.ws.send(json.dumps({"id": next(self._ids), "method": method, "params": params, "sessionId": session}))
        while "id" not in (message := json.loads(self.ws.recv(10))):
            self.events.append(message)
        return message.get("result") or message.get("error", {}).get("message")


def test_playwright_in_another_process_sets_up_and_judges_a_page(session, show, site):
    session.configure(isolated=True)
    frame, other = site.cross_site("<p>Inside"), site.page("<p>Other")
    body = f"<input><iframe src={frame}></iframe><a href=/ok target=_blank>Open</a>"
    first = show(body, headers={"Set-Cookie": "own=1"})["tabId"]
    session.fill("input", "by the agent")
    command = [sys.executable, "-c", JUDGE, session.endpoint()["url"], other]
    seen = json.loads(subprocess.run(command, stdout=subprocess.PIPE, timeout=60, check=True).stdout)
    assert seen == {"typed": "by the agent", "framed": "Inside", "cookies": ["judge", "own"], "raw": 42}
    assert session.evaluate("[document.querySelector('input').value, /judge=1/.test(document.cookie)]") == [
        "set up",
        True,
    ]
    tabs = session.list_tabs()["tabs"]
    assert [tabs[0]["tabId"], tabs[1]["url"], len(tabs)] == [first, other, 2]


def test_an_endpoint_shows_no_other_session(rt, session, site):
    foreign = rt.session("neighbour").navigate(site.page("", headers={"Set-Cookie": "theirs=1"}))["tabId"]
    session.configure(isolated=True)
    with connect(session.endpoint()["url"], proxy=None) as ws:
        cdp = Cdp(ws)
        cdp("Target.setDiscoverTargets", discover=True)
        later = rt.session("later", isolated=True).navigate(site.page(""))["tabId"]
        [own] = [each["targetId"] for each in cdp("Target.getTargets")["targetInfos"] if each["type"] == "page"]
        page = cdp("Target.attachToTarget", targetId=own)["sessionId"]
        for through in (None, page, cdp("Target.attachToBrowserTarget")["sessionId"]):
            assert cdp("Storage.getCookies", through) == {"cookies": []}
            assert foreign not in str(cdp("Target.getTargets", through))
            for method in ("Target.attachToTarget", "Target.closeTarget", "Target.getTargetInfo"):
                assert "No target" in cdp(method, through, targetId=foreign)
            assert "beyond the session" in cdp("Tracing.start", through)
        assert "file_roots" in cdp("Page.navigate", page, url="file:///nowhere")
        assert own in str(cdp.events) and foreign not in str(cdp.events) and later not in str(cdp.events)


def test_an_endpoint_needs_its_secret_and_ends_with_its_session(session):
    session.configure(isolated=True)
    url = session.endpoint()["url"]
    assert session.endpoint()["url"] == url
    for wrong, origin in ((url[:-1], None), (url, "http://localhost")):
        with pytest.raises(InvalidStatus, match="403"):
            connect(wrong, origin=origin, proxy=None)
    with connect(url, proxy=None) as ws, pytest.raises(ConnectionClosed):
        ws.send("[]")
        ws.recv(10)
    with connect(url, proxy=None) as ws:
        assert "Chrome" in Cdp(ws)("Browser.getVersion")["product"]
        session.close()
        with pytest.raises(ConnectionClosed):
            Cdp(ws)("Browser.getVersion")
    with pytest.raises(ConnectionRefusedError):
        connect(url, proxy=None)


def test_an_endpoint_is_kept_apart_from_shared_cookies_and_from_secrets(own_runtime, site):
    runtime, url = (
        own_runtime(secrets={"pw": Secret("hunter2-long", [site.url("")])}),
        site.page("<input type=password>"),
    )
    with pytest.raises(StateMismatch, match="`isolated`"):
        runtime.session("shared").endpoint()
    typed, lent = (runtime.session(name, isolated=True) for name in ("typed", "lent"))
    typed.navigate(url)
    typed.fill("input", secret="pw")
    with pytest.raises(Forbidden, match="typed a secret"):
        typed.endpoint()
    lent.endpoint()
    lent.navigate(url)
    with pytest.raises(Forbidden, match="an endpoint"):
        lent.fill("input", secret="pw")
