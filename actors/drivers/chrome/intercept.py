"""The users of the Fetch domain. They block requests, add headers, answer logins, and stand in for a server."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence

from ....protocol.faults import NavigationFailed
from ...services.conditions import Conditions
from ...services.request_filters import RequestFilter
from ..interface import TabDriver
from .cdp import CdpSession, Params
from .frames import chrome
from .network.jars import Jar, Jars
from .network.logins import Logins
from .network.third_party import ThirdPartyLogins
from .stand_ins import SetCookies, record, stand_in

Handler = Callable[[Params], object]

# What Fetch can tell apart.
_KINDS = {"Document", "Stylesheet", "Image", "Media", "Font", "Script", "XHR", "Fetch", "EventSource", "Ping", "Other"}


class Interceptor:
    """The handler of one tab's paused requests and login prompts."""

    def __init__(
        self,
        tab: TabDriver,
        filters: Sequence[RequestFilter],
        jar: Jar,
        conditions: Conditions,
        *,
        answers_logins: bool,
    ) -> None:
        self._conditions = conditions
        self.cookies = SetCookies()
        self._tab = tab
        self.jar = jar
        self._logins = Logins()
        # The browser's login prompt would block the tab's input unseen. Chrome lets us answer in its place only
        # for requests that we pause, which costs each about half a millisecond.
        self._answers_logins = answers_logins
        # Set for a document that was given large files. Chrome copies the whole body of a paused request to us.
        self.spares_uploads = False
        self.filters = filters
        # Takes the main frame's next document, at the stage "Request" or "Response".
        self._special: tuple[str, Handler] | None = None

    def apply(self, session: CdpSession, *, fresh: bool = False) -> None:
        kinds = {kind for each in self.filters for kind in each.kinds or _KINDS}
        if self._answers_logins:
            kinds |= _KINDS - {"XHR", "Fetch"} if self.spares_uploads else _KINDS
        if self._conditions.sees_requests:
            kinds = _KINDS
        patterns: list[Params] = [{"resourceType": kind} for kind in sorted(kinds)] if kinds != _KINDS else [{}]
        patterns += _patterns(self.jar.origins)
        patterns += [{"requestStage": "Response"}] if self._conditions.recording else []
        if self._special and session is chrome(self._tab.main).session:
            patterns.append({"resourceType": "Document", "requestStage": self._special[0]})
        if patterns:
            session.send("Fetch.enable", {"patterns": patterns, "handleAuthRequests": self._answers_logins})
        elif not fresh:
            session.send("Fetch.disable")

    @contextlib.contextmanager
    def taking_document(self, stage: str, handler: Handler) -> Iterator[None]:
        session = chrome(self._tab.main).session
        self._special = stage, handler
        self.apply(session)
        try:
            yield
        finally:
            self._special = None
            self.apply(session)

    @contextlib.contextmanager
    def explaining(self, url: str) -> Iterator[None]:
        """Add the cause to the fault of a navigation that a login or a replay has stopped."""
        try:
            with self._logins.explaining(self.jar, self._tab, url):
                yield
        except NavigationFailed as fault:
            if misses := self._conditions.take_misses():
                message = f"{fault.message} The HAR has no answer to the requests in `notInHar`."
                raise NavigationFailed(message, **fault.details, notInHar=misses) from None
            raise

    def _is_top(self, params: Params) -> bool:
        return bool(params["resourceType"] == "Document" and params["frameId"] == self._tab.main.id)

    def on_login_asked(self, session: CdpSession, params: Params) -> None:
        session.send("Fetch.continueWithAuth", self._logins.answer(self.jar, params, top=self._is_top(params)))

    def on_paused(self, session: CdpSession, params: Params) -> None:
        if self._conditions.recording and _stage(params) == "Response":
            record(self._conditions.recording, self.cookies, session, params, lambda: self._decide(session, params))
        else:
            self._decide(session, params)

    def _decide(self, session: CdpSession, params: Params) -> None:
        top, stage = self._is_top(params), _stage(params)
        if top and self._special and self._special[0] == stage:
            self._special[1](params)
        elif stage == "Response":
            session.send("Fetch.continueRequest", {"requestId": params["requestId"]})
        elif not (
            _blocked(session, params, self.filters, self._tab.main.url, top=top)
            or stand_in(self._conditions, session, params)
        ):
            _send_on(session, params, self.jar.headers_for(params["request"]["url"]))


