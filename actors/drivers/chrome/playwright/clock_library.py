"""Playwright's script that fakes a page's time, read from the installed package. Its driver is not started."""

from __future__ import annotations

import ast
import functools
import importlib.util
from pathlib import Path

from .....protocol.faults import Unsupported

_MARK = b"// packages/injected/src/clock.ts"


@functools.cache
def clock_library() -> str:
    """Return an expression whose value is the script's `install`. This blocks."""
    spec = importlib.util.find_spec("playwright")
    try:
        # The bundle has the script as a string, on a line of its own.
        with (
            Path((spec and spec.origin) or "").parent.joinpath("driver/package/lib/coreBundle.js").open("rb") as bundle
        ):
            line = next(line for line in bundle if _MARK in line)
        source = ast.literal_eval(line.decode().partition("=")[2].strip().removesuffix(";"))
    except (OSError, StopIteration, ValueError, SyntaxError):
        raise Unsupported("`clock` needs a script of Playwright's, which its version 1.66 has.") from None
    return f"(() => {{const module = {{}};{source}\nreturn module.exports.install();}})()"
