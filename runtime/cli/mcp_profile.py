"""The profile of a `tabwarden mcp` that runs without a daemon, so that its logins outlast it."""

from __future__ import annotations

import contextlib
import fcntl
import os
from collections.abc import Iterator

from ..home import in_home, open_private
from ..settings import load_settings

_PROFILES = 8


@contextlib.contextmanager
def own_profile() -> Iterator[str | None]:
    """Hold the profile of the settings, or else the first free one in the home folder. None means a temporary one.

    It is not the daemon's, which could then not start. Several servers may run at once, and each needs its own.
    """
    if profile := load_settings({}).profile:
        yield profile
        return
    with contextlib.ExitStack() as held:
        for number in range(1, _PROFILES + 1):
            # Another server has it, or the home folder cannot be written.
            with contextlib.suppress(OSError):
                folder = in_home(f"mcp-profile-{number}")
                os.makedirs(folder, mode=0o700, exist_ok=True)
                lock = held.enter_context(open(os.path.join(folder, "mcp.lock"), "wb", opener=open_private))
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                profile = folder
                break
        yield profile
