"""HAR files on disk: plain, with attached files, or zipped. What reads or writes one runs in a thread."""

from __future__ import annotations

import contextlib
import threading
import weakref
import zipfile
import zlib
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import IO

import attrs
import orjson

from ...protocol.catalogue.options import SessionOptions
from ...protocol.faults import DiskFailed, InvalidArgs
from ...protocol.har import Exchange, Headers, entry_of, read_har
from ...protocol.masking import MASK, Masker, UsedSecrets
from ...protocol.named_secrets import SHORTEST
from ...protocol.passwords import SecretText
from . import artifacts

# The most that is read for one replay. A recording stays below it, also when all of it is in base64.
MOST_BYTES = 256 << 20
_RECORDED_BYTES = 128 << 20
_RECORDED_ENTRIES = 20_000
_LOGINS = {"authorization", "proxy-authorization", "cookie"}
# A lock for each file that is being recorded. A session may begin again while its last life is still writing.
_TURNS: weakref.WeakValueDictionary[Path, threading.RLock] = weakref.WeakValueDictionary()


def read(path: Path) -> list[Exchange]:
    try:
        if not path.is_file():
            raise ValueError("there is no such file")
        if not zipfile.is_zipfile(path):
            return _read(lambda: path.open("rb"), lambda name: _beside(path, name).open("rb"))
        with zipfile.ZipFile(path) as archive:
            inside = next((name for name in archive.namelist() if name.endswith(".har")), None)
            if inside is None:
                raise ValueError("the zip has no .har file")
            return _read(lambda: archive.open(inside), archive.open)
    except (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InvalidArgs(f"The HAR {path} cannot be read: {error}.", field="har") from None


def _beside(har: Path, name: str) -> Path:
    file = (har.parent / name).resolve()
    if not (file.is_relative_to(har.parent.resolve()) and file.is_file()):
        raise ValueError(f"`_file` {name[:80]!r} is no file in the HAR's folder")
    return file


def _read(main: Callable[[], IO[bytes]], attached: Callable[[str], IO[bytes]]) -> list[Exchange]:
    room = MOST_BYTES

    def take(opened: IO[bytes]) -> bytes:
        nonlocal room
        with opened:
            data = opened.read(room + 1)
        if (room := room - len(data)) < 0:
            raise ValueError(f"it holds more than {MOST_BYTES >> 20} MiB")
        return data

    return read_har(take(main()), lambda each: take(attached(each)))


class Recording:
    """A session's exchanges, kept in memory until they are written. What is past the bounds is counted in `dropped`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.exchanges: list[Exchange] = []
        self.dropped = 0
        self._turn = _TURNS.setdefault(path, threading.RLock())
        self._room = _RECORDED_BYTES
        self._passwords: set[str] = set()
        self._private_headers = set(_LOGINS)

    def begin(self, *, resumed: bool) -> None:
        """Start the file, so that a bad path fails now. A `resumed` session adds to what its file holds."""
        with self._turn, contextlib.suppress(InvalidArgs):
            for each in read(self.path) if resumed else ():
                self.add(each)
        self.write(self.exchanges, Masker())

    def keep_out(self, options: SessionOptions) -> None:
        self._passwords = self._passwords | set(options.passwords)
        added = {name.lower() for each in (options.headers or {}).values() for name in each}
        self._private_headers = self._private_headers | added

    def add(self, exchange: Exchange) -> None:
        texts = (len(name) + len(value) for name, value in (*exchange.headers, *exchange.request_headers))
        size = len(exchange.body or b"") + len(exchange.sent or b"") + 2 * len(exchange.url) + sum(texts)
        if size > self._room or len(self.exchanges) >= _RECORDED_ENTRIES:
            self.dropped += 1
            return
        self._room -= size
        self.dropped += exchange.body is None
        self.exchanges.append(exchange)

    def write(self, exchanges: Sequence[Exchange], session: Masker) -> None:
        """Write the file whole. Masking waits until now, because a page may show a secret before it is typed."""
        everywhere = UsedSecrets()
        passwords = [SecretText(each, ()) for each in self._passwords if len(each.strip()) >= SHORTEST]
        everywhere.texts = [*session.used.texts, *passwords]
        try:
            with self._turn, artifacts.Draft(self.path) as draft:
                creator = orjson.dumps({"name": "tabwarden", "version": version("tabwarden")})
                draft.file.write(b'{"log":{"version":"1.2","creator":%b,"entries":[' % creator)
                for index, each in enumerate(exchanges):
                    entry = entry_of(self._masked(each, Masker(everywhere).hide, session))
                    draft.file.write((b",\n" if index else b"\n") + orjson.dumps(entry))
                draft.file.write(b"\n]}}\n")
                draft.replace()
        except OSError as error:
            raise DiskFailed(f"The HAR {self.path} cannot be written: {error.strerror}.") from None

    def _masked(self, exchange: Exchange, hide: Callable[[str], str], session: Masker) -> Exchange:
        """Mask secrets everywhere. A typed password may be a common word, so it is masked only in what was sent."""

        def sent(text: str) -> str:
            return str(session.mask(hide(text), "url"))

        def in_bytes(data: bytes | None, mask: Callable[[str], str]) -> bytes | None:
            return data and mask(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

        def in_headers(headers: Headers, private: set[str]) -> Headers:
            return [(name, MASK if name.lower() in private else sent(value)) for name, value in headers]

        return attrs.evolve(
            exchange,
            url=sent(exchange.url),
            sent=in_bytes(exchange.sent, lambda text: str(session.mask(hide(text), "message"))),
            request_headers=in_headers(exchange.request_headers, self._private_headers),
            headers=in_headers(exchange.headers, set()),
            body=in_bytes(exchange.body, hide),
        )
