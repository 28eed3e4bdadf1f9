"""A Chrome of our own, on a pipe: it opens no port, and exits when its owner dies."""

from __future__ import annotations

import contextlib
import logging
import os
import subprocess
from collections import deque
from pathlib import Path

import gevent
import gevent.socket

from .....protocol.budget import Budget, Interrupted
from .....protocol.catalogue.options import SessionOptions
from .....protocol.faults import BrowserOffline, Unsupported
from ....core.actor import CLEANUP_MS
from ....core.future import in_thread
from ....services.environment import Environment
from ...interface import BrowserDriver, BrowserEvents, Connector
from ...profile import Profile, end_process, profile_folder, using_profile
from ...transport.channel import PipeChannel
from ..browser import Chrome
from ..cdp import CdpError, Link
from ..downloads import INCOMING, remove_incoming
from ..network.gateway_key import GatewayKey
from .executable import environment, find_chromes, flags
from .first_to_start import DidNotStart, first_to_start
from .profile_checks import clear_dead_holder, refuse_keyring

log = logging.getLogger("tabwarden.actors")

# Chrome reads descriptor 3 and writes 4. Popen can place only the first three, so a shell moves it.
WITH_PIPE = ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&0 </dev/null', "tabwarden-chrome"]
# Chrome reads only the last of a repeated flag, so the lists that these hold are joined.
_LIST_FLAGS = ("--disable-features", "--enable-features", "--ignore-certificate-errors-spki-list")
_PROXY_FLAGS = ("--proxy-", "--no-proxy-server")
# Where Chrome saves each tab's history, with the forms that it has sent, and so with their secrets. No flag stops that.
_TAB_HISTORIES = "Default/Sessions/*"


def _joined(args: list[str]) -> list[str]:
    lists = {name: [arg.partition("=")[2] for arg in args if arg.startswith(f"{name}=")] for name in _LIST_FLAGS}
    others = [arg for arg in args if arg.partition("=")[0] not in lists]
    return [f"{name}={','.join(values)}" for name, values in lists.items() if values] + others


class ManagedChrome(Chrome):
    """A Chrome process that we start and end, with the link on its pipe."""

    def __init__(self, env: Environment, command: list[str], profile: Profile, key: GatewayKey) -> None:
        self._settings = env.settings
        ours, theirs = gevent.socket.socketpair()
        stderr_reader, stderr = gevent.socket.socketpair()
        with theirs, stderr:
            for end in (theirs, stderr):
                os.set_blocking(end.fileno(), True)
            # As its stdout Chrome holds the profile's lock, so the lock lasts as long as any process that writes there.
            self._process = subprocess.Popen(
                WITH_PIPE + command,
                stdin=theirs.fileno(),
                stdout=profile.lock,
                stderr=stderr.fileno(),
                env=environment(),
                start_new_session=True,
            )
        self.pid = self._process.pid
        self._has_started = False
        self.stderr_tail: deque[bytes] = deque(maxlen=100)
        self._listener = gevent.spawn(self._listen, stderr_reader)
        link = Link(PipeChannel(ours))
        super().__init__(
            env, link, lambda budget: link.root.attach(None, budget), env.extension, profile.folder / INCOMING, key
        )

    def start(self, events: BrowserEvents, budget: Budget) -> None:
        super().start(events, budget)
        for folder in self._settings.extensions:
            params = {"path": str(Path(folder).expanduser().absolute()), "enableInIncognito": True}
            try:
                self.link.root.call("Extensions.loadUnpacked", params, budget)
            except CdpError as error:
                raise BrowserOffline(f"The setting `extensions` has {folder!r}, which did not load: {error}") from None
        self._has_started = True

    def check_options(self, options: SessionOptions) -> None:
        super().check_options(options)
        needs_route = (options.has_own_trust or options.proxy_bypass) and not options.proxy
        if needs_route and any(arg.startswith(_PROXY_FLAGS) for arg in self._settings.chrome_args):
            raise Unsupported("These options cannot follow the proxy in `chrome_args`. Give the session a `proxy`.")

    def _listen(self, stderr_reader: gevent.socket.socket) -> None:
        with stderr_reader:
            while chunk := stderr_reader.recv(4096):
                self.stderr_tail.extend(chunk.splitlines())

    def end_browser(self, budget: Budget) -> None:
        # A clean exit is what writes cookies to the profile.
        was_lost = self.link.root.ended.done
        self.link.root.send("Browser.close")
        end_process(self._process, budget)
        if was_lost and self._has_started:
            log.warning("the managed browser had exited with the status %s", self._process.returncode)
        self._listener.join(0.5)
        self._listener.kill()


