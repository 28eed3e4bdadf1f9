"""`Runtime` and `AsyncRuntime`: tabwarden inside a host program.

Settings come from the arguments, then from `TABWARDEN_*` variables, then from the settings file.
"""

from __future__ import annotations

from typing import Unpack

import gevent.monkey

from ...protocol.settings import Settings
from ..backends.interface import Backend
from ..settings import SettingsArguments, load_settings
from .base import AsyncCaller, Caller


def _start(settings: Settings, child_process: bool) -> Backend:
    if child_process or any(
        map(gevent.monkey.is_module_patched, ("threading", "socket", "subprocess", "os", "select"))
    ):
        from ..backends.child_process import start_child_process

        return start_child_process(settings)
    from ..backends.in_process import InProcess
    from ..server.on_demand import serve_when_asked

    backend = InProcess(settings)
    serve_when_asked(backend.dispatcher)
    return backend


class Runtime(Caller):
    """A runtime inside this program. It starts its browsers at once; `close` answers what is pending and ends them.

    With `child_process` the actors run in a process of their own, so that deadlines hold while the host's threads
    or its garbage collection hold the interpreter.
    """

    def __init__(self, *, child_process: bool = False, **settings: Unpack[SettingsArguments]) -> None:
        self.backend = _start(load_settings(settings), child_process)


class AsyncRuntime(AsyncCaller):
    """A `Runtime` for asyncio. It starts on first use."""

    def __init__(self, *, child_process: bool = False, **settings: Unpack[SettingsArguments]) -> None:
        loaded = load_settings(settings)
        super().__init__(lambda: _start(loaded, child_process))
