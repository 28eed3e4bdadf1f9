"""The policy on what a model may ask for. MCP and `session.tools()` share it, and it reads the catalogue's marks."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import attrs

from ...protocol.catalogue import CATALOGUE, Action, Lane, parse_action
from ...protocol.catalogue.batch import Batch
from ...protocol.catalogue.marks import Offer, Power
from ...protocol.faults import Forbidden, InvalidArgs, InvalidRequest, OutcomeUnknown
from ...protocol.request import Envelope
from ...protocol.schema import schema_of
from ...protocol.wire import decode, encode, structure, suggest, wire_name
from .model_files import FileRules, resolve, working_folder

Folders = Iterable[str | os.PathLike[str]] | str | os.PathLike[str]

_FILE_POWERS = {Power.READ_FILES, Power.WRITE_FILES}


def _folders(given: Folders) -> list[Path]:
    # One path must not be read as its letters, of which the first is "/".
    return [resolve(each) for each in ([given] if isinstance(given, str | os.PathLike) else given)]


def _known(names: Iterable[str], known: list[str], field: str) -> list[str]:
    names = [names] if isinstance(names, str) else list(names)
    for name in names:
        if name not in known:
            raise InvalidArgs(f"`{field}` has {name!r}, which is not known{suggest(name, known)}.", field=field)
    return names


def _names(entries: Iterable[str]) -> list[str]:
    """Split entries at their commas. An empty name is kept, to be refused: an empty `--only` must not allow all."""
    return [name.strip() for entry in entries for name in entry.split(",")]


def _local_file(action: Action) -> str | None:
    """Return the path of the `file:` URL that an action opens, as a browser would read it."""
    url = (action.url_opened or "").translate({9: None, 10: None, 13: None, ord("\\"): "/"})
    scheme, _, rest = url.strip("".join(map(chr, range(33)))).partition(":")
    if scheme.strip().lower() != "file":
        return None
    path = rest.partition("#")[0].partition("?")[0]
    return os.path.normpath("/" + unquote(path[2:].partition("/")[2] if path.startswith("//") else path).lstrip("/"))


@attrs.frozen
class Policy:
    """The actions that a model may use, and the folders that its owner has opened to it."""

    actions: list[str]
    read_from: list[Path]
    write_to: list[Path]

    @classmethod
    def for_tools(cls, actions: Iterable[str] | None, read_from: Folders, write_to: Folders) -> Policy:
        """Build the policy of `session.tools()`: the named actions, or else the usual ones that have no power."""
        if actions is None:
            actions = [name for name, each in offered() if each.offer is not Offer.OTHER and not each.powers]
        known = [name for name, each in CATALOGUE.items() if each.lane is not Lane.RUNTIME]
        return cls(_known(actions, known, "actions"), _folders(read_from), _folders(write_to))

    @classmethod
    def for_mcp(cls, allow: Iterable[str], read_from: Folders, write_to: Folders, only: Iterable[str] = ()) -> Policy:
        """Build MCP's policy: the actions in `only`, or else all that do not reach logins, and those in `allow`."""
        chosen = _known(_names(only), list(CATALOGUE), "--only")
        named = chosen + _known(_names(allow), list(CATALOGUE), "--allow")
        actions = [name for name, each in offered() if name in named or not (chosen or Power.LOGINS in each.powers)]
        return cls(actions, _folders(read_from), _folders(write_to))

    def _withheld(self, name: str) -> list[attrs.Attribute[Any]]:
        """Return the action's arguments that have a power which none of the allowed actions has."""
        granted = {power for each in self.actions for power in CATALOGUE[each].powers}
        granted |= {Power.WRITE_FILES} if self.write_to else set()
        return [field for field in CATALOGUE[name].marked_fields("power") if field.metadata["power"] not in granted]

    def input_schema(self, name: str) -> dict[str, Any]:
        """Return the JSON Schema of the arguments that a model may give to an action."""
        schema = schema_of(CATALOGUE[name])
        for field in self._withheld(name):
            del schema["properties"][wire_name(field)]
        schema["properties"]["timeoutMs"] = {"type": "integer"}
        return schema

    def require(self, name: str) -> None:
        """Raise unless the action is allowed."""
        if name not in self.actions:
            hint = ". Only the user can allow it" if name in CATALOGUE else suggest(name[:80], self.actions)
            raise Forbidden(f"The tool {name[:80]!r} is not available{hint}.")

    def admit(self, name: str, args: Any, timeout_ms: Any) -> ToolCall:
        """Check a model's call and each of its steps, apart from their paths. Raises the fault that refuses it."""
        began = time.monotonic()
        self.require(name)
        given = {"action": name, "args": args} | ({} if timeout_ms is None else {"timeoutMs": timeout_ms})
        # The arguments are copied through JSON, so that what is checked is what will be sent.
        envelope = structure(decode(encode(given)), Envelope, InvalidRequest)
        action = parse_action(name, envelope.args)
        for step in action.steps_taken():
            self.require(step.action)
            for field in self._withheld(step.action):
                if getattr(step, field.name) is not None:
                    raise Forbidden(f"`{wire_name(field)}` is not available: it {field.metadata['power'].value}.")
        return ToolCall(self, action, envelope.args or {}, envelope.timeout_ms, began)


