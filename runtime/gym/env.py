"""The Gymnasium environment of one task. Each episode is a new isolated session."""

from __future__ import annotations

import base64
import contextlib
import io
import secrets
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import attrs
import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray
from PIL import Image

from ...protocol import faults
from ...protocol.catalogue import CATALOGUE, Observable
from ...protocol.catalogue.batch import Step
from ...protocol.catalogue.options import DEFAULT_VIEWPORT, Viewport
from ...protocol.wire import decode, structure
from ..api.base import Caller
from ..api.embedded import Runtime
from ..api.session import Session
from ..integrations.model_policy import Policy
from ..model_results import ToolResult
from .elements import split_boxes
from .spaces import Action, Actions, Observation, observation_space

# The faults of a page that has hung or crashed.
_BROKEN = (faults.OutcomeUnknown, faults.TabCrashed, faults.TabUnresponsive)
_TREE = {"action": "snapshot", "args": {"boxes": True, "maxChars": 0}}
_PICTURE = {"action": "screenshot"}


@attrs.frozen
class Task:
    """A task for an agent.

    `setup(session, seed)` opens its page and returns the goal. `reward(session)` runs after each step, and returns
    that step's reward and whether the task is over. `options` are the session options that the task needs.
    """

    setup: Callable[[Session, int], str]
    reward: Callable[[Session], tuple[float, bool]]
    options: Mapping[str, Any] = attrs.field(factory=dict)


def start_shell() -> Runtime:
    return Runtime(browsers={"shell": "shell"}, profile=None)


def _picture_size(viewport: Viewport | dict[str, Any]) -> tuple[int, int]:
    view = viewport if isinstance(viewport, Viewport) else structure(viewport, Viewport, faults.InvalidArgs)
    return round(view.width * view.device_scale_factor), round(view.height * view.device_scale_factor)


