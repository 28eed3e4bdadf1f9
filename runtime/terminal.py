"""How a command line's outcome is shown: its text and its exit code. The CLI and the daemon both use it."""

import sys

FAULT, NO_DAEMON, INTERRUPTED = 1, 3, 130
EXIT_CODES = {"invalid_request": 2, "invalid_args": 2, "outcome_unknown": 4, "busy": 5, "browser_offline": 5}


def show(out: str, err: str, code: int) -> int:
    # UTF-8, whatever the locale says.
    for stream, text in ((sys.stdout, out), (sys.stderr, err)):
        if text:
            stream.buffer.write(text.encode(errors="replace") + b"\n")
            stream.flush()
    return code
