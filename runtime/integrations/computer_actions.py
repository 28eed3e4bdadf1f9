"""Reads Anthropic's and OpenAI's computer actions, and turns each into actions of the catalogue. It does no I/O."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

import attrs

from ...protocol import limits
from ...protocol.catalogue.input import Point
from ...protocol.faults import InvalidArgs
from ...protocol.keys import parse_keys
from ...protocol.wire import Between, structure, suggest

Step = tuple[str, dict[str, Any]]

# CSS pixels for one notch of the wheel.
_NOTCH = 100
_WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_CLICKS = {
    "left_click": ("left", 1),
    "right_click": ("right", 1),
    "middle_click": ("middle", 1),
    "double_click": ("left", 2),
    "triple_click": ("left", 3),
}
_OTHERS = "key hold_key type cursor_position mouse_move left_mouse_down left_mouse_up left_click_drag scroll wait"
ANTHROPIC_ACTIONS = [*_CLICKS, *_OTHERS.split(), "screenshot", "zoom"]
# The browser's own shortcuts, which keys that are sent to a page do not reach.
_HISTORY = {
    ("Alt", "ArrowLeft"): "back",
    ("Alt", "ArrowRight"): "forward",
    **dict.fromkeys((("F5",), ("Control", "r"), ("Meta", "r")), "reload"),
}
# OpenAI's `wait` has no duration.
_WAIT_MS = 1000
_LONGEST_S = 100


@attrs.frozen
class Gesture:
    """One computer action: its steps, and the keys that are held during them."""

    steps: list[Step] = attrs.field(factory=list)
    held: list[str] = attrs.field(factory=list)
    # It leaves the mouse button down on purpose.
    keeps_button: bool = False
    # The part of the viewport to show afterwards, in place of all of it.
    zoom: dict[str, float] | None = None
    tells_cursor: bool = False


@attrs.frozen
class _Anthropic:
    action: str
    coordinate: list[float] | None = None
    start_coordinate: list[float] | None = attrs.field(default=None, metadata={"wire": "start_coordinate"})
    region: list[float] | None = None
    text: str | None = attrs.field(default=None, repr=False)
    key: str | None = None
    repeat: int = attrs.field(default=1, validator=Between(1, 100))
    duration: float | None = attrs.field(default=None, validator=Between(0, _LONGEST_S))
    scroll_direction: Literal["up", "down", "left", "right"] | None = attrs.field(
        default=None, metadata={"wire": "scroll_direction"}
    )
    scroll_amount: float | None = attrs.field(default=None, validator=Between(0), metadata={"wire": "scroll_amount"})


@attrs.frozen
class _OpenAi:
    type: Literal["click", "double_click", "drag", "keypress", "move", "screenshot", "scroll", "type", "wait"]
    x: float | None = None
    y: float | None = None
    button: Literal["left", "right", "wheel", "back", "forward"] = "left"
    keys: list[str] = attrs.field(factory=list, repr=False)
    path: list[Point] = attrs.field(factory=list)
    scroll_x: float = attrs.field(default=0, metadata={"wire": "scroll_x"})
    scroll_y: float = attrs.field(default=0, metadata={"wire": "scroll_y"})
    text: str | None = attrs.field(default=None, repr=False)


def _needed(action: object, name: str) -> Any:
    if (value := getattr(action, name)) is None:
        raise InvalidArgs(f"`{name}` is required for this action.", field=name)
    return value


def _chords(text: str, field: str) -> list[list[str]]:
    try:
        return parse_keys(text, field)
    except ValueError as error:
        raise InvalidArgs(f"{str(error).replace('key_type', 'type')}.", field=field) from None


def _keys(text: str | None, field: str) -> list[str]:
    return [key for chord in _chords(text, field) for key in chord] if text else []


def _press(chords: list[list[str]]) -> Step:
    if len(chords) == 1 and (cmd := _HISTORY.get(tuple(chords[0]))):
        return "history", {"cmd": cmd}
    words = ("+".join("Space" if key == " " else key for key in chord) for chord in chords)
    return "send_keys", {"keys": " ".join(words)}


def _drag(path: list[dict[str, float]]) -> list[Step]:
    if len(path) < 2:
        raise InvalidArgs("`path` needs at least two points.", field="path")
    if len(path) == 2:
        return [("drag", {"from": path[0], "to": path[1]})]
    kinds = [("down", path[0]), *(("move", point) for point in path[1:]), ("up", path[-1])]
    return [("mouse", {"cmd": kind, **point}) for kind, point in kinds]


@attrs.frozen
class Screen:
    """The picture that the model last saw, whose pixels its coordinates count. `scale` is those to a CSS pixel."""

    width: int
    height: int
    scale: float

    def gestures(self, actions: list[Any], cursor: dict[str, float]) -> list[Gesture]:
        """Translate a call's actions, or raise the fault that names what is wrong. `cursor` is in CSS pixels."""
        if not 0 < len(actions) <= limits.BATCH_STEPS:
            raise InvalidArgs(f"`actions` must have 1 to {limits.BATCH_STEPS} actions.", field="actions")
        return [
            self._from_anthropic(structure(each, _Anthropic, InvalidArgs), cursor)
            if isinstance(each, Mapping) and "action" in each
            else self._from_openai(structure(each, _OpenAi, InvalidArgs))
            for each in actions
        ]

    def _point(self, pair: list[float], field: str) -> dict[str, float]:
        if len(pair) != 2 or not (0 <= pair[0] < self.width and 0 <= pair[1] < self.height):
            raise InvalidArgs(
                f"`{field}` must be x and y within the {self.width} by {self.height} screen.", field=field
            )
        return {"x": pair[0] / self.scale, "y": pair[1] / self.scale}

    def _area(self, region: list[float]) -> dict[str, float]:
        if len(region) != 4 or region[2] <= region[0] or region[3] <= region[1]:
            raise InvalidArgs("`region` must be left, top, right and bottom.", field="region")
        width, height = (max((region[at + 2] - region[at]) / self.scale, 1) for at in (0, 1))
        return self._point(region[:2], "region") | {"width": width, "height": height}

    def _from_anthropic(self, given: _Anthropic, cursor: dict[str, float]) -> Gesture:
        at = cursor if given.coordinate is None else self._point(given.coordinate, "coordinate")

        def holding(*steps: Step) -> Gesture:
            return Gesture(list(steps), _keys(given.text, "text") + _keys(given.key, "key"))

        match given.action:
            case name if name in _CLICKS:
                return holding(("click", at | dict(zip(("button", "count"), _CLICKS[name], strict=True))))
            case "mouse_move":
                _needed(given, "coordinate")
                return holding(("mouse", {"cmd": "move", **at}))
            case "left_mouse_down" | "left_mouse_up":
                return Gesture([("mouse", {"cmd": given.action.removeprefix("left_mouse_"), **at})], keeps_button=True)
            case "left_click_drag":
                _needed(given, "coordinate")
                start = given.start_coordinate
                return holding(*_drag([cursor if start is None else self._point(start, "start_coordinate"), at]))
            case "scroll":
                x, y = (
                    way * _NOTCH * _needed(given, "scroll_amount") for way in _WAYS[_needed(given, "scroll_direction")]
                )
                return holding(("mouse", {"cmd": "wheel", "deltaX": x, "deltaY": y, **at}))
            case "key":
                return Gesture([_press(_chords(_needed(given, "text"), "text") * given.repeat)])
            case "type":
                return Gesture([("key_type", {"text": _needed(given, "text")})])
            case "wait" | "hold_key":
                held = _keys(_needed(given, "text"), "text") if given.action == "hold_key" else []
                return Gesture([("wait", {"ms": round(_needed(given, "duration") * 1000)})], held)
            case "zoom":
                return Gesture(zoom=self._area(_needed(given, "region")))
            case "screenshot" | "cursor_position":
                return Gesture(tells_cursor=given.action == "cursor_position")
        name = given.action[:80]
        raise InvalidArgs(f"`action` {name!r} is not known{suggest(name, ANTHROPIC_ACTIONS)}.", field="action")

    def _from_openai(self, given: _OpenAi) -> Gesture:
        # It writes every key in capitals, and names Shift where it means it.
        keys = [key for name in given.keys for key in _keys(name.lower(), "keys")]
        match given.type:
            case "screenshot":
                return Gesture()
            case "wait":
                return Gesture([("wait", {"ms": _WAIT_MS})])
            case "type":
                return Gesture([("key_type", {"text": _needed(given, "text")})])
            case "keypress":
                return Gesture([_press([keys])])
            case "drag":
                return Gesture(_drag([self._point([each.x, each.y], "path") for each in given.path]), keys)
            case "click" if given.button in ("back", "forward"):
                return Gesture([("history", {"cmd": given.button})])
        at = self._point([_needed(given, "x"), _needed(given, "y")], "x")
        if given.type == "move":
            return Gesture([("mouse", {"cmd": "move", **at})], keys)
        if given.type == "scroll":
            by = {"deltaX": given.scroll_x / self.scale, "deltaY": given.scroll_y / self.scale}
            return Gesture([("mouse", {"cmd": "wheel", **by, **at})], keys)
        button = "middle" if given.button == "wheel" else given.button
        return Gesture([("click", {"button": button, "count": 1 if given.type == "click" else 2, **at})], keys)
