"""What all the actors of one runtime share."""

from __future__ import annotations

from pathlib import Path

import attrs

from ..protocol.settings import Settings
from .asyncio_thread import AsyncioThread
from .events import Events
from .filters import AdLists
from .metrics import Metrics


@attrs.frozen
class Environment:
    settings: Settings
    asyncio: AsyncioThread
    extension: Path
    metrics: Metrics = attrs.field(factory=Metrics)
    events: Events = attrs.field(factory=Events)
    ad_lists: AdLists = attrs.field(factory=AdLists)
    # Sessions for which another daemon has sent files.
    uploaders: set[str] = attrs.field(factory=set)
