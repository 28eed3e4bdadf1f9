"""Machines on which a browser is old, broken, confined or watched."""

import os
import platform
import shutil
import socketserver
import subprocess
import threading
import time

import pytest
from tabwarden.actors.drivers.chrome.connect.executable import find_chrome
from tabwarden.protocol.faults import BrowserOffline
from tabwarden.runtime.cli.browser_check import install_commands

from ..harness.processes import TABWARDEN, Daemon, eventually

CHROME = find_chrome(os.environ.get("TABWARDEN_CHROME"))
CRASH = """echo '[1:1:0101/0.0:FATAL:main.cc:1] No display was found' >&2
for frame in 1 2 3 4 5; do echo "#$frame 0x55 <unknown>" >&2; done; exit 1"""
# It answers the first command on its pipe as an old Chrome would.
OLD = r"""id=$(head -z -n 1 <&3 | grep -aoE '[0-9]+' | head -n 1)
printf '{"id":%s,"result":{"product":"Chrome/120.0.1.2"}}\0' "$id" >&4; head -z -n 1 <&3 >/dev/null"""


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Puts a shell script first on PATH."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    monkeypatch.delenv("TABWARDEN_CHROME", raising=False)

    def write(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
        return str(folder / name)

    return write


def doctor(home, *prefix, **variables):
    env = os.environ | {"TABWARDEN_HOME": str(home), **variables}
    return subprocess.run([*prefix, TABWARDEN, "doctor"], env=env, capture_output=True, text=True, check=False)


def test_the_next_browser_is_tried_and_doctor_shows_the_complaint_of_the_first(program, own_runtime, tmp_path):
    broken = program("chromium", CRASH)
    program("chromium-browser", f'exec "{CHROME}" "$@"')
    assert own_runtime().session().navigate("about:blank")["url"] == "about:blank"
    done = doctor(tmp_path / "home")
    assert f"failed:  {broken} did not start. It said: No display was found\n" in done.stdout
    assert (done.returncode, "started: " in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("script", "told"),
    [(CRASH, "It said: No display was found$"), (OLD, "Chrome/120.* needs Chrome 142")],
    ids=["broken", "old"],
)
def test_a_chrome_that_was_named_is_the_only_one_tried(program, own_runtime, script, told):
    with pytest.raises(BrowserOffline, match=told):
        own_runtime(chrome=program("named", script)).session().navigate("about:blank")


def test_a_user_without_user_namespaces_is_told_in_one_line_what_to_set(tmp_path):
    # In a user namespace that maps no ids, a process is not root and can make no further one.
    confined = ["unshare", "--user"]
    if not shutil.which("unshare") or subprocess.run([*confined, "true"], check=False).returncode:
        pytest.skip("this system gives no user namespace to take them away in")
    done = doctor(tmp_path, *confined, TABWARDEN_CHROME=CHROME)
    (line,) = done.stderr.splitlines()
    assert (done.returncode != 0, "set TABWARDEN_SANDBOX=0" in line) == (True, True), line
    assert doctor(tmp_path, *confined, TABWARDEN_CHROME=CHROME, TABWARDEN_SANDBOX="0").returncode == 0


def test_doctor_tries_the_daemons_profile_folder_and_leaves_nothing_there(program, tmp_path):
    # As a snap does, this one refuses hidden folders.
    snap = program(
        "snap",
        f'case "$*" in *--user-data-dir=*/.hidden/*) echo Permission denied >&2; exit 1;; esac; exec "{CHROME}" "$@"',
    )
    assert "It said: Permission denied" in doctor(tmp_path / ".hidden", TABWARDEN_CHROME=snap).stderr
    with Daemon(tmp_path / "home"):
        assert doctor(tmp_path / "home", TABWARDEN_CHROME=snap).returncode == 0
    assert list(tmp_path.glob("*/profile/browsers/*")) == []


@pytest.mark.parametrize(
    ("system", "uses_apt"),
    [({"ID": "debian"}, True), ({"ID": "ubuntu"}, False), ({"ID": "pop", "ID_LIKE": "ubuntu debian"}, False)],
)
def test_doctor_does_not_install_ubuntus_stub(program, monkeypatch, system, uses_apt):
    program("apt-get", "exit 1")
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: system)
    command = install_commands()[-1]
    assert ("apt-get" in command, "playwright" in command) == (uses_apt, not uses_apt)


def test_a_managed_chrome_asks_no_server_by_itself(own_runtime):
    asked = []

    class Refuser(socketserver.StreamRequestHandler):
        def handle(self):
            asked.append(self.rfile.readline().decode())
            self.wfile.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Refuser) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        session = own_runtime(chrome_args=[f"--proxy-server=127.0.0.1:{proxy.server_address[1]}"]).session()
        session.navigate("about:blank")
        session.evaluate("fetch('http://page.test/', {mode: 'no-cors'}).then(() => 0, () => 0)")
        eventually(lambda: any("page.test" in line for line in asked))
        # Left to itself, Chrome asks as it starts. No event tells that it will not.
        time.sleep(1)
        proxy.shutdown()
    assert [line for line in asked if "page.test" not in line] == []


def test_an_old_firefox_is_refused_with_the_version_that_is_needed(own_runtime, monkeypatch):
    monkeypatch.setattr("tabwarden.actors.drivers.firefox.browser._OLDEST", 999)
    with pytest.raises(BrowserOffline, match=r"it is Firefox/\d.* needs Firefox 999 or later"):
        own_runtime(browsers={"firefox": "firefox"}).session().navigate("about:blank", timeout_ms=90_000)
