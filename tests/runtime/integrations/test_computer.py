"""Anthropic's and OpenAI's computer actions on real pages."""

import asyncio
import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tabwarden.protocol import faults
from tabwarden.protocol.keys import parse_keys
from tabwarden.runtime import AsyncClient
from tabwarden.runtime.integrations.computer_actions import ANTHROPIC_ACTIONS, Screen

from ...harness.pages import clicks
from ...harness.processes import eventually
from .test_model_results import size_of

RECORD = """<script>seen = [];
for (const type of ["mousedown", "mouseup", "mousemove", "keydown", "keyup"])
  addEventListener(type, (e) => seen.push([type, e.key ?? [e.clientX, e.clientY], e.shiftKey]))</script>"""


def box(tag, rest, left=400, top=200):
    return f"<{tag} style='position: absolute; left: {left}px; top: {top}px; width: 200px; height: 40px' {rest}</{tag}>"


def openai(*actions, **more):
    return {"type": "computer_call", "call_id": "c1", "actions": list(actions), **more}


@pytest.fixture
def computer(session):
    session.configure(viewport={"width": 640, "height": 360})
    return session.computer()


def halved(session):
    """A computer whose pictures are half the size of the viewport."""
    session.configure(viewport={"width": 1280, "height": 720})
    computer = session.computer(max_side=640)
    assert computer.size() == (640, 360)
    return computer


def test_points_of_a_scaled_picture_are_mapped_back_and_a_zoom_does_not_change_that(session, show):
    show(box("button", "id=go>Go", 800, 400))
    computer = halved(session)
    assert size_of(computer.execute({"action": "zoom", "region": [400, 200, 500, 220]}).images[0][1]) == (200, 40)
    result = computer.execute({"action": "left_click", "coordinate": [450, 210]})
    assert (clicks(session), size_of(result.images[0][1])) == (["go"], (640, 360))
    assert 'ok button "Go"' in result.text
    assert '{"x":450,"y":210}' in computer.execute({"action": "cursor_position"}).text


def test_triple_click_typing_and_both_apis_key_names_edit_a_field(session, show, computer):
    show(box("textarea", "id=field>old words"))
    for action in [
        {"action": "triple_click", "coordinate": [410, 205]},
        {"action": "type", "text": "new textx"},
        {"action": "key", "text": "BackSpace", "repeat": 2},
        {"action": "key", "text": "exclam"},
        {"type": "keypress", "keys": ["A"]},
        {"type": "keypress", "keys": ["SHIFT", "B"]},
    ]:
        assert not computer.execute(action).is_error
    assert session.evaluate("field.value") == "new tex!aB"
    computer.execute(openai({"type": "keypress", "keys": ["CTRL", "A"]}, {"type": "type", "text": "z"}))
    assert session.evaluate("field.value") == "z"


def test_x11_key_names_are_known():
    assert parse_keys("Page_Down ctrl+s KP_Enter Super_L+Prior ctrl+plus _") == [
        ["PageDown"],
        ["Control", "s"],
        ["NumpadEnter"],
        ["Meta", "PageUp"],
        ["Control", "+"],
        ["_"],
    ]


def test_a_drag_follows_its_path_with_its_keys_held(session, show):
    show(RECORD)
    computer = halved(session)
    path = [{"x": 10, "y": 10}, {"x": 100, "y": 10}, {"x": 100, "y": 100}]
    assert not computer.execute({"type": "drag", "path": path, "keys": ["SHIFT"]}).is_error
    seen = session.evaluate("seen")
    wanted = [["mousedown", [20, 20], True], ["mousemove", [200, 20], True], ["mouseup", [200, 200], True]]
    assert [event for event in seen if event in wanted] == wanted
    assert [event[:2] for event in seen if event[0].startswith("key")] == [["keydown", "Shift"], ["keyup", "Shift"]]


def test_scrolling_counts_notches_or_the_pictures_pixels(session, show):
    show("<body style='height: 9000px'>")
    computer = halved(session)
    computer.execute({"action": "scroll", "coordinate": [9, 9], "scroll_direction": "down", "scroll_amount": 3})
    eventually(lambda: session.evaluate("scrollY") == 300)
    computer.execute({"type": "scroll", "x": 9, "y": 9, "scroll_x": 0, "scroll_y": -50})
    eventually(lambda: session.evaluate("scrollY") == 200)


def test_a_cancelled_hold_lets_go_of_its_key(daemon, site, name):
    async def hold():
        async with AsyncClient(daemon.url, daemon.token) as client:
            session = client.session(name)
            await session.navigate(site.page(f"{RECORD}<script>onkeydown = () => fetch('/ok?{name}-held')</script>"))
            holding = asyncio.create_task(
                session.computer().execute({"action": "hold_key", "text": "shift", "duration": 60})
            )
            await asyncio.to_thread(eventually, lambda: site.asked_for(f"{name}-held"))
            holding.cancel()
            await asyncio.wait([holding])
            return holding.cancelled(), await session.evaluate("seen.map((event) => event[0])")

    assert asyncio.run(hold()) == (True, ["keydown", "keyup"])


