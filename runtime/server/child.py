"""The program that a runtime's child process runs: a private server for the host that started it.

It reads the settings and the secrets from standard input, and prints its URL and token, or a fault. It then serves
until standard input ends, as it does when the host closes the runtime or dies. The host's side is
`backends/child_process.py`.
"""

import sys

import orjson

from ...protocol.faults import Fault, InvalidArgs
from ...protocol.named_secrets import secrets_from
from ...protocol.settings import Settings
from ...protocol.wire import structure
from .daemon import serving

if __name__ == "__main__":
    settings = structure(orjson.loads(sys.stdin.buffer.readline()), Settings, InvalidArgs)
    secrets = orjson.loads(sys.stdin.buffer.readline())
    try:
        with serving(settings, lambda: None, given_secrets=secrets and secrets_from(secrets)) as (url, token):
            print(orjson.dumps({"url": url, "token": token}).decode(), flush=True)
            sys.stdin.buffer.read()
    except Fault as fault:
        print(orjson.dumps({"error": fault.to_wire()}).decode(), flush=True)
