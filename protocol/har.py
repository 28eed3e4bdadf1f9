"""HAR 1.2: reading a file's entries as answers to requests, and writing one entry. It does no I/O."""

from __future__ import annotations

import base64
import contextlib
import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from urllib.parse import parse_qsl, urljoin, urlsplit

import attrs

from .catalogue.network import HEADER_NAME
from .masking import MASK

Headers = Sequence[tuple[str, str]]

# A HAR has a body as the page got it, so these no longer describe it.
_OF_TRANSFER = {"content-encoding", "content-length", "transfer-encoding"}
_CHARSET = re.compile(r'charset="?([\w-]+)', re.IGNORECASE)
_BOUNDARY = re.compile(rb"--([\w'()+,./:=?-]{1,70})\r\n")
_KINDS = {dict: "an object", list: "a list", str: "a string", int: "a whole number"}
_MASK = MASK.encode()


@attrs.frozen
class Answer:
    """What a request is answered with. A status below 200 fails it. The body is in base64, as browsers take it."""

    status: int
    headers: Headers = ()
    body: str = attrs.field(default="", repr=False)


@attrs.frozen
class Exchange:
    """One request and its answer. `sent` or `body` is None where that was not kept."""

    method: str
    url: str
    sent: bytes | None = attrs.field(repr=False)
    status: int
    headers: Headers = attrs.field(repr=False)
    body: bytes | None = attrs.field(repr=False)
    request_headers: Headers = attrs.field(default=(), repr=False)
    began: str = "1970-01-01T00:00:00.000Z"


def header(headers: Iterable[tuple[str, str]], name: str) -> str:
    return next((value for each, value in headers if each.lower() == name), "")


def _part(owner: Any, key: str, kind: type, default: Any = None) -> Any:
    """Return an object's member. Without a default, it must be there."""
    if not isinstance(owner, dict):
        raise ValueError(f"an object with `{key}` was expected")
    value = default if owner.get(key) is None else owner[key]
    if type(value) is not kind:
        raise ValueError(f"`{key}` must be {_KINDS[kind]}")
    return value


def _bytes_of(content: dict[str, Any], attached: Callable[[str], bytes], mime: str = "") -> bytes | None:
    if name := _part(content, "_file", str, ""):
        return attached(name)
    if content.get("text") is None:
        return None
    text: str = _part(content, "text", str)
    if "base64" in (content.get("encoding"), content.get("_encoding")):
        try:
            return base64.b64decode("".join(text.split()), validate=True)
        except ValueError:
            raise ValueError("`text` is not base64") from None
    # A HAR's text has been decoded, and the browser will decode it again by the header.
    if charset := _CHARSET.search(mime):
        with contextlib.suppress(LookupError, ValueError):
            return text.encode(charset[1])
    return text.encode(errors="replace")


def _headers_of(message: dict[str, Any]) -> list[tuple[str, str]]:
    pairs = ((_part(each, "name", str), _part(each, "value", str, "")) for each in _part(message, "headers", list, []))
    # HTTP/2 has names such as ":status". Some tools join a repeated header's values by line breaks.
    return [
        (name, line.replace("\0", ""))
        for name, value in pairs
        if HEADER_NAME.fullmatch(name)
        for line in re.split(r"[\r\n]+", value)
    ]


def _exchange(entry: Any, attached: Callable[[str], bytes]) -> Exchange:
    request, response = _part(entry, "request", dict), _part(entry, "response", dict)
    status, content = _part(response, "status", int), _part(response, "content", dict, {})
    if status > 999:
        raise ValueError("`status` must have three digits")
    headers = _headers_of(response)
    if not header(headers, "content-type") and re.fullmatch(r"(?!x-unknown)[ -~]+", str(content.get("mimeType") or "")):
        headers.append(("Content-Type", str(content["mimeType"])))
    body = _bytes_of(content, attached, header(headers, "content-type"))
    lacks_body = (isinstance(size := content.get("size"), int) and size > 0) or content.get("_omitted")
    if body is None and not (lacks_body and 200 <= status < 300):
        body = b""
    method, url = _part(request, "method", str).upper(), _part(request, "url", str).partition("#")[0]
    sent = _bytes_of(_part(request, "postData", dict, {}), attached) or None
    began = _part(entry, "startedDateTime", str, "")
    return Exchange(method, url, sent, status, headers, body, _headers_of(request), began)


