"""A replay finds each element by what it was, and never guesses."""

import os
import re
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from tabwarden.protocol.faults import ElementActionFailed, ElementAmbiguous, ElementMissing, InvalidArgs
from tabwarden.protocol.limits import SHORT_TAB_ID
from tabwarden.runtime import replay
from tabwarden.runtime.cli import main
from tabwarden.runtime.recordings.player import Player

LOG = "<script>done = []</script>"
SHAPES = {
    "table": ("<table>{}</table>", "<tr><td>{0}<td>{1}"),
    "cards": ("<div>{}</div>", "<div class=card><b>{0}</b><span>{1}</span></div>"),
    "groups": ("{}", "<fieldset><legend>{0}</legend>{1}</fieldset>"),
}


def rows(names, shape="table", label="Delete"):
    whole, row = SHAPES[shape]
    button = "<button onclick=\"done.push('{}')\">{}</button>"
    return LOG + whole.format("".join(row.format(name, button.format(name, label)) for name in names))


def refs(session, words):
    return re.findall(rf"{words}[^\n]*?(@e\d+)", session.snapshot()["tree"])


@pytest.fixture
def recorded(session, site, tmp_path):
    """Record some steps on a page. The function that this returns replays them on another body at its URL."""

    def record(body, steps):
        url = site.page(body)
        session.configure(record=str(tmp_path))
        session.navigate(url)
        steps()
        session.configure(record="")
        for tab in session.list_tabs()["tabs"]:
            session.close_tab(tab_id=tab["tabId"])

        def again(new_body=body, **options):
            site.responses[urlsplit(url).path] = site.responses[urlsplit(site.page(new_body)).path]
            replay(tmp_path, session, **options)
            return session.evaluate("done")

        return again

    return record


@pytest.mark.parametrize("shape", SHAPES)
def test_a_button_is_found_by_its_row_when_the_rows_have_moved(session, recorded, shape):
    again = recorded(rows(["Ada", "Bob", "Cy"], shape), lambda: session.click(refs(session, '"Delete"')[1]))
    assert again(rows(["Dee", "Cy", "Ada", "Bob"], shape)) == ["Bob"]
    assert again(rows(["Bob"], shape)) == ["Bob"]


@pytest.mark.parametrize(
    ("before", "after", "fault"),
    [
        (rows(["Bob", "Ada"]), rows(["Ada"]), ElementMissing),
        (rows(["Bob"]), rows(["Bobby"]), ElementMissing),
        (rows(["Bob", "Ada"]), rows(["Bob", "Ada"], label="Delete all"), ElementMissing),
        (rows(["Bob", "Ada"]), rows(["Bob", "Bob"]), ElementAmbiguous),
        (rows(["Bob", "Bob"]), rows(["Bob"]), ElementAmbiguous),
    ],
    ids=["its row has gone", "another only row", "a changed name", "new twins", "one of twins is left"],
)
def test_nothing_is_clicked_unless_one_element_is_what_was_recorded(session, recorded, before, after, fault):
    again = recorded(before, lambda: session.click("button >>nth=0"))
    with pytest.raises(fault, match=r"Step 2 \(`click`\).*button “Delete” in the row “Bob”") as raised:
        again(after, timeout_ms=1500)
    assert raised.value.details["step"] == 2 and session.evaluate("done") == []


def test_a_late_element_is_waited_for_and_a_failed_step_is_not_repeated(session, recorded):
    def steps():
        with pytest.raises(InvalidArgs):
            session.click("a[")
        session.click(refs(session, "button")[0])

    late = "<script>onload = () => setTimeout(() => document.querySelector('table').hidden = false, 1200)</script>"
    assert recorded(rows(["Ada"]), steps)(rows(["Ada"]).replace("<table", "<table hidden") + late) == ["Ada"]


