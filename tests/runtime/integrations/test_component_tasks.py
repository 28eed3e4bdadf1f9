"""The benchmark's tasks on pages of real component libraries, done with a model's tools."""

import sys
from pathlib import Path

import pytest

from bench.apps.agents import Tabwarden
from bench.apps.servers import running
from bench.apps.task import SOLVED, attempt
from bench.apps.tasks import TASKS

ON_COMPONENTS = [task for tasks in TASKS.values() for task in tasks if task.server == "components"]


@pytest.fixture(scope="module")
def app():
    with running("components", Path(sys.executable).parent) as app:
        yield app


@pytest.mark.parametrize("kind", ON_COMPONENTS, ids=lambda kind: f"{kind.application} {kind.title}")
def test_a_task_is_solved_from_what_the_tools_have_shown(session, app, kind):
    agent = Tabwarden(session)
    result = attempt(kind(app), agent)
    assert result.ending == SOLVED, agent.transcript + result.fault


@pytest.mark.parametrize("kind", ON_COMPONENTS, ids=lambda kind: f"{kind.application} {kind.title}")
def test_a_task_is_not_done_before_its_script_has_run(app, kind):
    task = kind(app)
    task.prepare()
    assert not task.is_done(None)
