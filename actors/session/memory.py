"""What a session remembers."""

from __future__ import annotations

from typing import Any

import attrs

from ...protocol.catalogue.options import SessionOptions
from ..services.request_filters import RequestFilter
from ..tab.ledgers import Ledgers
from .lost_tabs import LostTabs
from .open_recording import OpenRecording
from .session_storage import WaitingItems


@attrs.define(eq=False)
class SessionMemory:
    """A session's own state. Only its SessionActor changes it, and each field is replaced whole.

    `lost` and `session_storage` are like ledgers: events change them too, through methods that do not wait.

    The Supervisor keeps hold of it, so that it outlasts a restart of the SessionActor or the BrowserActor.
    """

    name: str
    options: SessionOptions
    ledgers: Ledgers
    preset: RequestFilter | None = None
    # The value of the option `state` that its cookie jar has been given.
    began_from: str | dict[str, Any] | None = attrs.field(default=None, repr=False)
    lost: LostTabs = attrs.field(factory=LostTabs)
    session_storage: WaitingItems = attrs.field(factory=WaitingItems)
    # The options that the settings give to every session.
    defaults: SessionOptions = attrs.field(factory=SessionOptions)
    recording: OpenRecording | None = None
    has_read_files: bool = False
    # Whether it has had a tab in a cookie jar of its own.
    has_used_jar: bool = False

    @property
    def is_blank(self) -> bool:
        """Whether a new session of its name would be the same."""
        kept = self.preset or self.lost.pending or self.ledgers.conditions.routes or self.ledgers.clipboard.text
        return self.options == self.defaults and not kept
