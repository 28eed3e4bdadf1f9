"""One function for each action in the catalogue. Importing a module registers its functions."""

from . import (  # noqa: F401
    batch,
    cookies,
    evaluate,
    fields,
    keys,
    navigation,
    pointer,
    queries,
    saved_state,
    screenshot,
    sessions,
    snapshot,
    state,
    tabs,
    transfers,
    wait,
)
from .page import Job, Page, TabState
from .scope import Scope, page_job

__all__ = ["Job", "Page", "Scope", "TabState", "page_job"]
