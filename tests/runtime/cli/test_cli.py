import importlib.metadata
import json
import os
import re
import shlex
import signal
import subprocess
import sys

import psutil
import pytest
from tabwarden.protocol.catalogue import CATALOGUE
from tabwarden.protocol.request import parse_request
from tabwarden.runtime.action_parser import Usage, parse

from ...harness.hosts import alive
from ...harness.processes import TABWARDEN, eventually


def cli(env, *arguments, **options):
    return subprocess.run([TABWARDEN, *arguments], env=env, capture_output=True, timeout=100, check=False, **options)


def test_version_prints_the_installed_version():
    done = cli(os.environ, "--version")
    assert (done.returncode, done.stdout.decode()) == (0, f"tabwarden {importlib.metadata.version('tabwarden')}\n")


def test_call_prints_the_result_or_the_fault(daemon, site, name):
    opened = cli(
        daemon.env,
        "call",
        name,
        "navigate",
        json.dumps({"url": site.page("<title>한글</title>")}),
        "--browser",
        "endpoint",
    )
    assert (opened.returncode, json.loads(opened.stdout)["title"]) == (0, "한글")
    piped = cli(daemon.env, "call", name, "evaluate", "-", input='\ufeff{"code": "document.title"}\r\n'.encode())
    assert json.loads(piped.stdout)["value"] == "한글"
    hung = cli(daemon.env, "call", name, "evaluate", '{"code": "for(;;);"}', "--timeout-ms", "200")
    assert (hung.returncode, json.loads(hung.stdout)["error"]["code"]) == (4, "outcome_unknown")
    garbled = cli(daemon.env, "call", name, "evaluate", "{code}")
    assert (garbled.returncode, json.loads(garbled.stdout)["error"]["code"]) == (2, "invalid_args")


def test_a_relative_path_is_the_callers_and_no_file_is_overwritten(daemon, http, name, tmp_path):
    http.session(name).navigate("about:blank")
    (tmp_path / "shot.png").write_text("mine")
    result = json.loads(cli(daemon.env, "call", name, "screenshot", '{"path": "shot.png"}', cwd=tmp_path).stdout)
    assert result["path"] == str(tmp_path / "shot-1.png")
    assert (tmp_path / "shot-1.png").read_bytes()[1:4] == b"PNG"
    assert (tmp_path / "shot.png").read_text() == "mine"


def test_ctrl_c_aborts_the_command(daemon, http, site, name):
    http.session(name).navigate(site.page(""))
    code = json.dumps({"code": f"await fetch('/ok?{name}-cli'); for(;;);"})
    with subprocess.Popen(
        [TABWARDEN, "call", name, "evaluate", code], env=daemon.env, stderr=subprocess.PIPE
    ) as process:
        eventually(lambda: site.asked_for(f"{name}-cli"))
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=10)[1], process.returncode) == (b"", 130)
    assert http.session(name).evaluate("1", timeout_ms=5000) == 1


def test_two_first_calls_at_once_start_one_daemon(tmp_path, background):
    env = os.environ | {"TABWARDEN_HOME": str(tmp_path)}
    (tmp_path / "daemon.json").write_text('{"url": "http://127.0.0.1:1", "token": "left by a crash", "pid": 4000000}')
    calls = [background(cli, env, "call", name, "list_tabs") for name in "ab"]
    try:
        assert [json.loads(call.result().stdout) for call in calls] == [{"tabs": []}] * 2
        listed = json.loads(cli(env, "call", "a", "list_sessions").stdout)
        assert sorted(info["session"] for info in listed["sessions"]) == ["a", "b"]
    finally:
        os.kill(json.loads((tmp_path / "daemon.json").read_text())["pid"], signal.SIGTERM)
        eventually(lambda: not (tmp_path / "daemon.json").exists())


def test_a_daemon_that_cannot_start_says_why(tmp_path):
    result = cli(
        os.environ | {"TABWARDEN_HOME": str(tmp_path), "TABWARDEN_CHROME": "/no/chrome"}, "call", "a", "list_tabs"
    )
    assert result.returncode == 3
    assert b"/no/chrome" in result.stderr


def test_call_imports_none_of_the_runtimes_libraries(daemon):
    script = "import sys; from tabwarden.runtime.cli import main; main(['call', 'a', 'list_tabs']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], env=daemon.env, text=True).split()
    assert "json" in modules
    assert not {"attrs", "cattrs", "gevent", "playwright", "pykka"} & set(modules)


