"""The driver's side of a session's clipboard. `page_script/main_world/clipboard.js` is the page's."""

from __future__ import annotations

import orjson

from ....protocol.wire import decode_loosely
from ...page_script import CLIPBOARD
from ..interface import TabDriver, TabEvent
from .cdp import CdpSession, Params

_KEY = "tabwardenClipboard"


def install(session: CdpSession, *, has_user: bool) -> None:
    session.send("Runtime.addBinding", {"name": _KEY})
    source = f'({CLIPBOARD})("{_KEY}", {"true" if has_user else "false"})'
    session.send("Page.addScriptToEvaluateOnNewDocument", {"source": source, "runImmediately": True})


def on_binding(tab: TabDriver, session: CdpSession, params: Params, *, may_read: bool) -> None:
    """Pass on what the page has copied, or its wish to read."""

    def answer(text: str | None) -> None:
        expression = f'dispatchEvent(new CustomEvent("{_KEY}!", {{detail: {orjson.dumps(text).decode()}}}))'
        session.send("Runtime.evaluate", {"expression": expression, "contextId": params["executionContextId"]})

    if params["name"] == _KEY:
        match decode_loosely(params["payload"].encode()):
            case {"text": str(text), "html": str(html)}:
                tab.emit(TabEvent.COPIED, (text, html))
            case _ if may_read:
                tab.emit(TabEvent.CLIPBOARD_ASKED, answer)
            case _:
                answer(None)
