"""What a task is, and one attempt at it."""

import json
import re
from dataclasses import dataclass

from .agents import Refused
from .servers import eventually

SOLVED, FAILED, FALSE_SUCCESS = "solved", "failed", "false success"
TASKS = {}


class Task:
    """A subclass with a docstring is a task, and the docstring is what the user asks for.

    Its scripts are the methods `tabwarden`, `agent_browser` and `playwright`. Each takes an agent, and returns the
    answer if the task asks a question.
    """

    # The application's name, the server that has it, and the first page's address on that server.
    application = path = ""
    server = "components"

    def __init_subclass__(cls):
        if cls.__doc__:
            cls.title = re.sub(r"(?<!^)(?=[A-Z])|(?<=\D)(?=\d)", " ", cls.__name__).lower()
            TASKS.setdefault(cls.application, []).append(cls)

    def __init__(self, app):
        self.folder, self.url, self.server_clock = app.folder, app.url + self.path, app.worked_s

    def prepare(self):
        """Put the application's data in the state that the task starts from."""
        self.store("saved", None)

    def is_done(self, answer):
        """Whether the application's data, and the script's answer, are what the task asks for."""
        raise NotImplementedError

    def load(self, name):
        return json.loads((self.folder / f"{name}.json").read_text())

    def store(self, name, value):
        (self.folder / f"{name}.json").write_text(json.dumps(value))


@dataclass
class Attempt:
    ending: str
    calls: int
    steps: int
    characters: int
    seconds: float
    outside_seconds: float
    fault: str


def attempt(task, agent):
    """Run the agent's script for a task, and judge it. A false success is a wrong ending that no fault told of."""
    task.prepare()
    fault, agent.server_clock = None, task.server_clock
    try:
        answer = getattr(task, agent.script)(agent)
        agent.send()
    except Refused as refusal:
        fault = refusal
    ending = FAILED if fault else SOLVED if eventually(lambda: task.is_done(answer)) else FALSE_SUCCESS
    outside = agent.seconds - agent.server_seconds
    return Attempt(ending, agent.calls, agent.steps, agent.characters, agent.seconds, outside, str(fault or ""))
