"""What sessions and tabs tell their BrowserActor. They live here because both sides need them."""

from __future__ import annotations

import attrs

from ...protocol.budget import Budget
from ..browser.registry import HeldTab, SessionRecord
from ..core.actor import Question
from ..drivers.interface import Connected


@attrs.frozen
class AcquireTab(Question[HeldTab]):
    """Open a tab, or with `borrow` take one that is open, and make it current."""

    session: SessionRecord
    budget: Budget
    borrow: str | None = None
    window: bool = False
    group_title: str | None = None


@attrs.frozen
class SelectTab(Question[HeldTab]):
    session: SessionRecord
    tab_id: str


@attrs.frozen
class NeedDriver(Question[Connected]):
    """Answered once the browser is connected, and the mailbox has reached this point."""
