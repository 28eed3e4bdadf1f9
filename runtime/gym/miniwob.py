"""The tasks of MiniWoB++. Their pages come from the package `miniwob`, whose code is not used."""

from __future__ import annotations

import functools
import http.server
import importlib.util
import threading
from pathlib import Path
from typing import Any

import gymnasium

from ...protocol.wire import suggest
from ..api.session import Session
from .env import Task

# The page's own limit of ten seconds is lifted, and its scoreboard hidden, so that a model's pace changes nothing.
# It has no `while`: a script with a loop and a timer is watched by the debugger, which slows the page.
_START = """async (seed) => {
  const style = document.head.appendChild(document.createElement("style"));
  style.textContent = "#reward-display, #click-canvas, #sync-task-cover { display: none !important }";
  Math.seedrandom(seed);
  core.EPISODE_MAX_TIME = 2 ** 31 - 1;
  core.startEpisodeReal();
  core.clearTimer();
  await new Promise(function look(done) { WOB_TASK_READY ? done() : setTimeout(look, 5, done); });
  window.episodeBegun = true;
  const goal = core.getUtterance();
  return goal.utterance ?? goal;
}"""
# An agent that has left the page cannot finish the task any more.
_SCORE = "top.episodeBegun ? [top.WOB_RAW_REWARD_GLOBAL, top.WOB_DONE_GLOBAL] : [0, true]"
_VIEWPORT = {"width": 332, "height": 214}
_FLIGHT_VIEWPORT = {"width": 600, "height": 800}


def _folder() -> Path:
    spec = importlib.util.find_spec("miniwob")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("MiniWoB++ is not installed. Install tabwarden[gym].", name="miniwob")
    return Path(spec.origin).with_name("html")


@functools.cache
def _pages() -> dict[str, str]:
    """Each task's page within the folder, by the task's name."""
    pages = {page.stem: page for page in _folder().glob("miniwob/*.html")}
    pages |= {f"flight.{page.parent.name}": page for page in _folder().glob("flight/*/wrapper.html")}
    return {name: pages[name].relative_to(_folder()).as_posix() for name in sorted(pages)}


class _Handler(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_args: Any) -> None:
        pass


class _Server(http.server.ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, *_args: Any) -> None:
        """A browser hangs up when its episode ends."""


_starting = threading.Lock()


@functools.cache
def _local_url() -> str:
    """Serve the pages on loopback, for as long as this process lives."""
    server = _Server(("127.0.0.1", 0), functools.partial(_Handler, directory=str(_folder())))
    threading.Thread(target=server.serve_forever, args=(None,), name="tabwarden-miniwob", daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def _setup(page: str, base_url: str | None, session: Session, seed: int) -> str:
    with _starting:
        base_url = base_url or _local_url()
    session.navigate(f"{base_url.rstrip('/')}/{page}")
    # The seed is part of the code, because a recording withholds a script's arguments.
    return str(session.evaluate(f'({_START})("{int(seed)}")'))


def _reward(session: Session) -> tuple[float, bool]:
    reward, done = session.evaluate(_SCORE)
    return reward, done


def miniwob_names() -> list[str]:
    return list(_pages())


def miniwob_task(name: str, base_url: str | None = None) -> Task:
    """The task of that name. Its reward is the page's own, from -1 to 1, without the penalty for time.

    A browser on another machine needs `base_url`: an address at which it finds the package's folder `html`.
    """
    if name not in _pages():
        raise ValueError(f"MiniWoB++ has no task {name!r}{suggest(name, miniwob_names())}.")
    viewport = _FLIGHT_VIEWPORT if name.startswith("flight.") else _VIEWPORT
    return Task(functools.partial(_setup, _pages()[name], base_url), _reward, {"viewport": viewport})


def register_miniwob() -> None:
    for name in miniwob_names():
        gymnasium.register(
            f"tabwarden/miniwob.{name}",
            entry_point=f"{__package__}:BrowserEnv",
            vector_entry_point=f"{__package__}:BrowserVectorEnv",
            kwargs={"task": miniwob_task(name)},
        )
