"""The search for Chrome's executable, and the flags and environment that it starts with."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

import platformdirs

from .....protocol.catalogue.options import DEFAULT_VIEWPORT
from .....protocol.faults import BrowserOffline

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")
_PLACES = (
    "/opt/google/chrome/chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "~/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_DOWNLOADS = ("chromium-*/chrome-linux*/chrome", "chromium-*/chrome-mac*/*.app/Contents/MacOS/*")
_SHELL_NAMES = ("chromium-headless-shell", "chrome-headless-shell")
_SHELL_PLACES = ("/usr/lib64/chromium-browser/headless_shell",)
_SHELL_DOWNLOADS = ("chromium_headless_shell-*/*/chrome-headless-shell", "chromium_headless_shell-*/*/headless_shell")

_FEATURES_OFF = (
    # Each session's tab gets a process of its own, so that one hang is one tab's.
    "ProcessPerSiteUpToMainFrameThreshold",
    # These change what a URL loads, or call home.
    "HttpsUpgrades",
    "HttpsFirstBalancedModeAutoEnable",
    "Translate",
    "MediaRouter",
    "OptimizationHints",
    "NetworkTimeServiceQuerying",
    "AutofillServerCommunication",
    # A new frame host for every document adds a third to a navigation.
    "RenderDocument",
    # This feature drops input until a new page has painted.
    "PaintHolding",
    # This feature holds timers back for a frame after each click.
    "DeferRendererTasksAfterInput",
    # Each of these costs a renderer for every window.
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    "AimEnabled",
)
# docs/security.md lists each flag that turns off a protection.
_FLAGS = (
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    "--hide-crash-restore-bubble",
    "--disable-background-networking",
    "--disable-component-update",
    # Some components ask for an update all the same, so they are given no server.
    "--component-updater=url-source=about:blank",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-sync",
    # Chrome asks this server which accounts are signed in. It refuses port 1 by itself, so nothing is sent.
    "--gaia-url=http://127.0.0.1:1",
    "--disable-quic",
    "--disable-breakpad",
    "--disable-field-trial-config",
    # No keyring prompt can hold up the start.
    "--password-store=basic",
    "--use-mock-keychain",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    # These would show prompts or notices that no command can answer. Hangs and floods of popups have our own limits.
    "--disable-hang-monitor",
    "--disable-popup-blocking",
    "--deny-permission-prompts",
    "--disable-back-forward-cache",
    "--disable-smooth-scrolling",
    "--allow-pre-commit-input",
    "--force-color-profile=srgb",
    "--renderer-process-limit=8192",
    "--enable-unsafe-extension-debugging",
    # Not the feature CDPScreenshotNewSurface, though it saves a frame: with it, the whole browser crashes when a
    # renderer dies during a screenshot.
    "--enable-features=WebMCP",
    "--disable-features=" + ",".join(_FEATURES_OFF),
)
# The height of Chrome's bars above the page. The shell has none.
_BARS, _HEADLESS_BARS = 143, 87
_SHELL_FLAGS = (
    # Without this, a frame of another site runs in its page's process, and hangs the page with it.
    "--site-per-process",
    # A spare renderer serves one cookie jar only, and a harness hardly ever opens a second tab in one.
    "--disable-features=SpareRendererForSitePerProcess",
)


def _find(setting: str, configured: str | None, usual: tuple[str, ...], patterns: tuple[str, ...]) -> list[str]:
    """List the executable that a setting names, or else the usual ones and those that Playwright has downloaded."""
    if configured is not None:
        if found := shutil.which(os.path.expanduser(configured)):
            return [found]
        raise BrowserOffline(f"The setting `{setting}` names {configured!r}, which is not an executable.")
    cache = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or platformdirs.user_cache_path("ms-playwright"))
    downloads = sorted((str(path) for pattern in patterns for path in cache.glob(pattern)), reverse=True)
    places = (shutil.which(os.path.expanduser(candidate)) for candidate in (*usual, *downloads))
    return list({os.path.realpath(place): place for place in places if place}.values())


def find_chrome(configured: str | None = None) -> str:
    return find_chromes(configured)[0]


def find_chromes(configured: str | None = None) -> list[str]:
    if found := _find("chrome", configured, _NAMES + _PLACES, _DOWNLOADS):
        return found
    raise BrowserOffline("No Chrome or Chromium was found. Run `tabwarden doctor --install`, or set TABWARDEN_CHROME.")


def find_shells(configured: str | None = None) -> list[str]:
    if found := _find("shell", configured, _SHELL_NAMES + _SHELL_PLACES, _SHELL_DOWNLOADS):
        return found
    raise BrowserOffline(
        "No headless shell was found. Run `tabwarden doctor --install --shell`, or set TABWARDEN_SHELL."
    )


def _shared_flags(profile: Path, headless: bool, sandbox: bool | None) -> list[str]:
    # Chrome will not start its sandbox as root.
    unconfined = ["--no-sandbox"] if (os.geteuid() == 0 if sandbox is None else not sandbox) else []
    display = ["--headless", "--hide-scrollbars", "--mute-audio"] if headless else []
    return [*_FLAGS, *unconfined, *display, f"--user-data-dir={profile}"]


def _window_size(bars: int) -> str:
    """The flag for the default viewport. Not `--screen-info`: with it, a whole page's picture can have blank frames."""
    width, height = DEFAULT_VIEWPORT
    return f"--window-size={width},{height + bars}"


def flags(profile: Path, *, headless: bool, sandbox: bool | None = None) -> list[str]:
    # A bar with a notice would shorten only the first window's page.
    size = ["--disable-infobars", _window_size(_HEADLESS_BARS)] if headless else [_window_size(_BARS)]
    return [*_shared_flags(profile, headless, sandbox), *size, "about:blank"]


def shell_flags(profile: Path, *, sandbox: bool | None = None) -> list[str]:
    return [*_shared_flags(profile, True, sandbox), _window_size(0), *_SHELL_FLAGS]


def environment() -> dict[str, str]:
    """Chrome's environment, in which no page can make it start another program."""
    stand_ins = Path(__file__).with_name("no_programs")
    return os.environ | {"PATH": f"{stand_ins}{os.pathsep}{os.environ.get('PATH', os.defpath)}"}