def test_refs_in_a_form_a_drag_and_a_frame_are_mapped(session, site, recorded):
    inner = site.cross_site("<button onclick=\"parent.postMessage(window.name, '*')\">Pay</button>")
    parts = [
        "<label>City <input id=city></label>",
        "<label>Zip <input id=zip></label>",
        "<button onclick='done.push(city.value + zip.value)'>Send</button>",
        "<p style='cursor: grab' onmousedown='held = 1; return false'>Card</p>",
        "<p style='cursor: pointer' onmouseup='done.push(held)'>Bin</p>",
        f"<iframe title=Card name=card src={inner}></iframe>",
        f"<iframe title=Bank name=bank src={inner}></iframe>",
    ]
    script = LOG + "<script>onmessage = event => done.push(event.data)</script>"

    def steps():
        city, code, send, card, into = (
            refs(session, words)[0] for words in ('"City"', '"Zip"', '"Send"', 'draggable "Card"', '"Bin"')
        )
        session.click(refs(session, '"Pay"')[1])
        session.fill_form([{"selector": city, "value": "Oslo"}, {"selector": code, "value": 150}], submit=send)
        session.call("drag", {"from": card, "to": into})

    assert recorded(script + "".join(parts), steps)(script + "".join(reversed(parts))) == ["bank", "Oslo150", 1]


def test_the_fields_that_a_failed_form_did_set_are_set_again(session, recorded):
    def steps():
        with pytest.raises(ElementActionFailed):
            session.fill_form([{"selector": "#a", "value": "kept"}, {"selector": "#b", "value": "no state"}])
        session.click("button")

    body = LOG + "<input id=a><input id=b type=checkbox><button onclick='done.push(a.value)'>Send</button>"
    assert recorded(body, steps)() == ["kept"]


def test_tab_ids_are_mapped(session, site, recorded):
    def steps():
        first = session.list_tabs()["tabs"][0]["tabId"]
        session.navigate(site.page(rows(["Ada"])), new_tab=True)
        session.click("button", tab_id=first)
        session.switch_tab(first[:SHORT_TAB_ID] if len(first) == 32 else first)

    assert recorded(rows(["Ada"]), steps)() == ["Ada"]


def test_the_command_and_its_script_replay_on_another_origin(rt, site, tmp_path, capfd, monkeypatch):
    folder, script, other = str(tmp_path / "r"), tmp_path / "again.py", site.url("", "localhost")
    url = site.page('<form action=/sent><input type=password name=pw><button>Say "it\'s" \\</button></form>')
    with rt.session("cli", record=folder) as session:
        session.navigate(url)
        session.fill("input", "Tr1cky-horse")
        session.click("button")
    assert main(["replay", folder, "--origin", other, "--script", str(script)]) == 0
    assert main(["replay", folder, "--script", str(script)]) == 2
    with pytest.raises(InvalidArgs, match="does not open"):
        replay(folder, session, origin={other: other})
    ran = subprocess.run([sys.executable, script], env=os.environ | {"REPLAY_VALUE_2": "one"}, check=False)
    monkeypatch.setenv("REPLAY_VALUE_2", "two")
    assert (ran.returncode, main(["replay", folder, "--origin", other])) == (0, 0)
    sent = [(each["headers"]["Host"], each["path"]) for each in site.asked_for("/sent")[-2:]]
    assert sent == [(urlsplit(other).netloc, f"/sent?pw={value}") for value in ("one", "two")]
    site.responses[urlsplit(url).path] = (200, {}, b"<input type=password><button>Else</button>")
    assert main(["replay", folder, "--timeout-ms", "2000"]) == 1
    assert "element_missing: Step 3 (`click`) failed" in capfd.readouterr().err


def test_the_button_of_a_lone_card_is_not_taken_for_another_cards(session, recorded):
    card = "<script>var done = []</script><div><h3>{}</h3><button onclick='done.push(1)'>Delete</button></div>"
    again = recorded(card.format("Draft"), lambda: session.click("button"))
    assert again(card.format("Draft")) == [1]
    with pytest.raises(ElementMissing):
        again(card.format("Contract"), timeout_ms=700)


def test_an_address_with_a_user_moves_to_the_new_origin_too(session, site):
    old, new = site.url(""), site.url("", "localhost")
    play = Player(session, origins={old: new})
    assert play(1, "navigate", url=site.url("/ok", "ada@127.0.0.1"))["url"] == f"{new}/ok"
    with pytest.raises(InvalidArgs, match="is not an origin"):
        Player(session, origins={old: site.url("", "ada@localhost")})
