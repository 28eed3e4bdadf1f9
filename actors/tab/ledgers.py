"""The records that a session's tabs keep together."""

from __future__ import annotations

import attrs

from ...protocol.masking import Masker
from ..services.conditions import Conditions
from ..services.origins import JarOrigins
from .clipboard import SessionClipboard
from .download_limit import DownloadLimit
from .refs import RefNumbers
from .tab_family import ScriptLedger


@attrs.frozen
class Ledgers:
    """A session's records of what has happened in any of its tabs. The session lends them to each tab.

    They are the one kind of state that several actors add to. A page acts while its SessionActor is blocked, so its
    news cannot wait in that mailbox. Each ledger changes only through its own methods, and none of those waits.
    """

    # The origins of the browser's own cookie jar, which all sessions that are not isolated share.
    shared_origins: JarOrigins
    own_origins: JarOrigins = attrs.field(factory=JarOrigins)
    ref_numbers: RefNumbers = attrs.field(factory=RefNumbers)
    secrets: Masker = attrs.field(factory=Masker)
    scripts: ScriptLedger = attrs.field(factory=ScriptLedger)
    downloads: DownloadLimit = attrs.field(factory=DownloadLimit)
    clipboard: SessionClipboard = attrs.field(factory=SessionClipboard)
    conditions: Conditions = attrs.field(factory=Conditions)

    def origins(self, *, isolated: bool | None) -> JarOrigins:
        return self.own_origins if isolated else self.shared_origins
