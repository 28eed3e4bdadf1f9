"""Plays MiniWoB++ episodes in BrowserGym, with its waits off. It runs in BrowserGym's own environment.

Arguments: the shell, and the URL of the pages. For each number of seconds on standard input it plays for that long, and
prints the episodes' times in ms as a line of JSON.
"""

import functools
import json
import logging
import re
import sys
import time

import browsergym.miniwob
import gymnasium
from playwright.sync_api import BrowserType

shell, url = sys.argv[1:]
# It warns at each reset that its waits are off.
logging.disable(logging.WARNING)
# BrowserGym starts a second browser for its chat, and takes no executable for that one.
BrowserType.launch = functools.partialmethod(BrowserType.launch, executable_path=shell)
setup = browsergym.miniwob.base.AbstractMiniwobTask.setup


def setup_unscaled(task, page):
    """Its pictures get the size of ours. It would scale them by 1.5."""
    begun = setup(task, page)
    page._bgym_scale_factor = 1
    return begun


browsergym.miniwob.base.AbstractMiniwobTask.setup = setup_unscaled
env = gymnasium.make("browsergym/miniwob.login-user", task_kwargs={"base_url": url}, pre_observation_delay=0, slow_mo=0)


def episode(seed):
    began = time.perf_counter()
    seen, _ = env.reset(seed=seed)
    user, password = re.findall(r'"(.*?)"', seen["goal"])
    nodes = seen["axtree_object"]["nodes"]
    first, second, button = (
        node["browsergym_id"] for role in ("textbox", "button") for node in nodes if node["role"]["value"] == role
    )
    for action in (f"fill({first!r}, {user!r})", f"fill({second!r}, {password!r})", f"click({button!r})"):
        seen, reward, *_ = env.step(action)
    assert reward == 1, seen["last_action_error"]
    assert seen["screenshot"].shape == (214, 332, 3), seen["screenshot"].shape
    return (time.perf_counter() - began) * 1000


for line in sys.stdin:
    until, times = time.monotonic() + float(line), []
    while not times or time.monotonic() < until:
        times.append(episode(len(times)))
    print(json.dumps(times), flush=True)
env.close()
