"""Actions that use the mouse and the keyboard. Their events are trusted, as a person's are."""

from typing import Literal, NotRequired, TypedDict

import attrs

from ..wire import Between, doc, not_blank
from .base import SELECTOR, Observable, Returns, exactly_one, needs
from .marks import SECRET, TYPED, Offer
from .results import Effects, ElementInfo

Button = Literal["left", "middle", "right"]
Modifier = Literal["Alt", "Control", "Meta", "Shift"]


@attrs.frozen
class Point:
    """A point of the viewport, or an offset."""

    x: float = attrs.field(metadata=doc("CSS pixels from the left."))
    y: float = attrs.field(metadata=doc("CSS pixels from the top."))


def _selector_or_point(selector: str | None, offset: Point | None, x: float | None, y: float | None) -> None:
    exactly_one(selector=selector, x=x)
    if (x is None) != (y is None):
        raise ValueError("`y` and `x` go together")
    if offset and not selector:
        raise ValueError("`offset` needs a `selector`")


class Clicked(Effects):
    """The result of a click or a hover: the element that was hit, and where."""

    hit: ElementInfo
    x: float
    y: float
    # The page removed or covered the element as the mouse came down, so no `click` event reached it.
    pressedOnly: NotRequired[bool]


@attrs.frozen
class Click(Observable, Returns[Clicked]):
    """Click an element, or a point of the viewport, and report what was hit."""

    action = "click"
    positional = ("selector",)
    offer = Offer.CORE
    selector: str | None = attrs.field(default=None, validator=not_blank, metadata=doc(SELECTOR))
    offset: Point | None = attrs.field(default=None, metadata=doc("From the element's top left corner."))
    x: float | None = attrs.field(default=None, metadata=doc("With `y`, in place of a selector."))
    y: float | None = attrs.field(default=None, metadata=doc("With `x`, in place of a selector."))
    button: Button = attrs.field(default="left", metadata=doc("The mouse button."))
    modifiers: list[Modifier] = attrs.field(factory=list, metadata=doc("Keys held meanwhile."))
    count: int = attrs.field(default=1, validator=Between(1, 3), metadata=doc("Clicks."))

    def __attrs_post_init__(self) -> None:
        _selector_or_point(self.selector, self.offset, self.x, self.y)


@attrs.frozen
class DoubleClick(Click):
    """Double-click an element, or a point of the viewport."""

    action = "dblclick"
    offer = Offer.USUAL
    count: int = attrs.field(default=2, validator=Between(2, 2), metadata=doc("Clicks."))


@attrs.frozen
class Hover(Observable, Returns[Clicked]):
    """Move the mouse onto an element."""

    action = "hover"
    destructive = False
    idempotent = True
    positional = ("selector",)
    offer = Offer.CORE
    selector: str | None = attrs.field(default=None, validator=not_blank, metadata=doc(SELECTOR))
    offset: Point | None = attrs.field(default=None, metadata=doc("From the element's top left corner."))
    x: float | None = attrs.field(default=None, metadata=doc("Or a point."))
    y: float | None = attrs.field(default=None, metadata=doc("With `x`."))

    def __attrs_post_init__(self) -> None:
        _selector_or_point(self.selector, self.offset, self.x, self.y)


class Dragged(Effects):
    """The result of `drag`: its two elements, and whether anything changed."""

    source: ElementInfo
    target: ElementInfo
    changed: bool


@attrs.frozen
class Drag(Observable, Returns[Dragged]):
    """Drag from an element or a point to another, with the mouse or by native drag and drop."""

    action = "drag"
    positional = ("to",)
    offer = Offer.USUAL
    source: str | Point = attrs.field(validator=not_blank, metadata=doc("What to drag, or a point.", "from"))
    to: str | Point | None = attrs.field(default=None, validator=not_blank, metadata=doc("Where to drop it."))
    position: Literal["before", "center", "after"] = attrs.field(default="center", metadata=doc("Where on `to`."))
    steps: int = attrs.field(default=6, validator=Between(1, 200), metadata=doc("Mouse moves on the way."))
    offset: Point | None = attrs.field(
        default=None, metadata=doc("Without `to`, how far to drag. With it, where to hold, from the top left corner.")
    )

    def __attrs_post_init__(self) -> None:
        if self.to is None and self.offset is None:
            raise ValueError("give `to` or `offset`")
        if self.to and self.offset and isinstance(self.source, Point):
            raise ValueError("`offset` with `to` needs a selector in `from`")


