"""What all the actors of one runtime share."""

from __future__ import annotations

from pathlib import Path

import attrs

from ...protocol.settings import Settings
from .events import Events
from .metrics import Metrics
from .origins import Origins
from .request_filters import AdLists
from .vault import Vault


@attrs.frozen
class Environment:
    """The settings and services of one runtime. Every actor is given it."""

    settings: Settings
    extension: Path
    vault: Vault
    metrics: Metrics = attrs.field(factory=Metrics)
    events: Events = attrs.field(factory=Events)
    ad_lists: AdLists = attrs.field(factory=AdLists)
    origins: Origins = attrs.field(factory=Origins)
    # Sessions for which another daemon has sent files.
    uploaders: set[str] = attrs.field(factory=set)
