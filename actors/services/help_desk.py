"""Which sessions have asked for a person, and which a person holds.

The desk is shared, because a person acts while the SessionActor is blocked in `ask_human`. None of its methods waits.
A hold always has an alarm, so a person who walks away or closes the window cannot pause a session for good.
"""

from __future__ import annotations

import secrets
import time
from collections.abc import Callable
from typing import Any

import attrs
import gevent

from ...protocol.catalogue import Action
from ...protocol.catalogue.sessions import WHILE_PAUSED, HelpState
from ...protocol.faults import Paused, Unsupported
from ...protocol.masking import MASK
from ...protocol.urls import LIVE_VIEW, live_view_port
from ..core.future import Future
from .events import Events
from .timelines import Timelines

# A hold ends this long after the person's last input, or after their window has gone. The second allows for a reload.
IDLE_S = 300.0
GONE_S = 15.0
# A request ends this long after the last `ask_human`.
_REQUEST_S = 3600.0
# What a person has typed can still reach an event this long after they let go.
_ECHO_S = 5.0


class _Alarm:
    def __init__(self) -> None:
        self._timer: Any = None
        self.due = 0.0

    def set(self, seconds: float, ring: Callable[..., object], *args: object) -> None:
        self.stop()
        self.due = time.monotonic() + seconds
        self._timer = gevent.get_hub().loop.timer(seconds)
        self._timer.start(ring, *args, update=True)

    def stop(self) -> None:
        if self._timer is not None:
            self._timer.close()
            self._timer = None


@attrs.define(eq=False)
class HelpRequest:
    """A session's request for a person. Its keys are good until it is answered, lapses, or its session ends."""

    session: str
    message: str
    # The key in the link that the model sees. The view's page trades it for the other, which opens the socket.
    link_key: str = attrs.field(factory=lambda: secrets.token_urlsafe(24), repr=False)
    socket_key: str = attrs.field(factory=lambda: secrets.token_urlsafe(24), repr=False)
    began: float = attrs.field(factory=time.monotonic)
    # Settles with whether a person has handed the session back.
    ended: Future[bool] = attrs.field(factory=Future)
    alarm: _Alarm = attrs.field(factory=_Alarm)


@attrs.define(eq=False)
class Hold:
    """A person's hold on a session. `holder` stands for their window, and `on_lapse` tidies up after them."""

    holder: str
    on_lapse: Callable[[], object]
    alarm: _Alarm = attrs.field(factory=_Alarm)


@attrs.define(eq=False)
class Hands:
    """What a person has left behind in a session's tabs. It is kept where the tabs are, which may be on a node."""

    # The mouse buttons that are down, by tab and button, with where they came down.
    pressed: dict[tuple[str, str], tuple[float, float]] = attrs.field(factory=dict)
    # The tabs that have been typed into since their passwords were last noted.
    typed_in: set[str] = attrs.field(factory=set)
    _discreet_until: float = 0.0

    def use(self) -> None:
        self._discreet_until = time.monotonic() + IDLE_S

    def let_go(self) -> None:
        self._discreet_until = min(self._discreet_until, time.monotonic() + _ECHO_S)

    def discreet(self, facts: dict[str, Any]) -> dict[str, Any]:
        """Return an event without the parts that may repeat what is typed: a URL's query and a dialog's text."""
        if time.monotonic() > self._discreet_until:
            return facts
        if "url" in facts:
            facts = facts | {"url": facts["url"].partition("#")[0].partition("?")[0]}
        if "dialog" in facts:
            hidden = dict.fromkeys(facts["dialog"].keys() & {"message", "defaultPrompt"}, MASK)
            facts = facts | {"dialog": facts["dialog"] | hidden}
        return facts


def _no_server() -> str:
    raise Unsupported("This runtime has no live view.")


