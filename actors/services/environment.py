"""What all the actors of one runtime share."""

from __future__ import annotations

from pathlib import Path

import attrs

from ...protocol.settings import Settings
from .events import Events
from .help_desk import HelpDesk
from .metrics import Metrics
from .origins import Origins
from .request_filters import AdLists
from .timelines import Timelines


@attrs.frozen
class Environment:
    """The settings and services of one runtime. Every actor is given it."""

    settings: Settings
    extension: Path
    metrics: Metrics = attrs.field(factory=Metrics)
    events: Events = attrs.field(factory=Events)
    timelines: Timelines = attrs.field(factory=Timelines)
    help_desk: HelpDesk = attrs.Factory(lambda self: HelpDesk(self.events, self.timelines), takes_self=True)
    ad_lists: AdLists = attrs.field(factory=AdLists)
    origins: Origins = attrs.field(factory=Origins)
    # Sessions for which another daemon has sent files.
    uploaders: set[str] = attrs.field(factory=set)
