"""The `tabwarden` command. Each subcommand imports what it needs, so that `call` starts quickly."""

from __future__ import annotations

import argparse
import json
import os
import sys

from .daemon_link import ALREADY_RUNNING, NoDaemon, exchange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FAULT, USAGE, NO_DAEMON, INTERRUPTED = 1, 2, 3, 130


def _print(value: Any) -> None:
    # JSON is UTF-8, whatever the locale says.
    sys.stdout.buffer.write(json.dumps(value, ensure_ascii=False).encode(errors="replace") + b"\n")
    sys.stdout.flush()


def _call(options: argparse.Namespace) -> int:
    try:
        args = json.loads(sys.stdin.buffer.read() if options.args == "-" else options.args)
    except (ValueError, RecursionError) as error:
        message = f"The arguments are not valid JSON: {error}."
        _print({"error": {"code": "invalid_args", "message": message, "details": {"field": "args"}}})
        return USAGE
    request = {"session": options.session, "action": options.action, "args": args, "cwd": os.getcwd()}
    optional = {"timeoutMs": options.timeout_ms, "browser": options.browser}
    request |= {name: value for name, value in optional.items() if value is not None}
    reply = exchange("POST", "/command", json.dumps(request).encode(), start=True)
    _print({"error": reply["error"]} if "error" in reply else reply["result"])
    return FAULT if "error" in reply else 0


def _serve(options: argparse.Namespace) -> int:
    from ..protocol.faults import Busy
    from .server.daemon import serve
    from .settings import browser_specs

    given = {
        "port": options.port,
        "headless": options.headless,
        "browsers": browser_specs(options.browser) or None,
    }
    try:
        serve({name: value for name, value in given.items() if value is not None}, options.log_level)
    except Busy as fault:
        print(fault, file=sys.stderr)
        return ALREADY_RUNNING
    return 0


def _demo(_options: argparse.Namespace) -> int:
    from .demo import run

    return run()


def _doctor(options: argparse.Namespace) -> int:
    from .doctor import run

    return run(install=options.install)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("tabwarden", description="A browser runtime for long-running agents.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Any, text: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=text, description=text)
        sub.set_defaults(run=run)
        return sub

    call = command("call", _call, "Send one command to the daemon, which is started if none runs.")
    call.add_argument("session")
    call.add_argument("action")
    call.add_argument("args", nargs="?", default="{}", help="a JSON object, or - to read it from standard input")
    call.add_argument("--timeout-ms", type=int, metavar="N")
    call.add_argument("--browser", metavar="NAME")

    serve = command("serve", _serve, "Run the daemon on loopback.")
    serve.add_argument("--port", type=int, metavar="N", help="by default a free one")
    display = serve.add_mutually_exclusive_group()
    display.add_argument("--headless", action="store_true", default=None, help="the default")
    display.add_argument("--headed", action="store_false", dest="headless", default=None)
    serve.add_argument("--browser", action="append", default=[], metavar="NAME=SPEC", help="managed, or a ws:// URL")
    serve.add_argument("--log-level", default="warning", choices=["debug", "info", "warning", "error"])

    command("demo", _demo, "Drive a bundled page, hang it, and carry on.")
    doctor = command("doctor", _doctor, "Check that a browser can be found and started.")
    doctor.add_argument("--install", action="store_true", help="get a browser if there is none")
    return parser


def main(argv: list[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    try:
        return int(options.run(options))
    except KeyboardInterrupt:
        return INTERRUPTED
    except NoDaemon as error:
        print(error, file=sys.stderr)
        return NO_DAEMON
    except Exception as error:
        from ..protocol.faults import Fault

        if not isinstance(error, Fault):
            raise
        print(f"{error.code}: {error.message}", file=sys.stderr)
        return FAULT
