"""Answers the logins that servers and proxies ask for, and says why a page did not load."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from urllib.parse import urlsplit

from .....protocol.catalogue.network import origin_of
from .....protocol.faults import DownloadFailed, NavigationFailed
from ...interface import TabDriver
from ..cdp import Params
from .jars import Jar

_REMEMBERED = 1000
_PROXY_REFUSED = "The proxy refused the login. Check the user and password in `proxy`, or in the proxy variables."
_PROXY_ASKS = "The proxy needs a login. Give it in the session option `proxy`, as http://user:password@host:port."
_UNTRUSTED = (
    "To trust a private CA or a self-signed certificate, name its PEM file in the session option "
    "`trustedCertificates`. `ignoreCertificateErrors` accepts any."
)
# By a part of Chrome's name for the error.
_HINTS = {
    "ERR_CERT_": _UNTRUSTED,
    "ERR_PROXY_CONNECTION_FAILED": "The proxy cannot be reached. Check `proxy`, or the proxy variables.",
    "ERR_TUNNEL_CONNECTION_FAILED": "The proxy gave no tunnel. Check the address, and the login in `proxy`.",
}


class Logins:
    """The answers for one tab, or for the browser's workers. A login is offered once to a request, so none loops."""

    def __init__(self) -> None:
        # The realm in which each request was given a login, by the request's id and whether a proxy asked.
        self._offered: dict[tuple[str, bool], str] = {}
        # Why the main frame's latest document was not let in.
        self._refusal = ""

    def answer(self, jar: Jar, asked: Params, *, top: bool) -> Params:
        """Return the parameters of `Fetch.continueWithAuth`. To cancel gives the page the server's 401."""
        request, challenge = asked["requestId"], asked["authChallenge"]
        origin, by_proxy = origin_of(challenge["origin"]), challenge.get("source") == "Proxy"
        if by_proxy:
            logins = [(each.server, each.username, each.password) for each in jar.proxies if each.username]
        else:
            logins = [(each.origin, each.username, each.password) for each in jar.options.http_credentials or ()]
        login = next((each for each in logins if origin_of(each[0]) == origin), None)
        again, refusal = (request, by_proxy) in self._offered, ""
        # Some proxies refuse a login as a server would, and are known only by their realm.
        if (by_proxy and again) or (not by_proxy and self._offered.get((request, True)) == challenge["realm"]):
            refusal = _PROXY_REFUSED
        elif again:
            refusal = f"{origin} refused the user and password in `httpCredentials`."
        elif login:
            self._offered[request, by_proxy] = challenge["realm"]
            if len(self._offered) > _REMEMBERED:
                del self._offered[next(iter(self._offered))]
            given = {"response": "ProvideCredentials", "username": login[1], "password": login[2]}
            return {"requestId": request, "authChallengeResponse": given}
        elif by_proxy:
            refusal = _PROXY_ASKS
        if top:
            self._refusal = refusal
        return {"requestId": request, "authChallengeResponse": {"response": "CancelAuth"}}

    @contextlib.contextmanager
    def explaining(self, jar: Jar, tab: TabDriver, url: str) -> Iterator[None]:
        """Around the load of a document: make a refused login a fault, and have a fault name the option."""
        self._refusal = ""
        try:
            yield
        except (NavigationFailed, DownloadFailed) as fault:
            hint = self._refusal or next((text for name, text in _HINTS.items() if name in fault.message), "")
            if hint and not self._refusal and jar.gateway:
                # After a redirect, the error page stands at the URL that failed.
                failed = url if isinstance(fault, DownloadFailed) else tab.main.url
                hint = jar.gateway.problems.get(urlsplit(failed).hostname or "", hint)
            raise type(fault)(f"{fault.message} {hint}".strip(), **fault.details) from None
        if self._refusal:
            message = f"The page could not be loaded. {self._refusal}"
            raise NavigationFailed(message, tabId=tab.id, url=url, status=tab.main.status)
