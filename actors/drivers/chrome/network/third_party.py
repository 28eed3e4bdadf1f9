"""Basic logins for frames and images of another site than their tab's, for which Chrome asks nobody.

In a browser context, Chrome takes a third party's 401 as final. So such a 401 is turned into a redirect to the same
URL, and from then on we add the login to that origin's requests ourselves. A server that has not asked for Basic never
gets it.
"""

from __future__ import annotations

import base64
import re
from collections import deque

from .....protocol.catalogue.network import origin_of
from ..cdp import Params
from .jars import Jar

_REMEMBERED = 1000
_BASIC = re.compile(r"(^|,)\s*basic\b", re.IGNORECASE)


def _login(jar: Jar, paused: Params) -> str | None:
    """Return the `Authorization` header that we may add to a request."""
    origin = origin_of(paused["request"]["url"])
    headers = {name.lower(): value for name, value in paused["request"]["headers"].items()}
    # With our header, CORS would let another origin read an answer that it takes for a public one.
    foreign = paused["resourceType"] != "Document" and headers.get("origin", origin) != origin
    if foreign or "authorization" in headers or "authorization" in map(str.lower, jar.headers_for(origin or "")):
        return None
    for each in jar.options.http_credentials or ():
        if origin_of(each.origin) == origin:
            return "Basic " + base64.b64encode(f"{each.username}:{each.password}".encode()).decode()
    return None


class ThirdPartyLogins:
    """The logins that one browser's interceptor adds itself."""

    def __init__(self) -> None:
        # The requests that have had their one try, by us or by Chrome.
        self.tried: deque[str] = deque(maxlen=_REMEMBERED)

    def headers(self, jar: Jar, paused: Params) -> dict[str, str]:
        """Return what to add to a request that is about to be sent."""
        if origin_of(paused["request"]["url"]) in jar.asked_for_basic and (login := _login(jar, paused)):
            self.tried.append(paused["requestId"])
            return {"Authorization": login}
        return {}

    def retry(self, jar: Jar, paused: Params) -> Params | None:
        """Return the parameters of `Fetch.fulfillRequest` for an answer whose request should go again with a login."""
        if paused.get("responseStatusCode") != 401 or paused["requestId"] in self.tried or not _login(jar, paused):
            return None
        asked = [each["value"] for each in paused["responseHeaders"] if each["name"].lower() == "www-authenticate"]
        if not any(map(_BASIC.search, asked)):
            return None
        url = paused["request"]["url"]
        jar.asked_for_basic.add(origin_of(url))
        return {
            "requestId": paused["requestId"],
            "responseCode": 307,
            "responseHeaders": [{"name": "Location", "value": url}],
            "body": "",
        }
