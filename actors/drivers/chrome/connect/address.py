"""An endpoint's URL with what lets us in: a token in its query, a login, or headers. None of those may be shown."""

from __future__ import annotations

import base64
import string
import urllib.request
from collections.abc import Mapping
from urllib.parse import parse_qsl, quote, unquote, unquote_to_bytes, urlsplit

import attrs
import orjson

from .....protocol.urls import LOOPBACK

_ASK_S = 10
_ANSWER_BYTES = 1 << 20
# What a browser in a container may call itself.
_OWN_NAMES = (*LOOPBACK, "0.0.0.0")
# A shorter value, as in `?v=1`, is no secret, and hiding it would garble a message.
_SECRET_CHARS = 4


@attrs.frozen(repr=False)
class Address:
    """A URL without a login, and the headers to send to it."""

    url: str
    headers: Mapping[str, str] = attrs.Factory(dict)
    _login: tuple[str, ...] = ()

    @classmethod
    def of(cls, url: str, headers: Mapping[str, str]) -> Address:
        """Move `user:password@` into a header, unless `headers` has an Authorization of its own."""
        parts = urlsplit(quote(url, safe=string.punctuation))
        login, _, host = parts.netloc.rpartition("@")
        user, _, password = login.partition(":")
        if login and "authorization" not in map(str.lower, headers):
            basic = base64.b64encode(unquote_to_bytes(f"{user}:{password}")).decode()
            headers = {**headers, "Authorization": f"Basic {basic}"}
        netloc = unquote(host).encode("idna").decode()
        return cls(parts._replace(netloc=netloc).geturl(), headers, (user, password))

    def hide(self, text: str) -> str:
        """Take the secrets out of an error's text. A server may repeat them in its refusal."""
        parts = urlsplit(self.url)
        values = [pair.rpartition("=")[2] for pair in parts.query.split("&")]
        values += [parts.query, parts.path, *self._login, *(each.rpartition(" ")[2] for each in self.headers.values())]
        for secret in sorted({*values, *map(unquote, values)}, key=len, reverse=True):
            text = text.replace(secret, "***") if len(secret) >= _SECRET_CHARS else text
        return text

    def socket(self) -> Address:
        """Return the address of the WebSocket. An HTTP endpoint is asked for it, which blocks."""
        ours = urlsplit(self.url)
        if ours.scheme.startswith("ws"):
            return self
        path = ours.path.rstrip("/").removesuffix("/json/version") + "/json/version"
        request = urllib.request.Request(ours._replace(path=path).geturl())
        for name, value in self.headers.items():
            request.add_unredirected_header(name, value)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=_ASK_S) as response:
            answer = orjson.loads(response.read(_ANSWER_BYTES))
        if not (isinstance(answer, dict) and isinstance(url := answer.get("webSocketDebuggerUrl"), str)):
            raise ValueError("its /json/version names no WebSocket")
        theirs = urlsplit(url)
        if theirs.hostname not in (ours.hostname, *_OWN_NAMES):
            # Another host gets nothing of ours.
            return Address.of(url, {})
        # A browser behind a proxy knows neither the proxy's name nor its TLS.
        if theirs.hostname != ours.hostname or (ours.scheme, theirs.scheme) == ("https", "ws"):
            theirs = theirs._replace(scheme=ours.scheme.replace("http", "ws"), netloc=ours.netloc)
        given = dict(parse_qsl(theirs.query, keep_blank_values=True))
        kept = [pair for pair in ours.query.split("&") if unquote(pair.partition("=")[0]) not in given]
        return Address.of(theirs._replace(query="&".join(filter(None, [theirs.query, *kept]))).geturl(), self.headers)
