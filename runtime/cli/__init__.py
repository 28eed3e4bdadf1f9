"""The `tabwarden` command.

An action is sent to the daemon as its words, and comes back as text to print. That path imports neither
argparse nor the catalogue, because it is run once for every command.
"""

from __future__ import annotations

import json
import os
import sys

from ..daemon_link import NoDaemon, exchange, is_running
from ..terminal import EXIT_CODES, FAULT, INTERRUPTED, NO_DAEMON, show

MANAGEMENT = (
    "serve",
    "status",
    "stop",
    "doctor",
    "demo",
    "guide",
    "mcp",
    "watch",
    "schema",
    "pair",
    "secret",
    "replay",
)


def _act(argv: list[str]) -> int:
    # These names are spelled out because this path must not import the catalogue.
    reads = "-" in argv and argv[0] in ("call", "eval", "evaluate")
    stdin = sys.stdin.buffer.read().decode("utf-8-sig") if reads else ""
    session = os.environ.get("TABWARDEN_SESSION") or "default"
    if not is_running():
        # A mistake, or a request for help, should not start a browser.
        from ..action_parser import Usage, parse

        try:
            parse(argv, session, stdin)
        except Usage as usage:
            return show(*usage.shown())
    body = json.dumps({"argv": argv, "session": session, "stdin": stdin, "cwd": os.getcwd()})
    reply = exchange("POST", "/cli", body.encode(), start=True)
    if "error" in reply:
        return show(json.dumps({"error": reply["error"]}), "", EXIT_CODES.get(reply["error"]["code"], FAULT))
    return show(reply["stdout"], reply["stderr"], reply["exit"])


def _explain(error: OSError) -> int:
    """Report a file that could not be used, such as one in the home folder, or standard output."""
    from ...protocol.faults import disk_fault

    fault = disk_fault(error, error.filename or "The output")
    # What is still buffered would fail again as the interpreter exits.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    return show("", f"{fault.code}: {fault.message}" if fault else f"tabwarden: {error}", FAULT)


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else list(argv)
    # The session may be named before the action too.
    if len(argv) > 2 and argv[0] in ("-s", "--session"):
        argv = [argv[2], *argv[:2], *argv[3:]]
    try:
        if argv and argv[0] not in MANAGEMENT and not argv[0].startswith("-"):
            return _act(argv)
        from .subcommands import run_subcommand

        return run_subcommand(argv)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAULT
    except OSError as error:
        return _explain(error)
    except NoDaemon as error:
        return show("", str(error), NO_DAEMON)
    except UnicodeDecodeError as error:
        return show("", f"Standard input is not UTF-8: {error}.", EXIT_CODES["invalid_args"])
