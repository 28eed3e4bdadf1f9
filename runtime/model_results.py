"""A result in the form that a model is shown. It is bounded, because a model's API refuses a large request."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import attrs

from ..protocol import limits
from ..protocol.catalogue import Action
from ..protocol.catalogue.marks import PICTURE_SIDE
from ..protocol.command import Outcome
from ..protocol.faults import Fault
from ..protocol.render import render
from ..protocol.shorten import Shortener

# Room for one piece of a paged text, with what comes beside it.
TEXT_CHARS = 50_000
PICTURES = 4
# The most bytes of base64, for all the pictures of one result.
PICTURE_BYTES = 4_000_000

_ROOM = TEXT_CHARS - 2000
_SHORTEST_TEXT = 200
_SCALED = (
    f"A picture is scaled down to {PICTURE_SIDE} pixels a side. "
    "For detail, scroll and take the viewport, or give a `selector`."
)
_LEFT_OUT = (
    f"A picture is left out: a result holds at most {PICTURES}, of {PICTURE_BYTES} bytes in all. "
    "Take it alone, with the format jpeg or a smaller `maxSide`."
)


@attrs.frozen
class ToolResult:
    """The answer to a model's tool call. All but `outcome` is bounded, and says how to get what was left out.

    `text` is for the model, and `structured` is the same as JSON. Each of `images` is a media type and its base64.
    `outcome` is the whole result or the fault, for the program.
    """

    text: str
    images: list[tuple[str, str]]
    is_error: bool
    outcome: Outcome
    structured: dict[str, Any] = attrs.field(factory=dict)

    @property
    def image_urls(self) -> list[str]:
        """The pictures as `data:` URLs."""
        return [f"data:{kind};base64,{data}" for kind, data in self.images]

    @classmethod
    def of(cls, outcome: Outcome, action: Action | None = None) -> ToolResult:
        pictures = _Pictures()
        if isinstance(outcome, Fault):
            value = outcome.to_wire() | {"details": pictures.take_from(outcome.details)}
        else:
            value = pictures.take_from(outcome)
        short, has_cut = _fit(value)
        text = render(Fault.from_wire(short) if isinstance(outcome, Fault) else short)
        notes = list(pictures.notes)
        if has_cut or len(text) > _ROOM + 1000:
            text = text[: _ROOM + 1000]
            notes.append(f"This result is cut to fit {TEXT_CHARS} characters. {(action or Action).for_less}")
        structured = {"error": short} if isinstance(outcome, Fault) else short
        if notes:
            structured |= {"note": " ".join(notes)} | ({"truncated": True} if has_cut else {})
        text = "\n".join([text, *(f"({note})" for note in notes)])
        return cls(text, pictures.images, isinstance(outcome, Fault), outcome, structured)


class _Pictures:
    """Collects as many of a result's pictures as a model can take, and notes on the others."""

    def __init__(self) -> None:
        self.images: list[tuple[str, str]] = []
        self.notes: dict[str, None] = {}

    def take_from(self, result: Mapping[str, Any]) -> dict[str, Any]:
        """Return the result without its pictures' bytes."""
        rest = dict(result)
        if "results" in rest:
            rest["results"] = list(map(self.take_from, rest["results"]))
        if (data := rest.pop("data", None)) is not None:
            if len(self.images) == PICTURES or len(data) + sum(len(each) for _, each in self.images) > PICTURE_BYTES:
                self.notes[_LEFT_OUT] = None
            else:
                self.images.append((f"image/{rest['format']}", data))
                if max(rest["width"], rest["height"]) >= PICTURE_SIDE - 1:
                    self.notes[_SCALED] = None
        return rest


def _fit(value: dict[str, Any]) -> tuple[dict[str, Any], bool]:
    """Return a copy that fits, and whether it is cut. The longest parts give way, so that every step is shown."""
    longest, members = _ROOM, _ROOM
    while True:
        shortener = Shortener(_ROOM, longest, members)
        short = shortener.copy(value)
        if shortener.room > 0 or longest < _SHORTEST_TEXT:
            return short, shortener.has_cut
        longest = longest * 3 // 4
        members = max(longest // 8, limits.BATCH_STEPS)
