"""Replaces the paths in a session's options by what the files hold.

They are read once, on the caller's side of any node. So the options still hold when a file has gone.
"""

from __future__ import annotations

from typing import TypeVar

import attrs

from ...protocol.catalogue import Action
from ...protocol.catalogue.options import SessionOptions
from ...protocol.catalogue.sessions import Configure
from ...protocol.command import Command
from ..core.future import in_thread
from ..services.certificates import read_certificates
from .memory import SessionMemory

Options = TypeVar("Options", bound=SessionOptions)


def _read(options: Options, command: Command) -> Options:
    entries, folder = options.trusted_certificates or [], command.request.cwd
    texts = in_thread(lambda: read_certificates(entries, folder, "trustedCertificates"), command.budget)
    return attrs.evolve(options, trusted_certificates=texts)


def with_files_read(memory: SessionMemory, action: Action, command: Command) -> Action:
    """Read the files that a `configure` names, or else those of the options with which the session began."""
    if isinstance(action, Configure) and action.trusted_certificates is not None:
        return _read(action, command)
    if memory.options.trusted_certificates and not memory.has_read_files:
        memory.options = _read(memory.options, command)
        memory.has_read_files = True
    return action