def read_har(raw: bytes, attached: Callable[[str], bytes]) -> list[Exchange]:
    """Read a HAR, or raise a ValueError that says what is wrong. `attached` gives a file that an entry names."""
    try:
        # The hook is Python code, so other threads get their turns during a long parse.
        whole = json.loads(raw, object_hook=lambda each: each)
    except (ValueError, RecursionError):
        raise ValueError("it is not JSON in UTF-8, or is cut short") from None
    exchanges = []
    for index, entry in enumerate(_part(_part(whole, "log", dict), "entries", list)):
        try:
            exchanges.append(_exchange(entry, attached))
        except ValueError as error:
            raise ValueError(f"in entry {index + 1}, {error}") from None
    return exchanges


def _as_text(data: bytes, mime: str, encoding_key: str) -> dict[str, str]:
    charset = _CHARSET.search(mime)
    if b"\0" not in data and (not charset or charset[1].lower() == "utf-8"):
        with contextlib.suppress(UnicodeDecodeError):
            return {"text": data.decode()}
    return {"text": base64.b64encode(data).decode(), encoding_key: "base64"}


def _named(pairs: Iterable[tuple[str, str]]) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in pairs]


def entry_of(exchange: Exchange) -> dict[str, Any]:
    """Write an exchange as an entry. Its cookies are in its headers alone."""
    shared = {"httpVersion": "HTTP/1.1", "cookies": [], "headersSize": -1, "bodySize": -1}
    request: dict[str, Any] = shared | {
        "method": exchange.method,
        "url": exchange.url,
        "headers": _named(exchange.request_headers),
        "queryString": _named(parse_qsl(urlsplit(exchange.url).query, keep_blank_values=True)),
    }
    if exchange.sent:
        mime = header(exchange.request_headers, "content-type")
        # HAR has no field for a binary request's encoding.
        request["postData"] = {"mimeType": mime, **_as_text(exchange.sent, "", "_encoding")}
    mime, location = header(exchange.headers, "content-type"), header(exchange.headers, "location")
    text = {"_omitted": True} if exchange.body is None else _as_text(exchange.body, mime, "encoding")
    with contextlib.suppress(ValueError):
        location = location and urljoin(exchange.url, location)
    response = shared | {
        "status": exchange.status,
        "statusText": "",
        "headers": _named(exchange.headers),
        "content": {"size": len(exchange.body or b""), "mimeType": mime, **text},
        "redirectURL": location,
    }
    return {
        "startedDateTime": exchange.began,
        "time": 0,
        "request": request,
        "response": response,
        "cache": {},
        "timings": {"send": 0, "wait": 0, "receive": 0},
    }


def _without_boundary(body: bytes) -> bytes:
    """Take out a multipart form's boundary, which is random."""
    return body.replace(found[1], b"") if (found := _BOUNDARY.match(body)) else body


def _fits(recorded: bytes, given: bytes) -> bool:
    """Compare, where a mask in what was recorded stands for anything."""
    first, *rest = recorded.split(_MASK)
    if not rest or not given.startswith(first):
        return recorded == given
    at = len(first)
    for piece in rest[:-1]:
        if (at := given.find(piece, at)) < 0:
            return False
        at += len(piece)
    return len(given) - at >= len(rest[-1]) and given.endswith(rest[-1])


class Replay:
    """The answers of a HAR. A request that is repeated gets its answers in their order, and then the last again."""

    def __init__(self, exchanges: Iterable[Exchange]) -> None:
        # By method and URL, and then by the request's body. The next answer is the last in its list.
        self._answers: dict[tuple[str, str], dict[bytes | None, list[Answer]]] = {}
        for each in exchanges:
            # A 304 tells of the recording browser's cache. DevTools gives it the cached body.
            if each.body is None or (each.status == 304 and not each.body):
                continue
            headers = [pair for pair in each.headers if pair[0].lower() not in _OF_TRANSFER]
            answer = Answer(200 if each.status == 304 else each.status, headers, base64.b64encode(each.body).decode())
            by_body = self._answers.setdefault((each.method, each.url), {})
            by_body.setdefault(each.sent and _without_boundary(each.sent), []).append(answer)
        for by_body in self._answers.values():
            for answers in by_body.values():
                answers.reverse()
        self._masked = [key for key in self._answers if MASK in key[1]]

    def take(self, method: str, url: str, sent: bytes | None) -> Answer | None:
        """Return the next answer to a request. An entry without a request body answers whatever is sent."""
        like = (key for key in self._masked if key[0] == method and _fits(key[1].encode(), url.encode()))
        by_body = self._answers.get((method, url)) or self._answers.get(next(like, ("", "")), {})
        sent = _without_boundary(sent) if sent else None
        fitting = (answers for body, answers in by_body.items() if body and sent and _fits(body, sent))
        answers = by_body.get(sent) or next(fitting, None) or by_body.get(None)
        if not answers:
            return None
        return answers.pop() if len(answers) > 1 else answers[0]
