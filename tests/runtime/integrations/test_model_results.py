"""What a model is shown is bounded, and says how to get the rest."""

import base64
import contextlib
import json
import re
import struct
import subprocess

import pytest
from tabwarden.protocol import faults
from tabwarden.protocol.render import render
from tabwarden.runtime.model_results import PICTURE_BYTES, PICTURES, TEXT_CHARS, ToolResult

from ...harness.processes import TABWARDEN
from ...harness.transports import OverMcp

# No line has six digits in a row, which a daemon that other tests share may know as a one-time code.
LINES = "".join(f'line "n{number:05}"\n' for number in range(56_000))
TALL = "<body style='margin: 0; height: 12000px'>"
CUT = re.compile(r"\n\(cut here: .*\)$")


def size_of(data):
    return struct.unpack("!II", base64.b64decode(data)[16:24])


def test_the_pieces_of_get_add_up_and_a_short_value_is_as_it_is(session, show):
    show(f"<textarea>{LINES}</textarea><p>short")
    pieces = [session.get("textarea", "value")]
    while pieces[-1]["truncated"]:
        pieces.append(session.get(cursor=pieces[-1]["cursor"]))
    assert max(len(piece["value"]) for piece in pieces) <= 40_000
    assert "\n".join(CUT.sub("", piece["value"]) for piece in pieces) == LINES
    assert session.get("textarea", "value", max_chars=0) == {"value": LINES}
    assert session.get("p") == {"value": "short"}


def test_the_cli_prints_a_cut_value_bare(daemon, http, site, name):
    http.session(name).navigate(site.page(f"<pre>{LINES}</pre>"))
    printed = subprocess.check_output([TABWARDEN, "get", "pre", "-s", name], env=daemon.env, text=True)
    assert LINES.startswith(CUT.sub("", printed.rstrip()))
    assert "go on with cursor" in printed


@pytest.mark.parametrize("action", ["get", "snapshot", "read_page"])
def test_a_model_that_asks_for_no_cut_gets_a_whole_piece_and_a_cursor(session, show, action):
    show(f"<pre>{LINES}</pre>")
    tools = session.tools()
    first = tools.execute(action, {"maxChars": 0}).text
    second = tools.execute(action, {"cursor": re.search(r'cursor "(.*)"\)$', first)[1], "maxChars": 10**6}).text
    numbers = [int(each) for each in re.findall(r'"n(\d{5})\\?"', first + second)]
    assert max(len(first), len(second)) <= TEXT_CHARS
    assert numbers == list(range(len(numbers)))
    assert len(numbers) > 3000


def test_every_long_result_is_cut_and_says_how_to_get_the_rest(session, show):
    show(f"<pre>{LINES}</pre><script>for (let i = 0; i < 100; i++) console.log('x'.repeat(1900))</script>")
    tools = session.tools(["evaluate", "console", "batch", "get", "click"])
    gets = [{"action": "get"}] * 5
    for action, args, advice in [
        ("evaluate", {"code": "'\"'.repeat(1e6)"}, "slice"),
        ("evaluate", {"code": "Array.from({length: 30000}, (_, id) => ({id}))"}, "slice"),
        ("evaluate", {"code": "Object.fromEntries(Array.from({length: 30000}, (_, id) => [id, id]))"}, "slice"),
        ("console", {}, "`limit`"),
        ("batch", {"steps": [*gets, {"action": "evaluate", "args": {"code": "'the' + 'end'"}}]}, "theend"),
        ("batch", {"steps": [*gets, {"action": "click", "args": {"selector": "@e999"}}]}, "one at a time"),
    ]:
        result = tools.execute(action, args)
        assert advice in result.text
        assert 10_000 < len(result.text) <= TEXT_CHARS
        assert len(json.dumps(result.structured)) <= 2 * TEXT_CHARS


