"""What `tabwarden doctor` does with browsers: it installs one, and tries them where the daemon would run them."""

from __future__ import annotations

import contextlib
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable
from typing import Any

import attrs

from ...actors.drivers.chrome.connect.executable import find_chromes, find_shells
from ...actors.drivers.chrome.connect.profile_checks import refuse_keyring
from ...actors.drivers.profile import profile_folder
from ...protocol.faults import BrowserOffline
from ..api.embedded import Runtime

_APT = [["update", "-qq"], ["install", "-y", "-qq", "--no-install-recommends"]]


@attrs.frozen
class Browser:
    """A browser that can be found and installed. `setting` is the one that names its executable."""

    setting: str
    spec: str
    find: Callable[[str | None], list[str]]
    # What tells Playwright to download this one, and the steps for each package manager.
    download_flag: str
    packages: dict[str, list[list[str]]]


CHROME = Browser(
    "chrome",
    "managed",
    find_chromes,
    "--no-shell",
    {
        "apt-get": [_APT[0], [*_APT[1], "chromium"]],
        "dnf": [["install", "-y", "chromium"]],
        "pacman": [["-S", "--noconfirm", "chromium"]],
        "zypper": [["--non-interactive", "install", "chromium"]],
        "apk": [["add", "chromium"]],
    },
)
SHELL = Browser(
    "shell",
    "shell",
    find_shells,
    "--only-shell",
    {"apt-get": [_APT[0], [*_APT[1], "chromium-headless-shell"]], "dnf": [["install", "-y", "chromium-headless"]]},
)


def install_commands(browser: Browser = CHROME) -> list[list[str]]:
    """Return the commands for the system's package as root, else for Playwright's download, which needs no root."""
    download = [sys.executable, "-m", "playwright", "install", browser.download_flag, "chromium"]
    manager = next(filter(shutil.which, browser.packages), None) if os.geteuid() == 0 else None
    if manager is None:
        return [download]
    with contextlib.suppress(OSError):
        system = platform.freedesktop_os_release()
        # Ubuntu's package is only a stub that asks for a snap.
        if "ubuntu" in (system["ID"], *system.get("ID_LIKE", "").split()):
            return [[*download, "--with-deps"]]
    return [[manager, *step] for step in browser.packages[manager]]


def _install(browser: Browser) -> None:
    for command in install_commands(browser):
        print("running:", " ".join(command), flush=True)
        if subprocess.run(command, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}, check=False).returncode:
            raise BrowserOffline("Installing a browser failed. Install it yourself, then try again.")


def _try(browser: Browser, executable: str, profile: str) -> None:
    """Start a browser in a folder inside the profile. So a daemon may be running, and its logins are not touched."""
    name = f"doctor-{os.getpid()}"
    try:
        named: dict[str, Any] = {browser.setting: executable}
        with Runtime(browsers={name: browser.spec}, profile=profile, **named) as runtime:
            session = runtime.session(browser=name)
            session.navigate("about:blank")
            session.list_tabs()
            (status,) = runtime.status()["browsers"]
    finally:
        shutil.rmtree(profile_folder(profile, name), ignore_errors=True)
    print(f"started: {status['version']}, with tab groups {'on' if status['groups'] else 'off'}")


def check_browser(browser: Browser, configured: str | None, profile: str, *, install: bool) -> None:
    """Try each browser as the daemon does. With `install`, get one if none starts."""
    refuse_keyring(folder := profile_folder(profile, "chrome"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        *others, last = browser.find(configured)
        for executable in others:
            print(f"{browser.setting + ':':9}{executable}")
            try:
                return _try(browser, executable, profile)
            except BrowserOffline as fault:
                print(f"failed:  {fault.message}")
        print(f"{browser.setting + ':':9}{last}")
        _try(browser, last, profile)
    except BrowserOffline as fault:
        # Another browser would lack the sandbox too.
        if not install or configured is not None or "TABWARDEN_SANDBOX" in fault.message:
            raise
        print(f"failed:  {fault.message}")
        _install(browser)
        check_browser(browser, None, profile, install=False)
