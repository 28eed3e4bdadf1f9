"""The live view, in a real browser."""

import subprocess

from ...harness.pages import look, refs
from ...harness.processes import TABWARDEN, eventually
from ...harness.transports import fetch


def test_the_live_view_shows_the_tree_and_its_buttons_work(daemon, http, session, site, background):
    title = "<img src=x onerror=window.attacked=true>"
    http.session("watched").navigate(site.page(f"<script>document.title = '{title}'</script><h1>Hello"))
    hung = background(
        fetch,
        daemon,
        "POST",
        "/command",
        {"session": "watched", "action": "evaluate", "args": {"code": "new Promise(() => {})"}},
    )
    link = subprocess.check_output(
        [TABWARDEN, "watch", "--no-open"], env=daemon.env, text=True, stderr=subprocess.DEVNULL
    ).strip()
    assert daemon.token not in link
    session.navigate(link)
    session.wait(text="s left", expression="document.querySelector('main img')?.naturalWidth > 0", timeout_ms=10_000)
    tree = look(session)
    assert all(text in tree for text in ("watched", "mailbox 0", "evaluate ·", title))
    assert session.evaluate("[window.attacked, location.search]") == [None, ""]
    session.click(refs(tree, 'button "Cancel"')[0])
    assert hung.result(5)[1]["error"]["details"]["reason"] == "cancelled"
    # The list of faults also holds those of earlier tests.
    listed = "/watched.*`evaluate` was cancelled/.test(faults.textContent)"
    session.wait(text="mailbox 0 · idle", expression=listed, timeout_ms=5000)
    session.click(refs(look(session), 'button "Close"')[0])
    session.dialog(True)
    eventually(lambda: http.sessions() == [])
    assert session.navigate(link)["status"] == 401
