"""What a session may not reach, by each path that leads there."""

import contextlib
import stat
from pathlib import Path

import pytest
from tabwarden.actors.drivers.chrome.playwright.relay import Relay
from tabwarden.protocol import faults
from tabwarden.protocol.budget import Budget
from tabwarden.runtime import Runtime
from websockets.exceptions import InvalidStatus

from ...harness import internals
from ...harness.pages import look
from ...harness.processes import connect, eventually
from ...harness.transports import fetch

SECRET = "classified"
PATHS = {
    "a link": lambda session, url: session.click("#link", observe=True),
    "a redirect": lambda session, url: session.navigate(url.replace("secret", "open/redirect"), observe=True),
    "a frame": lambda session, url: session.click("#frame", observe=True),
    "a popup": lambda session, url: session.switch_tab(session.click("#popup")["popups"][0]["tabId"])["tabId"],
    "script": lambda session, url: session.evaluate(f"location = '{url}'; 0"),
}


@pytest.fixture(scope="module")
def rooted(tmp_path_factory):
    """A runtime that may open one folder, and the URL of a file beside that folder."""
    folder = tmp_path_factory.mktemp("rooted")
    (folder / "open").mkdir()
    (folder / "secret.html").write_text(f"<p>{SECRET}")
    (folder / "open/redirect.html").write_text("<script>location = '../secret.html'</script>")
    (
        folder / "open/page.html"
    ).write_text("""<a id=link href=../secret.html>Go</a><a id=popup target=_blank href=../secret.html>Pop</a>
        <button id=frame onclick="this.after(Object.assign(document.createElement('iframe'), {src: link.href}))">Frame</button>""")
    with Runtime(file_roots=[folder / "open"]) as runtime:
        yield runtime, (folder / "secret.html").as_uri()


def is_blocked(session):
    try:
        assert SECRET not in look(session)
    except faults.UrlBlocked:
        return True
    return False


@pytest.mark.parametrize("path", PATHS)
def test_an_allowed_file_leads_to_no_other(rooted, name, path):
    runtime, url = rooted
    with runtime.session(name) as session:
        session.navigate(url.replace("secret", "open/page"))
        with contextlib.suppress(faults.UrlBlocked):
            assert SECRET not in str(PATHS[path](session, url))
        eventually(lambda: is_blocked(session))
        for read in (session.screenshot, session.read_page, lambda: session.cdp("DOM.getDocument")):
            with pytest.raises(faults.UrlBlocked):
                read()


@pytest.mark.parametrize("url", ["file:///etc/passwd", "chrome://version/"])
def test_a_web_page_leads_to_no_file_or_browser_page(rt, session, show, site, url):
    with pytest.raises(faults.NavigationFailed):
        session.navigate(site.raw("", {"Location": url}, 302))
    here = show(f"<iframe src={url}></iframe><button onclick=\"open('{url}'); location = '{url}'\">Go</button>")["url"]
    session.click("button", observe=True)
    assert session.get(property="url")["value"] == here
    assert url not in [tab["url"] for tab in session.list_tabs()["tabs"]]
    for method in ("Page.navigate", "Network.loadNetworkResource"):
        with pytest.raises(faults.UrlBlocked):
            session.cdp(method, {"url": url})


@pytest.mark.parametrize("url", ["file:///etc/passwd", "chrome://version/"])
def test_a_borrowed_tabs_history_leads_to_no_file_or_browser_page(rt, session, site, url):
    tab, page = internals.open_outside(rt, url), site.page("")
    try:
        with pytest.raises(faults.UrlBlocked):
            session.find_tab(url, active=True)
        internals.outside_call(rt, tab, "Page.navigate", url=page)
        eventually(lambda: internals.outside_evaluate(rt, tab, "location.href") == page)
        session.find_tab(page, active=True)
        with pytest.raises(faults.UrlBlocked):
            session.history("back")
        with pytest.raises(faults.Forbidden):
            session.cdp("Page.navigateToHistoryEntry", {"entryId": 1})
        session.evaluate("history.back()")
        eventually(lambda: is_blocked(session))
    finally:
        internals.browser_call(rt, "Target.closeTarget", targetId=tab)


def test_cdp_gives_an_isolated_session_no_other_cookies(rt, session, site, name):
    session.navigate(site.page("", headers={"Set-Cookie": f"{name}={SECRET}"}))
    apart = rt.session("apart", isolated=True)
    apart.navigate(site.page(""))
    assert SECRET in str(session.cdp("Network.getAllCookies"))
    assert SECRET not in str(apart.cdp("Network.getAllCookies"))
    for method in ("Storage.getCookies", "Storage.clearCookies"):
        with pytest.raises(faults.Forbidden):
            apart.cdp(method)
    apart.cdp("Network.clearBrowserCookies")
    apart.cdp("Storage.clearDataForOrigin", {"origin": site.url(""), "storageTypes": "all"})
    assert SECRET in session.evaluate("document.cookie")


def test_the_relay_needs_its_secret_and_no_web_page_or_second_client_gets_in(own_runtime):
    runtime = own_runtime()
    driver = internals.driver(runtime)
    used = internals.playwright_driver(runtime).relay.url
    with pytest.raises(ConnectionRefusedError):
        connect(used)
    relay = internals.on_hub(runtime, lambda: Relay(driver.link, Budget(5000)))
    for url, options in [
        (relay.url[:-1], {}),
        (relay.url, {"origin": "http://page.test"}),
        (relay.url.replace("127.0.0.1", "localhost"), {}),
    ]:
        with pytest.raises(InvalidStatus, match="403"), connect(url, **options):
            pass
    with connect(relay.url) as ws:
        ws.send('{"id": 1, "method": "Browser.getVersion"}')
        assert "Chrome" in ws.recv(5)


def test_names_stay_parts_of_a_path_and_all_files_are_private(daemon, http, site):
    session = http.session("..")
    session.navigate(site.page("<title>../../title</title>"))
    saved = [session.save_as_pdf()["path"], fetch(daemon, "POST", "/files?session=../..&name=../x", b"x")[1]["path"]]
    assert not any(".." in Path(path).parts for path in saved)
    inside_artifacts = [path for path in (daemon.home / "artifacts").rglob("*") if path.is_file()]
    assert set(saved) <= set(map(str, inside_artifacts))
    assert fetch(daemon, "GET", f"/files?session=..&path={daemon.home}/daemon.json")[0] == 403
    made = [path for path in daemon.home.iterdir() if path != daemon.log] + inside_artifacts
    assert [path for path in made if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
