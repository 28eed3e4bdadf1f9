"""A runtime in a child process, for a host that has monkey-patched gevent.

There, threads are greenlets and subprocesses belong to the host's hub. Deadlines would then depend on the
host's own code yielding, and Playwright's event loop would show in every greenlet of the host.
"""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Mapping

import orjson

from ...protocol.faults import BrowserOffline, Fault, Unsupported
from ...protocol.named_secrets import Secret
from ...protocol.settings import Settings
from ...protocol.wire import encode
from ..secret_store import as_stored
from .daemon_client import DaemonClient


def start_child_process(settings: Settings, secrets: Mapping[str, Secret] | None) -> DaemonClient:
    if any(callable(secret.value) for secret in (secrets or {}).values()):
        raise Unsupported(
            "A secret's function cannot be called from a child process, which `child_process` and a host with "
            "monkey-patched gevent use. Give its value."
        )
    command = [sys.executable, "-P", "-m", "tabwarden.runtime.server.child"]
    child = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
    )
    assert child.stdin is not None
    assert child.stdout is not None
    child.stdin.write(encode(settings) + b"\n" + orjson.dumps(secrets and as_stored(secrets)) + b"\n")
    child.stdin.flush()
    answer = orjson.loads(child.stdout.readline() or b"{}")
    if "url" in answer:
        return DaemonClient(lambda: (answer["url"], answer["token"]), on_close=child.communicate)
    child.communicate()
    raise Fault.from_wire(answer["error"]) if answer else BrowserOffline("The runtime's process did not start.")
