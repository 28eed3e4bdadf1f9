"""One errand that every framework's scripted model runs. No framework may trace it or report on it."""

import asyncio
import os

import pytest
from tabwarden.runtime import AsyncRuntime

os.environ |= {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "OTEL_SDK_DISABLED": "true",
}

FORM = """<label>Name <input></label>
<button onclick="fetch('/ok?' + location.hash.slice(1) + '=' + document.querySelector('input').value)">Send</button>"""


class Errand:
    def __init__(self, site, name):
        self._site, self._name = site, f"{name}-errand"
        script = ("wait", {"expression": "window.ran = true"})
        # Each turn is the calls that the model makes at once.
        self.turns = [
            [("navigate", {"url": f"{site.page(FORM)}#{self._name}"})],
            [("fill", {"selector": "label=Name", "value": "Ada"}), ("click", {"selector": "button", "observe": True})],
            [("snapshot", {})],
            [("screenshot", {"maxSide": 200})],
            *[[("click", {"selector": "@e999"})]] * 3,
            [script],
        ]

    def check(self, texts, pictures):
        """`texts` are what the model was told of each call, and `pictures` the bytes that it was shown."""
        assert len(self._site.asked_for(f"{self._name}=Ada")) == 1
        assert "\n" in texts[3]
        assert 'button "Send" @e' in texts[3]
        assert ["@e999" in text for text in texts[5:8]] == [True] * 3
        assert texts[8].startswith("forbidden")
        assert [picture[:4] for picture in pictures] == [b"\x89PNG"]


@pytest.fixture
def errand(site, name):
    return Errand(site, name)


@pytest.fixture
def with_async_session(outside):
    """Runs a coroutine function with an async session."""

    async def run(work):
        async with AsyncRuntime(browsers={"chrome": outside.url}) as runtime:
            return await work(runtime.session())

    return lambda work: asyncio.run(run(work))
