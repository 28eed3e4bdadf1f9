"""The core of the contract on each kind of browser. `tox -e kinds` runs the action suites on them too."""

import base64
import os
import time

import pytest
from tabwarden.protocol import faults
from tabwarden.runtime import CancelToken

from ...harness.hangs import HANGS, form_page, hang_until_deadline, survive
from ...harness.pages import clicks, look, ref
from ...harness.processes import eventually
from ..tab.test_hangs import ON_TIME_MS, looping


@pytest.fixture(params=["extension", "firefox", "node"])
def there(request, anywhere, name):
    return anywhere.session(name, browser=request.param)


def test_a_form_and_its_frames(there, site):
    there.navigate(form_page(site))
    tree = look(there)
    there.fill(ref(tree, 'textbox "Note"'), "héllo")
    there.key_type(" there")
    there.send_keys("Backspace")
    assert there.evaluate("note.value") == "héllo ther"
    for label in ("Send", "Near", "Far"):
        button = ref(tree, f'button "{label}"')
        there.click(button)
        assert clicks(there, button) == [label.lower()]
    assert base64.b64decode(there.screenshot()["data"]).startswith(b"\x89PNG")
    there.navigate(site.page("<p>Next"))
    with pytest.raises(faults.StaleRef):
        there.click(ref(tree, 'button "Send"'))


def test_dialogs_popups_cookies_and_closing(there, site):
    other = site.page("<title>Other</title>")
    body = f"<button id=ask onclick='window.said = prompt(`Name?`)'>Ask</button><a id=out target=_blank href={other}>Out</a>"
    first = there.navigate(site.page(body, headers={"Set-Cookie": "kind=1"}))["tabId"]
    assert there.click("#ask")["dialog"]["message"] == "Name?"
    there.dialog(True, prompt_text="Ada")
    assert there.evaluate("said") == "Ada"
    assert "kind" in [cookie["name"] for cookie in there.cookies("get")["cookies"]]
    there.click("#out")
    eventually(lambda: [tab["url"] for tab in there.list_tabs()["tabs"]][1:] == [other])
    closed = there.close()["closedTabs"]
    assert len(closed) == 2
    assert first in closed


@pytest.mark.parametrize("kind", ["extension", "node"])
@pytest.mark.parametrize("hang", ["loop", "loop after await", "dialog", "loop in a cross-site iframe"])
def test_a_hang_leaves_the_tab_usable(anywhere, name, site, kind, hang):
    late_ms, _ = survive(anywhere.session(name, browser=kind), form_page(site), HANGS[hang])
    assert -1 <= late_ms < ON_TIME_MS


def test_firefox_answers_a_hang_on_time_and_navigate_recovers_the_tab(anywhere, name, site):
    session, url = anywhere.session(name, browser="firefox"), site.page("<button id=b>B</button>")
    session.navigate(url)
    assert hang_until_deadline(session, "for(;;);")[1] < ON_TIME_MS
    session.navigate(url)
    session.click("#b")
    assert clicks(session) == ["b"]


def test_firefox_says_what_it_cannot_do(anywhere, name, site):
    session = anywhere.session(name, browser="firefox")
    session.navigate(site.page(""))
    with pytest.raises(faults.Unsupported, match="Firefox"):
        session.cdp("Page.getFrameTree")


def test_an_abort_crosses_a_node(anywhere, name, site, background):
    session, cancel = anywhere.session(name, browser="node"), CancelToken()
    session.navigate(site.page(""))
    hung = background(session.evaluate, looping(site, name), cancel=cancel, timeout_ms=60_000)
    eventually(lambda: site.asked_for(f"began-{name}"))
    began = time.monotonic()
    cancel.cancel()
    assert hung.exception().details["reason"] == "cancelled"
    assert session.evaluate("1 + 1") == 2
    assert time.monotonic() - began < 5


def test_files_cross_a_node_both_ways(anywhere, kinds, name, site, tmp_path):
    session, content = anywhere.session(name, browser="node"), bytes(range(256)) * 20_000
    link = site.raw(content, {"Content-Disposition": "attachment; filename=big.bin"})
    session.navigate(site.page(f"<input id=f type=file><a id=get href={link}>Get</a>"))
    saved = session.download(selector="#get", path=str(tmp_path))["path"]
    assert (tmp_path / "big.bin").read_bytes() == content
    session.upload("#f", [saved])
    assert session.evaluate("[f.files[0].name, (await f.files[0].bytes()).length]") == ["big.bin", len(content)]
    session.screenshot(path=str(tmp_path / "page.png"))
    assert (tmp_path / "page.png").read_bytes().startswith(b"\x89PNG")
    session.close()
    # Unlike `rglob`, this passes over a folder that is removed under it.
    eventually(lambda: not any(files for _, _, files in os.walk(kinds.node.home / "artifacts")))


def test_a_script_whose_page_navigates_runs_once(there, site, name):
    there.navigate(site.page(""))
    with pytest.raises(faults.EvaluationFailed, match="navigated"):
        there.evaluate(f"await fetch('/ok?once-{name}-'); location = '{site.page('')}'; await new Promise(() => {{}})")
    assert len(site.asked_for(f"once-{name}-")) == 1


def test_a_page_that_rewrites_its_history_is_not_taken_for_the_next(there, site):
    url = (
        site.page("<script>setInterval(() => history.replaceState({}, '', location.href), 20)</script>") + "?delay=400"
    )
    there.navigate(url)
    for again in (lambda: there.history("reload"), lambda: there.navigate(url)):
        there.evaluate("document.title = 'Old'")
        assert (again()["title"], there.evaluate("document.title")) == ("", "")


def test_a_file_that_firefox_will_not_download_holds_up_no_command(anywhere, name, site):
    session, file = anywhere.session(name, browser="firefox"), site.raw("", {"Content-Disposition": "attachment"})
    session.navigate(site.page(f"<a href={file}>Get</a>"))
    session.click("a", observe=True)
    assert "Get" in look(session, timeout_ms=5000)
    with pytest.raises(faults.Unsupported, match="download"):
        session.navigate(file, timeout_ms=5000)
