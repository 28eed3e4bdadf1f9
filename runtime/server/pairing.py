"""Pairing with the extension, and the guard of its socket.

A short code, typed into the extension, buys a key. After that the key never travels: each side proves that it
has it. The daemon must, too, or any program that took its port could drive the user's browser.
"""

from __future__ import annotations

import hmac
import os
import re
import secrets
import time
from typing import Any

import attrs
import orjson

from ...actors.drivers.transport.websocket_server import AcceptedSocket
from ...protocol.budget import Budget
from ...protocol.faults import Forbidden, InvalidArgs, InvalidRequest, StateMismatch, Unauthorized, disk_fault
from ...protocol.wire import structure
from ..dispatch.dispatcher import Dispatcher
from ..home import home, write_private
from .exchange import Exchange, Response
from .guard import Environ, Guard

_CODE_MS = 300_000
_TRIES = 5
_ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
_ORIGIN = re.compile(r"chrome-extension://[a-p]{32}")
_OFFER = re.compile(r"((\d{1,12})\.[0-9a-f-]{1,64})\.([0-9a-f]{64})")
_CLOCK_S = 60


@attrs.frozen
class Paired:
    """The contents of pairing.json: the paired extension's origin and key, and the port that it dials."""

    version: int
    origin: str
    key: str = attrs.field(repr=False)
    port: int

    def proof(self, who: str, nonce: str) -> str:
        return hmac.new(self.key.encode(), f"{who} {self.port} {nonce}".encode(), "sha256").hexdigest()


@attrs.frozen
class _Attempt:
    code: str


def read_pairing() -> Paired | None:
    path = os.path.join(home(), "pairing.json")
    try:
        with open(path, "rb") as file:
            return structure(orjson.loads(file.read()), Paired, InvalidArgs)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, InvalidArgs) as error:
        raise InvalidArgs(f"{path} cannot be read ({error}). Delete it, and pair again.") from None


class Pairing:
    """The daemon's side of pairing: it issues the code, and admits the extension's socket."""

    def __init__(self, dispatcher: Dispatcher, guard: Guard, *, as_chrome: bool) -> None:
        self._dispatcher = dispatcher
        self._guard = guard
        self._as_chrome = as_chrome
        self._paired = read_pairing() if dispatcher.extension_connector(as_chrome=False) else None
        self._code: tuple[str, Budget] | None = None
        self._tries = 0

    @property
    def port(self) -> int | None:
        return self._paired.port if self._paired else None

    def begin(self, exchange: Exchange) -> Response:
        if not (self._as_chrome or self._dispatcher.extension_connector(as_chrome=False)):
            raise StateMismatch(
                "This daemon's browsers are named, and none is `extension`. Add --browser NAME=extension."
            )
        code = f"{exchange.environ['SERVER_PORT']}-{''.join(secrets.choice(_ALPHABET) for _ in range(6))}"
        self._code, self._tries = (code, Budget(_CODE_MS)), 0
        return Response(orjson.dumps({"code": code}))

    def finish(self, exchange: Exchange) -> Response:
        origin = exchange.environ.get("HTTP_ORIGIN", "")
        if not _ORIGIN.fullmatch(origin):
            raise Forbidden("Only an extension can pair.", header="Origin")
        self._guard.check_source(exchange.environ, origin)
        given = structure(exchange.json(), _Attempt, InvalidRequest).code.strip().upper()
        self._tries += 1
        code, budget = self._code or ("", Budget(0))
        if budget.reason or self._tries > _TRIES or not secrets.compare_digest(given.encode(), code.encode()):
            raise Unauthorized("The code is wrong, used or expired. Run `tabwarden pair` for a new one.")
        self._code = None
        paired = Paired(1, origin, secrets.token_urlsafe(32), int(exchange.environ["SERVER_PORT"]))
        try:
            write_private("pairing.json", attrs.asdict(paired))
        except OSError as error:
            raise disk_fault(error, os.path.join(home(), "pairing.json")) or error from None
        self._paired = paired
        self._dispatcher.extension_connector(as_chrome=self._as_chrome)
        return Response(orjson.dumps({"key": self._paired.key}))

    def check(self, environ: Environ) -> str:
        """Returns the nonce of the extension's proof, which it offers as the subprotocol."""
        paired, offer = self._paired, _OFFER.fullmatch(environ.get("HTTP_SEC_WEBSOCKET_PROTOCOL", ""))
        self._guard.check_source(environ, paired.origin if paired else None)
        fresh = offer and abs(int(offer[2]) - time.time()) < _CLOCK_S
        if not (paired and offer and fresh and secrets.compare_digest(offer[3], paired.proof("extension", offer[1]))):
            raise Unauthorized("This extension is not paired. Run `tabwarden pair`.")
        return offer[1]

    def serve(self, environ: dict[str, Any], ws: AcceptedSocket) -> None:
        connector = self._dispatcher.extension_connector(as_chrome=False)
        assert connector is not None
        assert self._paired is not None
        ws.send(orjson.dumps({"proof": self._paired.proof("daemon", self.check(environ))}))
        connector.serve(ws)