def test_pictures_are_bounded_in_pixels_bytes_and_number(session, show):
    show(TALL)
    tools = session.tools(["screenshot", "batch"])
    tall = tools.execute("screenshot", {"fullPage": True, "maxSide": 20_000})
    assert (size_of(tall.images[0][1])[1], "scroll" in tall.text) == (2000, True)
    many = tools.execute("batch", {"steps": [{"action": "screenshot"}] * (PICTURES + 1)})
    assert (len(many.images), "left out" in many.text) == (PICTURES, True)
    show("<body style='margin: 0'><canvas id=c width=1300 height=1300></canvas>")
    session.evaluate("""const pen = c.getContext('2d'), noise = pen.createImageData(1300, 1300);
        noise.data.forEach((_, at) => noise.data[at] = at % 4 == 3 ? 255 : Math.random() * 256);
        pen.putImageData(noise, 0, 0)""")
    noisy = tools.execute("screenshot", {"fullPage": True})
    assert len(noisy.outcome["data"]) > PICTURE_BYTES
    assert (noisy.images, "jpeg" in noisy.text) == ([], True)
    assert len(tools.execute("screenshot", {"fullPage": True, "format": "jpeg"}).images) == 1


def test_mcp_bounds_its_text_its_structured_content_and_its_pictures(daemon, site):
    with contextlib.closing(OverMcp(daemon.env)) as server:
        server.tool("navigate", {"url": site.page(f"{TALL}<textarea>{LINES}</textarea>")})
        for result in (
            server.tool(
                "call", {"action": "get", "args": {"selector": "textarea", "property": "value", "maxChars": 0}}
            ),
            server.tool("evaluate", {"code": "document.querySelector('textarea').value"}),
        ):
            assert 30_000 < len(result.content[0].text) <= TEXT_CHARS
            assert len(result.meta["tabwarden/result"]["value"]) <= TEXT_CHARS
            assert result.meta["tabwarden/result"]["truncated"]
        assert size_of(server.tool("screenshot", {"fullPage": True}).content[1].data)[1] == 2000


def test_an_actions_answer_is_one_short_line_with_only_what_is_news(session, show):
    show("<input aria-label=Name><input id=loud oninput='value = value.toUpperCase()'><button>Save</button>")
    assert render(session.fill("label=Name", "Ada")) == 'ok textbox "Name" @e1'
    assert render(session.fill("#loud", "Ada")) == 'ok textbox @e2 {"exact":false,"value":"ADA"}'
    fields = [{"selector": "e1", "value": "Bo"}, {"selector": "e2", "value": "Bo"}]
    assert render(session.fill_form(fields, "button")) == 'ok button "Save" @e3 {"reformatted":{"@e2":"BO"}}'


def test_the_short_id_that_a_model_is_shown_names_the_tab(session, site):
    first = session.navigate(site.page("<title>First</title>"))
    session.navigate(site.page("<title>Second</title>"), new_tab=True)
    short = json.loads(render(first))["tabId"]
    assert len(short) == 6
    assert first["tabId"] not in render(session.list_tabs())
    assert session.switch_tab(short)["tabId"] == first["tabId"]
    assert session.evaluate("document.title") == "First"


def test_null_is_an_absent_argument_and_a_whole_number_may_have_a_point(session, show):
    show("<p>Text</p>")
    assert session.call("snapshot", {"interactive": None, "maxChars": 5000.0})["tree"] == "Text"
    for args in ({"maxChars": 0.5}, {"unknown": None}):
        with pytest.raises(faults.InvalidArgs, match=next(iter(args))):
            session.call("snapshot", args)


def test_a_result_is_shown_wherever_the_cut_falls_in_it():
    element = {"ref": "@e1", "role": "textbox", "name": "n" * 200}
    field = {"element": element, "value": "v" * 200, "exact": False}
    steps = [
        {"fields": [field] * 3, "submitted": element, "navigation": {"tabId": "1", "url": "u" * 200}},
        {"columns": ["c" * 200] * 3, "rows": [["r" * 200] * 3], "total": 1, "cursor": None},
    ]
    assert "This result is cut" in ToolResult.of({"fields": [field] * 500}).text
    # The first step takes up more and more of the room, so that the cut moves through the others.
    for length in range(0, 3200, 32):
        filler = {"lines": ["x" * 32] * (length // 32), "more": [["y" * 100] * 60] * 7}
        shown = ToolResult.of({"results": [filler, *steps * 2]})
        assert len(shown.text) <= TEXT_CHARS
