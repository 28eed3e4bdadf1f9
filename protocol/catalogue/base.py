"""What every action type has, and the table of them all."""

from __future__ import annotations

import enum
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import attrs

from ..budget import CancelToken
from ..faults import InvalidArgs, InvalidRequest
from ..wire import doc, structure, suggest

A = TypeVar("A", bound="Action")
R_co = TypeVar("R_co", covariant=True)

CATALOGUE: dict[str, type[Action]] = {}

SELECTOR = "A ref such as `@e12`, CSS, or `role=`, `text=`, `label=` and the like."


class Lane(enum.Enum):
    """The way an action takes through the actors."""

    QUEUE = "waits its turn in the session's queue"
    PRIORITY = "bypasses the session's queue"
    RUNTIME = "belongs to no session"


if TYPE_CHECKING:

    @attrs.frozen(kw_only=True)
    class _CallOptions:
        """A session's methods take their signatures from the action types, and these two as well."""

        timeout_ms: int | None = None
        cancel: CancelToken | None = None

else:
    _CallOptions = object


@attrs.frozen
class Action(_CallOptions):
    """An action's arguments. Naming a subclass (`action = "..."`) enters it in the catalogue."""

    action: ClassVar[str]
    lane: ClassVar[Lane] = Lane.QUEUE

    @classmethod
    def __attrs_init_subclass__(cls) -> None:
        if "action" in vars(cls):
            CATALOGUE[cls.action] = cls

    @property
    def runs_script(self) -> bool:
        """Whether the setting `evaluate_enabled` gates it."""
        return False

    @property
    def url_opened(self) -> str | None:
        """The URL that it would load, which the settings must allow."""
        return None

    def steps_taken(self) -> list[Action]:
        """The actions that this one consists of, for checks that must see inside a batch. It checks them."""
        return [self]


class Returns(Generic[R_co]):
    """Names an action's result type."""

    __slots__ = ()


@attrs.frozen
class TabAction(Action):
    tab_id: str | None = attrs.field(
        default=None, kw_only=True, metadata=doc("The tab; by default the session's current one.")
    )


@attrs.frozen
class Observable(TabAction):
    observe: bool = attrs.field(
        default=False, kw_only=True, metadata=doc("Then wait until the page is quiet, and return what changed.")
    )


def overlay(base: A, changes: A) -> A:
    """`base`, with each field that `changes` gives."""
    given = attrs.asdict(changes, recurse=False, filter=lambda _, value: value is not None)
    return attrs.evolve(base, **given)


def needs(cmd: str, **fields: object) -> None:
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
