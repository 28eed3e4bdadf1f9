"""Saving results as files. An existing file is never overwritten."""

from __future__ import annotations

import itertools
import os
from pathlib import Path
from typing import BinaryIO

from ...protocol.faults import InvalidArgs
from ..future import in_thread
from .page import Page


def create(wanted: Path) -> tuple[Path, BinaryIO]:
    """A new file that only its owner can read: `a.png`, or if that is taken `a-1.png` and so on."""
    wanted.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for attempt in itertools.count():
        path = wanted.with_stem(f"{wanted.stem}-{attempt}") if attempt else wanted
        try:
            return path, open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))
        except FileExistsError:
            if path.is_dir() and not attempt:
                raise IsADirectoryError(f"{path} is a folder") from None
    raise AssertionError


def callers_path(page: Page, path: str) -> Path:
    return Path(page.job.command.request.cwd or "", os.path.expanduser(path)).absolute()


def save(page: Page, data: bytes, path: str) -> str:
    def write() -> str:
        made, file = create(callers_path(page, path))
        with file:
            file.write(data)
        return str(made)

    try:
        return in_thread(write, page.budget)
    except (OSError, ValueError) as error:
        raise InvalidArgs(f"`args.path` cannot be written: {error}", field="args.path") from None
