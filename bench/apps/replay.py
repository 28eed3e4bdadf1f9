"""Records each task, and replays it on a fresh instance of its application. It fails unless all that were solved replay.

A replay is judged by the task's own data. The answer to a question is read by a model, and a replay has none. So for
those tasks the page must be the same: the recording's last reading step is made again, and must show the answer.
"""

import argparse
import contextlib
import os
import sys
import tempfile
from pathlib import Path

from tabwarden.protocol.recording import place_of, selectors_in
from tabwarden.runtime import Fault, Runtime, replay
from tabwarden.runtime.recordings.plan import read_recording

from .agents import Refused, Tabwarden
from .servers import eventually, running
from .tasks import add_choice, chosen


class Remembering(Tabwarden):
    """An agent that keeps what it has sent, as its user knows the passwords that a recording withholds."""

    def __init__(self, session):
        super().__init__(session)
        self.sent = []

    def do(self, action, **args):
        self.sent.append(args)
        super().do(action, **args)


def parse():
    parser = argparse.ArgumentParser("python -m bench.apps.replay")
    add_choice(parser)
    parser.add_argument("--keep", type=Path, help="a new folder in which to keep the recordings")
    options = parser.parse_args()
    return options, chosen(parser, options)


def record(task, runtime, folder):
    """Return the script's answer and the withheld values. Raises Refused unless the task is solved."""
    task.prepare()
    with runtime.session(isolated=True, record=str(folder)) as session:
        agent = Remembering(session)
        answer = task.tabwarden(agent)
        agent.send()
        if not eventually(lambda: task.is_done(answer)):
            raise Refused("The task's data is not what it asks for.")
    values = {}
    for step, args in zip(read_recording(folder).steps, agent.sent, strict=True):
        for path, withheld in step.get("withheld", {}).items():
            holder, key = place_of(args, path)
            values[withheld["name"]] = holder[key]
    return answer, values


def shown_at_the_end(session, folder):
    """Read the replayed page as the recording's last step did, or else by a snapshot."""
    last = read_recording(folder).steps[-1]
    if last["action"] not in ("get", "find", "read_table"):
        return session.snapshot(max_chars=0)["tree"]
    refs = {key: session.locate(last["elements"][key])["element"]["ref"] for key, _ in selectors_in(last["args"])}
    return str(session.call(last["action"], last["args"] | refs))


def play(task, runtime, folder, origin, answer, values):
    """Return what went wrong, or None."""
    task.prepare()
    with runtime.session(isolated=True) as session:
        try:
            replay(folder, session, origin=origin, values=values)
            if not eventually(lambda: task.is_done(answer)):
                return "FALSE SUCCESS: the task's data is not what it asks for"
            parts = [] if answer is None else answer if isinstance(answer, list) else [answer]
            if parts and not eventually(lambda: all(map(shown_at_the_end(session, folder).__contains__, parts))):
                return f"FALSE SUCCESS: the page does not show {answer}"
        except Fault as fault:
            return f"FAILED: {fault.message}"
    return None


def main():
    options, titles = parse()
    programs, recorded, failed = options.programs.absolute(), {}, 0
    with tempfile.TemporaryDirectory() as home, contextlib.ExitStack() as stack:
        os.environ["TABWARDEN_HOME"] = home
        runtime = stack.enter_context(Runtime())
        folders = {task: (options.keep or Path(home)) / title.replace(" ", "-") for task, title in titles.items()}
        for server in dict.fromkeys(task.server for task in titles):
            tasks = [task for task in titles if task.server == server]
            with running(server, programs) as app:
                for task in tasks:
                    try:
                        recorded[task] = record(task(app), runtime, folders[task])
                    except Refused as refusal:
                        print(f"{titles[task]}: not solved, so not replayed: {refusal}", flush=True)
            with running(server, programs) as app:
                for task in filter(recorded.__contains__, tasks):
                    problem = play(task(app), runtime, folders[task], app.url, *recorded[task])
                    failed += bool(problem)
                    given = "".join(f", given {name}" for name in recorded[task][1])
                    print(f"{titles[task]}: {problem or 'replayed'}{given}", flush=True)
    print(f"{len(recorded) - failed} of {len(recorded)} recorded tasks replayed, of {len(titles)} tasks.")
    sys.exit(bool(failed) or not recorded)


if __name__ == "__main__":
    main()
