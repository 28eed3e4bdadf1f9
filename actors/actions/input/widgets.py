"""How `fill` sets what takes only keys: a slider, and a code in several boxes."""

from __future__ import annotations

import math
from collections.abc import Callable

from ....protocol.catalogue.results import ElementInfo
from ....protocol.faults import ElementActionFailed
from ...core.future import sleep
from ...drivers.interface import Frame
from ...page_script import calls
from ...tab.context import TabContext, ref_number

# Each pair moves a slider up and down. The first takes large steps, where the slider has any.
_SLIDER_KEYS = (("PageUp", "PageDown"), ("ArrowUp", "ArrowDown"), ("ArrowRight", "ArrowLeft"))
_KEYS_BETWEEN_LOOKS = 200
_ECHO_MS = 200


def slide(page: TabContext, frame: Frame, slider: ElementInfo, text: str) -> calls.FieldRead:
    """Move a slider by real keys, since many pages save only what a gesture has set. They are let go at the end."""
    try:
        wanted = float(text)
    except ValueError:
        raise ElementActionFailed(f"{slider['ref']} takes a decimal number. It is unchanged.", element=slider) from None
    target = ref_number(slider["ref"])
    look = calls.slider_value(target)
    now, held, began = page.call(frame, look), set[str](), page.budget.clock()

    def is_there() -> bool:
        return math.isclose(now, wanted, abs_tol=1e-9)

    def press(key: str, times: int) -> float:
        held.add(key)
        page.tab.key("down", [[key]] * times, page.budget)
        return page.call(frame, look)

    def let_go() -> None:
        if not page.budget.reason:
            page.tab.key("up", [[held.pop()] for _ in range(len(held))], page.budget)

    def at_rest() -> float:
        let_go()
        last = math.nan
        while (value := page.call(frame, look)) != last:
            last = value
            sleep(_ECHO_MS, page.budget)
        return value

    def press_and_wait(key: str, times: int) -> float:
        press(key, times)
        return at_rest()

    def approach(send: Callable[[str, int], float]) -> None:
        nonlocal now
        for up, down in _SLIDER_KEYS:
            # The first key tells the size of a step.
            presses = 1
            while presses and not is_there():
                before, now = now, send(up if wanted > now else down, presses)
                step = abs(now - before) / presses
                if not step or (now - before) * (wanted - before) < 0:
                    break
                presses = min(int(abs(wanted - now) / step + 1e-6), _KEYS_BETWEEN_LOOKS)

    try:
        # A native slider is put beside the value, so that one key is enough.
        for announce in (False, True):
            if not is_there() and (last_key := page.call(frame, calls.place_beside(target, wanted, announce))):
                now = press(last_key, 1)
        approach(press)
        # A slider whose value comes back from a server lags, and an old answer may yet move it.
        if page.tab.awaited_streams(began) or not is_there():
            now = at_rest()
            approach(press_and_wait)
    finally:
        let_go()
    page.call(frame, calls.release_slider(target))
    now = page.call(frame, look)
    value = f"{now:.12g}"
    if not is_there():
        message = f"{slider['ref']} has no step at {wanted:.12g}, or does not move there. It is at {value} now."
        raise ElementActionFailed(message, element=slider, value=value)
    return {"value": value, "exact": True}


def type_code(page: TabContext, frame: Frame, boxes: list[str], code: str) -> calls.FieldRead | None:
    """Type one character into each box, and empty those that are left over."""
    numbers = [ref_number(box) for box in boxes]
    # An old code goes first and from the end, or the page would submit each mixture of the two.
    for number in reversed(numbers):
        if page.call(frame, calls.box_is_filled(number)):
            page.call(frame, calls.select_box(number))
            page.tab.key("press", [["Delete"]], page.budget)
    for number, character in zip(numbers, code, strict=False):
        page.call(frame, calls.select_box(number))
        page.tab.key("type", [character], page.budget)
        page.read_back(frame, calls.key_taken(False))
    return page.read_back(frame, calls.boxes_hold(numbers, code))[1]
