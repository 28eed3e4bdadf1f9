"""The option `record`: what a recording holds, and that the agent does not notice it."""

import errno
import io
import re

import av
import pytest
from tabwarden.actors.services import recording_files
from tabwarden.protocol.faults import ElementMissing, Forbidden, InvalidArgs, OutcomeUnknown, Paused
from tabwarden.runtime import Secret, replay
from tabwarden.runtime.recordings.plan import read_recording
from tabwarden.runtime.recordings.video import as_video

from ..harness.view_operator import Operator

MARKUP = "</script><img src=x onerror=document.title='ran'><!--"
COUNTER = """<button onclick="this.after(Object.assign(document.createElement('button'), {textContent: window.text}));
  console.error('oh no')">More</button><script>text = 'New'</script>"""
LOGIN = """<form action=/login><label>User <input name=user></label>
  <label>Password <input type=password name=pw></label><button>Go</button></form>"""


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "recording"


def all_text(folder):
    return (folder / "steps.jsonl").read_text() + (folder / "index.html").read_text()


def test_each_step_of_a_batch_is_stored_privately_with_its_element_diff_and_picture(session, site, folder):
    session.configure(record=str(folder))
    url = site.page(COUNTER)
    session.batch([{"action": "navigate", "args": {"url": url}}, {"action": "click", "args": {"selector": "button"}}])
    opened, clicked = read_recording(folder).steps
    assert (opened["args"], opened["url"], opened["diff"]) == ({"url": url}, url, '+ button "More"')
    assert clicked["elements"] == {"selector": {"role": "button", "name": "More"}}
    assert '+ button "New"' in clicked["diff"] and clicked["result"]["hit"]["name"] == "More"
    assert (folder / clicked["picture"]).read_bytes().startswith(b"\xff\xd8")
    assert {path.stat().st_mode & 0o077 for path in (folder, *folder.rglob("*"))} == {0}
    with av.open(io.BytesIO(as_video(folder))) as video:
        assert "webm" in video.format.name
        frames = [(frame.time, frame.width, frame.height) for frame in video.decode(video=0)]
    with av.open(str(folder / opened["picture"])) as picture:
        first = next(picture.decode(video=0))
    assert frames == [(second, first.width, first.height) for second in (0, 1)]


def test_the_page_opens_from_disk_after_a_cut_and_shows_a_pages_markup_as_text(own_runtime, site, folder):
    runtime = own_runtime(file_roots=[folder])
    session = runtime.session("recorded", record=str(folder))
    session.navigate(site.page(COUNTER))
    session.evaluate("value => { text = value }", args=[MARKUP])
    session.click("button")
    with pytest.raises(ElementMissing):
        session.click("#none", timeout_ms=1500)
    session.list_tabs()
    page = folder / "index.html"
    page.write_bytes(page.read_bytes()[:-40])
    reader = runtime.session("reader")
    reader.navigate(page.as_uri())
    reader.wait(expression="document.images[0].naturalWidth > 0")
    text = reader.evaluate("document.body.innerText")
    for part in (MARKUP, "button “More”", "error: oh no", "Failed: Nothing matches", "steps: 4 · failed: 1"):
        assert part in text
    assert text.count("error: oh no") == 1
    assert reader.evaluate("[document.title, document.querySelectorAll('.step-box').length]") == [
        "Recording of recorded",
        1,
    ]


def test_an_agent_gets_the_same_refs_and_diffs_with_and_without_a_recording(rt, site, folder):
    url = site.page(COUNTER + "<a href=/x>Link</a>")

    def answers(session):
        session.navigate(url)
        hit, first = session.click("button")["hit"], session.snapshot()["tree"]
        session.click(hit["ref"])
        return hit, first, session.snapshot(diff=True)["tree"]

    assert answers(rt.session("with", record=str(folder))) == answers(rt.session("without"))


def test_a_dialog_and_a_hung_script_are_answered_and_recorded(rt, site, folder):
    session = rt.session("hung", record=str(folder))
    session.navigate(site.page("<button onclick=confirm('Sure?')>Ask</button>"))
    assert session.click("button")["dialog"]["message"] == "Sure?"
    session.dialog(accept=True)
    with pytest.raises(OutcomeUnknown):
        session.evaluate("for (;;);", timeout_ms=500)
    assert session.evaluate("1 + 1") == 2
    codes = [step.get("error", {}).get("code") for step in read_recording(folder).steps]
    assert codes == [None, None, None, "outcome_unknown", None]


