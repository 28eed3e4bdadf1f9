"""`tabwarden replay`: runs a recording again, or writes it out as a script or a video."""

from __future__ import annotations

import argparse
import contextlib
import os

from ...protocol.faults import Fault, InvalidArgs
from ..api.client import connect
from ..api.embedded import Runtime
from ..recordings.plan import plan
from ..recordings.replays import Origins, as_script, replay
from ..terminal import FAULT, show


def _origins(given: list[str]) -> Origins:
    if len(given) == 1 and "=" not in given[0]:
        return given[0]
    if not all("=" in each for each in given):
        raise InvalidArgs("With more than one `--origin`, write each as OLD=NEW.")
    return dict(each.split("=", 1) for each in given)


def _save(path: str, data: bytes) -> int:
    try:
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(data)
    except FileExistsError:
        raise InvalidArgs(f"{path} exists. Name a new file.") from None
    return show(path, "", 0)


def run(options: argparse.Namespace) -> int:
    origin = _origins(options.origin)
    if options.script:
        return _save(options.script, as_script(options.folder, origin=origin).encode())
    if options.video:
        try:
            from ..recordings.video import as_video
        except ModuleNotFoundError as error:
            return show("", f"`--video` needs the extra `video`: install tabwarden[video]. ({error})", FAULT)
        return _save(options.video, as_video(options.folder))
    # A mistake should not start a browser.
    plan(options.folder)
    with contextlib.ExitStack() as stack:
        if options.session:
            session = stack.enter_context(connect()).session(options.session)
        else:
            session = stack.enter_context(Runtime()).session(isolated=True)
        try:
            replay(
                options.folder,
                session,
                origin=origin,
                timeout_ms=options.timeout_ms,
                on_step=lambda step, action: show(f"ok {step} {action}", "", 0),
            )
        except Fault as fault:
            if "step" not in fault.details:
                raise
            return show("", f"{fault.code}: {fault.message}", FAULT)
    return 0
