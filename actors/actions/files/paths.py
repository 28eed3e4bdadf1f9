"""Reads and writes the files at paths that a caller gives, off the hub and with clear faults."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import orjson

from ....protocol.budget import Budget
from ....protocol.faults import InvalidArgs, disk_fault
from ...core.future import in_thread
from ...services import artifacts
from ...session.context import SessionContext
from ...tab.context import TabContext

T = TypeVar("T")

_STATE_BYTES = 256 << 20
_STATE_SHAPE = {"cookies": list, "origins": list}


def callers_path(page: TabContext | SessionContext, path: str) -> Path:
    command = page.job.command if isinstance(page, TabContext) else page.command
    return Path(command.request.cwd or "", os.path.expanduser(path)).absolute()


def _on_disk(work: Callable[[], T], field: str, budget: Budget) -> T:
    """Run a read off the hub, and turn its failure into a fault about the argument `field`."""
    try:
        return in_thread(work, budget)
    except (OSError, ValueError) as error:
        raise InvalidArgs(f"`args.{field}` cannot be used: {error}", field=f"args.{field}") from None


@contextlib.contextmanager
def writing(wanted: Path) -> Iterator[None]:
    """Turn a write's failure into a fault: about the disk if that is the cause, and else about `path`."""
    try:
        yield
    except (OSError, ValueError) as error:
        unusable = InvalidArgs(f"`args.path` cannot be used: {error}", field="args.path")
        raise disk_fault(error, wanted) or unusable from None


def save(page: TabContext | SessionContext, data: bytes, path: str) -> str:
    wanted = callers_path(page, path)
    with writing(wanted):
        return str(in_thread(lambda: artifacts.write_new(wanted, data), page.budget))


def _is_saved_state(path: Path) -> bool:
    try:
        found = _json_in(path) if path.stat().st_size < _STATE_BYTES else None
    except (OSError, ValueError):
        return False
    shape = {key: type(part) for key, part in found.items()} if isinstance(found, dict) else None
    return shape in (_STATE_SHAPE, _STATE_SHAPE | {"frames": list})


def save_state(session: SessionContext, state: object, path: str) -> str:
    """Write a saved state in place of an earlier one. Any other file stays, and the new one gets a number."""
    wanted = callers_path(session, path)

    def write() -> Path:
        data = orjson.dumps(state, option=orjson.OPT_INDENT_2)
        if not _is_saved_state(wanted):
            return artifacts.write_new(wanted, data)
        artifacts.write_over(wanted.resolve(), data)
        return wanted

    with writing(wanted):
        return str(in_thread(write, session.budget))


def _regular(path: Path) -> Path:
    # Opening a pipe would block its thread for good.
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is not a regular file")
    return path


def readable(page: TabContext | SessionContext, paths: list[str]) -> list[Path]:
    def check(path: Path) -> Path:
        with _regular(path).open("rb"):
            return path

    wanted = [callers_path(page, path) for path in paths]
    return _on_disk(lambda: list(map(check, wanted)), "files", page.budget)


def _json_in(path: Path) -> Any:
    return orjson.loads(_regular(path).read_text("utf-8-sig"))


def read_json(session: SessionContext, path: str, field: str = "path") -> Any:
    source = callers_path(session, path)
    return _on_disk(lambda: _json_in(source), field, session.budget)
