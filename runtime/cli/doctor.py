"""`tabwarden doctor`: finds or installs a browser, starts it, and says what is wrong if that fails."""

from __future__ import annotations

import os

from ..home import check_writable, home, read_daemon_file
from ..settings import load_settings
from .browser_check import CHROME, SHELL, check_browser


def run(*, install: bool, shell: bool = False) -> int:
    """Check Chrome, and the shell too if the settings name it. With `shell`, check only that."""
    settings = load_settings({})
    print(f"home:    {home()}")
    check_writable()
    print(f"daemon:  {(read_daemon_file() or {}).get('url', 'not running')}")
    profile = settings.profile or os.path.join(home(), "profile")
    print(f"profile: {profile}")
    if not shell:
        check_browser(CHROME, settings.chrome, profile, install=install)
    if shell or "shell" in settings.browsers.values():
        check_browser(SHELL, settings.shell, profile, install=install)
    return 0
