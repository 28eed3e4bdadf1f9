"""Tries the browsers that were found until one starts, and says in one line why none did."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from .....protocol.budget import Budget
from .....protocol.faults import BrowserOffline
from ..version import TooOld

T = TypeVar("T")

_NO_SANDBOX = re.compile(r"No usable sandbox|Failed to move to new namespace|SUID sandbox helper")
_SANDBOX_ADVICE = (
    "its sandbox needs user namespaces, which this user lacks. "
    "Allow them, or set TABWARDEN_SANDBOX=0 to run pages without the sandbox"
)
# A log line begins with its process, time and place in the source.
_LOG_PREFIX = re.compile(r"^\[[^]]*\]\s*")
# What a Chrome that starts well says too, and the trace that follows a crash.
_NOISE = re.compile(r"dbus|crashpad|^\s|^#\d|^Received signal|^\[end of stack")
_SAID_CHARS = 600


class DidNotStart(Exception):
    """The error of one executable that gave no browser. Another one might."""

    def __init__(self, executable: str, error: BaseException, stderr: Iterable[bytes]) -> None:
        lines = [line.decode(errors="replace") for line in stderr if line.strip()]
        if isinstance(error, TooOld):
            why = f": {error}."
        elif any(map(_NO_SANDBOX.search, lines)):
            why = f": {_SANDBOX_ADVICE}."
        else:
            telling = [line for line in lines if ":FATAL:" in line] or [
                line for line in lines if not _NOISE.search(line)
            ]
            said = " ".join(_LOG_PREFIX.sub("", line) for line in (telling or lines)[-3:])
            why = f". It said: {said[:_SAID_CHARS] or 'nothing'}"
        super().__init__(f"{executable} did not start{why}")


def first_to_start(executables: Iterable[str], start: Callable[[str], T], budget: Budget) -> T:
    failures = []
    for executable in executables:
        try:
            return start(executable)
        except DidNotStart as failure:
            failures.append(str(failure))
        if budget.reason:
            break
    raise BrowserOffline(" ".join(failures))
