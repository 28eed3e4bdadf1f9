"""Refusals that never became a command, as JSON."""

from __future__ import annotations

from typing import Any

import orjson

from ...protocol.faults import Fault


def refusal(fault: Fault, request: Any = None) -> bytes:
    """Return the fault as a JSON reply, with the request's id if it had a usable one."""
    given = request.get("id") if isinstance(request, dict) else None
    return orjson.dumps({"id": given if type(given) in (str, int) else None, "error": fault.to_wire()})
