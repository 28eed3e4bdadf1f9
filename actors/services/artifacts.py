"""Writes files. Only their owner can read them, and one gets its name only when it is whole. This blocks."""

from __future__ import annotations

import contextlib
import errno
import itertools
import os
import re
import shutil
import tempfile
from pathlib import Path

from ...protocol.settings import Settings

# In a session's folder: the files that another daemon has sent for `upload`.
UPLOADS = ".uploads"

_SEPARATORS = re.compile(r"[/\\\x00-\x1f]")


def artifact(settings: Settings, session: str, name: str) -> Path:
    """Return where a session's file goes. Both names come from outside, and stay single parts of the path."""
    stem, suffix = os.path.splitext(_SEPARATORS.sub("_", name).strip(". ") or "file")
    filename = stem.encode()[:180].decode(errors="ignore") + suffix[:16]
    folder = "session-" + _SEPARATORS.sub("_", session).encode()[:200].decode(errors="ignore")
    return Path(settings.artifacts or "artifacts").expanduser().absolute() / folder / filename


def _make_room(wanted: Path) -> None:
    if wanted.is_dir():
        raise IsADirectoryError(f"{wanted} is a folder")
    for folder in reversed(wanted.parents):
        if not folder.exists():
            folder.mkdir(mode=0o700, exist_ok=True)


def _rename_new(source: Path, wanted: Path) -> Path:
    """Rename a file to `a.png`, or if that is taken to `a-1.png` and so on."""
    paths = (wanted.with_stem(f"{wanted.stem}-{count}") if count else wanted for count in itertools.count())
    while True:
        path = next(paths)
        try:
            # A rename alone would overwrite, so the name is taken first.
            path.touch(0o600, exist_ok=False)
        except FileExistsError:
            continue
        try:
            return source.replace(path)
        except OSError:
            path.unlink()
            raise


class Draft:
    """A file that is being written under a hidden name, beside the one it is meant for.

    A write that fails or is cut short thus leaves no partial file. Leaving the `with` block removes a draft that was
    not kept.
    """

    def __init__(self, wanted: Path) -> None:
        _make_room(wanted)
        self._wanted = wanted
        descriptor, name = tempfile.mkstemp(".part", ".tabwarden-", wanted.parent)
        self._path = Path(name)
        self.file = os.fdopen(descriptor, "wb")

    def keep(self) -> Path:
        """Give it the wanted name, with a number if that is taken."""
        self.file.close()
        return _rename_new(self._path, self._wanted)

    def replace(self) -> Path:
        """Put it in place of the file that has the wanted name. Even after a power cut, one of the two is there."""
        self.file.flush()
        os.fsync(self.file)
        self.file.close()
        return self._path.replace(self._wanted)

    def __enter__(self) -> Draft:
        return self

    def __exit__(self, *_error: object) -> None:
        with contextlib.suppress(OSError):
            self._path.unlink()
        with contextlib.suppress(OSError):
            self.file.close()


def write_new(wanted: Path, data: bytes) -> Path:
    with Draft(wanted) as draft:
        draft.file.write(data)
        return draft.keep()


def write_over(wanted: Path, data: bytes) -> Path:
    with Draft(wanted) as draft:
        draft.file.write(data)
        return draft.replace()


def copy_new(source: Path, wanted: Path) -> Path:
    with source.open("rb") as original, Draft(wanted) as draft:
        shutil.copyfileobj(original, draft.file)
        return draft.keep()


def move_new(source: Path, wanted: Path) -> Path:
    _make_room(wanted)
    source.chmod(0o600)
    try:
        return _rename_new(source, wanted)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
    path = copy_new(source, wanted)
    source.unlink(missing_ok=True)
    return path


def remove_uploads(settings: Settings, session: str) -> None:
    shutil.rmtree(artifact(settings, session, "").parent / UPLOADS, ignore_errors=True)
