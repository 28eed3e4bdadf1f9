"""`tabwarden doctor`: finds or installs a browser, starts it, and says what is wrong if that fails."""

from __future__ import annotations

import os

from ..home import check_writable, home, read_daemon_file
from ..settings import load_settings
from .browser_check import check_chrome


def run(*, install: bool) -> int:
    settings = load_settings({})
    print(f"home:    {home()}")
    check_writable()
    print(f"daemon:  {(read_daemon_file() or {}).get('url', 'not running')}")
    profile = settings.profile or os.path.join(home(), "profile")
    print(f"profile: {profile}")
    check_chrome(settings.chrome, profile, install=install)
    return 0
