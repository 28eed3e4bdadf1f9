"""Runs a recording again, or writes it out as a Python script that does."""

from __future__ import annotations

import keyword
from collections.abc import Callable, Mapping
from typing import Any

from ...protocol.catalogue.network import origin_of
from ...protocol.faults import InvalidArgs
from ...protocol.limits import DEFAULT_TIMEOUT_MS
from ..api.session import Session
from .plan import Folder, Move, plan
from .player import Player

Origins = str | Mapping[str, str] | None

_WIDTH = 120
_SCRIPT = '''"""Written by `tabwarden replay --script`. Each step has its number in the recording."""

from tabwarden.runtime import Runtime
from tabwarden.runtime.recordings.player import {names}

with Runtime() as runtime:
    play = Player(runtime.session(isolated=True), origins={origins!r})
'''


def _origins(moves: list[Move], given: Origins) -> dict[str, str]:
    """Return where each origin goes. One that the recording does not open is refused: a typo would reach the old."""
    opened = [origin_of(url) for move in moves if isinstance(url := move.args.get("url"), str)]
    known = list(dict.fromkeys(filter(None, opened)))
    if isinstance(given, str):
        if len(known) != 1:
            raise InvalidArgs(f"The recording opens {', '.join(known) or 'no origin'}. Say which to replace: OLD=NEW.")
        return {known[0]: given}
    for old in given or {}:
        if origin_of(old) not in known:
            raise InvalidArgs(f"The recording does not open {old}, but {', '.join(known) or 'no origin'}.")
    return {origin: origin for origin in known} | {origin_of(old) or old: new for old, new in (given or {}).items()}


def replay(
    folder: Folder,
    session: Session,
    *,
    origin: Origins = None,
    values: Mapping[str, Any] | None = None,
    timeout_ms: int = DEFAULT_TIMEOUT_MS,
    on_step: Callable[[int, str], object] | None = None,
) -> dict[int, Any]:
    """Run a recording again in a session, and return the results of the repeated steps by their numbers.

    The first step that fails raises its fault, with the number in `details["step"]`. `origin` takes the place of the
    recording's origin, or maps old ones to new. `values` has what the recording has withheld, by name. `on_step` is
    called with the number and the action of each step that is done.
    """
    moves, results = plan(folder), {}
    play = Player(session, origins=_origins(moves, origin), values=values, timeout_ms=timeout_ms)
    play.require(name for move in moves for name in move.needs)
    for move in moves:
        results[move.step] = play(move.step, move.action, **move.args)
        if on_step:
            on_step(move.step, move.action)
    return results


def _argument(key: str, value: Any, room: int) -> str:
    text = repr(value)
    if isinstance(value, list) and len(text) > room:
        text = "[\n" + "".join(f"            {part!r},\n" for part in value) + "        ]"
    is_name = key.isascii() and key.isidentifier() and not keyword.iskeyword(key)
    return f"{key}={text}" if is_name else f"**{{{key!r}: {text}}}"


def _statement(move: Move) -> str:
    head, words = f"{move.step}, {move.action!r}", [_argument(*each, _WIDTH - 20) for each in move.args.items()]
    line = f"    play({', '.join([head, *words])})\n"
    if len(line) <= _WIDTH and line.count("\n") == 1:
        return line
    return "    play(\n" + "".join(f"        {each},\n" for each in (head, *words)) + "    )\n"


def as_script(folder: Folder, *, origin: Origins = None) -> str:
    """Return a Python program that replays a recording. All that came from a page is in it as a literal."""
    moves = plan(folder)
    needs = [name for move in moves for name in move.needs]
    body = f"    play.require({needs!r})\n" * bool(needs) + "".join(map(_statement, moves))
    names = [name for name in ("Element", "Frame", "Player", "Tab", "Value") if name == "Player" or f"{name}(" in body]
    return _SCRIPT.format(names=", ".join(names), origins=_origins(moves, origin)) + body