class HelpDesk:
    """The requests for help and the holds of one runtime, by the session's name."""

    def __init__(self, events: Events, timelines: Timelines) -> None:
        self._events = events
        self._timelines = timelines
        # Returns the address of the live view's server. An embedded runtime starts one when this is first called.
        self.server_url: Callable[[], str] = _no_server
        self.port: int | None = None
        self.requests: dict[str, HelpRequest] = {}
        self.holds: dict[str, Hold] = {}
        self.hands: dict[str, Hands] = {}
        # Requests that were answered between two calls of `ask_human`.
        self._answered: dict[str, HelpRequest] = {}

    def _tell(self, session: str, state: str, note: str, **facts: str) -> None:
        self._timelines.note(session, note)
        self._events.publish({"event": "help", "session": session, "state": state, **facts})

    def state(self, session: str) -> HelpState:
        state: HelpState = {"paused": True} if session in self.holds else {}
        if request := self.requests.get(session):
            state["help"] = request.message
        return state

    def discreet(self, session: str, facts: dict[str, Any]) -> dict[str, Any]:
        return self.hands[session].discreet(facts) if session in self.hands else facts

    # For the agent

    def link(self, request: HelpRequest) -> str:
        return f"{self.server_url()}{LIVE_VIEW}#key={request.link_key}"

    def is_own_view(self, url: str) -> bool:
        """No session may load its own runtime's view, where an agent could pose as the person who helps it."""
        return self.port is not None and live_view_port(url) == self.port

    def ask(self, session: str, message: str) -> HelpRequest:
        """Return the session's open request, a new one, or one with this message that has just been answered."""
        answered = self._answered.pop(session, None)
        if answered and answered.message == message and session not in self.holds:
            return answered
        request = self.requests.get(session) or HelpRequest(session, "")
        link, before, request.message = self.link(request), request.message, message
        self.requests[session] = request
        request.alarm.set(_REQUEST_S, self._request_lapsed, request)
        if message != before:
            self._tell(session, "asked", f"The agent asked for help: {message}", message=message, url=link)
        return request

    def collected(self, session: str) -> None:
        """Note that the agent has had its answer, so that it does not get the same one for its next request."""
        self._answered.pop(session, None)

    def admit(self, session: str, action: Action) -> None:
        """Raise Paused for an action that must wait until the person has handed the session back."""
        if session in self.holds and not isinstance(action, WHILE_PAUSED):
            raise Paused("A person has taken over this session. Call `ask_human` to wait until they hand it back.")
        if not action.read_only:
            self.collected(session)

    def _request_lapsed(self, request: HelpRequest) -> None:
        if request.session in self.holds:
            request.alarm.set(_REQUEST_S, self._request_lapsed, request)
        else:
            self._end_request(request.session, done=False)
            self._tell(request.session, "expired", "Nobody answered the request for help, and it has ended.")

    def _end_request(self, session: str, *, done: bool) -> None:
        if request := self.requests.pop(session, None):
            request.alarm.stop()
            if done:
                self._answered[session] = request
            request.ended.set(done)

    # For the person

    def held_by(self, holder: str) -> list[str]:
        return [session for session, hold in self.holds.items() if hold.holder == holder]

    def take(self, session: str, holder: str, on_lapse: Callable[[], object]) -> None:
        """Give the session to a person, also if another has it."""
        self._end_hold(session)
        self.holds[session] = Hold(holder, on_lapse)
        self.renew(session)
        self._tell(session, "taken", "A person took over.")

    def renew(self, session: str) -> None:
        self.holds[session].alarm.set(IDLE_S, self._hold_lapsed, session, "did nothing for a while")

    def window_gone(self, holder: str) -> None:
        for session in self.held_by(holder):
            self.holds[session].alarm.set(GONE_S, self._hold_lapsed, session, "left")

    def hand_back(self, session: str) -> None:
        self._end_hold(session)
        self._end_request(session, done=True)
        self._tell(session, "handed_back", "The person handed back.")

    def _hold_lapsed(self, session: str, why: str) -> None:
        """The agent may go on, but its request stays open: nobody has said that the work is done."""
        gevent.spawn(self.holds[session].on_lapse)
        self._end_hold(session)
        self._tell(session, "abandoned", f"The person {why} and did not hand back. The agent is no longer paused.")

    def _end_hold(self, session: str) -> None:
        if hold := self.holds.pop(session, None):
            hold.alarm.stop()

    def session_ended(self, session: str) -> None:
        self._end_hold(session)
        self._end_request(session, done=False)
        self.collected(session)
        self.hands.pop(session, None)
