"""A request as it arrives, and the checked form that the dispatcher takes."""

from __future__ import annotations

import unicodedata
from typing import Any

import attrs

from . import limits
from .catalogue import Action, Lane, parse_action
from .catalogue.options import SessionOptions
from .faults import InvalidRequest
from .wire import Between, doc, structure


def session_name(_owner: object, field: Any, name: str | None) -> None:
    if name is None:
        return
    # Marks count as letters: Devanagari and Thai cannot be written without them.
    if not 0 < len(name) <= limits.SESSION_NAME_CHARS or not all(
        char.isalnum() or char in "_.-" or unicodedata.category(char)[0] == "M" for char in name
    ):
        raise ValueError(f"`{field.name}` must be 1 to {limits.SESSION_NAME_CHARS} letters, digits, _, . or -")


@attrs.frozen
class Envelope:
    """A request as it is on the wire, with its arguments not yet checked."""

    action: str = attrs.field(metadata=doc("The action's name."))
    session: str | None = attrs.field(
        default=None, validator=session_name, metadata=doc("The session, begun on first use.")
    )
    args: Any = attrs.field(default=None, metadata=doc("The action's arguments."))
    timeout_ms: int = attrs.field(
        default=limits.DEFAULT_TIMEOUT_MS,
        validator=Between(1, limits.MAX_TIMEOUT_MS),
        metadata=doc("The deadline of the whole request, queueing included."),
    )
    browser: str | None = attrs.field(default=None, metadata=doc("The browser that the session uses."))
    id: str | int | None = attrs.field(default=None, metadata=doc("Returned in the reply."))
    cwd: str | None = attrs.field(default=None, metadata=doc("The folder that relative paths start from."))
    options: SessionOptions | None = attrs.field(
        default=None, metadata=doc("As for `configure`, if this command is the one that begins the session.")
    )


@attrs.frozen
class Request:
    """A checked request, with its arguments parsed into an action."""

    session: str
    action: Action
    timeout_ms: int = limits.DEFAULT_TIMEOUT_MS
    browser: str | None = None
    id: str | int | None = None
    cwd: str | None = None
    options: SessionOptions | None = None


def parse_request(value: Any) -> Request:
    """Check a decoded JSON request, or raise the fault that names what is wrong with it."""
    envelope = structure(value, Envelope, InvalidRequest)
    action = parse_action(envelope.action, envelope.args)
    if envelope.session is None and action.lane is not Lane.RUNTIME:
        raise InvalidRequest("`session` is required.", field="session")
    return Request(
        envelope.session or "",
        action,
        envelope.timeout_ms,
        envelope.browser,
        envelope.id,
        envelope.cwd,
        envelope.options,
    )
