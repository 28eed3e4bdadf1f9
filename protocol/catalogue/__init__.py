"""The catalogue of actions: one attrs type each, from which validation and the typed API follow."""

from . import files, input, read, sessions, tabs
from .base import CATALOGUE, Action, Lane, Returns, TabAction, parse_action

__all__ = [
    "CATALOGUE",
    "Action",
    "Lane",
    "Returns",
    "TabAction",
    "files",
    "input",
    "parse_action",
    "read",
    "sessions",
    "tabs",
]
