"""Files as a Chrome sees them. One in a container or behind a tunnel has another disk, even if it is on loopback.

Each file is opened by a file input that is in no document and in a world of its own, so the page learns nothing.
"""

from __future__ import annotations

import base64
import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from ....protocol.budget import Budget
from ....protocol.faults import DownloadFailed
from ...core.future import in_thread
from .cdp import CdpError, CdpSession, Params

_WORLD = "files-of-tabwarden"
_CHUNK = 1 << 18
_INPUT = "Object.assign(document.createElement('input'), {type: 'file', multiple: true})"
# A file that is missing or forbidden looks like an empty one until it is read.
_DESCRIBE = """function () {
  const describe = (file) => file.slice(0, 1).arrayBuffer().then(() => [file.size, file.lastModified], () => [-1, 0]);
  return Promise.all([...this.files].map(describe));
}"""
_AS_BYTES = "function () { return new Blob([this.files[0]], {type: 'application/octet-stream'}); }"


@contextlib.contextmanager
def _opened(session: CdpSession, frame_id: str, paths: Sequence[Path], budget: Budget) -> Iterator[Params]:
    world = session.call("Page.createIsolatedWorld", {"frameId": frame_id, "worldName": _WORLD}, budget)
    make = {"expression": _INPUT, "contextId": world["executionContextId"], "objectGroup": _WORLD}
    try:
        element = {"objectId": session.call("Runtime.evaluate", make, budget)["result"]["objectId"]}
        session.call("DOM.setFileInputFiles", element | {"files": list(map(str, paths))}, budget)
        yield element
    finally:
        session.send("Runtime.releaseObjectGroup", {"objectGroup": _WORLD})


def sees(session: CdpSession, frame_id: str, paths: Sequence[Path], budget: Budget) -> bool:
    """Whether the browser can read the same files at these paths as we do, going by their sizes and times."""
    ours = in_thread(lambda: [path.stat() for path in paths], budget)
    describe = {"functionDeclaration": _DESCRIBE, "awaitPromise": True, "returnByValue": True}
    try:
        with _opened(session, frame_id, paths, budget) as element:
            theirs = session.call("Runtime.callFunctionOn", element | describe, budget)["result"].get("value", [])
    except CdpError:
        return False
    return len(theirs) == len(ours) and all(
        size == stat.st_size and abs(modified_ms - stat.st_mtime * 1000) < 2
        for stat, (size, modified_ms) in zip(ours, theirs, strict=True)
    )


def read(session: CdpSession, frame_id: str, path: Path, budget: Budget) -> Iterator[bytes]:
    """The bytes of a download on the browser's disk, in pieces."""
    try:
        with _opened(session, frame_id, [path], budget) as element:
            blob = session.call("Runtime.callFunctionOn", element | {"functionDeclaration": _AS_BYTES}, budget)
            uuid = session.call("IO.resolveBlob", {"objectId": blob["result"]["objectId"]}, budget)["uuid"]
            stream, piece = {"handle": f"blob:{uuid}"}, {"eof": False, "data": ""}
            try:
                while not piece["eof"]:
                    piece = session.call("IO.read", stream | {"size": _CHUNK}, budget)
                    yield base64.b64decode(str(piece["data"]))
            finally:
                session.send("IO.close", stream)
    except CdpError as error:
        raise DownloadFailed(f"The download is at {path} on the browser's disk, and cannot be read: {error}.") from None
