"""The spaces of observations and actions."""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium import spaces

# An action as on the wire, such as {"action": "click", "args": {"selector": "@e1"}}, or the JSON text of one.
Action = dict[str, Any] | str
Observation = dict[str, Any]

_SAMPLE_KEYS = ("Tab", "Shift+Tab", "Enter", "Space", "ArrowDown", "ArrowUp")
_FARTHEST = 2**31


class AnyText(spaces.Text):
    """Text of any length and any characters. Gymnasium's own wants a list of them."""

    def __init__(self) -> None:
        super().__init__(max_length=16, min_length=0)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    @property
    def is_np_flattenable(self) -> bool:
        return False


class Actions(spaces.Space[Action]):
    """Any action. A bad one is an agent's mistake, which the next observation reports. A sample presses a key."""

    def sample(self, mask: Any = None, probability: Any = None) -> Action:
        return {"action": "send_keys", "args": {"keys": str(self.np_random.choice(_SAMPLE_KEYS))}}

    def contains(self, x: Any) -> bool:
        return isinstance(x, dict | str)

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Actions)

    def __hash__(self) -> int:
        return hash(Actions)


def observation_space(picture_size: tuple[int, int] | None) -> spaces.Dict:
    element: dict[str, spaces.Space[Any]] = {name: AnyText() for name in ("ref", "role", "name", "value")}
    element |= {"state": spaces.Sequence(AnyText()), "box": spaces.Box(-_FARTHEST, _FARTHEST, (4,), np.int64)}
    parts: dict[str, spaces.Space[Any]] = {name: AnyText() for name in ("goal", "url", "tree", "error")}
    parts["elements"] = spaces.Sequence(spaces.Dict(element))
    if picture_size:
        parts["screenshot"] = spaces.Box(0, 255, (*picture_size[::-1], 3), np.uint8)
    return spaces.Dict(parts)
