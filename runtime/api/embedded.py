"""`Runtime` and `AsyncRuntime`: tabwarden inside a host program.

Settings come from the arguments, then from `TABWARDEN_*` variables, then from the settings file.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Unpack

import gevent.monkey

from ...protocol.named_secrets import Secret, secrets_from
from ...protocol.settings import Settings
from ..backends.interface import Backend
from ..settings import SettingsArguments, load_settings
from .base import AsyncCaller, Caller


def _checked(secrets: object) -> dict[str, Secret] | None:
    return None if secrets is None else secrets_from(secrets)


def _start(settings: Settings, child_process: bool, secrets: Mapping[str, Secret] | None) -> Backend:
    if child_process or any(
        map(gevent.monkey.is_module_patched, ("threading", "socket", "subprocess", "os", "select"))
    ):
        from ..backends.child_process import start_child_process

        return start_child_process(settings, secrets)
    from ..backends.in_process import InProcess
    from ..server.on_demand import serve_when_asked

    backend = InProcess(settings, secrets)
    serve_when_asked(backend.dispatcher)
    return backend


class Runtime(Caller):
    """A runtime inside this program. It starts its browsers at once; `close` answers what is pending and ends them.

    With `child_process` the actors run in a process of their own, so that deadlines hold while the host's threads
    or its garbage collection hold the interpreter. `secrets` take the place of the user's store of them.
    """

    def __init__(
        self,
        *,
        child_process: bool = False,
        secrets: Mapping[str, Secret] | None = None,
        **settings: Unpack[SettingsArguments],
    ) -> None:
        self.backend = _start(load_settings(settings), child_process, _checked(secrets))


class AsyncRuntime(AsyncCaller):
    """A `Runtime` for asyncio. It starts on first use."""

    def __init__(
        self,
        *,
        child_process: bool = False,
        secrets: Mapping[str, Secret] | None = None,
        **settings: Unpack[SettingsArguments],
    ) -> None:
        loaded, checked = load_settings(settings), _checked(secrets)
        super().__init__(lambda: _start(loaded, child_process, checked))
