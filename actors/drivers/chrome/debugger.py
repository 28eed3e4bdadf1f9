"""The means to stop a hung script, once it is known whose script that is.

One renderer can hold documents of several sessions, because frames of one site share a process across tabs.
`Runtime.terminateExecution` stops whatever that process is running. A pause is exact: it only ever halts a script
of the tab that asked, and it shows the stack. But it works only if the debugger was on before the hang, and the
debugger slows a page down. So it is on only while the renderer is shared, or while a caller's script is watched.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable
from typing import Any

import gevent

from ....protocol.budget import Budget
from ...core.future import Future
from ...page_script.caller_code import SOURCE_URL
from .cdp import CdpSession, Params

_NOTHING = {"expression": "0"}
_SCRIPTS_KEPT = 1000
# A running script pauses at once. A later pause is of some script that began after we asked.
_PAUSE_MS = 700
_LEAVING_MS = 200


class Renderers:
    """A record of which CDP sessions of one browser are in the same renderer process."""

    def __init__(self) -> None:
        self._members: dict[str, set[Debugger]] = {}
        # Those that another session has just left. Its script may still be running there.
        self.left: Counter[str | None] = Counter()

    def move(self, debugger: Debugger, renderer: str | None) -> None:
        if (old := debugger.renderer) == renderer:
            return
        if old is not None:
            self._members[old].remove(debugger)
            if any(other.owner is not debugger.owner for other in self._members[old]):
                self.left[old] += 1
                gevent.spawn(self._see_out, old)
        debugger.renderer = renderer
        if renderer is not None:
            self._members.setdefault(renderer, set()).add(debugger)
        for member in (*self.members(old), *self.members(renderer), debugger):
            member.update()
        if old is not None and not self._members[old]:
            del self._members[old]

    def members(self, renderer: str | None) -> set[Debugger]:
        return self._members.get(renderer or "", set())

    def _see_out(self, renderer: str) -> None:
        """Stop a loop that a departed document has left behind. No command's deadline would, as it is nobody's."""
        # A document goes a moment after its CDP session.
        gevent.sleep(_LEAVING_MS / 1000)
        patience_ms = _LEAVING_MS
        while members := tuple(self.members(renderer)):
            if (free := members[0].probe()).wait_done(Budget(patience_ms)):
                break
            patience_ms *= 2
            pauses = [member.pauses for member in members]
            # A pause is acknowledged only while some script runs, and not during a synchronous request.
            runs = all(reply.wait_done(Budget(_PAUSE_MS)) for reply in [member.pause() for member in members])
            if runs and not free.wait_done(Budget(_PAUSE_MS)) and pauses == [member.pauses for member in members]:
                members[0].terminate()
        self.left -= Counter([renderer])
        for member in self.members(renderer):
            member.update()


class Debugger:
    """The debugger of one CDP session: that of a tab, or of a frame in another process.

    `owner` stands for the tab's session. With `always`, a pause is the only way to stop a script.
    """

    def __init__(self, session: CdpSession, owner: object, renderers: Renderers, *, always: bool) -> None:
        self.owner = owner
        self.renderer: str | None = None
        # Counts the starts and ends of pauses in this renderer. Chrome drops the input that arrives meanwhile.
        self.pauses = 0
        self._session = session
        self._renderers = renderers
        self._always = always
        self._watching = False
        self._enabled: Future[Any] | None = None
        self._callers_scripts: deque[str] = deque(maxlen=_SCRIPTS_KEPT)
        # What to do with the next pause: the verdict to give, and whether to stop a stack with these scripts on it.
        self._asked: tuple[Future[bool], Callable[[set[str]], bool]] | None = None
        # Done when the script that was last paused has ended.
        self._unwound: Future[Any] | None = None
        self.handlers: dict[str, Callable[[Params], object]] = {
            "Debugger.scriptParsed": self._parsed,
            "Debugger.paused": self._paused,
        }
        session.ended.when_done(lambda: renderers.move(self, None))
        self.update()

    @property
    def shared(self) -> bool:
        """Whether another session has a document in this renderer."""
        return any(other.owner is not self.owner for other in self._renderers.members(self.renderer))

    @property
    def _needs_proof(self) -> bool:
        return self.shared or self.renderer in self._renderers.left

    def find_renderer(self) -> None:
        """Ask which renderer the session is in. A navigation may have moved it."""
        reply = self._session.send("Runtime.getIsolateId")
        reply.when_done(lambda: None if reply.error else self._renderers.move(self, reply.result()["id"]))

    def watch(self, on: bool) -> None:
        self._watching = on
        self.update()

    def update(self) -> None:
        """Turn the debugger on or off, as it is needed now."""
        wanted = self._always or self._watching or self._needs_proof
        if wanted and self._enabled is None:
            self._enabled = self._session.send("Debugger.enable", {"maxScriptsCacheSize": 0})
            # The page's own `debugger` statements do nothing. Sent at once, this could overtake the first command.
            self._enabled.when_done(lambda: self._session.send("Debugger.setBreakpointsActive", {"active": False}))
        elif not wanted and self._enabled is not None:
            self._enabled = None
            self._session.send("Debugger.disable")

    def probe(self) -> Future[Any]:
        """Return a future that settles once the renderer's thread is free."""
        free: Future[Any] = Future()
        answer = self._session.send("Runtime.evaluate", _NOTHING)

        def pass_on() -> None:
            # A paused page answers too, but its script may go on afterwards.
            if self._unwound is None or self._unwound.done:
                free.follow(answer)
            else:
                self._unwound.when_done(pass_on)

        answer.when_done(pass_on)
        return free

    def stop_script(self, *, callers_only: bool) -> Future[bool]:
        """Stop the running script if it is this tab's. The future tells whether one was stopped.

        While the debugger is off, the renderer is this session's alone, and has not been free since the caller's
        script began. Nothing else can then be running.
        """
        if self._always or self._needs_proof or (callers_only and self._can_pause):
            window = Budget(_PAUSE_MS)
            return self._stop_if(self._is_callers if callers_only else lambda _running: not window.reason)
        stopped: Future[bool] = Future()
        self.terminate()
        stopped.set(True)
        return stopped

    def stopper_of_earlier_scripts(self) -> Callable[[], object]:
        """Return a function that stops a caller's script, unless another has begun since this call."""
        last = self._callers_scripts[-1] if self._callers_scripts else None

        def is_earlier(running: set[str]) -> bool:
            return self._is_callers(running) and self._callers_scripts[-1] == last

        return lambda: self._can_pause and self._stop_if(is_earlier)

    @property
    def _can_pause(self) -> bool:
        return self._enabled is not None and self._enabled.done and not self._enabled.error

    def _is_callers(self, running: set[str]) -> bool:
        return not running.isdisjoint(self._callers_scripts)

    def _stop_if(self, test: Callable[[set[str]], bool]) -> Future[bool]:
        stopped: Future[bool] = Future()
        self._asked = stopped, test
        self.pause()
        # If nothing of this tab is running, the pause waits for its next script. This is that script.
        self.probe().when_done(lambda: stopped.set(False))
        return stopped

    def pause(self) -> Future[Any]:
        """Pause the running script if it is this tab's. It goes on at once, unless `stop_script` has asked for it."""
        return self._session.send("Debugger.pause")

    def terminate(self) -> None:
        """Stop whatever the renderer is running."""
        self._session.send("Runtime.terminateExecution")

    def _parsed(self, params: Params) -> None:
        if params["url"] == SOURCE_URL:
            self._callers_scripts.append(params["scriptId"])

    def _paused(self, params: Params) -> None:
        (stopped, test), self._asked = self._asked or (Future(), lambda _running: False), None
        stop = test({frame["location"]["scriptId"] for frame in params["callFrames"]})
        unwound = self._unwound = Future()
        self._count_pause()
        stopped.set(stop)

        def resume() -> None:
            # `terminateOnResume` only where there is no other way: it is the less reliable of the two.
            self._session.send("Debugger.resume", {"terminateOnResume": stop and self._always}).when_done(resumed)

        def resumed() -> None:
            self._count_pause()
            if stop and not self._always:
                self.terminate()
            unwound.follow(self._session.send("Runtime.evaluate", _NOTHING))

        if stop:
            # What the verdict's callbacks have sent runs first, while the script cannot hold it up.
            self._session.send("Runtime.evaluate", _NOTHING).when_done(resume)
        else:
            resume()

    def _count_pause(self) -> None:
        for member in self._renderers.members(self.renderer):
            member.pauses += 1
