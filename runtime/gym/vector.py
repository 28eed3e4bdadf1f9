"""Many episodes at once, as sessions of one runtime or client."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space, concatenate, create_empty_array

from ..api.base import Caller
from .env import BrowserEnv, Task, start_shell
from .spaces import Action, Observation


class BrowserVectorEnv(VectorEnv[Any, Any, Any]):
    """Environments that step together, each in a thread. One whose episode has ended is reset by the next step.

    `task` is one task for `num_envs` environments, or a list with a task for each. The rest is as in `BrowserEnv`.
    """

    metadata = BrowserEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self, task: Task | Sequence[Task], num_envs: int | None = None, *, runtime: Caller | None = None, **options: Any
    ) -> None:
        tasks = [task] * (1 if num_envs is None else num_envs) if isinstance(task, Task) else list(task)
        if not tasks or num_envs not in (None, len(tasks)):
            raise ValueError("Give one task with `num_envs` of 1 or more, or a list with a task for each environment.")
        self._own_runtime = None if runtime else start_shell()
        self._threads = ThreadPoolExecutor(len(tasks), "tabwarden-gym")
        self.envs: list[BrowserEnv] = []
        try:
            self.envs = [BrowserEnv(each, runtime=runtime or self._own_runtime, **options) for each in tasks]
            first = self.envs[0]
            if any(env.observation_space != first.observation_space for env in self.envs):
                raise ValueError("The tasks' pictures differ in size. Give them all one `viewport`.")
        except BaseException:
            self.close()
            raise
        self.num_envs, self.render_mode = len(tasks), first.render_mode
        self.single_action_space, self.single_observation_space = first.action_space, first.observation_space
        self.action_space = batch_space(first.action_space, self.num_envs)
        self.observation_space = batch_space(first.observation_space, self.num_envs)
        self._ended = np.zeros(self.num_envs, bool)

    def _each(self, work: Any, *values: Sequence[Any]) -> list[Any]:
        """Call `work` with each environment and its values. If one raises, the others finish first."""
        calls = [self._threads.submit(work, *args) for args in list(zip(self.envs, *values, strict=True))]
        wait(calls)
        return [call.result() for call in calls]

    def _batched(self, observations: Sequence[Observation], infos: Sequence[dict[str, Any]]) -> tuple[Any, Any]:
        space, merged = self.single_observation_space, dict[str, Any]()
        for index, info in enumerate(infos):
            merged = self._add_info(merged, info, index)
        empty: Any = create_empty_array(space, self.num_envs)
        return concatenate(space, observations, empty), merged

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Begin an episode in each. One seed stands for that seed and the numbers after it."""
        seeds = range(seed, seed + self.num_envs) if isinstance(seed, int) else seed or [None] * self.num_envs
        begun = self._each(lambda env, own: env.reset(seed=own, options=options), seeds)
        self._ended[:] = False
        return self._batched(*zip(*begun, strict=True))

    def step(self, actions: Sequence[Action]) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        def step(env: BrowserEnv, action: Action, index: int) -> tuple[Any, ...]:
            if self._ended[index]:
                observation, info = env.reset()
                outcome = observation, 0.0, False, False, info
            else:
                outcome = env.step(action)
            self._ended[index] = outcome[2] or outcome[3]
            return outcome

        if isinstance(actions, str | dict) or len(actions) != self.num_envs:
            raise ValueError(f"Give a list of {self.num_envs} actions, one for each environment.")
        outcomes = self._each(step, actions, range(self.num_envs))
        observations, rewards, terminated, truncated, infos = zip(*outcomes, strict=True)
        batch, info = self._batched(observations, infos)
        return batch, np.array(rewards), np.array(terminated), np.array(truncated), info

    def render(self) -> tuple[Any, ...]:
        return tuple(self._each(BrowserEnv.render))

    def close_extras(self, **_options: Any) -> None:
        self._each(BrowserEnv.close)
        self._threads.shutdown()
        if self._own_runtime:
            self._own_runtime.close()