class MouseAt(Effects):
    """The result of `mouse`: the pointer's position."""

    x: float
    y: float


@attrs.frozen
class Mouse(Observable, Returns[MouseAt]):
    """One raw step of the mouse, with no checks."""

    action = "mouse"
    positional = ("x", "y")
    cmd: Literal["move", "down", "up", "wheel"] = attrs.field(metadata=doc("The step."))
    x: float | None = attrs.field(default=None, metadata=doc("In the viewport; by default where the mouse is."))
    y: float | None = attrs.field(default=None, metadata=doc("In the viewport; by default where the mouse is."))
    button: Button = attrs.field(default="left", metadata=doc("For `down` and `up`."))
    delta_x: float = attrs.field(default=0, metadata=doc("For `wheel`."))
    delta_y: float = attrs.field(default=0, metadata=doc("For `wheel`."))

    def __attrs_post_init__(self) -> None:
        if self.cmd == "move":
            needs("move", x=self.x, y=self.y)


class Scrolled(Effects):
    """The result of `scroll`: the scroll position, its limits, and whether it moved."""

    x: int
    y: int
    maxX: int
    maxY: int
    moved: bool


@attrs.frozen
class Scroll(Observable, Returns[Scrolled]):
    """Scroll the page or the box that an element is in. With a selector alone, bring the element into view."""

    action = "scroll"
    destructive = False
    positional = ("direction", "amount")
    offer = Offer.CORE
    selector: str | None = attrs.field(default=None, validator=not_blank, metadata=doc(SELECTOR))
    direction: Literal["up", "down", "left", "right"] | None = attrs.field(default=None, metadata=doc("Which way."))
    amount: float | None = attrs.field(
        default=None, validator=Between(0), metadata=doc("CSS pixels; by default most of what is in view.")
    )
    x: float | None = attrs.field(default=None, metadata=doc("Or a point."))
    y: float | None = attrs.field(default=None, metadata=doc("With `x`."))

    def __attrs_post_init__(self) -> None:
        if (self.x, self.y) != (None, None):
            _selector_or_point(self.selector, None, self.x, self.y)


class Filled(Effects):
    """The result of `fill` and `focus`: the element, and its value as read back."""

    element: ElementInfo
    value: NotRequired[str]
    exact: NotRequired[bool]


@attrs.frozen
class Fill(Observable, Returns[Filled]):
    """Set a field, editor, slider or grid cell, and return the value that stuck."""

    action = "fill"
    positional = ("value",)
    offer = Offer.CORE
    selector: str = attrs.field(validator=not_blank, metadata=doc(SELECTOR))
    value: str | None = attrs.field(
        default=None, repr=False, metadata=doc("The text; empty to clear the field.") | TYPED
    )
    secret: str | None = attrs.field(default=None, kw_only=True, metadata=doc("Or a secret's name."))

    def __attrs_post_init__(self) -> None:
        exactly_one(value=self.value, secret=self.secret)

    @property
    def typed_text(self) -> str:
        return self.value or ""

    def field_after(self, before: str) -> str:
        return self.typed_text


@attrs.frozen
class FormField:
    """One field of a form, and its value."""

    selector: str = attrs.field(validator=not_blank, metadata=doc("The field."))
    value: bool | float | str | list[str] | None = attrs.field(
        default=None, repr=False, metadata=doc("Text, a state, or options.")
    )
    secret: str | None = attrs.field(default=None, metadata=doc("Or a secret's name."))

    def __attrs_post_init__(self) -> None:
        exactly_one(value=self.value, secret=self.secret)

    @property
    def text(self) -> str:
        return str(self.value).removesuffix(".0") if isinstance(self.value, float) else str(self.value)


