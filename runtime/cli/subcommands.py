"""The subcommands that are not actions. Each imports what it needs."""

from __future__ import annotations

import argparse
import fcntl
import json
import textwrap
import time
from collections.abc import Callable
from importlib.resources import files
from typing import Any

from ...protocol.faults import Busy, Fault
from ...protocol.limits import DEFAULT_TIMEOUT_MS
from ..daemon_link import ALREADY_RUNNING, exchange, is_running
from ..home import in_home, read_daemon_file
from ..terminal import EXIT_CODES, FAULT, show


def _ask(method: str, path: str, *, start: bool = False) -> dict[str, Any]:
    reply: dict[str, Any] = exchange(method, path, start=start)
    if "error" in reply:
        raise Fault.from_wire(reply["error"])
    return reply


def _serve(options: argparse.Namespace) -> int:
    from ..server.daemon import serve
    from ..settings import browser_specs

    given = {"port": options.port, "headless": options.headless, "browsers": browser_specs(options.browser) or None}
    try:
        serve({name: value for name, value in given.items() if value is not None}, options.log_level)
    except Busy as fault:
        return show("", fault.message, ALREADY_RUNNING)
    return 0


def _status(options: argparse.Namespace) -> int:
    state = _ask("GET", "/status") | _ask("GET", "/sessions")
    daemon = {key: value for key, value in (read_daemon_file() or {}).items() if key != "token"}
    if options.json:
        return show(json.dumps(daemon | state, ensure_ascii=False), "", 0)
    lines = [f"daemon   {daemon['url']} (process {daemon['pid']})"]
    for browser in state["browsers"]:
        condition = f"{browser['version']}, tab groups {'on' if browser['groups'] else 'off'}"
        if not browser["connected"]:
            condition = browser["problem"] or "not started"
        lines.append(f"browser  {browser['name']} ({browser['kind']}): {condition}")
    for each in state["sessions"]:
        doing = (
            f"running {each['running']['action']}, {each['queued']} queued"
            if each["running"]
            else f"idle {each['idleMs'] // 1000} s"
        )
        lines.append(f"session  {each['session']} on {each['browser']}: {len(each['tabs'])} tabs, {doing}")
    if state.get("secrets"):
        from .secret import line_of

        lines += [f"secret   {line_of(each)}" for each in state["secrets"]]
    if "secretsProblem" in state:
        lines.append(f"secret   {state['secretsProblem']}")
    return show("\n".join(lines), "", 0)


