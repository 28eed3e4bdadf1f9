"""What all the actors of one runtime share."""

from __future__ import annotations

from pathlib import Path

import attrs

from ...protocol.faults import UrlBlocked
from ...protocol.settings import Settings
from ...protocol.urls import check_url
from .events import Events
from .help_desk import HelpDesk
from .metrics import Metrics
from .origins import Origins
from .request_filters import AdLists
from .timelines import Timelines
from .vault import Vault


@attrs.frozen
class Environment:
    """The settings and services of one runtime. Every actor is given it."""

    settings: Settings
    extension: Path
    vault: Vault
    metrics: Metrics = attrs.field(factory=Metrics)
    events: Events = attrs.field(factory=Events)
    timelines: Timelines = attrs.field(factory=Timelines)
    help_desk: HelpDesk = attrs.Factory(lambda self: HelpDesk(self.events, self.timelines), takes_self=True)
    ad_lists: AdLists = attrs.field(factory=AdLists)
    origins: Origins = attrs.field(factory=Origins)
    # Sessions for which another daemon has sent files.
    uploaders: set[str] = attrs.field(factory=set)

    def check_url(self, url: str) -> None:
        """Raise unless a session may open this URL."""
        if self.help_desk.is_own_view(url):
            raise UrlBlocked("The live view is for a person. Give its link to your user.")
        check_url(url, self.settings)
