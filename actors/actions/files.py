"""Paths that a caller gives."""

from __future__ import annotations

import base64
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import orjson

from ...protocol.budget import Budget
from ...protocol.faults import InvalidArgs
from .. import storage
from ..future import in_thread
from .page import Page

if TYPE_CHECKING:
    from .scope import Scope

T = TypeVar("T")


def callers_path(page: Page | Scope, path: str) -> Path:
    command = page.job.command if isinstance(page, Page) else page.command
    return Path(command.request.cwd or "", os.path.expanduser(path)).absolute()


def on_disk(work: Callable[[], T], field: str, budget: Budget) -> T:
    """File work off the hub, with its failure as a fault about an argument."""
    try:
        return in_thread(work, budget)
    except (OSError, ValueError) as error:
        raise InvalidArgs(f"`args.{field}` cannot be used: {error}", field=f"args.{field}") from None


def save(page: Page | Scope, data: bytes, path: str) -> str:
    wanted = callers_path(page, path)
    return str(on_disk(lambda: storage.write_new(wanted, data), "path", page.budget))


def readable(page: Page | Scope, paths: list[str]) -> list[Path]:
    def check(path: Path) -> Path:
        # Opening a pipe would block its thread for good.
        if path.exists() and not path.is_file():
            raise ValueError(f"{path} is not a regular file")
        with path.open("rb"):
            return path

    wanted = [callers_path(page, path) for path in paths]
    return on_disk(lambda: list(map(check, wanted)), "files", page.budget)


def read_json(scope: Scope, path: str) -> Any:
    source = callers_path(scope, path)
    return on_disk(lambda: orjson.loads(source.read_text("utf-8-sig")), "path", scope.budget)


def content_of(result: dict[str, Any]) -> bytes:
    """Take a picture or a saved state out of its result, as the bytes of a file."""
    if "data" in result:
        return base64.b64decode(result.pop("data"))
    return orjson.dumps(result.pop("state"), option=orjson.OPT_INDENT_2)