def offered() -> list[tuple[str, type[Action]]]:
    """Return the catalogue in the order of a tool list, in which those that open a page come first."""
    opening = {name for name, action in CATALOGUE.items() if action.url_opened is not Action.url_opened}
    return sorted(CATALOGUE.items(), key=lambda item: (item[0] not in opening, item[0]))


@attrs.frozen
class ToolCall:
    """A model's call of an allowed action. Its paths are checked last, as that needs the runtime's `status`."""

    _policy: Policy
    action: Action
    _args: dict[str, Any]
    _timeout_ms: int
    _began: float

    def _uses(self, powers: set[Power]) -> bool:
        return any(powers & set(step.powers_used().values()) for step in self.action.steps_taken())

    @property
    def reads_files(self) -> bool:
        return self._uses({Power.READ_FILES})

    @property
    def names_files(self) -> bool:
        return self._uses(_FILE_POWERS) or any(map(_local_file, self.action.steps_taken()))

    @property
    def timeout_ms(self) -> int:
        """The deadline to send. The checks of paths count against it."""
        if not self.names_files:
            return self._timeout_ms
        left = self._timeout_ms - int((time.monotonic() - self._began) * 1000)
        if left < 1:
            message = f"`{self.action.action}` reached its deadline. It never started, and is safe to send again."
            raise OutcomeUnknown(message, reason="deadline", started=False)
        return left

    def arguments(self, status: Mapping[str, Any] | None = None, roots: Sequence[Path] | None = None) -> dict[str, Any]:
        """Return the arguments to send, with paths resolved and sizes bounded. Raises for a path that is not allowed.

        `status` is needed if the call names files. `roots` are an MCP host's, and replace the working folder.
        """
        rules = None
        if status is not None:
            readable = [*(working_folder() if roots is None else roots), *self._policy.read_from]
            rules = FileRules.of(status, readable, self._policy.write_to)
        if not isinstance(self.action, Batch):
            return _confined(self.action, self._args, rules)
        steps = zip(self.action.steps_taken(), self.action.steps, strict=True)
        confined = [{"action": step.action, "args": _confined(step, given.args or {}, rules)} for step, given in steps]
        return self._args | {"steps": confined}


def _confined(action: Action, args: dict[str, Any], rules: FileRules | None) -> dict[str, Any]:
    fields, args = attrs.fields_dict(type(action)), dict(args)
    for name, most in action.limits_for_model().items():
        if not 0 < (getattr(action, name) or 0) <= most:
            args[wire_name(fields[name])] = most
    for name, power in action.powers_used().items():
        if power in _FILE_POWERS:
            assert rules is not None
            check, given = rules.to_read if power is Power.READ_FILES else rules.to_write, getattr(action, name)
            args[wire_name(fields[name])] = (
                [str(check(each)) for each in given] if isinstance(given, list) else str(check(given))
            )
    if path := _local_file(action):
        assert rules is not None
        rules.refuse_private(resolve(path))
    return args
