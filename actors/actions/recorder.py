"""Records a session's steps, while it has the option `record`.

Before an action, it asks the page what the action's elements are. After it, a greenlet looks at the page and writes the
step. The command waits for that greenlet only for a small share of its time, and the next action cuts the look short.
So a slow page or disk costs a picture, and not an answer.
"""

from __future__ import annotations

import contextlib
import logging
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import attrs
import gevent

from ...protocol.budget import Budget, Interrupted
from ...protocol.catalogue import Action, TabAction
from ...protocol.catalogue.sessions import AskHuman, Configure
from ...protocol.catalogue.state import ConsoleMessage
from ...protocol.faults import Fault, InvalidArgs, OutcomeUnknown, disk_fault
from ...protocol.masking import Masker, arguments_of
from ...protocol.recorded_args import Evidence, fields_set, given_arguments, recorded_arguments
from ...protocol.recording import FORMAT, VERSION, Header, RecordedStep, selectors_in
from ...protocol.timeline import step_of
from ..core.future import Future, in_thread
from ..core.pacing import pause
from ..services.recording_files import RecordingFiles
from ..session.context import SessionContext, around_each_action
from ..session.open_recording import OpenRecording
from ..tab import onlooker
from ..tab.actor import Visit
from ..tab.state import TabState
from .files.paths import callers_path
from .read.diff import NO_CHANGE, diff

T = TypeVar("T")
Result = Mapping[str, Any]

log = logging.getLogger("tabwarden.actors")

# The most of its time that a command spends waiting for pictures and the disk.
_SHARE = 0.1
_WAIT_MS = 1500
_DESCRIBE_MS = 2000
_LOOK_MS = 3000
_UNWIND_MS = 20
_DISK_MS = 60_000
_UNWRITTEN = 256
# What a step keeps: of its result, as a multiple of what the live view does, of its diff, and of the console.
_RESULT_SCALE, _DIFF_CHARS, _MESSAGES, _MESSAGE_CHARS = 10, 12_000, 20, 500


@attrs.define
class _Taken:
    """An action that has been performed, and what was known of it beforehand."""

    action: Action
    # The keys of its step that say what its tab, its frame and its elements were.
    known: dict[str, Any]
    began: float
    outcome: Result | Fault = attrs.field(factory=dict)


@around_each_action
def record(session: SessionContext, action: Action, perform: Callable[[Action], Result]) -> Result:
    if isinstance(action, Configure) and action.record is not None:
        return _configure(session, action, perform)
    memory = session.memory
    if memory.options.record and memory.recording is None:
        # The session has begun with the option, perhaps again after a restart, and so the folder may be taken.
        memory.recording = _begin(session, memory.options.record, RecordingFiles.beside_others)
        memory.options = attrs.evolve(memory.options, record=memory.recording.asked_for)
    return _recorded(session, action, perform)


def _configure(session: SessionContext, action: Configure, perform: Callable[[Action], Result]) -> Result:
    memory = session.memory
    folder = str(callers_path(session, action.record)) if action.record else ""
    action = attrs.evolve(action, record=folder)
    if memory.recording and memory.recording.asked_for == folder:
        return _recorded(session, action, perform)
    goes_on = folder == memory.options.record
    new = _begin(session, folder, RecordingFiles.beside_others if goes_on else RecordingFiles) if folder else None
    try:
        result = perform(action)
    except BaseException:
        if new:
            with contextlib.suppress(OSError, Interrupted):
                in_thread(new.files.discard, Budget(_WAIT_MS))
        raise
    memory.recording = new
    return _recorded(session, action, lambda _: result) if given_arguments(action) else result


def _begin(session: SessionContext, given: str, make: Callable[..., RecordingFiles]) -> OpenRecording:
    folder, memory, own = callers_path(session, given), session.memory, session.tabs.all_tabs()
    header: Header = {
        "format": FORMAT,
        "version": VERSION,
        "session": memory.name,
        "time": time.time(),
        "options": _masked(memory.ledgers.secrets, given_arguments(memory.options)),
        "tabs": _masked(memory.ledgers.secrets, [tab.url for tab in own.tabs]),
        "current": next((index for index, tab in enumerate(own.tabs) if tab.id == own.current), None),
    }
    sources = session.env.extension.parent / "server/live_view/page"
    try:
        return OpenRecording(str(folder), in_thread(lambda: make(folder, header, sources), session.budget))
    except FileExistsError as error:
        message = f"`record` would overwrite {error.filename}. Name a new folder."
        raise InvalidArgs(message, field="args.record") from None
    except (OSError, ValueError) as error:
        unusable = InvalidArgs(f"`record` cannot be made in {folder}: {error}.", field="args.record")
        raise disk_fault(error, folder) or unusable from None


