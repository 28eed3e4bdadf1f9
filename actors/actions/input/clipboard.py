"""The action `clipboard`."""

from __future__ import annotations

from ....protocol.catalogue.keyboard import Clipboard, ClipboardText
from ....protocol.faults import Unsupported
from ...session.context import SessionContext, in_session
from ...tab.context import TabContext

# A page that is busy for longer has not copied anything new.
_CATCH_UP_MS = 250


@in_session(Clipboard)
def clipboard(session: SessionContext, args: Clipboard) -> ClipboardText:
    kept = session.memory.ledgers.clipboard
    if session.tabs.all_tabs().current is not None:
        session.on_tab(session.tab(None), _catch_up)
    session.command.start()
    if args.cmd == "write":
        kept.write(args.text or "")
    return {"text": kept.text}


def _catch_up(page: TabContext) -> dict[str, object]:
    """Wait for the news of a copy that the page has just made."""
    if not page.tab.keeps_clipboard:
        raise Unsupported("This browser's pages share its own clipboard. Use Chrome for that, or `paste`.")
    if not page.state.trouble:
        page.state.recovery.answers(page.tab.main, _CATCH_UP_MS)
    return {}
