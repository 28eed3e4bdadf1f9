"""The handlers that keep Firefox tabs' frames, dialogs and requests in step with the browser's events."""

from __future__ import annotations

import time
from collections.abc import Callable

from ..interface import Frame, TabEvent
from .bidi import Params
from .tab import FirefoxTab


def drop_children(tab: FirefoxTab, frame: Frame) -> None:
    for child in tab.children(frame):
        drop(tab, child)


def drop(tab: FirefoxTab, frame: Frame) -> None:
    drop_children(tab, frame)
    frame.document += 1
    del tab.frames[frame.id]
    tab.bidi.fail_scripts(frame.id)


def _started(tab: FirefoxTab, frame: Frame, params: Params) -> None:
    # A navigation has no URL if it waits for `beforeunload`, or if Firefox refuses it outright.
    tab.navigations[frame] = params["navigation"]
    tab.held_back = frame is tab.main and "url" not in params
    frame.navigating, frame.status = params.get("url"), None
    tab.emit(TabEvent.NAVIGATING, frame)


def _committed(tab: FirefoxTab, frame: Frame, params: Params) -> None:
    drop_children(tab, frame)
    frame.document += 1
    frame.navigating, frame.parsing, frame.loading = None, True, True
    if params["url"].startswith("about:"):
        frame.status = None
    if frame is tab.main:
        tab.requests.clear()
    _moved(tab, frame, params)


def _moved(tab: FirefoxTab, frame: Frame, params: Params) -> None:
    frame.url = params["url"]
    if frame.navigating == frame.url:
        frame.navigating = None
    tab.moves += frame is tab.main
    tab.emit(TabEvent.NAVIGATED, frame)


def _rewritten(tab: FirefoxTab, frame: Frame, params: Params) -> None:
    """Follow a page's own `replaceState`, which does not end a navigation that is under way."""
    if frame.navigating:
        frame.url = params["url"]
    else:
        _moved(tab, frame, params)


def _became_download(tab: FirefoxTab, frame: Frame, _params: Params) -> None:
    tab.downloads += 1
    _gave_up(tab, frame, {"url": frame.navigating})


def _gave_up(tab: FirefoxTab, frame: Frame, params: Params) -> None:
    if frame.navigating in (None, params.get("url")):
        frame.navigating, frame.parsing, frame.loading = None, False, False
        tab.emit(TabEvent.NOT_NAVIGATING, frame)


def _parsed(tab: FirefoxTab, frame: Frame, params: Params) -> None:
    frame.url, frame.parsing = params["url"], False
    if frame.navigating == frame.url and params.get("navigation") == tab.navigations.get(frame):
        frame.navigating = None
    tab.emit(TabEvent.LOADED)


def _loaded(tab: FirefoxTab, frame: Frame, params: Params) -> None:
    frame.loading = False
    _parsed(tab, frame, params)


def _prompt_opened(tab: FirefoxTab, _frame: Frame, params: Params) -> None:
    tab.open_dialog(params["type"], params["message"], params.get("defaultValue", ""))


def _prompt_closed(tab: FirefoxTab, _frame: Frame, params: Params) -> None:
    if tab.held_back and params["type"] == "beforeunload" and params["accepted"]:
        tab.main.navigating = tab.main.url
    tab.held_back = False
    tab.close_dialog(accepted=params["accepted"])


def _request_began(tab: FirefoxTab, frame: Frame, params: Params) -> None:
    if params.get("navigation") and frame.navigating == frame.url:
        frame.navigating = params["request"]["url"]
    tab.requests[params["request"]["request"]] = time.monotonic(), params["request"]["url"]


def _answered(tab: FirefoxTab, frame: Frame, params: Params) -> None:
    if params.get("navigation"):
        frame.status = params["response"]["status"]
        frame.posted = params["request"]["method"] == "POST"
        # No document follows these statuses, and no event says so.
        if frame.status in (204, 205):
            _gave_up(tab, frame, {"url": frame.navigating})


def _request_ended(tab: FirefoxTab, _frame: Frame, params: Params) -> None:
    if tab.requests.pop(params["request"]["request"], None):
        tab.quiet_since = time.monotonic()


HANDLERS: dict[str, Callable[[FirefoxTab, Frame, Params], None]] = {
    "browsingContext.navigationStarted": _started,
    "browsingContext.navigationCommitted": _committed,
    "browsingContext.fragmentNavigated": _moved,
    "browsingContext.historyUpdated": _rewritten,
    "browsingContext.downloadWillBegin": _became_download,
    "browsingContext.navigationFailed": _gave_up,
    "browsingContext.domContentLoaded": _parsed,
    "browsingContext.load": _loaded,
    "browsingContext.userPromptOpened": _prompt_opened,
    "browsingContext.userPromptClosed": _prompt_closed,
    "network.beforeRequestSent": _request_began,
    "network.responseStarted": _answered,
    "network.responseCompleted": _request_ended,
    "network.fetchError": _request_ended,
}