def _masked(secrets: Masker, value: T) -> T:
    """Mask every text in a value as a URL is: a password that is a common word must not spoil a path or a name."""
    return cast(T, secrets.mask_outcome(Action(), {"url": value}, pause)["url"])


# In the command


def _recorded(session: SessionContext, action: Action, perform: Callable[[Action], Result]) -> Result:
    recording = session.memory.recording
    if recording is None:
        return perform(action)
    if recording.stopped:
        return _with_news(recording, action, perform(action))
    if recording.looking and recording.looked:
        _wait(session, recording, recording.looked)
        recording.looking.cancel()
        recording.looked.wait_done(session.budget.within(_UNWIND_MS))
    taken = _Taken(action, _identify(session, action), time.monotonic())
    try:
        taken.outcome = result = perform(action)
    except Exception as error:
        cut_short = OutcomeUnknown(f"`{action.action}` was cut short.")
        answer = session.command.outcome
        taken.outcome = error if isinstance(error, Fault) else answer if isinstance(answer, Fault) else cut_short
        _finish(session, recording, taken)
        raise
    _finish(session, recording, taken)
    return _with_news(recording, action, result)


def _with_news(recording: OpenRecording, action: Action, result: Result) -> Result:
    if not (recording.untold and isinstance(action, TabAction)):
        return result
    news, recording.untold = recording.untold, ""
    return {**result, "recordingStopped": news}


def _wait(session: SessionContext, recording: OpenRecording, done: Future[None]) -> None:
    budget, began = session.budget, time.monotonic()
    spent = recording.waited[1] if recording.waited[0] is budget else 0
    allowed = session.command.request.timeout_ms * _SHARE - spent
    done.wait_done(budget.within(min(_WAIT_MS, allowed, budget.remaining_ms() * _SHARE)))
    recording.waited = budget, spent + (time.monotonic() - began) * 1000


def _visit(session: SessionContext, tab_id: str | None, work: Callable[[TabState], T], budget: Budget) -> T | None:
    """Look at a tab, unless there is none or a person has it. The work ends with `budget`, and gives what it has."""
    if session.memory.name not in session.env.help_desk.holds:
        try:
            return session.tab(tab_id).actor.ask(Visit(work), Budget(budget.remaining_ms() + _UNWIND_MS))
        except onlooker.UNSEEN:
            pass
        except Exception as error:
            # The error's own message is left out, because it may quote the page.
            log.error("a recording could not look at the page: %s", type(error).__name__)
    return None


def _identify(session: SessionContext, action: Action) -> dict[str, Any]:
    """Tell what the action's refs, selectors and ids stand for now."""
    known: dict[str, Any] = {}
    args, ids = given_arguments(action), [tab.id for tab in session.tabs.all_tabs().tabs]
    tab_id, frame_id = args.get("tabId"), args.get("frameId")
    if tab_id:
        # It may be a short id, or none of the session's.
        with contextlib.suppress(Fault):
            known["tab"] = [ids.index(session.tab(tab_id).id), len(ids)]
    # A busy page would keep the action waiting just as long.
    budget = session.budget.within(min(_DESCRIBE_MS, session.budget.remaining_ms() * _SHARE))

    def ask(state: TabState) -> None:
        if frame := state.driver.frames.get(frame_id or ""):
            known["frame"] = frame.url
        if elements := onlooker.describe(state, selectors, budget):
            known["elements"] = elements

    if (selectors := dict(selectors_in(args))) or frame_id:
        _visit(session, tab_id, ask, budget)
    return dict(known)


