"""A session's tools in LangChain's agent, driven by its `GenericFakeChatModel`."""

import asyncio
import base64

import pytest
from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.utils.function_calling import convert_to_openai_tool

ASKED = {"messages": [{"role": "user", "content": "Go"}]}


class Scripted(GenericFakeChatModel):
    def bind_tools(self, tools, **_options):
        offered = {each["function"]["name"]: each["function"] for each in map(convert_to_openai_tool, tools)}
        assert offered["navigate"]["parameters"]["required"] == ["url"]
        return self


@pytest.mark.parametrize("kind", ["invoke", "ainvoke", "async session"])
def test_an_agent_runs_the_errand(kind, errand, session, with_async_session):
    def agent(session):
        turns = [
            AIMessage("", tool_calls=[{"name": name, "args": args, "id": f"{number}-{name}"} for name, args in turn])
            for number, turn in enumerate(errand.turns)
        ]
        return create_agent(Scripted(messages=iter([*turns, "Done"])), session.tools().for_langchain())

    if kind == "invoke":
        state = agent(session).invoke(ASKED, {"max_concurrency": 1})
    elif kind == "ainvoke":
        state = asyncio.run(agent(session).ainvoke(ASKED))
    else:
        state = with_async_session(lambda session: agent(session).ainvoke(ASKED))
    told = [message for message in state["messages"] if isinstance(message, ToolMessage)]
    pictures = [base64.b64decode(block["base64"]) for block in told[4].content_blocks if block["type"] == "image"]
    errand.check([message.text for message in told], pictures)
    assert [message.status for message in told] == ["success"] * 5 + ["error"] * 4
