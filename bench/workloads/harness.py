"""What a benchmark harness pays on the headless shell: episodes beside BrowserGym, and sessions beside Playwright."""

import concurrent.futures
import contextlib
import functools
import importlib.util
import json
import os
import re
import subprocess
import time
from pathlib import Path

import gymnasium
from playwright.sync_api import sync_playwright
from tabwarden.actors.drivers.chrome.connect.executable import find_shells
from tabwarden.runtime import Runtime
from tabwarden.runtime.gym import miniwob_task

from ..pages import FORM
from .sessions import megabytes

BROWSERGYM = Path(__file__).parents[1] / "browsergym"
OURS = {"tabwarden": [], "tabwarden, no frame limit": ["--disable-frame-rate-limit"]}
EPISODE = "Harness, episodes / login-user: reset and three steps, each with a tree and a picture"
RATE = "Harness, episodes / episodes with every core full"
SESSIONS = "Harness, sessions / "
SECONDS = 6
# Enough to fill the cores while some wait. Ours wait for frames, and BrowserGym hardly waits.
OUR_WORKERS, THEIR_WORKERS = 4 * os.cpu_count(), 2 * os.cpu_count()
CHANGE = "document.body.style.background = '#' + (100 + Math.floor(Math.random() * 899))"


def our_episodes(env, seconds):
    until, times = time.monotonic() + seconds, []
    while not times or time.monotonic() < until:
        began = time.perf_counter()
        seen, _ = env.reset(seed=len(times))
        user, password = re.findall(r'"(.*?)"', seen["goal"])
        first, second, button = ({"selector": element["ref"]} for element in seen["elements"])
        for action, args in (
            ("fill", first | {"value": user}),
            ("fill", second | {"value": password}),
            ("click", button),
        ):
            seen, reward, *_ = env.step({"action": action, "args": args})
        assert (reward, seen["screenshot"].shape) == (1, (214, 332, 3)), seen["error"]
        times.append((time.perf_counter() - began) * 1000)
    return times


def our_players(stack, url, flags):
    runtime = stack.enter_context(Runtime(browsers={"shell": "shell"}, chrome_args=flags))
    options = {"task": miniwob_task("login-user", url), "runtime": runtime, "screenshot": True, "timeout_ms": 30_000}
    envs = [stack.enter_context(gymnasium.make("tabwarden/miniwob.login-user", **options)) for _ in range(OUR_WORKERS)]
    return [functools.partial(our_episodes, env) for env in envs]


def their_players(stack, url):
    def play(process, seconds):
        print(seconds, file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())

    command = [BROWSERGYM / ".venv/bin/python", BROWSERGYM / "episodes.py", find_shells()[0], f"{url}/miniwob/"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [stack.enter_context(subprocess.Popen(command, **pipes)) for _ in range(THEIR_WORKERS)]
    return [functools.partial(play, process) for process in processes]


def episodes(run, name, players):
    """Each player plays for a number of seconds, and returns its episodes' times."""
    with concurrent.futures.ThreadPoolExecutor(len(players)) as pool:
        list(pool.map(lambda play: play(0), players))
        run.record(EPISODE, name, *players[0](SECONDS * run.effort))
        played = pool.map(lambda play: play(2 * SECONDS * run.effort), players)
        run.record(RATE, name, sum(1000 * len(times) / sum(times) for times in played), unit="tasks/s")


def sessions(run, name, open_page, close):
    """`open_page` gives an isolated page with the form. It has `evaluate` and `screenshot`."""
    pages = []

    def close_all(pause_s=0):
        while pages:
            close(pages.pop())
        time.sleep(pause_s)

    def first_page(row, pause_s):
        timing = {"before": lambda: close_all(pause_s), "check": lambda _: pages[0].evaluate("!!window.out")}
        run.time(SESSIONS + row, name, lambda: pages.append(open_page()), seconds=3, least=5, **timing)

    first_page("a new isolated session's first page, after a pause", 0.2)
    first_page("a new isolated session's first page, back to back", 0)
    page = pages[0]
    run.time(
        SESSIONS + "screenshot after a change", name, page.screenshot, before=lambda: page.evaluate(CHANGE), seconds=2
    )
    for count in (1, 16):
        pages += [open_page() for _ in range(count - len(pages))]
        time.sleep(1)
        run.record(f"{SESSIONS}memory with {count}", name, megabytes(), unit="MB")
    close_all()


def our_sessions(run, name, url, flags):
    def open_page():
        session = runtime.session(isolated=True)
        session.navigate(url, wait_until="load")
        return session

    with Runtime(browsers={"shell": "shell"}, chrome_args=flags) as runtime:
        sessions(run, name, open_page, lambda session: session.close())


def playwright_sessions(run, url):
    def open_page():
        page = browser.new_context().new_page()
        page.goto(url)
        return page

    with sync_playwright() as library, library.chromium.launch(executable_path=find_shells()[0]) as browser:
        sessions(run, "Playwright", open_page, lambda page: page.context.close())


def measure(run):
    """Memory is that of the processes that each library starts. Both libraries themselves are in this one."""
    form = run.site.raw(FORM)
    run.site.folders["miniwob"] = Path(importlib.util.find_spec("miniwob").origin).with_name("html")
    pages = run.site.url("/miniwob")
    for name, flags in OURS.items():
        our_sessions(run, name, form, flags)
    playwright_sessions(run, form)
    for name, flags in OURS.items():
        with contextlib.ExitStack() as stack:
            episodes(run, name, our_players(stack, pages, flags))
    with contextlib.ExitStack() as stack:
        episodes(run, "BrowserGym", their_players(stack, pages))
