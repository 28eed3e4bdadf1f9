"""`tabwarden doctor`: finds or installs a browser, starts it, and says what is wrong if that fails."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys

from ...actors.drivers.chrome.connect.executable import find_chrome
from ...protocol.faults import BrowserOffline
from ..api.embedded import Runtime
from ..home import check_writable, home, read_daemon_file
from ..settings import load_settings

_PACKAGE_MANAGERS = {
    "apt-get": [["update", "-qq"], ["install", "-y", "-qq", "--no-install-recommends", "chromium"]],
    "dnf": [["install", "-y", "chromium"]],
    "pacman": [["-S", "--noconfirm", "chromium"]],
    "zypper": [["--non-interactive", "install", "chromium"]],
    "apk": [["add", "chromium"]],
}


def _install() -> None:
    """Install a browser: the system's package as root, else Playwright's download, which needs no privileges."""
    manager = next(filter(shutil.which, _PACKAGE_MANAGERS), None) if os.geteuid() == 0 else None
    download = [[sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]]
    for command in [[manager, *step] for step in _PACKAGE_MANAGERS[manager]] if manager else download:
        print("running:", " ".join(command), flush=True)
        if subprocess.run(command, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}, check=False).returncode:
            raise BrowserOffline("Installing a browser failed. Install Chrome or Chromium, then try again.")


def run(*, install: bool) -> int:
    settings = load_settings({})
    print(f"home:    {home()}")
    check_writable()
    print(f"daemon:  {(read_daemon_file() or {}).get('url', 'not running')}")
    try:
        executable = find_chrome(settings.chrome)
    except BrowserOffline:
        if not install or settings.chrome is not None:
            raise
        _install()
        executable = find_chrome()
    print(f"chrome:  {executable}")
    with Runtime(browsers={"chrome": "managed"}, profile=None) as runtime:
        runtime.session().navigate("about:blank")
        runtime.session().list_tabs()
        (browser,) = runtime.status()["browsers"]
    print(f"started: {browser['version']}, with tab groups {'on' if browser['groups'] else 'off'}")
    return 0
