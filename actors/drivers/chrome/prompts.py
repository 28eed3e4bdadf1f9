"""What a page asks of its user, in a session's own tabs: it reports denied permissions, and serves passkeys."""

from __future__ import annotations

from collections.abc import Callable

import orjson

from ....protocol.catalogue.options import DENIALS
from ...page_script import RESTRAINTS
from ..interface import TabDriver
from .cdp import CdpSession, Params

_BINDING = "tabwardenDenied"
_PASSKEYS_KEPT = 100
# A device's built-in authenticator, whose user is always there and always verified.
_AUTHENTICATOR = {
    "protocol": "ctap2",
    "transport": "internal",
    "hasResidentKey": True,
    "hasUserVerification": True,
    "isUserVerified": True,
}


class Passkeys:
    """One session's passkeys. Chrome gives each tab and cross-site frame its own authenticator, so all get a copy."""

    def __init__(self) -> None:
        self._credentials: dict[str, Params] = {}
        self._authenticators: dict[CdpSession, str] = {}

    def serve(self, session: CdpSession) -> None:
        added = session.send("WebAuthn.addVirtualAuthenticator", {"options": _AUTHENTICATOR})

        def fill() -> None:
            if not added.error:
                self._authenticators[session] = added.result()["authenticatorId"]
                for credential in self._credentials.values():
                    self._copy(session, credential)
                session.ended.when_done(lambda: self._authenticators.pop(session, None))

        added.when_done(fill)

    def _copy(self, session: CdpSession, credential: Params) -> None:
        there = {"authenticatorId": self._authenticators[session]}
        session.send("WebAuthn.removeCredential", there | {"credentialId": credential["credentialId"]})
        session.send("WebAuthn.addCredential", there | {"credential": credential})

    def on_changed(self, source: CdpSession, params: Params) -> None:
        """Pass on a passkey that was made or used. A server takes a use count that falls behind for a stolen key."""
        credential = params["credential"]
        self._credentials[credential["credentialId"]] = credential
        if len(self._credentials) > _PASSKEYS_KEPT:
            del self._credentials[next(iter(self._credentials))]
        for session in self._authenticators.keys() - {source}:
            self._copy(session, credential)


class Prompts:
    """One tab's stand-in for the browser's prompts. Without `passkeys`, a request for one is declined."""

    def __init__(self, tab: TabDriver, passkeys: Passkeys | None) -> None:
        self._tab = tab
        self._passkeys = passkeys
        self.handlers: dict[str, Callable[[CdpSession, Params], object]] = {}
        if passkeys:
            self.handlers |= dict.fromkeys(
                ("WebAuthn.credentialAdded", "WebAuthn.credentialAsserted"), passkeys.on_changed
            )

    def apply(self, session: CdpSession) -> None:
        session.send("Runtime.addBinding", {"name": _BINDING})
        source = f"({RESTRAINTS})(...{orjson.dumps([_BINDING, self._passkeys is None]).decode()})"
        session.send("Page.addScriptToEvaluateOnNewDocument", {"source": source, "runImmediately": True})
        # Without this, a request for a passkey can open a prompt that blocks the tab's input.
        session.send("WebAuthn.enable", {"enableUI": False})
        if self._passkeys:
            self._passkeys.serve(session)

    def on_binding(self, params: Params) -> None:
        if params["name"] == _BINDING and params["payload"] in DENIALS:
            self._tab.denied.add(params["payload"])
