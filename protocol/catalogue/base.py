"""The base classes of actions, and the table of all actions."""

from __future__ import annotations

import enum
import functools
from collections.abc import Mapping
from typing import Any, ClassVar, Generic, TypeVar

import attrs

from ..faults import InvalidArgs, InvalidRequest
from ..wire import doc, structure, suggest
from .marks import PAGE_CHARS, Content, Offer, Power, Trigger

A = TypeVar("A", bound="Action")
R_co = TypeVar("R_co", covariant=True)

CATALOGUE: dict[str, type[Action]] = {}

SELECTOR = "A ref such as `@e12`, CSS, or `role=`, `text=`, `label=` and the like."


class Lane(enum.Enum):
    """The way an action takes through the actors."""

    QUEUE = "waits its turn in the session's queue"
    PRIORITY = "bypasses the session's queue"
    RUNTIME = "belongs to no session"


@attrs.frozen
class Action:
    """An action's arguments. Naming a subclass (`action = "..."`) enters it in the catalogue."""

    action: ClassVar[str]
    lane: ClassVar[Lane] = Lane.QUEUE
    offer: ClassVar[Offer] = Offer.OTHER
    # What the action is for. An argument that adds a power, or that names a file, is marked in its metadata.
    powers: ClassVar[tuple[Power, ...]] = ()
    # It changes nothing in a page, in a session or on disk.
    read_only: ClassVar[bool] = False
    # Hints for an MCP host: it may undo or delete something, a second call adds nothing, and it deals with the web.
    destructive: ClassVar[bool] = True
    idempotent: ClassVar[bool] = False
    open_world: ClassVar[bool] = True
    # How a download that follows it came to be asked for, if it can set one off.
    sets_off: ClassVar[Trigger | None] = None
    # Its short name on the command line, and the optional arguments that may be given there by position.
    alias: ClassVar[str | None] = None
    positional: ClassVar[tuple[str, ...]] = ()
    # What the keys of its result hold, besides the shared ones.
    contents: ClassVar[Mapping[str, Content]] = {}
    # What a model is told when the result is too long for it.
    for_less: ClassVar[str] = "To see the rest, ask for a smaller part."

    @classmethod
    def __attrs_init_subclass__(cls) -> None:
        if "action" in vars(cls):
            CATALOGUE[cls.action] = cls

    @classmethod
    @functools.cache
    def marked_fields(cls, mark: str) -> list[attrs.Attribute[Any]]:
        """Return the fields that have this key in their metadata."""
        return [field for field in attrs.fields(cls) if mark in field.metadata]

    @classmethod
    def text_output_defaults(cls, args: dict[str, Any]) -> dict[str, Any]:
        """Return the arguments that the command line adds to `args` when it prints text and not JSON."""
        return {}

    @property
    def runs_script(self) -> bool:
        """Whether the setting `evaluate_enabled` gates it."""
        return Power.SCRIPT in self.powers or Power.SCRIPT in self.powers_used().values()

    def powers_used(self) -> dict[str, Power]:
        """Return the power of each argument that has one and is given, by the field's name."""
        fields = self.marked_fields("power")
        return {field.name: field.metadata["power"] for field in fields if getattr(self, field.name)}

    def limits_for_model(self) -> dict[str, int]:
        """Return the most that a model may ask for, by the field's name. It also replaces "no limit"."""
        return {}

    @property
    def typed_text(self) -> str:
        """The characters that it types."""
        return ""

    def field_after(self, before: str) -> str | None:
        """Return what a text field would hold after it, with the caret at the end. None if it does not type.

        A line break at the end stands for a key that leaves or submits the field.
        """
        return None

    @property
    def url_opened(self) -> str | None:
        """The URL that it would load, which the settings must allow."""
        return None

    def steps_taken(self) -> list[Action]:
        """The actions that this one consists of, for checks that must see inside a batch. It checks them."""
        return [self]


class Returns(Generic[R_co]):
    """A marker base class that names an action's result type."""

    __slots__ = ()


@attrs.frozen
class TabAction(Action):
    """An action on one tab."""

    tab_id: str | None = attrs.field(
        default=None, kw_only=True, metadata=doc("The tab; by default the session's current one.")
    )


@attrs.frozen
class Observable(TabAction):
    """An action that can also wait for the page to react, and tell what changed."""

    sets_off = Trigger.INPUT
    observe: bool = attrs.field(
        default=False, kw_only=True, metadata=doc("Then wait until the page is quiet, and return what changed.")
    )


class Paged(TabAction):
    """An action that gives a long text in pieces. A model gets no piece that is longer than the default."""

    __slots__ = ()
    read_only = True
    for_less = "To see the rest, give a smaller `maxChars`, and go on with `cursor`."

    def limits_for_model(self) -> dict[str, int]:
        return {"max_chars": PAGE_CHARS}


def overlay(base: A, changes: A) -> A:
    """Return `base`, with each field that `changes` gives."""
    given = attrs.asdict(changes, recurse=False, filter=lambda _, value: value is not None)
    return attrs.evolve(base, **given)


def needs(cmd: str, **fields: object) -> None:
    """Raise unless each of these fields is given. `cmd` names what needs them, for the message."""
    for name, value in fields.items():
        if value is None:
            raise ValueError(f"`{name}` is required for {cmd}")


def exactly_one(**fields: object) -> None:
    given = [name for name, value in fields.items() if value is not None]
    if len(given) != 1:
        names = ", ".join(f"`{name}`" for name in (given or fields))
        raise ValueError(f"give {'only ' if given else ''}one of {names}")


def parse_action(name: str, args: Any, path: str = "") -> Action:
    cls = CATALOGUE.get(name)
    if cls is None:
        hint = suggest(name[:80], sorted(CATALOGUE))
        raise InvalidRequest(f"`{path}action` {name[:80]!r} is not known{hint}.", field=f"{path}action")
    action = structure({} if args is None else args, cls, InvalidArgs, f"{path}args")
    action.steps_taken()
    return action
