"""The catalogue of actions: one attrs type each, from which validation and the typed API follow."""

from . import batch, conditions, files, input, keyboard, options, page_tools, read, recordings, sessions, state, tabs
from .base import CATALOGUE, Action, Lane, Observable, Returns, TabAction, parse_action

__all__ = [
    "CATALOGUE",
    "Action",
    "Lane",
    "Observable",
    "Returns",
    "TabAction",
    "batch",
    "conditions",
    "files",
    "input",
    "keyboard",
    "options",
    "page_tools",
    "parse_action",
    "read",
    "recordings",
    "sessions",
    "state",
    "tabs",
]
