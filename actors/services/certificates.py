"""Reads the certificates that an option or a setting names."""

from __future__ import annotations

import re
import ssl
from collections.abc import Sequence
from pathlib import Path

from ...protocol.faults import InvalidArgs

# Every request to a node carries them, and must stay within the limit on requests.
_ALL_BYTES = 1 << 20
PEM_START = "-----BEGIN CERTIFICATE-----"
_CERTIFICATE = re.compile(PEM_START + r"([A-Za-z0-9+/=\s]+)-----END CERTIFICATE-----")


def _text_of(path: Path) -> str:
    # Reading a pipe or a device might never end.
    if not path.is_file() or path.stat().st_size > _ALL_BYTES:
        raise ValueError("it is not a file of at most 1 MiB" if path.exists() else "there is no such file")
    data = path.read_bytes()
    return data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "latin-1")


def _certificates_in(text: str) -> str:
    """Return only the certificates of a PEM text, so that a private key beside them goes nowhere."""
    bodies = ["\n".join(body.split()) for body in _CERTIFICATE.findall(text)]
    if not bodies:
        raise ValueError(f"it has no PEM certificate, which begins with {PEM_START}")
    clean = "".join(f"{PEM_START}\n{body}\n-----END CERTIFICATE-----\n" for body in bodies)
    try:
        if len(bodies) != text.count(PEM_START):
            raise ssl.SSLError
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=clean)
    except ssl.SSLError:
        raise ValueError("a certificate in it is damaged") from None
    return clean


def read_certificates(entries: Sequence[str], folder: str | None, field: str) -> list[str]:
    """Return the PEM text of each entry, which is such a text or a path from `folder`. This blocks."""
    texts = []
    for entry in entries:
        is_text = "-----BEGIN" in entry or "\n" in entry
        try:
            texts.append(
                _certificates_in(entry if is_text else _text_of(Path(folder or "") / Path(entry).expanduser()))
            )
        except (OSError, ValueError, RuntimeError) as error:
            name = "a text" if is_text else repr(entry[:300])
            raise InvalidArgs(f"`{field}` has {name}, which cannot be used: {error}.", field=field) from None
    if sum(map(len, texts)) > _ALL_BYTES:
        raise InvalidArgs(f"`{field}` has more than 1 MiB of certificates.", field=field)
    return texts
