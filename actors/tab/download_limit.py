"""The cap on downloads that no command asked for. Without it, any page could fill the disk."""

from __future__ import annotations

import time

from ...protocol.catalogue import Action
from ...protocol.catalogue.marks import Trigger
from ...protocol.command import Command
from ...protocol.faults import DownloadFailed
from ..drivers.capabilities import Transfer

UNASKED_FILES = 50
UNASKED_BYTES = 512 << 20
# As long as a browser takes what a page does for the result of a click.
_AFTER_INPUT_S = 5


class DownloadLimit:
    """One session's count of unasked downloads, and what tells them from those that it asked for.

    A download is asked for if it begins during an input action or `download`, or just after an input action. So is the
    first one after an input action or a script, however late, and a navigation that turns out to be a file.
    """

    def __init__(self) -> None:
        self._dropped = 0
        self._files = self._bytes = 0
        self._asking: Command | None = None
        self._asked_until = 0.0
        self._one_expected = self._navigating = False

    def before(self, action: Action, command: Command) -> None:
        """Note what an action that is about to begin may set off."""
        if action.sets_off is Trigger.NAVIGATION:
            self._navigating = True
        if action.sets_off in (Trigger.REQUEST, Trigger.INPUT):
            self._asking = command
        if action.sets_off in (Trigger.INPUT, Trigger.SCRIPT):
            self._one_expected = True
        if action.sets_off is Trigger.INPUT:
            command.when_answered(self._after_input)

    def take_dropped(self) -> int:
        """Return how many were cancelled since this was last asked."""
        dropped, self._dropped = self._dropped, 0
        return dropped

    def _after_input(self, _command: Command) -> None:
        self._asked_until = time.monotonic() + _AFTER_INPUT_S

    def page_arrived(self) -> None:
        """Note that the navigation has brought a page. What that saves from now on is its own doing."""
        if self._navigating:
            self._navigating = self._one_expected = False
            self._asked_until = 0

    def watch(self, transfer: Transfer) -> None:
        """Count a download that has just begun, and cancel it if it is, or comes to be, past the cap."""
        running = self._asking is not None and self._asking.outcome is None
        transfer.asked = running or self._navigating or self._one_expected or time.monotonic() < self._asked_until
        self._navigating = self._one_expected = False
        if transfer.asked:
            return
        if self._files >= UNASKED_FILES:
            return self._drop(transfer, f"{UNASKED_FILES} files")
        self._files += 1
        counted = 0

        def count() -> None:
            nonlocal counted
            size = 0 if transfer.asked or transfer.done.error else transfer.size or 0
            self._bytes, counted = self._bytes + size - counted, size
            if size and self._bytes > UNASKED_BYTES and not transfer.done.done:
                self._drop(transfer, f"{UNASKED_BYTES >> 20} MiB")

        transfer.on_progress = count
        transfer.done.when_done(count)

    def _drop(self, transfer: Transfer, cap: str) -> None:
        self._dropped += 1
        message = f"The download was cancelled: a session keeps only {cap} that no command asked for. Use `download`."
        transfer.done.fail(DownloadFailed(message, url=transfer.url))
