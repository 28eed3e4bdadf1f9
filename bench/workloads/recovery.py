"""From an endless loop with a deadline of 500 ms to the next click having landed."""

import contextlib
import signal

from ..pages import FORM

# It leaves the peers' tabs stuck.
LAST = True
ROW = "hang with a 500 ms deadline, then a click"
PATIENCE_S = 4


class GaveUp(BaseException):
    pass


def _give_up(*_signal):
    raise GaveUp


def compare(run, tool):
    if tool.name in run.failures.get(ROW, ()):
        return
    tool.open(run.site.raw(FORM))
    button = tool.ref(tool.snapshot(), "button", "Count")

    def hang_and_click():
        signal.alarm(PATIENCE_S)
        with contextlib.suppress(Exception):
            tool.hang(500)
        tool.click(button)

    signal.signal(signal.SIGALRM, _give_up)
    try:
        clicks = run.time(ROW, tool.name, hang_and_click, warm=0)
        assert f"={clicks}=" in tool.evaluate("'=' + count + '='")
    except (GaveUp, Exception) as error:
        if tool.name.startswith("tabwarden"):
            raise
        ending = "stuck" if isinstance(error, GaveUp) else "the click fails"
        run.fail(ROW, tool.name, ending if tool.has_deadline else f"no deadline; {ending}")
    finally:
        signal.alarm(0)
