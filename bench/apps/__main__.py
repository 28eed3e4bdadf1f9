"""Runs every task once, and prints a table. It fails unless all are solved."""

import argparse
import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path

from tabwarden.runtime import Runtime

from .agent import Agent, Refused
from .servers import eventually, running
from .tasks import TASKS


def attempt(runtime, app, task):
    """Return how the task ended, its agent and its seconds. A false success is one that no fault told of."""
    with runtime.session(isolated=True) as session:
        agent, began = Agent(session), time.monotonic()
        try:
            is_done = task(agent, app)
        except Refused as fault:
            print(f"{task.__name__}: {fault}", file=sys.stderr)
            return "failed", agent, time.monotonic() - began
        seconds = time.monotonic() - began
        return "solved" if eventually(is_done) else "false success", agent, seconds


def main():
    parser = argparse.ArgumentParser("python -m bench.apps")
    parser.add_argument("programs", type=Path, help="the bin folder of an environment that has the applications")
    parser.add_argument("--only", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--show", action="store_true", help="also print what the agent read")
    options = parser.parse_args()
    endings = set()
    print("| Application | Task | Ending | Calls | Characters | Seconds |\n|---|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as home, contextlib.ExitStack() as stack:
        os.environ["TABWARDEN_HOME"] = home
        runtime = stack.enter_context(Runtime())
        for name in options.only:
            with running(name, options.programs.absolute()) as app:
                for task in TASKS[name]:
                    ending, agent, seconds = attempt(runtime, app, task)
                    endings.add(ending)
                    title = task.__name__.replace("_", " ")
                    print(f"| {name} | {title} | {ending} | {agent.calls} | {len(agent.shown):,} | {seconds:.1f} |")
                    if options.show:
                        print(agent.shown, file=sys.stderr)
    sys.exit(endings != {"solved"})


if __name__ == "__main__":
    main()
