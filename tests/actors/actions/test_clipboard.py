"""Each session has a clipboard of its own, a paste is a trusted event, and a user's clipboard is left alone."""

import subprocess

import pytest
from tabwarden.protocol import faults

from ...harness.processes import eventually

FIELDS = """<textarea id=notes></textarea><input id=line value="from the field"><div id=rich contenteditable></div>
<p id=text><b>Bold</b> words</p>
<button id=modern onclick="navigator.clipboard.writeText('by the API')">Copy</button>
<button id=old onclick="const t = document.body.appendChild(document.createElement('textarea'));
  t.value = 'by command'; t.select(); document.execCommand('copy'); t.remove()">Copy</button>
<input id=own oncopy="event.stopImmediatePropagation(); event.clipboardData.setData('text/plain', 'by handler'); return false">
<script>var pastes = []; addEventListener("paste", (e) => pastes.push([e.isTrusted, e.clipboardData.getData("text")]))</script>"""


def copied(session):
    return session.clipboard("read")["text"]


def test_a_paste_is_one_trusted_event_and_leaves_the_clipboard_as_it_was(session, show):
    show(FIELDS)
    session.clipboard("write", "kept")
    long = "line\n" * 2000
    session.paste("one", "#notes")
    session.fill("#notes", long)
    assert session.evaluate("[pastes, notes.value]") == [[[True, "one"], [True, long]], long]
    assert copied(session) == "kept"


def test_what_a_page_copies_in_any_way_is_read_and_pasted_on_the_next_page(session, show):
    show(FIELDS)
    for button, text in [("#modern", "by the API"), ("#old", "by command")]:
        session.click(button)
        assert copied(session) == text
    session.send_keys("Mod+c", "#own")
    assert copied(session) == "by handler"
    session.send_keys("Mod+a Mod+x", "#line")
    assert (copied(session), session.evaluate("line.value")) == ("from the field", "")
    session.click("#text", count=3)
    session.send_keys("Mod+c")
    show(FIELDS, host="localhost")
    session.send_keys("Mod+v", "#rich")
    session.send_keys("Shift+Insert", "#notes")
    assert session.evaluate("[rich.querySelector('b').textContent, notes.value.trim()]") == ["Bold", "Bold words"]


def test_no_session_pastes_or_reads_what_another_has_copied(rt, site):
    first, second = rt.session("first", isolated=True), rt.session("second")
    for session in (first, second):
        session.navigate(site.page(FIELDS))
    first.send_keys("Mod+a Mod+c", "#line")
    second.send_keys("Mod+v", "#notes")
    assert (copied(first), copied(second), second.evaluate("notes.value")) == ("from the field", "", "")
    with pytest.raises(faults.EvaluationFailed, match="NotAllowedError"):
        first.evaluate("navigator.clipboard.readText()")


def test_the_clipboard_of_a_browsers_user_is_neither_changed_nor_pasted(own_runtime, site, display, monkeypatch):
    monkeypatch.setenv("DISPLAY", display["DISPLAY"])
    xclip = ["xclip", "-selection", "clipboard"]
    with subprocess.Popen([*xclip, "-quiet"], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as owner:
        try:
            owner.stdin.write(b"the user's")
            owner.stdin.close()
            eventually(lambda: subprocess.run([*xclip, "-o"], capture_output=True, check=False).stdout)
            session = own_runtime(headless=False).session("a")
            session.navigate(site.page(FIELDS))
            session.send_keys("Mod+v", "#notes")
            session.keyboard("down", key="Control")
            session.send_keys("v")
            session.keyboard("up", key="Control")
            session.click("#modern")
            session.send_keys("Mod+a Mod+c", "#line")
            session.send_keys("Mod+v", "#notes")
            session.paste("!")
            assert session.evaluate("notes.value") == "from the field!"
            assert "the user's" not in str(session.evaluate("pastes"))
            assert subprocess.check_output([*xclip, "-o"]) == b"the user's"
        finally:
            owner.terminate()


def test_a_page_with_the_permission_reads_its_sessions_clipboard(rt, site):
    session = rt.session(permissions=["clipboard-read"])
    session.clipboard("write", "it's\n\u2028 mine")
    session.navigate(site.page(""))
    assert session.evaluate("navigator.clipboard.readText()") == "it's\n\u2028 mine"
