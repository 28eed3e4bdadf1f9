"""The Player, which sends actions whose elements, tabs and frames are given by what they were.

A replay and a script that was written from a recording both run on it.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import attrs

from ...protocol.catalogue import CATALOGUE, Observable
from ...protocol.catalogue.network import bare_origin, origin_of
from ...protocol.faults import ElementMissing, Fault, FrameMissing, InvalidArgs, TabMissing
from ...protocol.limits import DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS
from ..api.session import Session

VARIABLE = "REPLAY_"

_ORIGIN = re.compile(r"(?i)https?://[^\s/?#]+")
_POLL_MS = 50
_GONE_MS = 500
# The pauses between raw steps may matter to the page.
_RAW = ("mouse", "keyboard")


class Element:
    """An element by what it was. The keywords are those of the action `locate`."""

    def __init__(self, role: str, name: str = "", **more: Any) -> None:
        self.likeness = {"role": role, "name": name} | more

    def __repr__(self) -> str:
        words = [repr(part) if key in ("role", "name") else f"{key}={part!r}" for key, part in self.likeness.items()]
        return f"Element({', '.join(words)})"


@attrs.frozen
class Tab:
    """The tab with this index, in the order of opening, once the session has `of` tabs."""

    index: int
    of: int


@attrs.frozen
class Frame:
    """The one frame with this URL."""

    url: str


@attrs.frozen
class Value:
    """A value that the recording has withheld, such as a password. Unless it is `text`, its variable holds JSON."""

    name: str
    text: bool = True

    def __repr__(self) -> str:
        return f"Value({self.name!r}{'' if self.text else ', text=False'})"


def _origin(text: str) -> str:
    if not (origin := bare_origin(text)):
        raise InvalidArgs(f"{text!r} is not an origin, such as http://127.0.0.1:8000.")
    return origin


class Player:
    """Call it with an action and its arguments as on the wire. A fault's message begins with the step's number.

    `origins` maps a recorded origin to the one to use. `values` has the withheld values by name, and one that is not
    there is read from the variable REPLAY_NAME. `timeout_ms` bounds each action, and each wait for an element.
    """

    def __init__(
        self,
        session: Session,
        *,
        origins: Mapping[str, str] | None = None,
        values: Mapping[str, Any] | None = None,
        timeout_ms: int = DEFAULT_TIMEOUT_MS,
    ) -> None:
        self._session = session
        self._origins = {_origin(old): _origin(new) for old, new in (origins or {}).items()}
        self._values = values or {}
        self._timeout_ms = timeout_ms
        self._earlier_tabs = {tab["tabId"] for tab in session.call("list_tabs")["tabs"]}

    def require(self, names: Iterable[str]) -> None:
        """Raise unless each of these values is given, so that a replay does not stop halfway for one."""
        if missing := [name for name in names if name not in self._values and VARIABLE + name not in os.environ]:
            variables = ", ".join(VARIABLE + name for name in missing)
            message = f"The recording leaves out what may be a password. Set {variables}, or in Python give `values`."
            raise InvalidArgs(message, missing=missing)

    def __call__(self, step: int, action: str, /, **args: Any) -> Any:
        try:
            return self._play(action, args)
        except Fault as fault:
            message = f"Step {step} (`{action}`) failed. {fault.message}"
            raise type(fault)(message, **fault.details | {"step": step}) from None

    def _play(self, action: str, args: dict[str, Any]) -> Any:
        where = {"tabId": self._tab_id(args["tabId"])} if isinstance(args.get("tabId"), Tab) else {}
        if (
            action == "wait"
            and args.get("state") in ("hidden", "detached")
            and isinstance(args.get("selector"), Element)
        ):
            args.setdefault("ms", 0)
            # If it has gone already, that is what was waited for.
            with contextlib.suppress(ElementMissing):
                args["selector"] = self._ref(args.pop("selector"), where, _GONE_MS)
        args = self._resolved(args | where, where)
        if isinstance(args.get("url"), str):
            args["url"] = self._moved(args["url"])
        if issubclass(CATALOGUE.get(action, object), Observable) and action not in _RAW:
            # The page had a model's time for thought in which to react. Now it gets until it is quiet.
            args["observe"] = True
        timeout_ms = min(self._timeout_ms + args.get("ms", 0), MAX_TIMEOUT_MS)
        return self._session.call(action, args, timeout_ms=timeout_ms)

    def _resolved(self, value: Any, where: dict[str, str]) -> Any:
        match value:
            case Element():
                return self._ref(value, where, self._timeout_ms)
            case Frame():
                return self._frame_id(value, where)
            case Value():
                return self._value(value)
            case dict():
                return {key: self._resolved(part, where) for key, part in value.items()}
            case list():
                return [self._resolved(part, where) for part in value]
        return value

    def _ref(self, element: Element, where: dict[str, str], timeout_ms: int) -> str:
        found = self._session.call("locate", {"element": element.likeness} | where, timeout_ms=timeout_ms)
        return str(found["element"]["ref"])

    def _value(self, value: Value) -> Any:
        self.require([value.name])
        if value.name in self._values:
            return self._values[value.name]
        text = os.environ[VARIABLE + value.name]
        try:
            return text if value.text else json.loads(text)
        except ValueError:
            raise InvalidArgs(f"{VARIABLE}{value.name} must be JSON.") from None

    def _moved(self, url: str) -> str:
        start = _ORIGIN.match(url)
        new = self._origins.get(origin_of(start[0]) or "") if start else None
        return new + url[start.end() :] if start and new else url

    def _listed(self, read: Callable[[], list[str]], count: int) -> list[str]:
        """Read a list until it is this long, or time is up. A page opens its tabs and frames when it likes."""
        deadline = time.monotonic() + self._timeout_ms / 1000
        while len(found := read()) != count and time.monotonic() < deadline:
            time.sleep(_POLL_MS / 1000)
        return found

    def _tab_id(self, tab: Tab) -> str:
        def read() -> list[str]:
            tabs = self._session.call("list_tabs")["tabs"]
            return [each["tabId"] for each in tabs if each["tabId"] not in self._earlier_tabs]

        if len(ids := self._listed(read, tab.of)) != tab.of:
            raise TabMissing(f"The session had {tab.of} tabs here, and now has {len(ids)}.")
        return ids[tab.index]

    def _frame_id(self, frame: Frame, where: dict[str, str]) -> str:
        def read() -> list[str]:
            frames = self._session.call("frame", {"cmd": "list"} | where)["frames"]
            return [each["frameId"] for each in frames if each["url"] == self._moved(frame.url)]

        if len(ids := self._listed(read, 1)) != 1:
            raise FrameMissing(f"The page has {len(ids)} frames at {self._moved(frame.url)}, and must have one.")
        return ids[0]
