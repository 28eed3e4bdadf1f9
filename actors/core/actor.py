"""pykka actors on gevent, and the handle through which a parent supervises one.

pykka stops every actor in the process, the host's too, when a BaseException leaves a handler, and killing a
greenlet raises one. So nothing leaves `on_receive` here. pykka also runs no hook for an actor that is killed
while idle, so supervision hangs on the greenlet's exit.
"""

from __future__ import annotations

import logging
import threading
from collections import deque
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import attrs
import gevent
import gevent.queue
import pykka

from ...protocol.budget import Budget
from ...protocol.faults import Fault, Internal
from .future import Future

T = TypeVar("T")

log = logging.getLogger("tabwarden.actors")

# Tidying up must outlive the request that it follows, and still end.
CLEANUP_MS = 5000


class Message:
    """Something that one actor tells another. Each kind is a frozen class."""

    __slots__ = ()

    def refuse(self, fault: Fault) -> None:
        """Tell whoever waits on this message that its actor is gone, and will never handle it."""


@attrs.frozen
class Question(Message, Generic[T]):
    """A message that is answered later, usually by a worker, while the actor goes on to the next."""

    reply: Future[T] = attrs.field(factory=Future, init=False)

    def refuse(self, fault: Fault) -> None:
        self.reply.fail(fault)


def as_fault(error: BaseException) -> Fault:
    """Return the fault for the caller. Any error that is not a fault is a bug, and is logged."""
    if isinstance(error, Fault):
        return error
    log.error("a command failed on a bug", exc_info=error)
    return Internal(f"A bug in tabwarden ({type(error).__name__}) failed this command. The log has the details.")


class Child:
    """A parent's handle on an actor. `on_exit` runs in the hub, once, however the actor ends."""

    ref: pykka.ActorRef[Any]
    greenlet: gevent.Greenlet[[], None]

    def __init__(self, on_exit: Callable[[Child], object]) -> None:
        self.on_exit = on_exit
        self.failure: BaseException | None = None
        self.exited: Future[None] = Future()

    def tell(self, message: Message) -> None:
        try:
            self.ref.tell(message)
        except pykka.ActorDeadError:
            message.refuse(self.fault())

    def ask(self, question: Question[T], budget: Budget) -> T:
        self.tell(question)
        return question.reply.wait(budget)

    def stop(self) -> None:
        """Stop after the messages that it already has."""
        self.ref.stop(block=False)

    def kill(self) -> None:
        self.ref.actor_stopped.set()
        self.greenlet.kill(block=False)

    def fault(self) -> Fault:
        name = self.ref.actor_class.__name__
        return Internal(f"The {name} stopped before it had finished this command. The runtime recovers by itself.")

    @property
    def mailbox_depth(self) -> int:
        return len(self.ref.actor_inbox)  # type: ignore[arg-type]


class _Inbox:
    """An actor's mailbox. It drops mail from other threads: a host's `stop_all` is meant for the host's own actors."""

    def __init__(self) -> None:
        self._queue: gevent.queue.SimpleQueue[Any] = gevent.queue.SimpleQueue()
        self._thread = threading.get_ident()

    def put(self, envelope: Any, /) -> None:
        if threading.get_ident() == self._thread:
            self._queue.put(envelope)
        elif envelope.reply_to is not None:
            envelope.reply_to.set(None)

    def get(self) -> Any:
        return self._queue.get()

    def empty(self) -> bool:
        return self._queue.empty()

    def __len__(self) -> int:
        return len(self._queue)


class Actor(pykka.Actor):
    """An actor on the gevent hub. Subclasses write `receive`. If that raises, the actor ends and its parent decides."""

    def __init__(self, me: Child) -> None:
        super().__init__()
        self.me = me
        me.ref = self.actor_ref

    @classmethod
    def spawn(cls, on_exit: Callable[[Child], object], *args: Any) -> Child:
        child = Child(on_exit)
        cls.start(child, *args)
        return child

    def receive(self, message: Message) -> None:
        raise TypeError(f"{type(self).__name__} has no handler for {type(message).__name__}")

    def clean_up(self) -> None:
        """Runs in the hub when the actor has ended, for whatever reason. It must not block."""

    @staticmethod
    def _create_actor_inbox() -> _Inbox:
        return _Inbox()

    @staticmethod
    def _create_future() -> Future[Any]:
        return Future()

    def _start_actor_loop(self) -> None:
        self.me.greenlet = gevent.spawn(self._actor_loop)
        self.me.greenlet.rawlink(self._exited)

    def on_receive(self, message: Any) -> None:
        try:
            self.receive(message)
        except BaseException as error:
            self.me.failure = error
            self._refuse(message)
            self._stop()

    def on_stop(self) -> None:
        while not self.actor_inbox.empty():
            envelope = self.actor_inbox.get()
            self._refuse(envelope.message)
            if envelope.reply_to is not None:
                envelope.reply_to.set(None)

    def _refuse(self, message: object) -> None:
        if isinstance(message, Message):
            message.refuse(self.me.fault())

    def _exited(self, greenlet: gevent.Greenlet[[], None]) -> None:
        me = self.me
        me.failure = me.failure or greenlet.exception or greenlet.value
        if isinstance(me.failure, Exception):
            log.error("%s failed", type(self).__name__, exc_info=me.failure)
        pykka.ActorRegistry.unregister(self.actor_ref)
        self.actor_stopped.set()
        try:
            self.on_stop()
            self.clean_up()
        finally:
            me.on_exit(me)
            me.exited.set()


@attrs.define
class Restarts:
    """A restart policy: at most `limit` in `window_ms`. Past that, the parent escalates."""

    limit: int = 5
    window_ms: float = 30_000
    _recent: deque[Budget] = attrs.field(factory=deque, init=False)

    def allow(self) -> bool:
        while self._recent and self._recent[0].reason:
            self._recent.popleft()
        if len(self._recent) >= self.limit:
            return False
        self._recent.append(Budget(self.window_ms))
        return True
