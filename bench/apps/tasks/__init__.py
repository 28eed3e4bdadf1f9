"""One module for each application. `TASKS` has the tasks by their application's name."""

from pathlib import Path

from ..task import TASKS
from . import antd, calendar, django, editors, grid, jupyter, mui, streamlit, terminal

__all__ = ["TASKS", "antd", "calendar", "django", "editors", "grid", "jupyter", "mui", "streamlit", "terminal"]


def add_choice(parser):
    """Give a parser the arguments that say where the applications are, and which tasks to run."""
    parser.add_argument("programs", type=Path, help="the bin folder of an environment that has the applications")
    parser.add_argument("--only", nargs="+", default=[""], help=f"{', '.join(TASKS)}, or words of a task's title")


def chosen(parser, options):
    """Return the tasks that `--only` names, each with its title."""
    titles = {task: f"{name} {task.title}" for name in TASKS for task in TASKS[name]}
    for words in options.only:
        if not any(words in title for title in titles.values()):
            parser.error(f"no application or task has {words!r} in its name")
    return {task: title for task, title in titles.items() if any(words in title for words in options.only)}
