"""What `tabwarden doctor` does with browsers: it installs one, and tries them where the daemon would run them."""

from __future__ import annotations

import contextlib
import os
import platform
import shutil
import subprocess
import sys

from ...actors.drivers.chrome.connect.executable import find_chromes
from ...actors.drivers.chrome.connect.profile_checks import refuse_keyring
from ...actors.drivers.profile import profile_folder
from ...protocol.faults import BrowserOffline
from ..api.embedded import Runtime

_PACKAGE_MANAGERS = {
    "apt-get": [["update", "-qq"], ["install", "-y", "-qq", "--no-install-recommends", "chromium"]],
    "dnf": [["install", "-y", "chromium"]],
    "pacman": [["-S", "--noconfirm", "chromium"]],
    "zypper": [["--non-interactive", "install", "chromium"]],
    "apk": [["add", "chromium"]],
}


def install_commands() -> list[list[str]]:
    """Return the commands for the system's package as root, else for Playwright's download, which needs no root."""
    download = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
    manager = next(filter(shutil.which, _PACKAGE_MANAGERS), None) if os.geteuid() == 0 else None
    if manager is None:
        return [download]
    with contextlib.suppress(OSError):
        system = platform.freedesktop_os_release()
        # Ubuntu's package is only a stub that asks for a snap.
        if "ubuntu" in (system["ID"], *system.get("ID_LIKE", "").split()):
            return [[*download, "--with-deps"]]
    return [[manager, *step] for step in _PACKAGE_MANAGERS[manager]]


def install_chrome() -> None:
    for command in install_commands():
        print("running:", " ".join(command), flush=True)
        if subprocess.run(command, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}, check=False).returncode:
            raise BrowserOffline("Installing a browser failed. Install Chrome or Chromium, then try again.")


def _try(executable: str, profile: str) -> None:
    """Start a browser in a folder inside the profile. So a daemon may be running, and its logins are not touched."""
    name = f"doctor-{os.getpid()}"
    try:
        with Runtime(browsers={name: "managed"}, chrome=executable, profile=profile) as runtime:
            session = runtime.session(browser=name)
            session.navigate("about:blank")
            session.list_tabs()
            (browser,) = runtime.status()["browsers"]
    finally:
        shutil.rmtree(profile_folder(profile, name), ignore_errors=True)
    print(f"started: {browser['version']}, with tab groups {'on' if browser['groups'] else 'off'}")


def check_chrome(configured: str | None, profile: str, *, install: bool) -> None:
    """Try each browser as the daemon does. With `install`, get one if none starts."""
    refuse_keyring(folder := profile_folder(profile, "chrome"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        *others, last = find_chromes(configured)
        for executable in others:
            print(f"chrome:  {executable}")
            try:
                return _try(executable, profile)
            except BrowserOffline as fault:
                print(f"failed:  {fault.message}")
        print(f"chrome:  {last}")
        _try(last, profile)
    except BrowserOffline as fault:
        # Another browser would lack the sandbox too.
        if not install or configured is not None or "TABWARDEN_SANDBOX" in fault.message:
            raise
        print(f"failed:  {fault.message}")
        install_chrome()
        check_chrome(None, profile, install=False)
