"""Computer actions as objects of Anthropic's and OpenAI's SDKs, and our replies against those SDKs' types."""

import typing

import pydantic
from anthropic.types import ToolResultBlockParam
from anthropic.types.computer_member_name import COMPUTER_MEMBER_NAME_VALUES
from anthropic.types.computer_tool_use_block import ComputerToolUseBlock
from openai.types.responses import ResponseComputerToolCall
from openai.types.responses.computer_action_param import ComputerActionParam
from openai.types.responses.response_input_param import ComputerCallOutput

from ..harness.pages import clicks

PAGE = "<input id=field style='position: fixed; inset: 0; width: 300px; height: 300px'>"
AT = {"coordinate": [50, 50]}
ANTHROPIC = {
    "left_click": AT,
    "type": {"text": "ab"},
    "key": {"text": "BackSpace", "repeat": 1},
    "hold_key": {"text": "shift", "duration": 0},
    "mouse_move": AT,
    **{name: {} for name in ("cursor_position", "left_mouse_down", "left_mouse_up", "screenshot")},
    **dict.fromkeys(("double_click", "triple_click", "right_click"), AT),
    "middle_click": {"coordinate": [500, 500]},
    "left_click_drag": {"start_coordinate": [400, 400], "coordinate": [450, 450]},
    "scroll": {"scroll_direction": "down", "scroll_amount": 1},
    "wait": {"duration": 0},
    "zoom": {"region": [0, 0, 100, 100]},
}
OPENAI = [
    {"type": "click", "button": "left", "x": 50, "y": 50},
    {"type": "type", "text": "ab"},
    {"type": "keypress", "keys": ["BACKSPACE"]},
    {"type": "double_click", "x": 50, "y": 50, "keys": None},
    {"type": "move", "x": 400, "y": 400},
    {"type": "drag", "path": [{"x": 400, "y": 400}, {"x": 450, "y": 450}]},
    {"type": "scroll", "x": 400, "y": 400, "scroll_x": 0, "scroll_y": 10},
    {"type": "wait"},
    {"type": "screenshot"},
]


def test_every_action_of_anthropics_toolset_is_taken_and_answered_in_its_types(session, show):
    assert set(ANTHROPIC) == set(COMPUTER_MEMBER_NAME_VALUES)
    show(PAGE)
    computer, replies = session.computer(), pydantic.TypeAdapter(ToolResultBlockParam)
    for name, given in ANTHROPIC.items():
        block = {"type": "tool_use", "id": name, "name": name, "input": given, "toolset_name": "computer"}
        block = pydantic.TypeAdapter(ComputerToolUseBlock).validate_python(block | {"caller": {"type": "direct"}})
        (reply,) = computer.answer(block)
        checked = replies.validate_python(reply)
        assert checked | {"content": list(checked["content"])} == reply
        assert (reply["tool_use_id"], reply["is_error"], reply["content"][-1]["type"]) == (name, False, "image"), reply
    assert (session.evaluate("field.value"), clicks(session)[0]) == ("a", "field")


def test_every_action_of_openai_is_taken_and_answered_in_its_types(session, show):
    assert len({action["type"] for action in OPENAI}) == len(typing.get_args(ComputerActionParam))
    show(PAGE)
    call = {"type": "computer_call", "id": "1", "call_id": "c1", "status": "completed", "pending_safety_checks": []}
    for given in ({"actions": OPENAI}, {"action": OPENAI[0]}):
        (reply,) = session.computer().answer(ResponseComputerToolCall.model_validate(call | given))
        assert pydantic.TypeAdapter(ComputerCallOutput).validate_python(reply) == reply
    assert (session.evaluate("field.value"), clicks(session)[0]) == ("a", "field")
