"""How `fill` types a secret.

Keys go to whatever has the focus when they arrive, which may by then be another site. So no keys are sent: the page
script checks its own origin and inserts the text in one step, which nothing can come between.
"""

from __future__ import annotations

from ....protocol.catalogue.input import Filled
from ....protocol.faults import Forbidden
from ...page_script import calls
from ...tab.context import TabContext
from ..frames import require_live


def fill_secret(page: TabContext, selector: str, name: str) -> Filled:
    vault, command = page.state.env.vault, page.job.command
    secret = vault.find(name, page.budget)
    field = page.read(selector, calls.field_for_secret)
    element, origin = field["element"], field["origin"]
    if origin not in secret.origins:
        message = f"The secret {name!r} is only for {', '.join(secret.origins)}, and that field is in {origin}."
        raise Forbidden(f"{message} Nothing was typed.", element=element, origin=origin)
    frame = page.locate(element["ref"])[0]
    require_live(page, frame, page.budget)
    page.state.guard.admit_secret(origin, page.budget)

    note, command.note = command.note, f"Nothing was typed: it was waiting for the value of the secret {name!r}."
    text = vault.text_to_type(name, secret, page.budget, split=len(field["inputs"]) > 1)
    command.note = note

    # A ref holds only in its own document, so this fails if the frame has navigated meanwhile.
    page.locate(element["ref"])
    result: Filled = {"element": element}
    typed = page.act(lambda: page.call(frame, calls.type_secret(field["inputs"], origin, text)))
    if typed and (held := page.read_back(frame, calls.end_secret(field["inputs"], text))[1]):
        result["exact"] = held == text
        if held != text:
            # The page will send it in its own format.
            vault.note_typed(name, secret, held, page.budget)
    return result
