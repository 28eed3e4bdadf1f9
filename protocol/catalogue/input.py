"""Actions that use the mouse and the keyboard. Their events are trusted, as a person's are."""

from typing import Literal, NotRequired

import attrs

from ..wire import doc, not_blank
from .base import SELECTOR, Returns, TabAction, exactly_one
from .results import Effects, ElementInfo

Button = Literal["left", "middle", "right"]
Modifier = Literal["Alt", "Control", "Meta", "Shift"]


@attrs.frozen
class Point:
    x: float = attrs.field(metadata=doc("CSS pixels from the left."))
    y: float = attrs.field(metadata=doc("CSS pixels from the top."))


class Clicked(Effects):
    hit: ElementInfo
    x: float
    y: float


@attrs.frozen
class Click(TabAction, Returns[Clicked]):
    """Click an element, or a point of the viewport, and report what was hit."""

    action = "click"
    selector: str | None = attrs.field(default=None, validator=not_blank, metadata=doc(SELECTOR))
    offset: Point | None = attrs.field(default=None, metadata=doc("From the element's top left corner."))
    x: float | None = attrs.field(default=None, metadata=doc("With `y`, in place of a selector."))
    y: float | None = attrs.field(default=None, metadata=doc("With `x`, in place of a selector."))
    button: Button = attrs.field(default="left", metadata=doc("The mouse button."))
    modifiers: list[Modifier] = attrs.field(factory=list, metadata=doc("Keys held meanwhile."))

    def __attrs_post_init__(self) -> None:
        exactly_one(selector=self.selector, x=self.x)
        if (self.x is None) != (self.y is None):
            raise ValueError("`y` and `x` go together")
        if self.offset and not self.selector:
            raise ValueError("`offset` needs a `selector`")


class Filled(Effects):
    element: ElementInfo
    value: NotRequired[str]
    exact: NotRequired[bool]


@attrs.frozen
class Fill(TabAction, Returns[Filled]):
    """Replace a field's text and return the value that stuck. It fails if the field discards it."""

    action = "fill"
    selector: str = attrs.field(validator=not_blank, metadata=doc(SELECTOR))
    value: str = attrs.field(repr=False, metadata=doc("The text; empty to clear the field."))
