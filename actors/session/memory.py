"""What a session remembers."""

from __future__ import annotations

import attrs

from ...protocol.catalogue.options import SessionOptions
from ..services.request_filters import RequestFilter
from ..tab.ledgers import Ledgers


@attrs.define(eq=False)
class SessionMemory:
    """A session's own state. Only its SessionActor changes it, and each field is replaced whole.

    The Supervisor keeps hold of it, so that it outlasts a restart of the SessionActor or the BrowserActor.
    """

    name: str
    options: SessionOptions
    ledgers: Ledgers
    preset: RequestFilter | None = None

    @property
    def is_blank(self) -> bool:
        """Whether a new session of its name would be the same."""
        return self.options == SessionOptions() and self.preset is None
