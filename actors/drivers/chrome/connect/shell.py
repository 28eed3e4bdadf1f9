"""The browser spec `shell`: a managed chrome-headless-shell.

Its frame control, `HeadlessExperimental.beginFrame`, would save a picture its wait for the display's tick. It is not
used: when the frames of two tabs overlap, the GPU process exits, and after a few such exits the browser does. Taking
turns is no cure, because a hung tab never ends its frame.
"""

from __future__ import annotations

from pathlib import Path

from .....protocol.budget import Budget
from .....protocol.faults import BrowserOffline
from ....services.environment import Environment
from ...interface import TabDriver, TabSetup
from ...profile import Profile
from ..cdp import Params
from ..groups import LoadedExtension
from ..network.gateway_key import GatewayKey
from ..standby import Standby
from ..tab import ChromeTab
from .executable import find_shells, shell_flags
from .managed import ManagedChrome, ManagedConnector


class Shell(ManagedChrome):
    """A headless shell. It keeps a tab ready for the next isolated session."""

    slows_background_tabs = False

    def __init__(self, env: Environment, command: list[str], profile: Profile, key: GatewayKey) -> None:
        super().__init__(env, command, profile, key)
        # The shell loads no extension, and so has no tab groups.
        self._extension = LoadedExtension(self._root, None)
        self._standby = Standby(self._root, self._jars, self._tab_params)

    def _opener_of(self, info: Params) -> ChromeTab | None:
        return None if self._standby.has(info.get("browserContextId")) else super()._opener_of(info)

    def open_tab(self, setup: TabSetup, *, window: bool, budget: Budget) -> TabDriver:
        self.check_options(setup.options)
        tab_id = self._standby.take(setup.owner, setup.options) if setup.options.isolated else None
        if tab_id is None:
            return super().open_tab(setup, window=window, budget=budget)
        try:
            return self._attach(tab_id, setup, budget)
        except BaseException:
            self._root.send("Target.closeTarget", {"targetId": tab_id})
            raise


class ShellConnector(ManagedConnector):
    """The connector that starts a headless shell."""

    kind = "shell"
    browser_class = Shell

    def _executables(self) -> list[str]:
        if self._env.settings.extensions:
            raise BrowserOffline("The shell loads no extension. Leave out the setting `extensions`, or use `managed`.")
        return find_shells(self._env.settings.shell)

    def _flags(self, profile: Path) -> list[str]:
        return shell_flags(profile, sandbox=self._env.settings.sandbox)
