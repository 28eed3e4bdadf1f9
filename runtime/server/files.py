"""`/files`: how another daemon's uploads get here, and how it collects what was saved for it."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import gevent
import orjson

from ...actors.core.future import in_thread
from ...actors.services import artifacts
from ...protocol.budget import Budget
from ...protocol.faults import Forbidden, InvalidRequest, TooLarge, disk_fault
from .exchange import Exchange, Response

_FILE_BYTES = 1 << 30
_CHUNK = 1 << 18
_DISK_MS = 30_000


def put(exchange: Exchange) -> Response:
    size, stream = int(exchange.environ.get("CONTENT_LENGTH") or 0), exchange.environ["wsgi.input"]
    if size > _FILE_BYTES:
        raise TooLarge(f"A file may have {_FILE_BYTES} bytes.", limit=_FILE_BYTES)
    env, query = exchange.dispatcher.env, exchange.query
    # A folder of its own keeps the file's name, which the page will see.
    named = artifacts.artifact(env.settings, query.get("session", ""), query.get("name", ""))
    env.uploaders.add(query.get("session", ""))
    wanted = named.parent / artifacts.UPLOADS / secrets.token_hex(8) / named.name
    try:
        with in_thread(lambda: artifacts.Draft(wanted), Budget(_DISK_MS)) as draft:
            while size > 0:
                exchange.keep_going()
                if not (chunk := stream.read(min(size, _CHUNK))):
                    raise InvalidRequest("The file ended early.")
                size -= in_thread(lambda chunk=chunk: draft.file.write(chunk), Budget(_DISK_MS))  # type: ignore[misc]
            path = in_thread(draft.keep, Budget(_DISK_MS))
    except OSError as error:
        raise disk_fault(error, wanted) or error from None
    return Response(orjson.dumps({"path": str(path)}))


def _chunks(exchange: Exchange, file: BinaryIO, path: Path) -> Iterator[bytes]:
    with file:
        while chunk := in_thread(lambda: file.read(_CHUNK), Budget(_DISK_MS)):
            exchange.keep_going()
            yield chunk
    gevent.get_hub().threadpool.spawn(path.unlink, missing_ok=True)


def take(exchange: Exchange) -> Response:
    """Send a file that the session has saved, and then remove it. Files outside its folder are refused."""
    folder = artifacts.artifact(exchange.dispatcher.env.settings, exchange.query.get("session", ""), "").parent
    path = Path(exchange.query.get("path", ""))
    try:
        if path.resolve().parent != folder.resolve():
            raise Forbidden("That file is not one that the session has saved.")
        return Response(_chunks(exchange, path.open("rb"), path), content_type="application/octet-stream")
    except (OSError, ValueError) as error:
        raise InvalidRequest(f"The file cannot be read: {error}") from None
