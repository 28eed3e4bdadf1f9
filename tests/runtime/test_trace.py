"""The trace: no secrets, lines of a bounded size, a file of a bounded size, and no harm from a full disk."""

import json
import subprocess
import sys
import time

import pytest
from tabwarden.protocol import faults
from tabwarden.protocol.budget import Budget
from tabwarden.protocol.catalogue.read import Evaluate
from tabwarden.protocol.command import Command
from tabwarden.protocol.large import JsonText
from tabwarden.protocol.request import Request
from tabwarden.runtime.dispatch import trace


def answered(value):
    command = Command(Request("traced", Evaluate("0")), Budget(1000))
    command.answer({"value": value})
    return command


def lines_of(path):
    return list(map(json.loads, path.read_text().splitlines()))


def test_no_way_of_giving_a_secret_puts_it_in_the_trace(own_runtime, site, tmp_path):
    runtime = own_runtime(trace=tmp_path / "trace")
    session = runtime.session("traced")
    body = "<input id=user><input id=p type=password><button onclick='prompt()'>Ask</button>"
    session.navigate(site.page(body).replace("//", "//ada:opal@") + "?role=admin")
    session.send_keys("a d a", "#user")
    session.send_keys("Tab Q", "#user")
    session.send_keys("Q Q Q")
    session.batch([{"action": "keyboard", "args": {"cmd": cmd, "key": "Q"}} for cmd in ("down", "up")])
    assert session.evaluate("p.value.length") == 5
    session.fill("#p", "hunter2")
    session.send_keys("Enter")
    session.evaluate("'.'.repeat(1997) + p.value")
    session.click("button")
    session.dialog(True, "QQ")
    session.cdp("Runtime.evaluate", {"expression": "'QQ'"})
    with pytest.raises(faults.StaleRef):
        session.batch(
            [
                {"action": "storage", "args": {"cmd": "set", "key": "k", "value": "QQ"}},
                {"action": "fill", "args": {"selector": "@e99", "value": "QQ"}},
            ]
        )
    runtime.close()
    lines, text = lines_of(tmp_path / "trace"), (tmp_path / "trace").read_text()
    assert [part for part in ("Q", "opal", "hun") if part in text] == []
    assert lines[0]["args"]["url"].endswith("?role=admin")
    assert [line["args"]["keys"] for line in lines if line["action"] == "send_keys"] == [
        "a d a",
        "••••",
        "••••",
        "Enter",
    ]


def test_a_line_takes_time_and_room_that_do_not_grow_with_the_result(tmp_path):
    values = ["x" * 30_000_000, [{"id": 1}] * 600_000, JsonText(memoryview(b"[" + b"1," * 10**6 + b"1]"))]
    writer = trace.Trace(str(tmp_path / "trace"))
    for command in map(answered, values):
        began = time.thread_time()
        writer.add(command)
        assert time.thread_time() - began < 0.02
    writer.close()
    text, records, unparsed = (line["result"]["value"] for line in lines_of(tmp_path / "trace"))
    assert text == "x" * 2000 + "…(29998000 more characters)"
    assert (records[0], records[-1], unparsed) == ({"id": 1}, "…(599900 more items)", "…(2000003 bytes of JSON)")


def test_a_full_file_is_rotated(tmp_path, monkeypatch):
    monkeypatch.setattr(trace, "FILE_BYTES", 2000)
    writer = trace.Trace(str(tmp_path / "trace"))
    for number in range(100):
        writer.add(answered(number))
    writer.close()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["trace", "trace.1"]
    assert all(path.stat().st_size <= 2000 and not path.stat().st_mode & 0o077 for path in tmp_path.iterdir())
    kept = [line["result"]["value"] for name in ("trace.1", "trace") for line in lines_of(tmp_path / name)]
    assert kept == list(range(kept[0], 100))


FULL_DISK = """
import resource, sys
from tabwarden.runtime import Runtime
with Runtime(trace=sys.argv[1]) as runtime:
    runtime.session().navigate("about:blank")
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, -1))
    print(sum(runtime.session().evaluate("1") for _ in range(20)))
"""


def test_a_full_disk_loses_lines_and_nothing_else(tmp_path):
    done = subprocess.run([sys.executable, "-c", FULL_DISK, tmp_path / "trace"], capture_output=True, check=True)
    assert (done.stdout, done.stderr) == (b"20\n", b"")
    assert 1 < len(lines_of(tmp_path / "trace")) < 20
