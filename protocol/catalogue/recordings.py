"""The action with which a replay finds the elements of a recording."""

import attrs

from ..wire import Between, doc
from .base import Returns, TabAction
from .results import Effects, ElementInfo


@attrs.frozen
class Likeness:
    """What an element is within its frame. All that is given must hold."""

    role: str = attrs.field(metadata=doc("Its role, or else its tag."))
    name: str = attrs.field(default="", metadata=doc("Its name, or else its text."))
    groups: list[str] = attrs.field(factory=list, metadata=doc("The dialogs and named groups around it, inside first."))
    row: list[str] = attrs.field(factory=list, metadata=doc("Texts of the row or block that it is in."))
    up: int | None = attrs.field(
        default=None, validator=Between(1), metadata=doc("How many levels up that block is, if it is no row or item.")
    )
    traits: dict[str, str] = attrs.field(factory=dict, metadata=doc("What else tells it apart, such as its `column`."))
    hidden: bool = attrs.field(default=False, metadata=doc("It is not visible, as a file input may be."))
    password: bool = attrs.field(default=False, metadata=doc("What is typed into it is not recorded."))
    twins: int = attrs.field(default=0, metadata=doc("How many others were just the same. With any, it is ambiguous."))

    def __str__(self) -> str:
        row = f" in the row “{' '.join(self.row)}”" if self.row else ""
        traits = "".join(f", {trait} “{value}”" for trait, value in self.traits.items() if trait != "nesting")
        return f"{self.role} “{self.name}”{row}{''.join(f' in {group}' for group in self.groups[:1])}{traits}"


@attrs.frozen
class Element(Likeness):
    """What an element is, as a recording has it."""

    frames: list[Likeness] = attrs.field(factory=list, metadata=doc("The frames that it is in, outside first."))


class Located(Effects):
    """The result of `locate`: the one element that fits."""

    element: ElementInfo


@attrs.frozen
class Locate(TabAction, Returns[Located]):
    """Wait for the one element that is what a recording says, and return its ref."""

    action = "locate"
    read_only = True
    element: Element = attrs.field(metadata=doc("One of a recorded step's `elements`."))
