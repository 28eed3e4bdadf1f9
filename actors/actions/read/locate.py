"""The action `locate`, which finds an element by what it was."""

from __future__ import annotations

from typing import cast

import attrs

from ....protocol.budget import Budget
from ....protocol.catalogue.recordings import Likeness, Locate, Located
from ....protocol.catalogue.results import ElementInfo
from ....protocol.faults import ElementAmbiguous, ElementMissing
from ...drivers.interface import Frame
from ...page_script import calls, likeness_calls
from ...session.context import on_page
from ...tab.context import NotYet, TabContext, ref_number


@on_page(Locate)
def locate(page: TabContext, args: Locate) -> Located:
    for each in (*args.element.frames, args.element):
        if each.twins:
            # Even if only one is left, nothing says which.
            raise ElementAmbiguous(f"When it was recorded, nothing told {each} from {each.twins} more.")

    def find(frame: Frame, likeness: Likeness, budget: Budget) -> ElementInfo:
        page.settle(frame, budget)
        page.tab.reveal(frame, {}, budget)
        given = attrs.asdict(likeness, filter=lambda field, value: value is not None and field.name != "frames")
        return page.call(frame, likeness_calls.locate(cast(likeness_calls.Likeness, given), str(likeness)), budget)

    def attempt(budget: Budget) -> Located:
        frame = page.tab.main
        for owner in args.element.frames:
            frame_id = page.call(frame, calls.frame_id_of(ref_number(find(frame, owner, budget)["ref"])), budget)
            if frame_id not in page.tab.frames or not page.tab.frames[frame_id].url:
                raise NotYet(ElementMissing(f"The frame {owner} has not loaded."))
            frame = page.tab.frames[frame_id]
        return {"element": find(frame, args.element, budget)}

    return page.retry_until_deadline(attempt)
