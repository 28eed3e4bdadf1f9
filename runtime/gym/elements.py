"""A snapshot's controls as data. They are read from its text, so that both come from one look at the page."""

from __future__ import annotations

import json
import re
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

_QUOTED = r'"(?:[^"\\\n]|\\.)*+"'
_PART = rf" (?:(\w+)=({_QUOTED})|\([^()\n]*\)|(?!box=)([\w=.+-]+))"
# A page's text can never hold a ref, so only real controls match.
_CONTROL = re.compile(
    rf"(?P<text>\b(?P<role>[\w-]++)(?: (?P<name>{_QUOTED}))?(?: ~\S+)? (?P<ref>@e\d+)(?P<parts>(?:{_PART})*))"
    r" box=(?P<box>-?\d+,-?\d+,\d+,\d+)"
)


class Element(TypedDict):
    """One control. `state` has words such as `checked`, and `box` is x, y, width and height in its frame's viewport."""

    ref: str
    role: str
    name: str
    state: tuple[str, ...]
    value: str
    box: NDArray[np.int64]


def _element(control: re.Match[str]) -> Element:
    parts = re.findall(_PART, control["parts"])
    return {
        "ref": control["ref"],
        "role": control["role"],
        "name": json.loads(control["name"] or '""'),
        "state": tuple(word for _, _, word in parts if word),
        "value": next((json.loads(quoted) for key, quoted, _ in parts if key == "value"), ""),
        "box": np.array(control["box"].split(","), dtype=np.int64),
    }


def split_boxes(tree: str) -> tuple[str, tuple[Element, ...]]:
    """Turn a snapshot with boxes into one without them, and its controls."""
    return _CONTROL.sub(r"\g<text>", tree), tuple(map(_element, _CONTROL.finditer(tree)))