@pytest.mark.parametrize(
    ("action", "args", "name"),
    [
        ("fill", {"selector": "[name=pw]", "value": "Tr1cky-horse"}, "PASSWORD_2"),
        ("key_type", {"selector": "[name=pw]", "text": "Tr1cky-horse"}, "TEXT_2"),
        ("fill_form", {"fields": [{"selector": "[name=pw]", "value": "Tr1cky-horse"}]}, "PASSWORD_2"),
    ],
)
def test_a_typed_password_is_left_out_and_is_given_to_a_replay_by_name(session, site, folder, action, args, name):
    session.configure(record=str(folder))
    session.navigate(site.page(LOGIN))
    session.call(action, args)
    session.fill("[name=user]", "grace")
    session.click("button", observe=True)
    session.configure(record="")
    assert "Tr1cky" not in all_text(folder) and "pw=••••" in all_text(folder)
    with pytest.raises(InvalidArgs, match=f"REPLAY_{name}"):
        replay(folder, session)
    replay(folder, session, values={name: "other"})
    assert site.asked_for("/login")[-1]["path"] == "/login?user=grace&pw=other"


def test_a_named_secret_is_in_no_text_or_picture_and_is_replayed_by_its_name(own_runtime, site, tmp_path):
    # The first two are equally long, because a covered field has a dot for each character.
    values = iter(["first-Secret-1", "WWWWW-Secret-2", "third-Secret-3"])
    runtime = own_runtime(secrets={"pin": Secret(lambda: next(values), site.url(""))})
    url = site.page("<input oninput=\"out.textContent = value; fetch('/typed?' + value); blur()\"><p id=out></p>")
    pictures = []
    for name in "ab":
        session = runtime.session(name, record=str(tmp_path / name))
        session.navigate(url)
        session.fill("input", secret="pin", observe=True)
        assert "Secret-" not in all_text(tmp_path / name)
        pictures.append((tmp_path / name / read_recording(tmp_path / name).steps[-1]["picture"]).read_bytes())
    assert pictures[0] == pictures[1]
    replay(tmp_path / "a", runtime.session("c"))
    assert site.asked_for("/typed?third-Secret-3")


def test_nothing_is_overwritten_and_a_session_that_begins_again_gets_a_new_part(rt, site, folder, tmp_path):
    session = rt.session("first", record=str(folder))
    session.navigate(site.page("one"))
    before = all_text(folder)
    with pytest.raises(InvalidArgs, match=r"would overwrite .*steps\.jsonl"):
        rt.session("second", record=str(folder))
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(InvalidArgs, match=r"would overwrite .*index\.html"):
        rt.session("third", record=str(tmp_path))
    assert (tmp_path / "index.html").read_text() == "mine" and not (tmp_path / "steps.jsonl").exists()
    session.close()
    session.navigate(site.page("two"))
    assert all_text(folder) == before
    assert [step["diff"] for step in read_recording(folder / "part-2").steps] == ["+ two"]


def test_a_full_disk_is_told_once_and_fails_no_command(rt, site, folder, monkeypatch):
    session = rt.session("full", record=str(folder))
    session.navigate(site.page(COUNTER))
    write = recording_files._write

    def write_nothing(path, data, flags):
        if data:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, data, flags)

    monkeypatch.setattr(recording_files, "_write", write_nothing)
    results = [session.click("text=More") for _ in range(3)]
    [news] = [result["recordingStopped"] for result in results if "recordingStopped" in result]
    assert re.search("has stopped: No space left", news)
    assert session.snapshot()["tree"].count('"New"') == 3
    assert len(read_recording(folder).steps) == 1
    with pytest.raises(InvalidArgs, match="stopped before its session did"):
        replay(folder, session)


def test_a_model_cannot_start_a_recording(rt, folder):
    result = rt.session("model").tools(["configure", "save_as_pdf"]).execute("configure", {"record": str(folder)})
    assert isinstance(result.outcome, Forbidden) and not folder.exists()


def test_what_a_person_types_is_in_no_step(rt, site, folder):
    session = rt.session("helped", record=str(folder))
    session.navigate(site.page("<input style='position: fixed; inset: 0; width: 200px; height: 40px'>"))
    with Operator() as person:
        person.open(session.ask_human("Please", timeout_ms=200)["url"])
        person.take_over()
        person.click(100, 20)
        person.type("private")
        with pytest.raises(Paused):
            session.click("input")
        person.choose("Hand back")
        assert session.ask_human("Please")["done"]
    session.wait(expression="document.querySelector('input').value.length == 7")
    steps = read_recording(folder).steps
    assert ["picture" in step for step in steps] == [True, False, False, False, True]
    assert "private" not in all_text(folder)
