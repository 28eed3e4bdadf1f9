"""The files of one recording. Every method blocks on the disk, so it is called in a thread.

Both files only grow, by one write for each step, and no file stays open. So they read at any moment, also after a kill.
"""

from __future__ import annotations

import base64
import contextlib
import hashlib
import itertools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import orjson

from ...protocol.recording import INCOMPLETE, PAGE, PICTURES, STEPS, Header, RecordedStep

# Past the first, steps have no pictures. Past the second, the recording stops.
_PICTURE_BYTES = 1 << 30
_STEP_BYTES = 256 << 20

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src 'self' file:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'">
<title>Recording</title>
<style>{style}</style>
<script>{script}</script>
<body class="recording">
"""


def _write(path: Path, data: bytes, flags: int) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_NOFOLLOW | flags, 0o600), "wb") as file:
        file.write(data)


def _create(path: Path, data: bytes = b"") -> None:
    _write(path, data, os.O_CREAT | os.O_EXCL)


def _page(sources: Path) -> bytes:
    script, style = (
        "".join((sources / f"{name}.{kind}").read_text("utf-8") for name in ("timeline", "recording"))
        for kind in ("js", "css")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return _PAGE.format(digest=digest, style=style, script=script).encode()


class RecordingFiles:
    """A new recording in a folder. Making one raises FileExistsError rather than touch a file that is there."""

    def __init__(self, folder: Path, header: Header, page_sources: Path) -> None:
        self.folder = folder
        self._step_bytes = self._picture_bytes = 0
        self._last_picture = "", ""
        folder.mkdir(0o700, parents=True, exist_ok=True)
        with contextlib.ExitStack() as undo:
            for name, data in ((STEPS, b""), (PAGE, _page(page_sources))):
                _create(folder / name)
                undo.callback((folder / name).unlink)
                _write(folder / name, data, os.O_APPEND)
            (folder / PICTURES).mkdir(0o700)
            undo.callback((folder / PICTURES).rmdir)
            self._append(header)
            self.discard = undo.pop_all().close

    @classmethod
    def beside_others(cls, folder: Path, header: Header, page_sources: Path) -> RecordingFiles:
        """Begin in the folder, or if that is taken in the first free `part-N` within it."""
        for number in itertools.count(1):
            try:
                return cls(folder / f"part-{number}" if number > 1 else folder, header, page_sources)
            except FileExistsError:
                if not folder.is_dir():
                    raise
        raise AssertionError

    def add(self, step: RecordedStep, picture: str | None) -> None:
        """Store a step with its picture, which is in base64. A picture that has not changed is stored once."""
        if self._step_bytes > _STEP_BYTES:
            raise OSError(0, f"it has reached its limit of {_STEP_BYTES >> 20} MiB of steps")
        if picture and self._picture_bytes < _PICTURE_BYTES:
            if picture != self._last_picture[0]:
                name, data = f"{PICTURES}/{step['step']:05}.jpg", base64.b64decode(picture)
                _create(self.folder / name, data)
                self._last_picture = picture, name
                self._picture_bytes += len(data)
            step["picture"] = self._last_picture[1]
        self._append(step)

    def _append(self, line: Mapping[str, Any]) -> None:
        data = orjson.dumps(line)
        self._step_bytes += len(data)
        _write(self.folder / STEPS, data + b"\n", os.O_APPEND)
        # Without a "<", no text can end the element that holds it.
        block = b'<script type="application/json">%s</script>\n' % data.replace(b"<", rb"\u003c")
        _write(self.folder / PAGE, block, os.O_APPEND)

    def mark_incomplete(self) -> None:
        with contextlib.suppress(OSError):
            _create(self.folder / INCOMPLETE)
