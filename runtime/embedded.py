"""`Runtime` and `AsyncRuntime`: tabwarden inside a host program.

Settings come from the arguments, then from `TABWARDEN_*` variables, then from the settings file.
"""

from __future__ import annotations

from typing import Unpack

import gevent.monkey

from ..protocol.settings import Settings
from .backend import Backend
from .callers import AsyncCaller, Caller
from .settings import SettingsArguments, load_settings


def _start(settings: Settings) -> Backend:
    if any(map(gevent.monkey.is_module_patched, ("threading", "socket", "subprocess", "os", "select"))):
        from .apart import start_apart

        return start_apart(settings)
    from .engine import Engine

    return Engine(settings)


class Runtime(Caller):
    """Starts its browsers at once. `close` answers all that is pending, and ends them."""

    def __init__(self, **settings: Unpack[SettingsArguments]) -> None:
        self.backend = _start(load_settings(settings))


class AsyncRuntime(AsyncCaller):
    def __init__(self, **settings: Unpack[SettingsArguments]) -> None:
        loaded = load_settings(settings)
        super().__init__(lambda: _start(loaded))