class FieldSet(TypedDict):
    """One field that `fill_form` has set. A password has no `value`."""

    element: ElementInfo
    value: NotRequired[bool | str | list[str]]
    exact: NotRequired[bool]


class FormFilled(Effects):
    """The result of `fill_form`: each field as it was read back, and what was clicked to submit."""

    fields: list[FieldSet]
    submitted: NotRequired[ElementInfo]


@attrs.frozen
class FillForm(Observable, Returns[FormFilled]):
    """Set fields of any kind in order, check them all, and then submit."""

    action = "fill_form"
    offer = Offer.CORE
    fields: list[FormField] = attrs.field(repr=False, metadata=doc("A list of `{selector, value or secret}`.") | SECRET)
    submit: str | None = attrs.field(default=None, validator=not_blank, metadata=doc("What to click at the end."))

    def __attrs_post_init__(self) -> None:
        if not self.fields:
            raise ValueError("`fields` is empty")


class Edited(Effects):
    """The result of `edit`: the field, and the line on which the change begins."""

    element: ElementInfo
    line: int


@attrs.frozen
class Edit(Observable, Returns[Edited]):
    """Replace one piece of the text in a field or an editor."""

    action = "edit"
    offer = Offer.USUAL
    selector: str = attrs.field(validator=not_blank, metadata=doc(SELECTOR))
    old: str = attrs.field(repr=False, metadata=doc("The piece, which must occur once.") | SECRET)
    new: str = attrs.field(repr=False, metadata=doc("What takes its place.") | SECRET)

    def __attrs_post_init__(self) -> None:
        if not self.old:
            raise ValueError("`old` is empty")


@attrs.frozen
class Focus(Observable, Returns[Filled]):
    """Give an element the keyboard's focus."""

    action = "focus"
    destructive = False
    idempotent = True
    selector: str = attrs.field(validator=not_blank, metadata=doc(SELECTOR))


class Selected(Effects):
    """The result of `select_option`: the options that are now selected."""

    element: ElementInfo
    values: NotRequired[list[str]]
    # Absent if the control does not tell what is chosen.
    labels: NotRequired[list[str]]
    # The text of a control that the page has made itself.
    shown: NotRequired[str]


@attrs.frozen
class SelectOption(Observable, Returns[Selected]):
    """Choose in a select, or in any list that a page has made itself. It opens, searches and scrolls the list."""

    action = "select_option"
    alias = "select"
    positional = ("value",)
    offer = Offer.CORE
    selector: str = attrs.field(validator=not_blank, metadata=doc(SELECTOR))
    value: str | list[str] | None = attrs.field(
        default=None, metadata=doc("An option's label, else its value. A list replaces what is chosen.")
    )
    path: list[str] | None = attrs.field(default=None, metadata=doc("In a cascade, the label at each level."))

    def __attrs_post_init__(self) -> None:
        exactly_one(value=self.value, path=self.path)
        if self.path == []:
            raise ValueError("`path` needs a label")


class Checked(Effects):
    """The result of `check` and `uncheck`: the element's state, and whether it changed."""

    element: ElementInfo
    # Absent if a dialog or a navigation came before they could be read.
    checked: NotRequired[bool]
    changed: NotRequired[bool]


@attrs.frozen
class Check(Observable, Returns[Checked]):
    """Check a checkbox, radio button or switch, unless it is checked already."""

    action = "check"
    idempotent = True
    offer = Offer.CORE
    selector: str = attrs.field(validator=not_blank, metadata=doc(SELECTOR))


@attrs.frozen
class Uncheck(Check):
    """Uncheck a checkbox or switch, unless it is unchecked already."""

    action = "uncheck"
    offer = Offer.USUAL
