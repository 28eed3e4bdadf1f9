"""Gymnasium environments for browser tasks. They need the extra `gym`. Importing this registers MiniWoB++."""

from .env import BrowserEnv, Task
from .miniwob import miniwob_names, miniwob_task, register_miniwob
from .vector import BrowserVectorEnv

__all__ = ["BrowserEnv", "BrowserVectorEnv", "Task", "miniwob_names", "miniwob_task"]

register_miniwob()
