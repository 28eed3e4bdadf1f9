"""A session's tools in the OpenAI Agents SDK, driven by its `ScriptedModel`."""

import asyncio
import base64
import copy

import jsonschema
import pytest
from agents import Agent, Runner
from agents.strict_schema import ensure_strict_json_schema
from agents.testing import ScriptedModel, assistant_message, function_call
from tabwarden.protocol.catalogue import CATALOGUE, Lane


@pytest.mark.parametrize("kind", ["blocking", "async"])
def test_an_agent_runs_the_errand_with_every_argument_named(kind, errand, session, with_async_session):
    model = ScriptedModel()

    def run(session):
        tools = session.tools().for_openai_agents()
        schemas = {tool.name: tool.params_json_schema for tool in tools if tool.strict_json_schema}
        for number, turn in enumerate(errand.turns):
            calls = [(name, dict.fromkeys(schemas[name]["properties"]) | args) for name, args in turn]
            for name, args in calls:
                assert jsonschema.Draft202012Validator(schemas[name]).is_valid(args) is ("expression" not in args)
            model.enqueue([function_call(name, args, call_id=f"{number}-{name}") for name, args in calls])
        model.enqueue([assistant_message("Done")])
        return Runner.run(Agent(name="Clerk", model=model, tools=tools), "Go")

    result = asyncio.run(run(session)) if kind == "blocking" else with_async_session(run)
    assert result.final_output == "Done"
    told = [item["output"] for item in model.last_call.input if item.get("type") == "function_call_output"]
    urls = [part["image_url"] for part in told[4] if part["type"] == "input_image"]
    errand.check(told, [base64.b64decode(url.removeprefix("data:image/png;base64,")) for url in urls])


def test_the_sdk_finds_nothing_to_change_in_any_strict_schema(session):
    tools = session.tools([name for name, action in CATALOGUE.items() if action.lane is not Lane.RUNTIME]).strict()
    for tool in tools.definitions:
        assert ensure_strict_json_schema(copy.deepcopy(tool["input_schema"])) == tool["input_schema"]
