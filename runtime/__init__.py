"""The ways in. Names are imported on first use, so that the CLI starts without the runtime's libraries."""

import importlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..protocol.budget import CancelToken
    from ..protocol.faults import Fault
    from .embedded import Runtime
    from .session import Session

_HOMES = {
    "CancelToken": "..protocol.budget",
    "Fault": "..protocol.faults",
    "Runtime": ".embedded",
    "Session": ".session",
}

__all__ = ["CancelToken", "Fault", "Runtime", "Session"]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name], __name__), name)
