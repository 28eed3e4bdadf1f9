import json
import os
import signal
import subprocess
import sys

from .support.processes import TABWARDEN, eventually


def cli(env, *arguments, **options):
    return subprocess.run([TABWARDEN, *arguments], env=env, capture_output=True, timeout=100, check=False, **options)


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
    assert (hung.returncode, json.loads(hung.stdout)["error"]["code"]) == (1, "outcome_unknown")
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
