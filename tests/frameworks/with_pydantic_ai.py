"""A session's tools in Pydantic AI, driven by its `FunctionModel`."""

import asyncio

import pytest
from pydantic_ai import Agent, BinaryContent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel

from ..harness.processes import eventually


def scripted(turns):
    steps = iter([*([ToolCallPart(*call) for call in turn] for turn in turns), [TextPart("Done")]])
    return FunctionModel(lambda _messages, _info: ModelResponse(parts=next(steps)))


@pytest.mark.parametrize("kind", ["blocking", "async"])
def test_an_agent_runs_the_errand(kind, errand, session, with_async_session):
    def run(session):
        return Agent(scripted(errand.turns), tools=session.tools().for_pydantic_ai()).run("Go")

    result = asyncio.run(run(session)) if kind == "blocking" else with_async_session(run)
    told = [part for message in result.all_messages() for part in message.parts if isinstance(part, ToolReturnPart)]
    pictures = [each.data for each in told[4].content if isinstance(each, BinaryContent)]
    errand.check([part.content for part in told], pictures)
    assert [part.outcome for part in told] == ["success"] * 5 + ["failed"] * 4


def test_cancelling_a_run_aborts_a_blocking_sessions_command(session, show, site, name):
    show("")
    turn = [("evaluate", {"code": f"await fetch('/ok?{name}-began'); await new Promise(() => {{}})"})]

    async def run():
        agent = Agent(scripted([turn]), tools=session.tools(["evaluate"]).for_pydantic_ai())
        running = asyncio.create_task(agent.run("Go"))
        await asyncio.to_thread(eventually, lambda: site.asked_for(f"{name}-began"))
        running.cancel()
        await asyncio.wait([running])

    asyncio.run(run())
    assert session.evaluate("1", timeout_ms=10_000) == 1
