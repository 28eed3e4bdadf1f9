"""`tabwarden doctor`: finds or installs a browser, starts it, and says what is wrong if that fails."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Callable

from ...actors.drivers.chrome.connect.executable import find_chrome, find_shell
from ...protocol.faults import BrowserOffline
from ..api.embedded import Runtime
from ..home import check_writable, home, read_daemon_file
from ..settings import load_settings

_CHROME_PACKAGES = {
    "apt-get": [["update", "-qq"], ["install", "-y", "-qq", "--no-install-recommends", "chromium"]],
    "dnf": [["install", "-y", "chromium"]],
    "pacman": [["-S", "--noconfirm", "chromium"]],
    "zypper": [["--non-interactive", "install", "chromium"]],
    "apk": [["add", "chromium"]],
}
_SHELL_PACKAGES = {
    "apt-get": [["update", "-qq"], ["install", "-y", "-qq", "--no-install-recommends", "chromium-headless-shell"]],
    "dnf": [["install", "-y", "chromium-headless"]],
}


def _install(*, shell: bool) -> None:
    """Install a browser: the system's package as root, else Playwright's download, which needs no privileges."""
    packages = _SHELL_PACKAGES if shell else _CHROME_PACKAGES
    manager = next(filter(shutil.which, packages), None) if os.geteuid() == 0 else None
    download = [[sys.executable, "-m", "playwright", "install", "--only-shell" if shell else "--no-shell", "chromium"]]
    for command in [[manager, *step] for step in packages[manager]] if manager else download:
        print("running:", " ".join(command), flush=True)
        if subprocess.run(command, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}, check=False).returncode:
            wanted = "chrome-headless-shell" if shell else "Chrome or Chromium"
            raise BrowserOffline(f"Installing a browser failed. Install {wanted}, then try again.")


def _check(name: str, configured: str | None, find: Callable[[str | None], str], *, install: bool) -> None:
    """Find the browser `chrome` or `shell`, and start it."""
    try:
        executable = find(configured)
    except BrowserOffline:
        if not install or configured is not None:
            raise
        _install(shell=name == "shell")
        executable = find(None)
    print(f"{name + ':':9}{executable}")
    with Runtime(browsers={name: "shell" if name == "shell" else "managed"}, profile=None) as runtime:
        runtime.session().navigate("about:blank")
        runtime.session().list_tabs()
        (browser,) = runtime.status()["browsers"]
    print(f"started: {browser['version']}, with tab groups {'on' if browser['groups'] else 'off'}")


def run(*, install: bool, shell: bool = False) -> int:
    """Check Chrome, and the shell too if the settings name it. With `shell`, check only that."""
    settings = load_settings({})
    print(f"home:    {home()}")
    check_writable()
    print(f"daemon:  {(read_daemon_file() or {}).get('url', 'not running')}")
    if not shell:
        _check("chrome", settings.chrome, find_chrome, install=install)
    if shell or "shell" in settings.browsers.values():
        _check("shell", settings.shell, find_shell, install=install)
    return 0
