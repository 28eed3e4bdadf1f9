"""One function for each action in the catalogue. Importing a module registers its functions."""

from . import evaluate, fields, navigation, pointer, screenshot, sessions, snapshot, tabs, wait  # noqa: F401
from .page import Job, Page, TabState
from .scope import Scope, page_job

__all__ = ["Job", "Page", "Scope", "TabState", "page_job"]
