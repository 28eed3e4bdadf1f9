"""The public Python API. Names are imported on first use, so that the CLI starts without the runtime's libraries."""

import importlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..protocol.budget import CancelToken
    from ..protocol.faults import Fault
    from ..protocol.named_secrets import Secret
    from .api.client import AsyncClient, Client, connect, connect_async
    from .api.embedded import AsyncRuntime, Runtime
    from .api.session import AsyncSession, Session
    from .recordings.replays import replay

_MODULES = {
    "CancelToken": "..protocol.budget",
    "Fault": "..protocol.faults",
    "replay": ".recordings.replays",
    "Secret": "..protocol.named_secrets",
    **dict.fromkeys(("AsyncClient", "Client", "connect", "connect_async"), ".api.client"),
    **dict.fromkeys(("AsyncRuntime", "Runtime"), ".api.embedded"),
    **dict.fromkeys(("AsyncSession", "Session"), ".api.session"),
}

__all__ = [
    "AsyncClient",
    "AsyncRuntime",
    "AsyncSession",
    "CancelToken",
    "Client",
    "Fault",
    "Runtime",
    "Secret",
    "Session",
    "connect",
    "connect_async",
    "replay",
]


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name], __name__), name)
