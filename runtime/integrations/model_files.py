"""The rules for which files a model may read and make.

A page can talk a model into anything, so it gets less than its owner.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from ...protocol.faults import Forbidden
from ..home import home


def resolve(path: str | os.PathLike[str], base: Path | None = None) -> Path:
    """Return the absolute path, with `~`, `..` and symbolic links resolved."""
    try:
        real = os.path.realpath(os.path.join(base or "", os.path.expanduser(path)))
        # At a loop of links `realpath` stops resolving, and what follows may be another link.
        if os.path.realpath(real) == real:
            return Path(real)
    except (OSError, ValueError):
        pass
    raise Forbidden(f"The path {os.fspath(path)[:200]!r} cannot be resolved.")


def working_folder() -> list[Path]:
    """Return the working folder, unless it is the user's home or above it. Many hosts start their tools there."""
    try:
        folder = Path.cwd()
    except OSError:
        return []
    return [] if _is_within(resolve("~"), folder) else [folder]


def _is_same(one: Path, other: Path) -> bool:
    # Some file systems ignore case, so two names can be one folder.
    try:
        return one == other or one.samefile(other)
    except OSError:
        return False


def _is_within(path: Path, folder: Path) -> bool:
    return any(_is_same(each, folder) for each in (path, *path.parents))


@attrs.frozen
class FileRules:
    """The folders that are open to a model, and the places within them that are not. Its methods look at the disk."""

    artifacts: Path
    readable: Sequence[Path]
    writable: Sequence[Path]
    private: Sequence[Path]

    @classmethod
    def of(cls, status: Mapping[str, Any], readable: Iterable[Path], writable: Iterable[Path]) -> FileRules:
        """Build the rules for a runtime from its `status`. A daemon's settings may not be this process's."""
        if "artifacts" not in status:
            raise Forbidden("The daemon is too old to say where files may go. Run `tabwarden stop`, and try again.")
        artifacts = resolve(status["artifacts"])
        private = filter(None, [home(), os.environ.get("TABWARDEN_CONFIG"), *status["privatePaths"]])
        return cls(artifacts, [*readable, artifacts], [artifacts, *writable], list(map(resolve, private)))

    def to_read(self, given: str) -> Path:
        """Return the file that a model may read for this path. A relative one is looked for in each open folder."""
        paths = [resolve(given, folder) for folder in self.readable]
        path = next(filter(os.path.exists, paths), paths[0])
        return self._check(path, self.readable, "read only from", "`--read-from` or `read_from`")

    def to_write(self, given: str) -> Path:
        """Return the file that a model may make for this path. A relative one is in `artifacts`."""
        path = resolve(given, self.artifacts)
        if path in self.writable and not os.path.isdir(path):
            raise Forbidden("The path is that of an open folder itself. Give the name of a file in it.")
        return self._check(path, self.writable, "made only in", "`--write-to` or `write_to`")

    def _check(self, path: Path, folders: Sequence[Path], rule: str, option: str) -> Path:
        self.refuse_private(path)
        if not any(_is_within(path, folder) for folder in folders):
            names = ", ".join(map(str, folders))
            raise Forbidden(f"Files are {rule} {names}. Only the user can open another folder, with {option}.")
        return path

    def refuse_private(self, path: Path) -> None:
        """Raise if the path is one of tabwarden's own. The nearest folder decides, as `artifacts` is in the home."""
        for each in (path, *path.parents):
            # The lock marks the home folder of any daemon, also one with other settings than this process's.
            if any(_is_same(each, private) for private in self.private) or os.path.exists(each / "daemon.lock"):
                raise Forbidden("That path is among tabwarden's own files, which no tool may read or write.")
            if _is_same(each, self.artifacts):
                return