def test_actions_are_plain_words(daemon, site, name, tmp_path):
    def words(*arguments, **options):
        result = cli(daemon.env | {"TABWARDEN_SESSION": name}, *arguments, text=True, cwd=tmp_path, **options)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    words(
        "open",
        site.page(
            '<input id=n aria-label=Note><select aria-label=Size><option>S<option>L</select><button onclick="this.after(confirm())">Go</button>'
        ),
    )
    assert 'textbox "Note" @e1\n' in words("snapshot", "-i")
    words("fill", "@e1", "--", "-5")
    words("select", "@e2", "L")
    assert json.loads(words("click", "@e3", "--timeout-ms", "5000", "--json"))["dialog"]["type"] == "confirm"
    words("dialog", "accept")
    assert words("get", "@e1", "value") == "-5\n"
    assert words("evaluate", "-", input="[n.value, document.body.lastChild.data]") == '["-5","true"]\n'
    assert json.loads(words("scroll", "down", "10"))["moved"] is False
    assert json.loads(words("screenshot"))["path"] == str(tmp_path / "screenshot.png")
    assert json.loads(words("-s", "elsewhere", "tabs")) == {"tabs": []}
    assert f"session  {name} on chrome: 1 tabs" in words("status")


def test_exit_codes_tell_the_kinds_of_failure_apart(daemon, http, name):
    http.session(name).navigate("about:blank")
    for arguments, code, message in [
        (["click", "@e9"], 1, "stale_ref"),
        (["fill", "@e1"], 2, "value"),
        (["snapshot", "--max-chars", "-1"], 2, "maxChars"),
        (["clik"], 2, "did you mean `click`"),
        (["evaluate", "for(;;);", "--timeout-ms", "100"], 4, "outcome_unknown"),
    ]:
        result = cli(daemon.env, *arguments, "-s", name, text=True)
        assert (result.returncode, result.stdout, message in result.stderr) == (code, "", True)


def test_help_and_mistakes_start_no_daemon_and_stop_waits_for_one(tmp_path):
    env = os.environ | {"TABWARDEN_HOME": str(tmp_path)}
    assert [
        cli(env, *words).returncode
        for words in (["--help"], ["guide"], ["click", "--help"], ["fill"], ["status"], ["stop"])
    ] == [0, 0, 0, 2, 3, 0]
    assert not (tmp_path / "daemon.log").exists()
    cli(env, "tabs")
    children = psutil.Process(json.loads(cli(env, "status", "--json").stdout)["pid"]).children(recursive=True)
    assert cli(env, "stop").returncode == 0
    assert (len(children) > 3, (tmp_path / "daemon.json").exists()) == (True, False)
    eventually(lambda: not alive(children))


def test_every_action_has_help_and_every_line_of_the_guide_parses():
    for action in CATALOGUE:
        with pytest.raises(Usage, match=f"usage: tabwarden {action}") as caught:
            parse([action, "--help"], "a", "")
        assert caught.value.code == 0
    lines = re.findall(r"^    tabwarden (.*?)(?:  .*)?$", cli(os.environ, "guide", text=True).stdout, re.MULTILINE)
    assert len(lines) > 20
    for line in lines:
        assert parse_request(parse(shlex.split(line), "a", "").request).session == "a"


@pytest.mark.parametrize(
    ("words", "args"),
    [
        (["configure", "--state", "login.json"], {"state": "login.json"}),
        (["configure", "--state", '{"cookies": []}'], {"state": {"cookies": []}}),
        (["cancel", "--id", "c7"], {"id": "c7"}),
        (["cancel", "--id", '"7"'], {"id": "7"}),
        (["cancel", "--id", "7"], {"id": 7}),
    ],
)
def test_an_argument_that_may_be_text_needs_no_json_quotes(words, args):
    assert parse(words, "a", "").request["args"] == args


def test_call_refuses_arguments_that_are_not_utf_8():
    with pytest.raises(Usage, match="not valid JSON"):
        parse(["call", "a", "fill", os.fsdecode(b'{"value": "\xff"}')], "a", "")


@pytest.mark.parametrize("text", ["{}", "[1]", "5", '{"url": "x", "token": "t", "pid": 1}'])
def test_a_damaged_daemon_file_counts_as_no_daemon(tmp_path, text):
    (tmp_path / "daemon.json").write_text(text)
    done = cli(os.environ | {"TABWARDEN_HOME": str(tmp_path)}, "stop")
    assert (done.returncode, done.stdout) == (0, b"No daemon is running.\n")
