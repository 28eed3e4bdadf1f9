"""What a session remembers of the recording that it is making. `actions/recorder.py` works with it."""

from __future__ import annotations

import attrs

from ...protocol.budget import Budget
from ...protocol.catalogue.state import ConsoleMessage
from ..core.future import Future
from ..services.recording_files import RecordingFiles


@attrs.define(eq=False)
class OpenRecording:
    """One recording under way. Its steps are written one at a time, in order, each by a greenlet."""

    # The value of the option `record` that it was begun for.
    asked_for: str
    files: RecordingFiles
    count: int = 0
    # The newest step's look at the page, what settles when that is over, and when the step is on disk.
    looking: Budget | None = None
    looked: Future[None] | None = None
    written: Future[None] | None = None
    unwritten: int = 0
    # The running command's budget, and how long that command has waited for the recording.
    waited: tuple[Budget | None, float] = None, 0
    # The URL and the text of the page that was seen last. It is None once a person has had the session.
    seen: tuple[str, str] | None = attrs.field(default=("", ""), repr=False)
    # The newest console message that has been recorded, for each open tab.
    last_messages: dict[str, ConsoleMessage] = attrs.field(factory=dict, repr=False)
    stopped: bool = False
    # Why it has stopped, until a result has told that.
    untold: str = ""
