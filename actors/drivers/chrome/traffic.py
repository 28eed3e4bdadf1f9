"""A record of a tab's requests, from Playwright. It lives on the asyncio thread."""

from __future__ import annotations

import asyncio
import base64
import contextlib
import itertools

from playwright.async_api import Error, Page, Request, Response

from ....protocol.catalogue.state import RequestRecord
from ....protocol.secrets import MASK

_KEPT = 1000
_BODY_BYTES = 1 << 20
_ALL_BODIES_BYTES = 16 << 20
_URL_CHARS = 4000
_CREDENTIALS = ("authorization", "proxy-authorization", "cookie", "set-cookie")


def _headers(headers: dict[str, str]) -> dict[str, str]:
    return {name: MASK if name in _CREDENTIALS else value for name, value in headers.items()}


def _weight(record: RequestRecord) -> int:
    return len(record.get("body", "")) + len(record.get("postData", ""))


class Recorder:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.recording = True
        self.dropped = 0
        self._records: dict[Request, RequestRecord] = {}
        self._ids = itertools.count(1)
        self._bytes = 0
        self._reading: set[asyncio.Task[None]] = set()
        self._listeners = {
            "request": self._began,
            "response": self._answered,
            "requestfinished": self._finished,
            "requestfailed": self._failed,
        }
        for event, listener in self._listeners.items():
            page.on(event, listener)  # type: ignore[call-overload]

    def stop(self) -> None:
        if self.recording:
            self.recording = False
            for event, listener in self._listeners.items():
                self.page.remove_listener(event, listener)

    def records(self) -> list[RequestRecord]:
        return [record.copy() for record in self._records.values()]

    def _began(self, request: Request) -> None:
        record: RequestRecord = {
            "requestId": str(next(self._ids)),
            "method": request.method,
            "url": request.url[:_URL_CHARS],
            "resourceType": request.resource_type,
            "requestHeaders": _headers(request.headers),
        }
        if data := request.post_data_buffer:
            record["postData"] = data[:_BODY_BYTES].decode(errors="replace")
        self._records[request] = record
        self._grew(_weight(record))

    def _grew(self, size: int) -> None:
        self._bytes += size
        while len(self._records) > _KEPT or self._bytes > _ALL_BODIES_BYTES:
            self._bytes -= _weight(self._records.pop(next(iter(self._records))))
            self.dropped += 1

    def _answered(self, response: Response) -> None:
        if record := self._records.get(response.request):
            record["status"], record["responseHeaders"] = response.status, _headers(response.headers)

    def _failed(self, request: Request) -> None:
        if record := self._records.get(request):
            record["error"] = request.failure or "failed"

    async def caught_up(self) -> None:
        """Wait a little for events and bodies that are still on their way from the browser."""
        await self.page.context.cookies("http://127.0.0.1/")
        if self._reading:
            await asyncio.wait(self._reading, timeout=1)

    def _finished(self, request: Request) -> None:
        task = asyncio.create_task(self._read_body(request))
        self._reading.add(task)
        task.add_done_callback(self._reading.discard)

    async def _read_body(self, request: Request) -> None:
        """The body is taken now, because the browser forgets it when the page navigates."""
        body = b""
        with contextlib.suppress(Error):
            response = await request.response()
            if response and (await request.sizes())["responseBodySize"] <= 8 * _BODY_BYTES:
                body = await response.body()
            elif request in self._records:
                self._records[request]["bodyTruncated"] = True
        if record := self._records.get(request):
            kept = body[:_BODY_BYTES]
            if b"\0" in kept:
                record["body"], record["base64"] = base64.b64encode(kept).decode(), True
            else:
                record["body"] = kept.decode(errors="replace")
            if len(body) > len(kept):
                record["bodyTruncated"] = True
            self._grew(len(record["body"]))
