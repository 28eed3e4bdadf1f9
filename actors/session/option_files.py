"""Replaces the paths in a session's options by what the files hold.

They are read once, on the caller's side of any node. So the options still hold when a file has gone.
"""

from __future__ import annotations

import os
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


def _anchored(options: Options, command: Command) -> Options:
    """Make a HAR's path absolute, because the file is written long after this command."""
    if options.har is None or os.path.isabs(options.har.path):
        return options
    path = os.path.abspath(os.path.join(command.request.cwd or "", os.path.expanduser(options.har.path)))
    return attrs.evolve(options, har=attrs.evolve(options.har, path=path))


def with_files_read(memory: SessionMemory, action: Action, command: Command) -> Action:
    """Read the files that a `configure` names, or else those of the options with which the session began."""
    memory.options = _anchored(memory.options, command)
    action = _anchored(action, command) if isinstance(action, Configure) else action
    if isinstance(action, Configure) and action.trusted_certificates is not None:
        return _read(action, command)
    if memory.options.trusted_certificates and not memory.has_read_files:
        memory.options = _read(memory.options, command)
        memory.has_read_files = True
    return action
