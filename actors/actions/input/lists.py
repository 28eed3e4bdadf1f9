"""`select_option`: one way to choose from a native select, and from any list that a page has made itself.

Such a list is opened with a press, and searched or scrolled until it draws the option. That is pressed, and the
control is read back. No page says when its list is complete, so one that has been still for a moment, with nothing
loading, is taken as complete. Whatever the outcome, the search text is taken back and the list is closed.
"""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable
from typing import TypeVar, cast

from ....protocol.budget import Budget, Interrupted
from ....protocol.catalogue.input import Check, Selected, SelectOption
from ....protocol.catalogue.results import ElementInfo
from ....protocol.faults import ElementActionFailed, Fault, StaleRef, StateMismatch
from ...drivers.interface import DocumentGone, Frame
from ...page_script import calls
from ...page_script.call import PageCall
from ...tab.context import NotYet, TabContext
from ..frames import require_live
from ..read import page_time
from ..read.observe import on_input
from .cells import set_cell
from .checks import check
from .pointer import aim, press

T = TypeVar("T")

# How long a list must be still to count as complete. A search often waits for a pause in the typing.
_STILL_MS = 700
_GLANCE_MS = 100
# An empty list may be waiting for a request that is this much older than the command.
_EARLIER_REQUEST_S = 5
# How long a page may take to show the choice.
_CONFIRM_MS = 1500
_CLOSING_MS = 200
_FADING_MS = 500
# The part of the deadline that is kept for closing the list.
_TIDYING_MS = 500


class _PageMovedOn(Exception):
    """The page answered input with a dialog, by leaving or by closing, so nothing more can be read."""


@on_input(SelectOption)
def select_option(page: TabContext, args: SelectOption) -> Selected:
    wanted = args.path or ([args.value] if isinstance(args.value, str) else args.value or [])
    begun = _begin(page, args, wanted)
    frame, target = page.locate(args.selector)
    result: Selected = {"element": begun["element"]}
    if "values" in begun:
        if stuck := page.read_back(frame, calls.commit_selection(target, begun["values"]))[1]:
            result = {**result, **stuck}
        return result
    if "cell" in begun:
        read = set_cell(
            page,
            frame,
            begun["element"]["ref"],
            wanted[0],
            lambda editor: select_option(page, SelectOption(editor["ref"], wanted[0])),
        )
        return {**result, "labels": [read["value"]]} if read and "value" in read else result
    if "radio" in begun:
        checked = check(page, Check(begun["radio"]["ref"]))
        return {**result, "labels": [begun["radio"]["name"]]} if "checked" in checked else result
    page_list = _PageList(page, frame, begun["element"], cascade=args.path is not None)
    return page_list.choose(wanted, only_these=isinstance(args.value, list))


def _begin(page: TabContext, args: SelectOption, wanted: list[str]) -> calls.SelectBegun:
    """Find the control, and set it if it is a native select. That gets a moment to load an option that it lacks."""
    began, lacking_since = page.budget.clock(), None

    def attempt(budget: Budget) -> calls.SelectBegun:
        nonlocal lacking_since
        frame, target = page.locate(args.selector)
        require_live(page, frame, budget)
        try:
            return page.call(frame, calls.select_option(target, wanted, args.path is not None), budget)
        except NotYet as refusal:
            if "options" in refusal.fault.details:
                lacking_since = lacking_since or budget.clock()
                waited_ms = (budget.clock() - lacking_since) * 1000
                if waited_ms > _STILL_MS and page.tab.network_quiet_ms(began - _EARLIER_REQUEST_S) > _GLANCE_MS:
                    raise refusal.fault from None
            raise

    return page.retry_until_deadline(attempt, args.selector)


