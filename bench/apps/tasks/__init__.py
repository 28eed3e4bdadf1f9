"""One module for each application. `TASKS` has the tasks by their application's name."""

from ..task import TASKS
from . import antd, calendar, django, editors, grid, jupyter, mui, streamlit, terminal

__all__ = ["TASKS", "antd", "calendar", "django", "editors", "grid", "jupyter", "mui", "streamlit", "terminal"]
