"""Paths that a caller gives."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ...protocol.budget import Budget
from ...protocol.faults import InvalidArgs
from .. import storage
from ..future import in_thread
from .page import Page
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