class BrowserInterceptor:
    """The handler of the requests that no tab's session is shown.

    Those are the requests of service workers and shared workers, and the first of a tab that a middle click opens.
    Only documents under `filters`, and requests to an origin that some jar has a header or a login for, are paused.
    """

    def __init__(
        self,
        session: CdpSession,
        jars: Jars,
        filters: Sequence[RequestFilter],
        of_frame: Callable[[str], Interceptor | None],
    ) -> None:
        self._session = session
        self._of_frame = of_frame
        self._jars = jars
        self._filters = filters
        self._logins = Logins()
        self._third_party = ThirdPartyLogins()
        self._patterns: list[Params] = []

    def apply(self) -> None:
        patterns = _patterns({origin for jar in self._jars.own.values() for origin in jar.origins})
        guarded = {origin for jar in self._jars.own.values() if jar.options.http_credentials for origin in jar.origins}
        patterns += [pattern | {"requestStage": "Response"} for pattern in _patterns(guarded)]
        patterns += [{"resourceType": "Document"}] if self._filters else []
        if patterns and patterns != self._patterns:
            self._session.send("Fetch.enable", {"patterns": patterns, "handleAuthRequests": True})
        elif self._patterns and not patterns:
            self._session.send("Fetch.disable")
        self._patterns = patterns

    def _with_jar(self, params: Params, use: Callable[[Jar], object]) -> None:
        """Find a request's jar. The `frameId` of a worker's request, or of a new tab's, is the id of its target."""
        if tabs := self._of_frame(params["frameId"]):
            use(tabs.jar)
            return
        found = self._session.send("Target.getTargetInfo", {"targetId": params["frameId"]})
        found.when_done(
            lambda: use(
                self._jars.of_context(None if found.error else found.result()["targetInfo"]["browserContextId"])
            )
        )

    def on_paused(self, params: Params) -> None:
        filters = self._filters if params["resourceType"] == "Document" else ()
        if _stage(params) == "Response":
            self._with_jar(params, lambda jar: self._on_answer(jar, params))
        elif not _blocked(self._session, params, filters, "", top=True):
            self._with_jar(
                params,
                lambda jar: _send_on(
                    self._session,
                    params,
                    jar.headers_for(params["request"]["url"]) | self._third_party.headers(jar, params),
                ),
            )

    def _on_answer(self, jar: Jar, params: Params) -> None:
        if retry := self._third_party.retry(jar, params):
            self._session.send("Fetch.fulfillRequest", retry)
        else:
            self._session.send("Fetch.continueRequest", {"requestId": params["requestId"]})

    def on_login_asked(self, params: Params) -> None:
        def answer(jar: Jar) -> None:
            # A tab in the browser's own jar may be its user's, who can answer.
            left = {"requestId": params["requestId"], "authChallengeResponse": {"response": "Default"}}
            self._session.send(
                "Fetch.continueWithAuth", self._logins.answer(jar, params, top=False) if jar.context else left
            )

        self._third_party.tried.append(params["requestId"])
        # Where a tab's session has paused the request too, Chrome asks only this one.
        if tabs := self._of_frame(params["frameId"]):
            tabs.on_login_asked(self._session, params)
        else:
            self._with_jar(params, answer)


def _stage(paused: Params) -> str:
    return "Response" if "responseStatusCode" in paused or "responseErrorReason" in paused else "Request"


def _patterns(origins: set[str]) -> list[Params]:
    # The second is for a URL with a user in it.
    return [
        {"urlPattern": f"{form}/*"} for origin in sorted(origins) for form in (origin, origin.replace("//", "//*@"))
    ]


def _blocked(
    session: CdpSession, paused: Params, filters: Sequence[RequestFilter], page_url: str, *, top: bool
) -> bool:
    """Fail a request if a filter blocks it, and tell whether one did."""
    blocks = any(each.blocks(paused["request"]["url"], paused["resourceType"], page_url, top=top) for each in filters)
    if blocks:
        session.send("Fetch.failRequest", {"requestId": paused["requestId"], "errorReason": "BlockedByClient"})
    return blocks


def _send_on(session: CdpSession, paused: Params, added: dict[str, str]) -> None:
    """Let a request go, with more headers. Chrome drops them at a redirect, and pauses the request again."""
    params = {"requestId": paused["requestId"]}
    if added:
        headers = {
            name.lower(): (name, value) for name, value in (*paused["request"]["headers"].items(), *added.items())
        }
        params["headers"] = [{"name": name, "value": value} for name, value in headers.values()]
    session.send("Fetch.continueRequest", params)
