"""The key with which gateways identify themselves to one managed Chrome."""

from __future__ import annotations

import base64
import datetime
import hashlib
import secrets
import ssl
import tempfile

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, Encoding, PrivateFormat, PublicFormat


class GatewayKey:
    """A key that is made for one start of the browser, which then takes it for any host's."""

    def __init__(self) -> None:
        self._key = ec.generate_private_key(ec.SECP256R1())

    @property
    def flag(self) -> str:
        public = self._key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        return "--ignore-certificate-errors-spki-list=" + base64.b64encode(hashlib.sha256(public).digest()).decode()

    def server_context(self) -> ssl.SSLContext:
        """Return the TLS settings that show this key. This blocks."""
        # Few sessions need a gateway, and this import would add 17 ms to every start.
        from cryptography import x509

        name, now = x509.Name.from_rfc4514_string("CN=tabwarden gateway"), datetime.datetime.now(datetime.UTC)
        period = now - datetime.timedelta(days=1), now + datetime.timedelta(days=365)
        builder = x509.CertificateBuilder(name, name, self._key.public_key(), x509.random_serial_number(), *period)
        context, password = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), secrets.token_hex().encode()
        # Python loads a key only from a file, so it is on the disk for a moment, encrypted.
        with tempfile.NamedTemporaryFile(buffering=0) as file:
            file.write(builder.sign(self._key, hashes.SHA256()).public_bytes(Encoding.PEM))
            file.write(self._key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, BestAvailableEncryption(password)))
            context.load_cert_chain(file.name, password=password)
        return context