def _stop(_options: argparse.Namespace) -> int:
    if not is_running():
        return show("No daemon is running.", "", 0)
    _ask("POST", "/stop")
    # The daemon holds this until its browsers have ended.
    with open(in_home("daemon.lock"), "rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
    return show("The daemon has stopped.", "", 0)


def _watch(options: argparse.Namespace) -> int:
    import webbrowser

    path = _ask("POST", "/watch/ticket", start=True)["path"]
    url = (read_daemon_file() or {})["url"] + path
    show(url, "The link works once, within two minutes.", 0)
    if not options.no_open:
        webbrowser.open(url)
    return 0


def _pair(options: argparse.Namespace) -> int:
    code = _ask("POST", "/pair", start=True)["code"]
    steps = (
        "1. In Chrome, open chrome://extensions and turn on Developer mode.",
        f"2. Choose Load unpacked, and pick {files('tabwarden.runtime').joinpath('extension')}",
        f"3. Open tabwarden's popup from the toolbar, and enter {code}",
        "The code works once, within five minutes. Sessions can then use every site that you are signed in to.",
    )
    show("\n".join(steps), "", 0)
    if options.no_wait:
        return 0
    for _ in range(600):
        if any(each["kind"] == "extension" and each["connected"] for each in _ask("GET", "/status")["browsers"]):
            return show("The extension is connected.", "", 0)
        time.sleep(0.5)
    return show("", "The code has expired.", FAULT)


def _mcp(options: argparse.Namespace) -> int:
    try:
        from .mcp import run
    except ModuleNotFoundError as error:
        return show("", f"`tabwarden mcp` needs the extra `mcp`: install tabwarden[mcp]. ({error})", FAULT)
    return run(options.allow, options.read_from, options.write_to, everything=options.tools == "all", only=options.only)


def _secret(options: argparse.Namespace) -> int:
    from .secret import run

    return run(options)


def _replay(options: argparse.Namespace) -> int:
    from .replay import run

    return run(options)


def _demo(_options: argparse.Namespace) -> int:
    from .demo import run

    return run()


def _doctor(options: argparse.Namespace) -> int:
    from .doctor import run

    return run(install=options.install, shell=options.shell)


def _guide(_options: argparse.Namespace) -> int:
    return show(files(__package__).joinpath("guide.md").read_text("utf-8").rstrip(), "", 0)


def _version(_options: argparse.Namespace) -> int:
    from importlib.metadata import version

    return show(f"tabwarden {version('tabwarden')}", "", 0)


def _schema(_options: argparse.Namespace) -> int:
    from ...protocol.schema import protocol_schema

    return show(json.dumps(protocol_schema(), ensure_ascii=False), "", 0)


class _Parser(argparse.ArgumentParser):
    def format_help(self) -> str:
        if " " in self.prog:
            return super().format_help()
        from ...protocol.catalogue import CATALOGUE
        from ..action_parser import ALIASES

        wrapper = textwrap.TextWrapper(100, initial_indent="  ", subsequent_indent="  ")
        actions = wrapper.fill(", ".join(sorted(CATALOGUE)))
        short = wrapper.fill(", ".join(f"{alias}={name}" for alias, name in ALIASES.items()))
        sections = {
            "actions, which start the daemon if none runs (`tabwarden ACTION --help`)": actions,
            "short names": short,
            "as on the wire": "  tabwarden call SESSION ACTION [JSON or -] [--timeout-ms N] [--browser NAME]",
        }
        return super().format_help() + "".join(f"\n{title}:\n{text}\n" for title, text in sections.items())


def _add_secret_verbs(secret: argparse.ArgumentParser) -> None:
    verbs = secret.add_subparsers(dest="verb", required=True)
    text = "Store or replace a secret. Its value is read from standard input."
    store = verbs.add_parser("set", help=text, description=text)
    store.add_argument("name", metavar="NAME")
    store.add_argument(
        "--origin", required=True, action="extend", nargs="+", help="where it may be typed, such as https://example.com"
    )
    store.add_argument(
        "--totp", action="store_true", help="the value is a base32 seed or an otpauth URI: type its codes"
    )
    verbs.add_parser("list", help="Show the names and origins.").add_argument("--json", action="store_true")
    verbs.add_parser("remove", help="Remove a secret.").add_argument("name", metavar="NAME")


def _add_replay_arguments(replay: argparse.ArgumentParser) -> None:
    replay.add_argument("folder", metavar="FOLDER")
    replay.add_argument(
        "--origin", action="append", default=[], metavar="[OLD=]NEW", help="open this origin and not the recorded one"
    )
    replay.add_argument("--timeout-ms", type=int, default=DEFAULT_TIMEOUT_MS, metavar="N", help="for each step")
    way = replay.add_mutually_exclusive_group()
    way.add_argument("-s", "--session", metavar="NAME", help="use this session of the daemon, and not a new browser")
    way.add_argument("--script", metavar="FILE", help="only write it out as a Python script")
    way.add_argument("--video", metavar="FILE", help="only write its pictures out as a WebM video")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        "tabwarden", description="A browser runtime for long-running agents. Start with `tabwarden guide`."
    )
    parser.add_argument(
        "--version",
        action="store_const",
        dest="run",
        const=_version,
        default=argparse.SUPPRESS,
        help="print the version",
    )
    commands = parser.add_subparsers(metavar="COMMAND")

    def command(name: str, run: Callable[[argparse.Namespace], int], text: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=text, description=text)
        sub.set_defaults(run=run)
        return sub

    command("guide", _guide, "Print a short guide for agents.")
    serve = command("serve", _serve, "Run the daemon on loopback.")
    serve.add_argument("--port", type=int, metavar="N", help="by default a free one")
    display = serve.add_mutually_exclusive_group()
    display.add_argument("--headless", action="store_true", default=None, help="the default")
    display.add_argument("--headed", action="store_false", dest="headless", default=None)
    serve.add_argument(
        "--browser", action="append", default=[], metavar="NAME=SPEC", help="replaces the default browsers"
    )
    serve.add_argument("--log-level", default="warning", choices=["debug", "info", "warning", "error"])
    command("status", _status, "Show the daemon, its browsers and its sessions.").add_argument(
        "--json", action="store_true"
    )
    command("stop", _stop, "Stop the daemon, and wait until it has.")
    watch = command("watch", _watch, "Open a live view of the daemon's sessions and tabs.")
    watch.add_argument("--no-open", action="store_true", help="only print the link")
    pair = command("pair", _pair, "Connect your everyday Chrome through the bundled extension.")
    pair.add_argument("--no-wait", action="store_true", help="only print the steps and the code")
    mcp = command("mcp", _mcp, "Serve the actions as MCP tools on standard input and output.")
    mcp.add_argument(
        "--tools", choices=["core", "all"], default="core", help="core: a short list, and `call` for the rest"
    )
    for flag, metavar, text in (
        ("--only", "ACTIONS", "offer only these actions, such as navigate,snapshot,click"),
        ("--allow", "ACTION", "also offer this action, which reaches logins: cookies, storage, state or cdp"),
        ("--read-from", "FOLDER", "also let the model upload files from this folder"),
        ("--write-to", "FOLDER", "also let the model make files in this folder"),
    ):
        mcp.add_argument(flag, action="append", default=[], metavar=metavar, help=text)
    _add_secret_verbs(command("secret", _secret, "Keep passwords and TOTP seeds that `fill` types by name."))
    _add_replay_arguments(command("replay", _replay, "Run a recording again, with no model."))
    doctor = command("doctor", _doctor, "Check that a browser can be found and started.")
    doctor.add_argument("--install", action="store_true", help="get a browser if there is none")
    doctor.add_argument("--shell", action="store_true", help="check the headless shell, and not Chrome")
    command("demo", _demo, "Drive a bundled page, hang it, and carry on.")
    command("schema", _schema, "Print the protocol's JSON Schema.")
    return parser


def run_subcommand(argv: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    if "run" not in options:
        return show(parser.format_help().rstrip(), "", 0)
    try:
        return int(options.run(options))
    except Fault as fault:
        return show("", f"{fault.code}: {fault.message}", EXIT_CODES.get(fault.code, FAULT))