def _finish(session: SessionContext, recording: OpenRecording, taken: _Taken) -> None:
    if recording.unwritten >= _UNWRITTEN:
        return _stop(session, recording, "the disk does not keep up")
    recording.count += 1
    recording.unwritten += 1
    earlier, looking, looked, written = recording.written, Budget(_LOOK_MS), Future[None](), Future[None]()
    recording.looking, recording.looked, recording.written = looking, looked, written
    when = {"step": recording.count, "time": time.time(), "elapsedMs": round((time.monotonic() - taken.began) * 1000)}
    tab_id = arguments_of(taken.action).get("tabId") or session.tabs.all_tabs().current
    if isinstance(taken.action, AskHuman) or session.memory.name in session.env.help_desk.holds:
        # What a person has typed must not turn up as a change.
        recording.seen, tab_id = None, None
    if isinstance(taken.outcome, OutcomeUnknown):
        # The page may be being freed, and must be left alone for that.
        looking.cancel()

    def work() -> None:
        try:
            sight = tab_id and _visit(session, tab_id, lambda state: onlooker.look(state, looking), looking)
            looked.set()
            if earlier:
                earlier.wait(Budget(_DISK_MS))
            step = _step(session, recording, taken, when, tab_id, sight or onlooker.Sight())
            if not recording.stopped:
                in_thread(lambda: recording.files.add(step, sight.picture if sight else None), Budget(_DISK_MS))
        except OSError as error:
            _stop(session, recording, error.strerror or str(error))
        except Interrupted:
            _stop(session, recording, "the disk does not answer")
        except Exception as error:
            log.error("a step could not be recorded: %s", type(error).__name__)
            _stop(session, recording, "a bug in tabwarden")
        finally:
            recording.unwritten -= 1
            looked.set()
            written.set()

    gevent.spawn(work)
    _wait(session, recording, written)


def _stop(session: SessionContext, recording: OpenRecording, cause: str) -> None:
    """End a recording that cannot be written. One with a gap would replay as something else."""
    if not recording.stopped:
        recording.stopped = True
        recording.untold = f"The recording in {recording.files.folder} has stopped: {cause}. The session goes on."
        log.warning("%s", recording.untold)
        session.env.timelines.note(session.memory.name, recording.untold)
        with contextlib.suppress(Interrupted):
            in_thread(recording.files.mark_incomplete, Budget(_UNWIND_MS))


# In the step's greenlet


def _step(
    session: SessionContext,
    recording: OpenRecording,
    taken: _Taken,
    when: dict[str, Any],
    tab_id: str | None,
    sight: onlooker.Sight,
) -> RecordedStep:
    action, outcome, before = taken.action, taken.outcome, recording.seen
    secrets = session.memory.ledgers.secrets.with_urls_of(action)
    known = _masked(secrets, taken.known)
    evidence = Evidence(outcome, known.get("elements", {}), *((before[1], sight.text or "") if before else ()))
    args, withheld = recorded_arguments(action, when["step"], evidence, lambda value: _masked(secrets, value))
    changes = ""
    if sight.text is not None:
        changes = diff(before[1] if before[0] == sight.url else "", sight.text) if before else ""
        recording.seen = sight.url, sight.text
    more = {
        "withheld": withheld,
        "fieldsSet": isinstance(outcome, Fault) and fields_set(action, outcome),
        "url": _masked(secrets, sight.url),
        "diff": changes != NO_CHANGE and secrets.mask_start(changes, _DIFF_CHARS) + "…" * (len(changes) > _DIFF_CHARS),
        "boxes": known.get("elements") and sight.picture and sight.boxes,
        "console": [
            {"level": each["level"], "text": secrets.mask_start(each["text"], _MESSAGE_CHARS)}
            for each in _new_messages(session, recording, tab_id or "", sight.console)
        ],
    }
    step = when | step_of(action, outcome, secrets, _RESULT_SCALE) | when | {"args": args} | known
    return cast(RecordedStep, step | {key: value for key, value in more.items() if value})


def _new_messages(
    session: SessionContext, recording: OpenRecording, tab_id: str, messages: list[ConsoleMessage]
) -> list[ConsoleMessage]:
    last, newest = recording.last_messages.get(tab_id), messages[-_MESSAGES:]
    open_tabs = {tab.id for tab in session.tabs.all_tabs().tabs}
    recording.last_messages = {key: each for key, each in recording.last_messages.items() if key in open_tabs}
    if newest:
        recording.last_messages[tab_id] = newest[-1]
    return newest[next((index + 1 for index, each in enumerate(newest) if each is last), 0) :]
