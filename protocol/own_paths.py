"""The paths of a runtime's own files. `status` reports them, so that a client can keep a model out of them."""

from __future__ import annotations

import os
from typing import Any

from .settings import Settings


def rotated(trace: str) -> str:
    """Return the file to which a full trace is moved."""
    return trace + ".1"


def own_paths(settings: Settings) -> dict[str, Any]:
    """Return `artifacts` and `privatePaths` for the result of `status`."""

    def absolute(path: str) -> str:
        return os.path.abspath(os.path.expanduser(path))

    trace = settings.trace
    private = (settings.profile, trace, trace and rotated(trace), os.environ.get("TABWARDEN_CONFIG"))
    return {
        "artifacts": absolute(settings.artifacts or "artifacts"),
        "privatePaths": [absolute(path) for path in private if path],
    }