def test_a_prompt_is_told_in_words_and_answered_with_keys(session, show, computer):
    show(box("button", "onclick=\"window.said = prompt('Name?')\">Ask"))
    output, note = computer.answer(openai({"type": "click", "button": "left", "x": 450, "y": 210}))
    assert output["output"]["image_url"].startswith("data:image/png")
    assert ("Name?" in note["content"], "Press Enter" in note["content"]) == (True, True)
    assert len(computer.answer(openai({"type": "type", "text": "Ada"}, {"type": "keypress", "keys": ["ENTER"]}))) == 1
    assert session.evaluate("said") == "Ada"


def test_the_screen_follows_a_popup_and_the_browsers_back_key_works(session, show, site, computer):
    first = site.page("<title>Popup</title>")
    show(box("a", f"target=_blank href='{first}'>Open"))
    computer.execute({"action": "left_click", "coordinate": [450, 210]})
    eventually(lambda: session.evaluate("document.title") == "Popup")
    show("<title>Next</title>")
    computer.execute({"action": "key", "text": "alt+Left"})
    assert session.evaluate("document.title") == "Popup"


def test_the_screen_returns_to_the_opener_when_a_popup_closes_itself(session, show, site, computer):
    popup = site.page(box("button", "onclick='window.close()'>Close"))
    show("<title>Opener</title>" + box("button", f"onclick=\"window.open('{popup}')\">Open"))
    for title in ("Open", "Close"):
        result = computer.execute({"action": "left_click", "coordinate": [450, 210]})
        assert (f'ok button "{title}"' in result.text, len(result.images)) == (True, 1), result.text
    assert session.evaluate("document.title") == "Opener"


def test_nothing_of_a_call_runs_if_a_part_is_wrong_or_a_safety_check_is_pending(session, show, computer):
    show(box("button", "id=go>Go"))
    click = {"type": "click", "button": "left", "x": 450, "y": 210}
    for wrong, named in [
        (click | {"x": 640}, "640 by 360"),
        ({"type": "keypress", "keys": ["ENTRE"]}, "Enter"),
        ({"type": "keypress", "keys": []}, "keys"),
        ({"type": "drag", "path": []}, "two points"),
        ({"action": "left_clik"}, "left_click"),
    ]:
        result = computer.execute(openai(click, wrong))
        assert (result.is_error, named in result.text) == (True, True), result.text
    checked = openai(click, pending_safety_checks=[{"id": "1"}])
    with pytest.raises(faults.Forbidden):
        computer.answer(checked)
    assert clicks(session) == []
    assert computer.answer(checked, acknowledged=True)[0]["acknowledged_safety_checks"] == [{"id": "1"}]
    assert clicks(session) == ["go"]


def test_a_call_on_a_hung_page_ends_at_its_deadline(show, computer):
    show(box("button", "onclick='for (const end = Date.now() + 2500; Date.now() < end; );'>Go"))
    computer.size()
    block = {"type": "tool_use", "id": "t", "name": "computer"}
    (reply,) = computer.answer(block | {"input": {"action": "left_click", "coordinate": [450, 210]}}, timeout_ms=700)
    assert (reply["is_error"], reply["content"][0]["text"].split(":")[0]) == (True, "outcome_unknown")


NUMBERS = st.lists(st.integers(-5, 700), max_size=5)
FIELDS = {
    **dict.fromkeys(("coordinate", "start_coordinate", "region"), NUMBERS),
    **dict.fromkeys(("duration", "scroll_amount", "repeat"), st.integers(-1, 3)),
    "text": st.text("a+ _\n", max_size=4),
    "scroll_direction": st.just("up"),
}


@given(st.fixed_dictionaries({"action": st.sampled_from(ANTHROPIC_ACTIONS)}, optional=FIELDS))
def test_any_action_is_refused_or_stays_within_the_viewport(action):
    with contextlib.suppress(faults.InvalidArgs):
        (gesture,) = Screen(640, 360, 0.5).gestures([action], {"x": 0, "y": 0})
        for _, args in gesture.steps:
            for point in (args, args.get("from", {}), args.get("to", {})):
                assert 0 <= point.get("x", 0) < 1280
                assert 0 <= point.get("y", 0) < 720


@pytest.mark.parametrize("isolated", [False, True])
def test_the_viewport_is_one_size_by_default_and_is_also_the_screen(rt, name, isolated):
    session = rt.session(name, isolated=isolated)
    session.navigate("about:blank")
    assert session.evaluate("[innerWidth, innerHeight, screen.width, screen.height]") == [1280, 720] * 2
    session.configure(viewport={"width": 1500, "height": 900})
    session.navigate("about:blank", new_tab=True)
    assert session.evaluate("[innerWidth, innerHeight, screen.width, screen.height]") == [1500, 900] * 2


def test_a_malformed_envelope_is_a_fault(computer):
    assert "`actions` must be a list" in computer.execute({"type": "computer_call", "actions": 5}).text
    with pytest.raises(faults.InvalidArgs, match="whole `tool_use`"):
        computer.answer({"type": []})
