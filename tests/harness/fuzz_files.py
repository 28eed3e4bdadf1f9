"""Seeded damage to the files that the runtime reads back: HARs, saved states, recordings and kept sessions.

Each begins as a file that the runtime wrote. Each fuzzer raises unless it gets an answer or a clear fault, and returns
how many of its files were still usable.
"""

import contextlib
import json
import random

from tabwarden.actors.services.kept_files import owner_of
from tabwarden.protocol import faults
from tabwarden.runtime import Runtime, replay
from tabwarden.runtime.recordings.replays import as_script

_PAGE = """<input aria-label=Note><input type=password aria-label=Key><button onclick="fetch('/ok', {method: 'POST', body: 'a'})">Go</button>
<script>document.cookie = 'a=1'; localStorage.b = 2; sessionStorage.c = 3;
indexedDB.open('d').onupgradeneeded = (event) => event.target.result.createObjectStore('e').put({f: [4]}, 5)</script>"""
_VALUES = [
    None,
    True,
    0,
    -1,
    2**62,
    0.5,
    1e300,
    "",
    "\0",
    "a\r\nb: c",
    "../x",
    "http://[",
    "🙂" * 2000,
    [],
    [[]],
    [None],
    {},
    {"": {}},
]
_SESSIONS_KEPT = 200


def _places(value):
    """Each container within a JSON value, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


def _damaged(dice, text):
    """JSON text with one part replaced or removed, or now and then cut short."""
    if dice.random() < 0.05:
        return text[: dice.randrange(len(text))]
    whole = json.loads(text)
    holder, key = dice.choice(list(_places(whole)))
    if dice.random() < 0.2:
        del holder[key]
    else:
        holder[key] = dice.choice(_VALUES)
    return json.dumps(whole)


def _works(use, text):
    try:
        use()
    except Exception as error:
        if not isinstance(error, faults.Fault) or error.code == "internal":
            raise AssertionError(text[:20_000]) from error
        return False
    return True


def _working_in(folder):
    """Damage can turn an option into a relative path, which must lead nowhere outside the folder."""
    (folder / "work").mkdir(exist_ok=True)
    return contextlib.chdir(folder / "work")


def _visit(session, url):
    session.navigate(url)
    session.fill_form(
        [{"selector": "input >> nth=0", "value": "a"}, {"selector": "[type=password]", "value": "secret"}]
    )
    session.click("button", observe=True)


def _as_option(runtime, url, file, options, examples):
    def use():
        with runtime.session(**options) as session:
            session.navigate(url, timeout_ms=3000)

    dice, text, usable = random.Random(1), file.read_text(), 0
    for _ in range(examples):
        file.write_text(changed := _damaged(dice, text))
        usable += _works(use, changed)
    return usable


def hars(runtime, site, folder, examples):
    url, file = site.raw(_PAGE), folder / "fuzzed.har"
    with runtime.session(har={"path": str(file), "mode": "record"}) as session:
        _visit(session, url)
    return _as_option(runtime, url, file, {"har": {"path": str(file), "mode": "replay"}}, examples)


def saved_states(runtime, site, folder, examples):
    url, file = site.raw(_PAGE), folder / "fuzzed.json"
    with runtime.session(isolated=True) as session:
        _visit(session, url)
        session.state("save", str(file))
    return _as_option(runtime, url, file, {"state": str(file)}, examples)


def recordings(runtime, site, folder, examples):
    folder, dice, usable = folder / "recording", random.Random(2), 0
    with runtime.session(record=str(folder), locale="en-GB") as session:
        _visit(session, site.raw(_PAGE))
    lines = (folder / "steps.jsonl").read_text().splitlines()
    values = {each["name"]: "secret" for line in lines for each in json.loads(line).get("withheld", {}).values()}

    def use():
        compile(as_script(folder), "replay.py", "exec")
        with _working_in(folder), runtime.session() as session:
            replay(folder, session, values=values, timeout_ms=1000)

    for _ in range(examples):
        at = dice.randrange(len(lines))
        changed = "\n".join([*lines[:at], _damaged(dice, lines[at]), *lines[at + 1 :], ""])
        (folder / "steps.jsonl").write_text(changed)
        usable += _works(use, changed)
    return usable


def kept_sessions(site, folder, examples):
    """Many sessions get damaged copies of one session's files, so that one start reads them all."""
    settings, dice, usable = {"browsers": {"shell": "shell"}, "profile": folder / "profile"}, random.Random(3), 0
    with Runtime(**settings) as runtime:
        _visit(runtime.session("first", isolated=True, locale="en-GB"), site.raw(_PAGE))
    files = {path: path.read_text() for path in folder.glob(f"profile/**/{owner_of('first')}.*.json")}
    assert len(files) == 2
    for first in range(0, examples, _SESSIONS_KEPT):
        changed = {}
        for name in (f"kept{number}" for number in range(first, min(first + _SESSIONS_KEPT, examples))):
            texts = {path: text.replace('"first"', f'"{name}"') for path, text in sorted(files.items())}
            victim = dice.choice(list(texts))
            texts[victim] = changed[name] = _damaged(dice, texts[victim])
            for path, text in texts.items():
                path.with_name(path.name.replace(owner_of("first"), owner_of(name))).write_text(text)
        with _working_in(folder), Runtime(**settings) as runtime:
            for name, text in changed.items():
                session = runtime.session(name)
                usable += _works(lambda session=session: session.restore(timeout_ms=3000), text)
                # Whatever was wrong with its files, the session can be closed and begun anew.
                with contextlib.suppress(faults.StateMismatch):
                    session.close()
                with session:
                    assert session.navigate(site.url("/ok"))["status"] == 200, text
    return usable
