"""The functions of `dom/likeness.js`, as Python calls them."""

# mypy: disable-error-code="empty-body"

from typing import NotRequired, TypedDict

from ...protocol.catalogue.results import ElementInfo
from .call import page_function
from .calls import Target


class Likeness(TypedDict):
    """What an element is within its frame. The catalogue's `Element` explains the keys."""

    role: str
    name: str
    groups: NotRequired[list[str]]
    row: NotRequired[list[str]]
    up: NotRequired[int]
    traits: NotRequired[dict[str, str]]
    hidden: NotRequired[bool]
    password: NotRequired[bool]
    twins: NotRequired[int]


class RecordedView(TypedDict):
    """A frame's snapshot without refs, the ids of its frames, and the boxes of the elements that were described."""

    text: str
    frames: list[str]
    boxes: list[list[float]]


@page_function
def likeness_of_target(target: Target) -> Likeness | None: ...
@page_function
def likeness_of_frame(frame_id: str) -> Likeness | None: ...
@page_function
def locate(likeness: Likeness, called: str) -> ElementInfo: ...
@page_function
def recorded_view() -> RecordedView: ...
