"""New files. Only their owner can read them, and an existing file is never overwritten. This blocks."""

from __future__ import annotations

import itertools
import os
import re
import shutil
from pathlib import Path
from typing import BinaryIO

from ..protocol.settings import Settings

# In a session's folder: the files that another daemon has sent for `upload`.
UPLOADS = ".uploads"

_SEPARATORS = re.compile(r"[/\\\x00-\x1f]")


def artifact(settings: Settings, session: str, name: str) -> Path:
    """Where a session's file goes. Both names come from outside, and stay single parts of the path."""
    stem, suffix = os.path.splitext(_SEPARATORS.sub("_", name).strip(". ") or "file")
    filename = stem.encode()[:180].decode(errors="ignore") + suffix[:16]
    folder = "session-" + _SEPARATORS.sub("_", session).encode()[:200].decode(errors="ignore")
    return Path(settings.artifacts or "artifacts").expanduser().absolute() / folder / filename


def create(wanted: Path) -> tuple[Path, BinaryIO]:
    """`a.png`, or if that is taken `a-1.png` and so on."""
    if wanted.is_dir():
        raise IsADirectoryError(f"{wanted} is a folder")
    for folder in reversed(wanted.parents):
        if not folder.exists():
            folder.mkdir(mode=0o700, exist_ok=True)
    paths = (wanted.with_stem(f"{wanted.stem}-{count}") if count else wanted for count in itertools.count())
    while True:
        path = next(paths)
        try:
            return path, open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))
        except FileExistsError:
            continue


def write_new(wanted: Path, data: bytes) -> Path:
    path, file = create(wanted)
    with file:
        file.write(data)
    return path


def move_new(source: Path, wanted: Path, *, keep: bool = False) -> Path:
    path, file = create(wanted)
    file.close()
    if keep:
        shutil.copyfile(source, path)
    else:
        source.chmod(0o600)
        shutil.move(source, path)
    return path


def remove_uploads(settings: Settings, session: str) -> None:
    shutil.rmtree(artifact(settings, session, "").parent / UPLOADS, ignore_errors=True)