class _PageList:
    """One command's work on a list that the page has made itself. The page script holds the elements."""

    def __init__(self, page: TabContext, frame: Frame, element: ElementInfo, *, cascade: bool) -> None:
        self._page = page
        self._frame = frame
        self._element = element
        self._cascade = cascade
        self._began = page.budget.clock()
        self._spare_ms = min(_TIDYING_MS, page.budget.remaining_ms() / 3)
        self._pressed_option = False
        self._allowance = page_time.allowance(page)

    def choose(self, wanted: list[str], *, only_these: bool) -> Selected:
        result: Selected = {"element": self._element}
        try:
            try:
                labels = self._choose_each(wanted)
                if only_these:
                    self._take_back_others([*wanted, *filter(None, labels)])
            except (Fault, NotYet):
                self._tidy()
                raise
            self._tidy()
            result["shown"] = self._call(calls.end_list())
        except _PageMovedOn:
            if not self._pressed_option:
                self._page.budget.check()
                raise self._fault("left the page before the choice was complete.") from None
            return result
        if None not in labels:
            result["labels"] = [label for label in labels if label is not None]
        return result

    def _choose_each(self, wanted: list[str]) -> list[str | None]:
        labels: list[str | None] = []
        for nth, name in enumerate(wanted, 1):
            last = nth == len(wanted)
            if nth == 1 or not self._cascade:
                self._take_back_search()
                self._until_done(lambda: self._toggle(to_open=True))
            try:
                labels.append(self._pass_level(name) if self._cascade and not last else self._pick(name, last=last))
            except Fault as fault:
                if labels and not self._cascade:
                    fault.details["chosen"] = wanted[: len(labels)]
                raise
        return labels

    def _take_back_others(self, wanted: list[str]) -> None:
        """Leave only these chosen, as a native select does."""
        pressed: set[str] = set()

        def press_next() -> bool:
            ref = self._call(calls.unwanted_choice(wanted))
            if ref in pressed:
                raise NotYet(StateMismatch("An earlier choice stays, though it was pressed.", element=self._element))
            if ref is not None:
                self._press(ref)
                pressed.add(ref)
                self._call(calls.drawn())
            return ref is not None

        if not wanted:
            self._until_done(lambda: self._toggle(to_open=True))
            self._watch("", _GLANCE_MS)
        self._take_back_search()
        while self._until_done(press_next):
            pass

    # Finding the option

    def _find_row(self, name: str) -> calls.Row:
        self._bring_into_list(name)
        if row := self._call(calls.pick_row(name, self._cascade)):
            return row
        raise NotYet(self._fault(f"showed the option {_quoted(name)} only for a moment."))

    def _bring_into_list(self, name: str) -> None:
        """Get the list to draw the option, or raise."""
        first = self._watch(name, _GLANCE_MS)
        if first["found"]:
            return
        if first["searchable"] and not self._cascade:
            found = self._search(name, first)
            # Typing may have been what opened the list.
            first = first if first["options"] else self._call(calls.look_in_list(name, False))
        else:
            found = self._scroll(name) or self._watch(name, _STILL_MS)["found"] or self._scroll_if_grown(name, first)
            first = first if first["count"] > 1 else self._call(calls.look_in_list(name, self._cascade))
        if not found:
            raise self._lacks(name, first)

    def _search(self, name: str, first: calls.ListView) -> bool:
        old_text = self._type(name)
        view = self._watch(name, _STILL_MS)
        if view["found"] or (view["extent"] and self._scroll(name)):
            return True
        # Emptying a field that had text may drop what is chosen.
        if old_text or not first["options"]:
            return False
        # A search may go by values that are not shown. If it finds a label that exists, it can be believed.
        if first["extent"]:
            self._type(first["options"][-1])
            if self._watch(first["options"][-1], _GLANCE_MS)["found"]:
                return False
        self._take_back_search()
        return self._watch(name, _GLANCE_MS)["found"] or self._scroll(name)

    def _scroll(self, name: str) -> bool:
        more = self._call(calls.scroll_list(name, self._cascade, True))
        while more and self._has_time():
            more = self._call(calls.scroll_list(name, self._cascade, False))
        return self._call(calls.look_in_list(name, self._cascade))["found"]

    def _scroll_if_grown(self, name: str, before: calls.ListView) -> bool:
        """Follow a list that loads more rows at its end."""
        while (view := self._call(calls.look_in_list(name, self._cascade)))["extent"] > before["extent"]:
            if self._scroll(name) or self._watch(name, _STILL_MS)["found"]:
                return True
            before = view
        return False

    def _watch(self, name: str, still_ms: float) -> calls.ListView:
        """Look until the option is there, or the list is still. A glance does not wait for what is loading."""
        clock, last, since = self._page.budget.clock, None, 0.0
        while True:
            view = self._call(calls.look_in_list(name, self._cascade))
            if view["found"] or not self._has_time():
                return view
            if last is None or (still_ms > _GLANCE_MS and (view != last or self._is_loading(view))):
                last, since = view, clock()
            if (clock() - since) * 1000 >= still_ms:
                return view
            self._let_page_time_pass()
            self._call(calls.next_change())

    def _let_page_time_pass(self) -> None:
        """Under a paused clock, a list would never end a search that it has put off, or its fading."""
        while self._allowance and not self._allowance.ran_out and self._allowance.step(self._page.budget, busy=False):
            pass

    def _is_loading(self, view: calls.ListView) -> bool:
        since = self._began - (_EARLIER_REQUEST_S if view["count"] <= 1 else 0)
        return view["loading"] or self._page.tab.network_quiet_ms(since) == 0

    def _lacks(self, name: str, view: calls.ListView) -> Fault:
        options = view["options"]
        some = ", ".join(map(_quoted, options)) + (" and more" if view["count"] > len(options) else "")
        problem = "has no option" if self._has_time() else "was still loading or being searched, and had no option"
        seen = f"It shows {some}." if options else "It was pressed, and shows no list."
        return self._fault(f"{problem} {_quoted(name)}. {seen}", options=options)

    # Choosing it

    def _pick(self, name: str, *, last: bool) -> str | None:
        """Choose a row that is drawn. Returns its label, or None if the control does not tell what is chosen."""

        def press_row() -> tuple[calls.Row, bool]:
            row = self._find_row(name)
            self._pressed_option = last
            return row, row["chosen"] or self._press(row["ref"])

        # A row that shows no state may have been chosen before. The second press then puts it back.
        for _ in range(2):
            row, clicked = self._until_done(press_row)
            patience_ms = min(_CONFIRM_MS, self._page.budget.remaining_ms() / 2)
            outcome = "chosen" if row["chosen"] else self._call(calls.confirm_row(clicked, patience_ms))
            if outcome != "again":
                return row["label"] if outcome == "chosen" else None
        raise StateMismatch(f"The option {_quoted(name)} does not stay chosen.", element=self._element)

    def _pass_level(self, name: str) -> str:
        def press_row() -> str:
            row = self._find_row(name)
            # A list that is still opening may slip from under the mouse.
            if not self._press(row["ref"]) and self._call(calls.look_in_list(name, True))["found"]:
                self._press(row["ref"])
            return row["label"]

        label = self._until_done(press_row)
        self._call(calls.pass_level())
        return label

    # Input

    def _toggle(self, *, to_open: bool) -> None:
        # A list that opens on the click has missed a press that slipped off its control.
        for _ in range(2):
            ref = self._call(calls.list_toggle(to_open))
            if ref is None or self._press(ref):
                return
            self._call(calls.drawn())

    def _press(self, ref: str) -> bool:
        """Press an element, and tell whether a click came of it."""
        try:
            at = aim(self._page, ref, self._page.budget, press=True)
        except StaleRef as fault:
            # The list was drawn again since the row was found.
            raise NotYet(fault) from None
        try:
            return press(self._page, at)
        except ElementActionFailed as fault:
            if fault.details.get("reason") != "moved":
                raise
            return False

    def _type(self, text: str) -> str | None:
        """Replace the search text. The last character is a key, since some fields search only on `keyup`."""
        text, page = " ".join(text.split()), self._page
        old_text = self._call(calls.begin_search(text))
        if old_text is not None and text:
            if text[:-1]:
                self._send(lambda: page.tab.insert_text(text[:-1], page.budget))
            self._send(lambda: page.tab.key("type", [text[-1]], page.budget))
        return old_text

    def _take_back_search(self) -> None:
        old_text = self._call(calls.end_search())
        if old_text:
            self._send(lambda: self._page.tab.insert_text(old_text, self._page.budget))
        elif old_text is not None:
            self._key("Delete")

    def _tidy(self) -> None:
        """Take back the search text and close the list, as far as the page allows, and in time to tell the outcome."""

        def tidy() -> None:
            self._take_back_search()
            if not self._call(calls.list_closes(0)):
                self._close(min(_CLOSING_MS, self._page.budget.remaining_ms() / 4))
            self._let_page_time_pass()
            self._call(calls.list_fades(min(_FADING_MS, self._page.budget.remaining_ms() / 2)))

        with contextlib.suppress(Fault, NotYet, Interrupted, DocumentGone, _PageMovedOn):
            self._page.within(self._page.budget.less(self._spare_ms / 4), tidy)

    def _close(self, wait_ms: float) -> None:
        if not self._call(calls.blur_in_dialog()):
            self._key("Escape")
        if self._call(calls.list_closes(wait_ms)):
            return
        try:
            self._toggle(to_open=False)
        except NotYet:
            # The list's backdrop covers the control, so it is the list that gets the key.
            self._key("Escape")
        self._call(calls.list_closes(wait_ms))

    def _key(self, key: str) -> None:
        self._send(lambda: self._page.tab.key("press", [[key]], self._page.budget))

    def _send(self, send: Callable[[], object]) -> None:
        if not self._page.act(send):
            raise _PageMovedOn

    def _call(self, call: PageCall[T]) -> T:
        done, value = self._page.read_back(self._frame, call)
        if not done:
            raise _PageMovedOn
        return cast(T, value)

    def _until_done(self, attempt: Callable[[], T]) -> T:
        """Try again at each change of the page, while there is time left to close the list afterwards."""
        while True:
            try:
                return attempt()
            except NotYet as refusal:
                self._pressed_option = False
                if not self._has_time():
                    raise refusal.fault from None
                self._call(calls.next_change())

    def _has_time(self) -> bool:
        return self._page.budget.remaining_ms() > self._spare_ms

    def _fault(self, problem: str, **details: object) -> Fault:
        role, ref = self._element["role"], self._element["ref"]
        return ElementActionFailed(f"{role} {ref} {problem}", element=self._element, **details)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
