"""The tools that a tab's pages offer, through Chrome's WebMCP domain."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, cast

from ....protocol.budget import Budget
from ....protocol.catalogue.page_tools import PageTool
from ....protocol.faults import EvaluationFailed, Unsupported
from ..interface import DocumentGone, Frame, TabDriver
from .cdp import CdpError, CdpSession, Params
from .frames import chrome

_FIELDS = ("name", "description", "inputSchema", "annotations", "frameId")
# As for a snapshot, a frame that hangs is left out.
_FRAME_MS = 500


class WebMcp:
    """One tab's use of the domain. It is on only during a command, so a page cannot fill a buffer."""

    def __init__(self, tab: TabDriver) -> None:
        self._tab = tab
        self._tools: list[Params] = []
        self._responses: dict[str, Params] = {}
        self.handlers: dict[str, Callable[[CdpSession, Params], object]] = {
            "WebMCP.toolsAdded": lambda _, params: self._tools.extend(params["tools"]),
            "WebMCP.toolResponded": self._responded,
        }

    def _responded(self, _session: CdpSession, params: Params) -> None:
        self._responses[params["invocationId"]] = params
        self._tab.wake_waiters()

    @contextlib.contextmanager
    def _enabled(self, session: CdpSession, budget: Budget) -> Iterator[None]:
        try:
            try:
                session.call("WebMCP.enable", None, budget)
            except DocumentGone:
                raise
            except CdpError as error:
                raise Unsupported(f"This Chrome cannot use a page's tools: {error}") from None
            yield
        finally:
            session.send("WebMCP.disable")
            self._tools, self._responses = [], {}

    def tools(self, budget: Budget) -> list[PageTool]:
        tab, found = self._tab, []
        for root in [frame for frame in map(chrome, tab.frames.values()) if frame.root is frame]:
            if root is tab.main or tab.probe(root).wait_done(budget.within(_FRAME_MS)):
                with self._enabled(root.session, budget):
                    found += self._tools
        return [
            cast(PageTool, {key: tool[key] for key in _FIELDS if key in tool and tool[key] != tab.main.id})
            for tool in found
        ]

    def call(self, frame: Frame, name: str, arguments: dict[str, Any], budget: Budget) -> Any:
        session, document = chrome(frame).session, frame.document
        with self._enabled(session, budget):
            try:
                wanted = {"frameId": frame.id, "toolName": name, "input": arguments}
                call = session.call("WebMCP.invokeTool", wanted, budget)
            except DocumentGone:
                raise
            except CdpError as error:
                raise EvaluationFailed(f"The tool was not called: {error}") from None
            key = call["invocationId"]
            if not self._tab.until(lambda: key in self._responses or frame.document != document, budget):
                session.send("WebMCP.cancelInvocation", call)
                budget.check()
            if (response := self._responses.get(key)) is None:
                raise DocumentGone
        if response["status"] != "Completed":
            cause = response.get("exception", {}).get("description") or response.get("errorText") or response["status"]
            raise EvaluationFailed(f"The tool failed: {cause.splitlines()[0][:4000]}")
        return response.get("output")
