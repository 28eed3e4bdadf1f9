"""A tab's console messages, uncaught errors and failed loads, in a buffer with a cap."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

from ....protocol.catalogue.state import ConsoleMessage, Level
from .cdp import CdpSession, Params

_KEPT = 1000
_CHARS = 2000
_LEVELS: dict[str, Level] = {
    "debug": "debug",
    "verbose": "debug",
    "info": "info",
    "warning": "warning",
    "error": "error",
    "assert": "error",
}


def _text(remote: Params) -> str:
    """Format one argument, much as DevTools shows it."""
    preview = remote.get("preview")
    if preview and remote.get("subtype") in (None, "array"):
        is_list = "subtype" in remote
        parts = [("" if is_list else f"{each['name']}: ") + each.get("value", "…") for each in preview["properties"]]
        inside = ", ".join(parts + ["…"] * preview["overflow"])
        return f"[{inside}]" if is_list else f"{{{inside}}}"
    if remote["type"] == "string":
        return str(remote["value"][:_CHARS])
    return str(
        remote.get("description")
        or (str(remote["value"]).lower() if remote.get("value") is not None else remote.get("subtype", "undefined"))
    )


class Console:
    """One tab's buffer of console messages, filled by its `handlers`."""

    def __init__(self) -> None:
        self._messages: deque[ConsoleMessage] = deque(maxlen=_KEPT)
        self._count = 0
        self.handlers: dict[str, Callable[[CdpSession, Params], object]] = {
            "Runtime.consoleAPICalled": self._called,
            "Runtime.exceptionThrown": self._thrown,
            "Log.entryAdded": self._logged,
        }

    def _add(self, session: CdpSession, level: str, text: str, url: str | None = None) -> None:
        message: ConsoleMessage = {
            "level": _LEVELS.get(level, "log"),
            "text": text[:_CHARS] + "…" * (len(text) > _CHARS),
        }
        if url:
            message["url"] = url[:_CHARS]
        self._messages.append(message)
        self._count += 1
        # The page keeps every logged object alive for each session that has seen it.
        if self._count % _KEPT == 0:
            session.send("Runtime.discardConsoleEntries")

    def _called(self, session: CdpSession, params: Params) -> None:
        self._add(session, params["type"], " ".join(map(_text, params["args"][:20])))

    def _thrown(self, session: CdpSession, params: Params) -> None:
        details = params["exceptionDetails"]
        thrown = _text(details["exception"]) if "exception" in details else ""
        self._add(session, "error", f"{details['text']} {thrown}".strip(), details.get("url"))

    def _logged(self, session: CdpSession, params: Params) -> None:
        entry = params["entry"]
        self._add(session, entry["level"], entry["text"], entry.get("url"))

    def read(self, *, clear: bool) -> tuple[list[ConsoleMessage], int]:
        kept, dropped = list(self._messages), self._count - len(self._messages)
        if clear:
            self._messages.clear()
            self._count = 0
        return kept, dropped