class BrowserEnv(gymnasium.Env[Observation, Action]):
    """The environment of one task, on a `Runtime` or a `Client`. Without one it starts a shell of its own.

    The agent may use `actions`, by default those of `session.tools()`, which run no script. `timeout_ms` is the
    deadline of each action and each look at the page. Other keywords are those of `session()`, and so are the
    `options` of `reset`, which hold for one episode.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        task: Task,
        *,
        runtime: Caller | None = None,
        screenshot: bool = False,
        actions: Iterable[str] | None = None,
        timeout_ms: int = 5000,
        max_steps: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.task = task
        self.render_mode = render_mode
        # The session of the episode that is under way.
        self.session: Session | None = None
        self._runtime, self._owns_runtime = runtime, runtime is None
        self._screenshot = screenshot
        self._actions = Policy.for_tools(actions, (), ()).actions
        self._timeout_ms = timeout_ms
        self._max_steps = max_steps
        width, height = DEFAULT_VIEWPORT
        self._options: dict[str, Any] = {"viewport": {"width": width, "height": height}, **task.options, **options}
        self._size = _picture_size(self._options["viewport"])
        self._name: str | None = None
        self._goal = ""
        self._steps = 0
        self._over = True
        self._broken: faults.Fault | None = None
        self.action_space = Actions()
        self.observation_space = observation_space(self._size if screenshot else None)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Begin an episode. If its page hangs or crashes already, its first step truncates it."""
        super().reset(seed=seed)
        self._end_session()
        given, info = dict(self._options), {}
        if given.get("record"):
            # A folder holds one recording.
            given["record"] = info["record"] = str(Path(given["record"], f"episode-{secrets.token_hex(6)}"))
        runtime = self._runtime = self._runtime or start_shell()
        given.update(options or {}, isolated=True)
        session = self.session = runtime.session(self._name, **given)
        self._goal, self._steps, self._broken = "", 0, None
        try:
            self._goal = self.task.setup(session, int(self.np_random.integers(2**31)) if seed is None else seed)
        except _BROKEN as fault:
            self._broken = fault
        if not isinstance(self._goal, str):
            raise TypeError(f"The task's `setup` must return its goal as text, not {type(self._goal).__name__}.")
        observation, fault_seen = self._observe(session)
        self._over = False
        return self._reported(observation, info, fault_seen)

    def step(self, action: Action) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Act, wait until the page is quiet, and look. `info["result"]` is the action's answer, as text for a model."""
        if (session := self.session) is None or self._over:
            raise ResetNeeded("No episode is under way. Call `reset` first.")
        self._steps += 1
        result = ToolResult.of(self._broken) if self._broken else self._act(session, action)
        failed = result.outcome if isinstance(result.outcome, faults.Fault) else None
        if isinstance(failed, _BROKEN):
            self._broken = failed
        observation, unseen = self._observe(session)
        reward, terminated = 0.0, False
        if unseen is None:
            try:
                reward, terminated = self.task.reward(session)
            except faults.DialogOpen:
                pass  # The agent answers it, and is judged after that.
            except _BROKEN as fault:
                self._broken = fault
        truncated = not terminated and (self._broken is not None or self._steps == self._max_steps)
        self._over = terminated or truncated
        observation, info = self._reported(observation, {"result": result.text}, failed or unseen)
        return observation, float(reward), bool(terminated), truncated, info

    def _act(self, session: Session, action: Action) -> ToolResult:
        try:
            step = structure(decode(action) if isinstance(action, str) else action, Step, faults.InvalidRequest)
        except faults.Fault as fault:
            return ToolResult.of(fault)
        waits = {"observe": True} if issubclass(CATALOGUE.get(step.action, object), Observable) else {}
        args = waits | (step.args or {}) | {"timeoutMs": self._timeout_ms}
        return session.tools(self._actions).execute(step.action, args)

    def _observe(self, session: Session) -> tuple[Observation, faults.Fault | None]:
        """Look at the page. If a dialog or a breakdown is in the way, return an empty observation and that fault."""
        observation: Observation = {"goal": self._goal, "url": "", "tree": "", "elements": ()}
        fault = self._broken
        if fault is None:
            try:
                steps = [_TREE, _PICTURE] if self._screenshot else [_TREE]
                tree, *pictures = session.call("batch", {"steps": steps}, timeout_ms=self._timeout_ms)["results"]
            except faults.DialogOpen as dialog:
                fault = dialog
            except faults.Fault as other:
                fault = self._broken = other
            else:
                observation["url"] = tree["url"]
                observation["tree"], observation["elements"] = split_boxes(tree["tree"])
                if pictures:
                    observation["screenshot"] = self._pixels(pictures[0]["data"])
        if self._screenshot and fault:
            observation["screenshot"] = np.zeros((*self._size[::-1], 3), np.uint8)
        return observation, fault

    def _reported(
        self, observation: Observation, info: dict[str, Any], fault: faults.Fault | None
    ) -> tuple[Observation, dict[str, Any]]:
        fault = self._broken or fault
        return observation | {"error": fault.message if fault else ""}, info | {"fault": fault.code if fault else ""}

    def _pixels(self, data: str) -> NDArray[np.uint8]:
        # The size is the space's, also if the episode has changed its viewport.
        return np.array(Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB").resize(self._size))

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        if self.session is None:
            raise ResetNeeded("No episode is under way. Call `reset` first.")
        return self._pixels(self.session.screenshot(timeout_ms=self._timeout_ms)["data"])

    def _end_session(self) -> None:
        session, self.session, self._over = self.session, None, True
        if session is not None:
            # A client remembers each name that it has made up, so the name is used again, if its session surely ended.
            self._name = None
            with contextlib.suppress(faults.Fault):
                session.close()
                self._name = session.name

    def close(self) -> None:
        self._end_session()
        if self._owns_runtime and self._runtime is not None:
            self._runtime.close()
            self._runtime = self._name = None
