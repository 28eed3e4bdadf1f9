"""MiniWoB++ tasks on five seeds each, solved from snapshots and scored by the page's own reward."""

import importlib.util
from pathlib import Path

from tabwarden.runtime import Runtime

from ..miniwob_policies import POLICIES, Player

SEEDS = range(1, 6)


def measure(run):
    run.site.folders["miniwob"] = Path(importlib.util.find_spec("miniwob").origin).with_name("html")
    with Runtime() as runtime:
        session = runtime.session()
        for task, policy in POLICIES.items():
            solved = 0
            for seed in SEEDS:
                session.navigate(run.site.url(f"/miniwob/miniwob/{task}.html"))
                session.evaluate(f"Math.seedrandom('{seed}'); core.EPISODE_MAX_TIME = 60000; core.startEpisodeReal()")
                try:
                    policy(Player(session))
                except Exception as error:
                    print(f"{task}, seed {seed}: {error!r}"[:300])
                solved += session.evaluate("WOB_DONE_GLOBAL && WOB_RAW_REWARD_GLOBAL === 1")
            run.record(f"MiniWoB++ / {task}", "tabwarden", 100 * solved / len(SEEDS), unit="%")
