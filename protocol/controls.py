"""What a person in the live view can do to a session's tabs.

These are not commands. They pass no queue and have no place in the log, the trace or the timeline, so watching does
not count as use, and what the person types is recorded nowhere. They cross to a node in the same form.
"""

from __future__ import annotations

from typing import Any, ClassVar, Literal

import attrs

from .faults import InvalidRequest
from .keys import parse_keys
from .wire import Between, not_blank, structure

CONTROLS: dict[str, type[Control]] = {}

_PLACE = Between(-100_000, 100_000)


@attrs.frozen
class Control:
    """One request of a person. Naming a subclass enters it in the table."""

    name: ClassVar[str]
    # It changes nothing, so the person need not hold the session.
    only_looks: ClassVar[bool] = False

    @classmethod
    def __attrs_init_subclass__(cls) -> None:
        if "name" in vars(cls):
            CONTROLS[cls.name] = cls


@attrs.frozen
class Look(Control):
    """List the session's tabs, each with its URL and its dialog. Titles cost a question to the browser."""

    name = "look"
    only_looks = True
    titles: bool = False


@attrs.frozen
class OpenUrl(Control):
    """Load a web page in a tab, or in a new one if the session has none."""

    name = "open"
    url: str = attrs.field(repr=False)
    tab: str | None = None

    def __attrs_post_init__(self) -> None:
        if not self.url.startswith(("http://", "https://")):
            raise ValueError("the address must begin with http:// or https://")


@attrs.frozen
class LetGo(Control):
    """Tidy up after the person: release the mouse buttons that are still down."""

    name = "let_go"


@attrs.frozen
class TabControl(Control):
    """A request about one of the session's tabs."""

    tab: str = attrs.field(validator=not_blank)


@attrs.frozen
class NextPicture(TabControl):
    """Wait a moment for a picture other than the one with the serial `after`."""

    name = "picture"
    only_looks = True
    after: int = 0


@attrs.frozen
class Pointer(TabControl):
    """One event of the mouse, in the page's CSS pixels."""

    name = "pointer"
    kind: Literal["move", "down", "up", "wheel"]
    x: float = attrs.field(validator=_PLACE)
    y: float = attrs.field(validator=_PLACE)
    button: Literal["left", "middle", "right"] = "left"
    count: int = attrs.field(default=1, validator=Between(1, 3))
    delta_x: float = attrs.field(default=0, validator=_PLACE)
    delta_y: float = attrs.field(default=0, validator=_PLACE)
    modifiers: list[Literal["Alt", "Control", "Meta", "Shift"]] = attrs.field(factory=list)


@attrs.frozen
class PressKey(TabControl):
    """Press one key or chord, such as `a` or `Shift+Tab`."""

    name = "key"
    chord: str = attrs.field(repr=False)

    def __attrs_post_init__(self) -> None:
        if len(self.chord) > 60 or len(parse_keys(self.chord, "chord")) != 1:
            raise ValueError("`chord` must be one key, with its modifiers")


@attrs.frozen
class EnterText(TabControl):
    """Put text at the caret: pasted, or as an input method or a phone's keyboard gives it."""

    name = "text"
    text: str = attrs.field(repr=False)
    pasted: bool = False

    def __attrs_post_init__(self) -> None:
        if not self.text:
            raise ValueError("`text` is empty")


@attrs.frozen
class AnswerDialog(TabControl):
    """Answer the tab's dialog."""

    name = "dialog"
    accept: bool
    text: str | None = attrs.field(default=None, repr=False)


@attrs.frozen
class Travel(TabControl):
    """Go back or forward, or reload."""

    name = "travel"
    way: Literal["back", "forward", "reload"]


@attrs.frozen
class CloseOneTab(TabControl):
    """Close the tab."""

    name = "close_tab"


def parse_control(name: str, args: Any) -> Control:
    if name not in CONTROLS:
        raise InvalidRequest(f"The live view has no request {name[:40]!r}.")
    return structure(args, CONTROLS[name], InvalidRequest)
