"""The host of sessions whose browser is behind another daemon, which keeps the books of their tabs."""

from __future__ import annotations

import contextlib

import attrs
import gevent

from ...protocol.budget import Budget, Interrupted
from ...protocol.catalogue.sessions import SessionClosed
from ...protocol.faults import Fault
from ..actions.remote import forward
from ..core.actor import CLEANUP_MS, Child, Message
from ..core.future import Future
from ..drivers.remote_daemon import RemoteDaemon, RemoteDaemonConnector
from .host import SessionHost
from .messages import ListTitles
from .registry import SessionRecord


@attrs.frozen
class _ClosedThere(Message):
    name: str


class RemoteHost(SessionHost[RemoteDaemon]):
    """Forwards each action to the other daemon, and sees to it that a session which ends here ends there."""

    perform = staticmethod(forward)

    def __init__(self, browser: Child, connector: RemoteDaemonConnector) -> None:
        super().__init__()
        self._browser = browser
        self._connector = connector
        # The sessions that have ended here, of which the other daemon has not heard.
        self._unclosed: set[str] = set()

    def receive(self, message: Message) -> bool:
        match message:
            case _ClosedThere(name):
                self._unclosed.discard(name)
            case ListTitles():
                message.reply.set({})
            case _:
                return False
        return True

    def tab_ids(self, session: SessionRecord) -> list[str]:
        return list(self._connector.tabs.get(session.name, ()))

    def resume(self, connected: RemoteDaemon, link: Future[RemoteDaemon]) -> None:
        def close_leftovers(names: tuple[str, ...]) -> None:
            # Before any command, because a new session may have taken one of these names.
            for name in names:
                self._close_there(connected, name)
            if link is self.link:
                link.set(connected)

        gevent.spawn(close_leftovers, tuple(self._unclosed))

    def end_session(self, session: SessionRecord) -> Future[SessionClosed]:
        done: Future[SessionClosed] = Future()
        daemon = self.connected
        self._unclosed.add(session.name)
        self._connector.tabs.pop(session.name, None)
        gevent.spawn(lambda: done.set(self._close_there(daemon, session.name)))
        return done

    def _close_there(self, daemon: RemoteDaemon | None, name: str) -> SessionClosed:
        closed: SessionClosed = {"closedTabs": [], "releasedTabs": []}
        if daemon is not None:
            with contextlib.suppress(Fault, Interrupted):
                daemon.unfollow(name)
                closed = daemon.send({"session": name, "action": "close_session"}, Budget(CLEANUP_MS))
                self._browser.tell(_ClosedThere(name))
        return closed
