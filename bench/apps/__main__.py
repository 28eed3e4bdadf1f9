"""Runs every task once with each tool, and prints tables. It fails unless tabwarden solves them all."""

import argparse
import contextlib
import os
import sys
import tempfile

from tabwarden.runtime import Runtime

from . import report
from .agents import AgentBrowser, Playwright, Tabwarden
from .servers import running
from .task import SOLVED, attempt
from .tasks import add_choice, chosen

TOOLS = {"tabwarden": Tabwarden, "agent-browser": AgentBrowser, "playwright": Playwright}


def parse():
    parser = argparse.ArgumentParser("python -m bench.apps")
    add_choice(parser)
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=list(TOOLS))
    parser.add_argument(
        "--think", type=float, default=1, help="seconds before each call, which the peers' scripts need"
    )
    parser.add_argument("--show", action="store_true", help="also print each call and its answer")
    options = parser.parse_args()
    return options, chosen(parser, options)


def run(task, kind, runtime, options):
    """One attempt, with no cookies or storage from another. Starting the browser is not timed."""
    with contextlib.ExitStack() as stack:
        agent = kind(stack.enter_context(runtime.session(isolated=True)) if kind is Tabwarden else stack)
        agent.thinking_s = options.think
        result = attempt(task, agent)
    if options.show or (result.fault and kind is Tabwarden):
        print(agent.transcript * options.show + result.fault, file=sys.stderr)
    return result


def main():
    options, tasks = parse()
    kinds = [TOOLS[name] for name in options.tools]
    results = {task: {} for task in tasks}
    print(report.HEAD)
    with tempfile.TemporaryDirectory() as home, contextlib.ExitStack() as stack:
        os.environ["TABWARDEN_HOME"] = home
        runtime = stack.enter_context(Runtime())
        for server in dict.fromkeys(task.server for task in tasks):
            for kind in kinds:
                # A server for each tool, so that none meets the kernels or logins that another has left.
                with running(server, options.programs.absolute()) as app:
                    for task in (task for task in tasks if task.server == server):
                        results[task][kind.name] = run(task(app), kind, runtime, options)
                        print(report.row(task, kind.name, results[task][kind.name]), flush=True)
    print(*report.summary(results, [kind.name for kind in kinds]), sep="\n")
    sys.exit(Tabwarden in kinds and any(each[Tabwarden.name].ending != SOLVED for each in results.values()))


if __name__ == "__main__":
    main()
