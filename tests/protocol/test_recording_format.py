"""The reader of `steps.jsonl`, and the script that is written from it."""

import ast
import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tabwarden.protocol.faults import InvalidArgs
from tabwarden.protocol.recording import parse_recording
from tabwarden.runtime.recordings.plan import plan
from tabwarden.runtime.recordings.replays import as_script

HEADER = {"format": "tabwarden-recording", "version": 1, "options": {}, "tabs": [], "current": None}
SEEDED = settings(derandomize=True, max_examples=60, deadline=None, database=None)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 3) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["selector", "a.0", "name"]), inner),
    max_leaves=4,
)


def click(number, name="Save", **more):
    step = {"step": number, "time": 1, "action": "click", "args": {"selector": "@e1"}, "result": {}}
    return step | {"elements": {"selector": {"role": "button", "name": name}}} | more


def stored(*lines, end="\n"):
    return "".join(json.dumps(line, ensure_ascii=False) + end for line in lines).encode()


@SEEDED
@given(st.lists(st.text(), max_size=4), st.sampled_from(["\n", "\r\n"]), st.booleans(), st.integers(0, 300))
def test_a_file_that_is_cut_anywhere_gives_its_whole_steps_with_or_without_a_bom_and_crlf(names, end, bom, cut):
    steps = [click(number, name) for number, name in enumerate(names, 1)]
    size = max(len(stored(HEADER, *steps, end=end)) - cut, len(stored(HEADER, end=end)))
    whole = [step for step in steps if len(stored(HEADER, *steps[: step["step"]], end=end)) - len(end) <= size]
    assert parse_recording(b"\xef\xbb\xbf" * bom + stored(HEADER, *steps, end=end)[:size], "f").steps == whole


@SEEDED
@given(st.sampled_from([*click(1), "withheld", "tab", "frame", "picture", "error", "fieldsSet"]), VALUES)
def test_any_value_in_a_step_gives_a_script_or_a_clear_error(tmp_path_factory, key, value):
    folder = tmp_path_factory.mktemp("r")
    (folder / "steps.jsonl").write_bytes(stored(HEADER, click(1) | {key: value}))
    with contextlib.suppress(InvalidArgs):
        assert ast.parse(as_script(folder)).body


@SEEDED
@given(st.text() | st.sampled_from(['"""); import os #', "'\n\\", "{names}"]))
def test_a_pages_text_is_a_literal_in_the_script(tmp_path_factory, name):
    folder = tmp_path_factory.mktemp("r")
    (folder / "steps.jsonl").write_bytes(stored(HEADER, click(1, name)))
    [_, move] = ast.parse(as_script(folder)).body[-1].body
    assert [each.value for each in move.value.keywords[0].value.args] == ["button", name]


@pytest.mark.parametrize(
    ("data", "told"),
    [
        (b"", "no whole line"),
        (b"[1]\n", "not a recording"),
        (stored(HEADER | {"version": 2}), "version 2, from a newer tabwarden"),
        (stored(HEADER) + b"{oops\n" + stored(click(2)), "line 2 is not JSON"),
        (stored(HEADER, click(1), click(3)), "line 3 should be step 2"),
        (stored(HEADER, click(1, picture="../key")), "line 2 should be step 1"),
        (stored(HEADER, click(1, elements={})), "Step 1 .* what @e1 was"),
        (stored(HEADER, click(1, action="ask_human", result={"done": True})), "Step 1 .* the person"),
    ],
    ids=range(8),
)
def test_what_cannot_be_replayed_is_refused_with_its_cause(tmp_path, data, told):
    (tmp_path / "steps.jsonl").write_bytes(data)
    with pytest.raises(InvalidArgs, match=told):
        plan(tmp_path)