class ManagedConnector(Connector):
    """The connector that starts a Chrome, and holds its profile from one start to the next."""

    kind = "managed"
    managed = True
    browser_class = ManagedChrome

    def __init__(self, env: Environment, name: str) -> None:
        self._env = env
        self._name = name
        self._profile: Profile | None = None
        self._earlier_histories: set[Path] | None = None

    def _prepare_profile(self, budget: Budget) -> Profile:
        """Take the profile, and clear away what a killed Chrome left. A desktop Chrome may have used it meanwhile."""
        base = self._env.settings.profile
        with using_profile(base):
            if base is not None:
                in_thread(lambda: refuse_keyring(profile_folder(base, self._name)), budget)
            profile = self._profile = self._profile or Profile.take(base, self._name, budget)
            in_thread(lambda: clear_dead_holder(profile.folder), budget)
            in_thread(lambda: remove_incoming(profile.folder / INCOMING), budget)
            if self._earlier_histories is None:
                self._earlier_histories = in_thread(lambda: set(profile.folder.glob(_TAB_HISTORIES)), budget)
            if base is not None:
                self._env.origins.of_browser(self._name).keep_in(profile.folder / "tabwarden-origins.txt", budget)
        return profile

    def _executables(self) -> list[str]:
        return find_chromes(self._env.settings.chrome)

    def _flags(self, profile: Path) -> list[str]:
        return flags(profile, headless=self._env.settings.headless, sandbox=self._env.settings.sandbox)

    def connect(self, events: BrowserEvents, budget: Budget) -> BrowserDriver:
        return first_to_start(self._executables(), lambda executable: self._start(executable, events, budget), budget)

    def _start(self, executable: str, events: BrowserEvents, budget: Budget) -> BrowserDriver:
        settings = self._env.settings
        if settings.sandbox and os.geteuid() == 0:
            raise BrowserOffline("The setting `sandbox` is on, but Chrome has no sandbox as root. Use another user.")
        profile, key = self._prepare_profile(budget), GatewayKey()
        ours = self._flags(profile.folder)
        command = [executable, *_joined([*ours, key.flag, *settings.chrome_args]), "--remote-debugging-pipe"]
        browser = self.browser_class(self._env, command, profile, key)
        try:
            browser.start(events, budget)
        except BaseException as error:
            browser.close(Budget(CLEANUP_MS))
            if isinstance(error, CdpError | Interrupted | BrowserOffline):
                profile.check_room(Budget(CLEANUP_MS))
            if not isinstance(error, CdpError | Interrupted):
                raise
            raise DidNotStart(executable, error, browser.stderr_tail) from None
        return browser

    def _remove_own_histories(self, folder: Path) -> None:
        """Remove the tabs' histories of this run. Earlier ones may be a desktop Chrome's, and stay. This blocks."""
        if self._earlier_histories is not None:
            for file in set(folder.glob(_TAB_HISTORIES)) - self._earlier_histories:
                with contextlib.suppress(OSError):
                    file.unlink()

    def close(self, budget: Budget) -> None:
        if (profile := self._profile) is not None:
            self._env.origins.of_browser(self._name).written.wait_done(budget)
            with contextlib.suppress(Interrupted):
                in_thread(lambda: remove_incoming(profile.folder / INCOMING), budget)
                if self._env.vault.used.texts:
                    in_thread(lambda: self._remove_own_histories(profile.folder), budget)
            profile.give_back(budget)
