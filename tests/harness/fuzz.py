"""Seeded random input for all that the runtime parses. Each fuzzer raises unless it gets an answer or a clear fault."""

import contextlib
import os
import time
from unittest import mock

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from tabwarden.protocol import faults
from tabwarden.protocol.schema import protocol_schema
from tabwarden.runtime.settings import load_settings

from .transports import fetch, raw_websocket

DEADLINE_MS = 300
PAGE = """<input id=i><input id=f type=file><input id=c type=checkbox><select id=s><option>a<option>b</select>
<button id=b>é</button><a id=a href=#x>a</a><iframe name=a srcdoc=a></iframe><div style=height:3000px></div>"""
_SELECTOR = [
    *[
        "role=",
        "text=",
        "label=",
        "xpath=",
        "button",
        "name=",
        ">>",
        "nth=",
        "@e",
        ":has(",
        "[",
        "]",
        "(",
        ")",
        '"',
        "'",
        "\\",
        "1",
        "#",
        "/",
        "\x00",
        "é",
    ],
    " ",
]
_TEXTS = [
    "",
    " ",
    "a",
    "Enter",
    "+",
    "\0",
    "\n",
    "🙂",
    "%",
    "*",
    "[",
    "'\"\\",
    "__proto__",
    "1:1",
    "a/../b",
    "a" * 3000,
]
_NUMBERS = [0, 1, -1, 2, 50, 0.5, 2**31, 2**53, -1e300, 1e300]
_SCHEMAS = protocol_schema()["$defs"]
_ARGS = {name.removesuffix(".args"): each for name, each in _SCHEMAS.items() if name.endswith(".args")}


def _seeded(examples):
    # No shrinking, because a browser is never twice in the same state.
    options = {"derandomize": True, "deadline": None, "database": None, "phases": [Phase.generate]}
    return settings(max_examples=examples, suppress_health_check=list(HealthCheck), **options)


def _value(dice, schema, texts, name=""):
    """Of the right type, so that it gets past the parser, but at the edges."""
    schema = _SCHEMAS[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    schema = dice.choice(schema.get("anyOf", [schema]))
    kind = schema.get("type")
    if "const" in schema:
        return schema["const"]
    if "enum" in schema:
        return dice.choice(schema["enum"])
    if kind == "object":
        fields, required = schema.get("properties", {}), schema.get("required", ())
        return {
            key: _value(dice, each, texts, key)
            for key, each in fields.items()
            if key in required or dice.random() < 0.25
        }
    if kind == "array":
        return [_value(dice, schema["items"], texts, name) for _ in range(dice.choice([0, 1, 1, 3]))]
    if kind in ("integer", "number"):
        return dice.choice([each for each in _NUMBERS if kind == "number" or isinstance(each, int)])
    return dice.random() < 0.5 if kind == "boolean" else dice.choice(texts.get(name, _TEXTS))


def actions(caller, site, folder, examples):
    """Every action on a real page. Returns how many succeeded, and how late the latest answer was in ms."""
    url, results = site.page(PAGE), {"succeeded": 0, "late_ms": 0}
    selectors = ["#i", "#f", "#c", "#s", "#b", "#a", "iframe", "html", "@e1", "@e999999999999999999"]
    texts = dict.fromkeys(("selector", "from", "to"), selectors) | {
        "url": [url, url + "#\0", "about:blank", "", "http://", "http://[", "http://127.0.0.1:0/", "blob:", "*"],
        "domain": ["127.0.0.1", "", "..", "\0"],
        "method": ["Page.getLayoutMetrics", "Runtime.evaluate", "Page.navigate", ".", "\0"],
        "tabId": ["", "\0"],
    }

    @_seeded(examples)
    @given(st.randoms(use_true_random=True))
    def send(dice):
        with contextlib.closing(caller.session("fuzzed")) as session:
            session.navigate(url)
            for action in dice.sample(sorted(_ARGS), 20):
                request = {"session": session.name, "action": action, "args": _value(dice, _ARGS[action], texts)}
                began = time.monotonic()
                try:
                    caller.request(request | {"timeoutMs": DEADLINE_MS, "cwd": str(folder)})
                    results["succeeded"] += 1
                except faults.Fault as fault:
                    assert fault.code != "internal", str(request)[:500]
                results["late_ms"] = max(results["late_ms"], (time.monotonic() - began) * 1000 - DEADLINE_MS)

    send()
    return results


def selectors(session, examples):
    @_seeded(examples)
    @given(st.lists(st.sampled_from(_SELECTOR), min_size=1, max_size=8).map("".join))
    def count(selector):
        with contextlib.suppress(faults.InvalidArgs, faults.StaleRef):
            assert session.get(selector, "count", timeout_ms=5000)["value"] >= 0

    count()


def settings_files(folder, examples):
    file, keys = folder / "settings.toml", ["port", "browsers", "headless", "file_roots", "idle_limit_s", ""]
    pieces = [
        "[",
        "]",
        "{",
        "}",
        "=",
        ",",
        '"',
        '"a"',
        "a",
        "1",
        "-",
        "nan",
        "inf",
        "true",
        "1979-05-27",
        "\n",
        "[" * 3000,
    ]

    @_seeded(examples)
    @given(st.sampled_from(keys), st.text(max_size=30) | st.lists(st.sampled_from(pieces), max_size=6).map("".join))
    def read(key, text):
        file.write_text(f"{key} = {text}")
        with contextlib.suppress(faults.InvalidArgs):
            assert load_settings({}).browsers

    with mock.patch.dict(os.environ, TABWARDEN_CONFIG=str(file)):
        read()


def frames(daemon, examples):
    """Bytes on a WebSocket cost only that connection. Most begin like a masked frame, so that they get further."""
    heads = st.tuples(st.sampled_from([0x01, 0x00, 0x80, 0x81, 0x82, 0x88, 0x89, 0x8A]), st.integers(0x80, 0xFF)).map(
        bytes
    )
    whole = st.tuples(heads, st.binary(max_size=20)).map(
        lambda made: made[0][:1] + bytes([0x80 + len(made[1]), 0, 0, 0, 0]) + made[1]
    )

    @_seeded(examples)
    @given(st.lists(whole | heads | st.binary(min_size=1, max_size=20), min_size=1, max_size=4).map(b"".join))
    def send(data):
        with raw_websocket(daemon) as link:
            link.sendall(data)
            assert fetch(daemon, "GET", "/status")[0] == 200

    send()
    assert daemon.log.read_text() == ""
