"""The actions that control a page's time and network, and the one that lends a session to other code."""

from typing import ClassVar, Literal, NotRequired, TypedDict

import attrs

from ..wire import Between, doc, not_blank
from .base import Action, Observable, Returns, needs
from .marks import RUNS_SCRIPT, SECRET, Content, Power
from .network import is_header
from .results import Effects

# The longest step of a clock.
YEAR_MS = 366 * 24 * 3600 * 1000


class ClockRead(Effects):
    """The result of `clock`: the pages' date, in UTC."""

    time: str
    paused: bool


@attrs.frozen
class Clock(Observable, Returns[ClockRead]):
    """Move the time of the session's pages forward, or read it. It needs the session option `clock`."""

    action = "clock"
    positional = ("advance_ms",)
    advance_ms: int = attrs.field(default=0, validator=Between(0, YEAR_MS), metadata=doc("How far."))


class RouteInfo(TypedDict):
    """One route, and how many requests it has answered."""

    url: str
    abort: NotRequired[bool]
    status: NotRequired[int]
    hits: int


class Routes(TypedDict):
    """The result of `route`. In a replay it also has the latest requests that the HAR lacked."""

    routes: list[RouteInfo]
    notInHar: NotRequired[list[str]]


@attrs.frozen
class Route(Action, Returns[Routes]):
    """Answer or abort the session's requests in place of their server. The newest route that matches wins."""

    action = "route"
    positional = ("cmd", "url")
    # An answer can set any origin's cookies.
    powers = (Power.LOGINS,)
    cmd: Literal["add", "list", "clear"] = attrs.field(default="list", metadata=doc("What to do."))
    url: str | None = attrs.field(
        default=None, validator=not_blank, metadata=doc("A part of a URL, or a whole one with `*`.")
    )
    abort: bool = attrs.field(default=False, metadata=doc("Fail the request."))
    status: int | None = attrs.field(
        default=None, validator=Between(200, 599), metadata=doc("The answer's status; by default 200.")
    )
    headers: dict[str, str] | None = attrs.field(
        default=None, repr=False, metadata=doc("The answer's headers.") | RUNS_SCRIPT | SECRET
    )
    body: str | None = attrs.field(default=None, repr=False, metadata=doc("The answer's text.") | RUNS_SCRIPT | SECRET)

    def __attrs_post_init__(self) -> None:
        answers = any(each is not None for each in (self.status, self.headers, self.body))
        if self.cmd == "add":
            needs("add", url=self.url)
            if self.abort == answers:
                raise ValueError("give either `abort`, or some of `status`, `headers` and `body`")
        elif self.abort or answers:
            raise ValueError("`abort`, `status`, `headers` and `body` are only for the cmd add")
        if not all(is_header(name, value) for name, value in (self.headers or {}).items()):
            raise ValueError("`headers` must have valid names, and values of one line in plain ASCII")


class EndpointInfo(TypedDict):
    """The result of `endpoint`. Whoever has the URL controls the session's pages."""

    url: str


@attrs.frozen
class Endpoint(Action, Returns[EndpointInfo]):
    """Give a CDP address that shows only this isolated session's tabs, for Playwright or Puppeteer code."""

    action = "endpoint"
    powers = (Power.SCRIPT, Power.LOGINS)
    contents: ClassVar = {"url": Content.SECRET}
