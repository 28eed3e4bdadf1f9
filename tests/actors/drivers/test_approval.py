"""A Chrome whose user has turned on remote debugging in its settings, and is asked about each connection."""

import contextlib
import json
import socket
import subprocess
import time

import pytest
from tabwarden.actors.drivers.chrome.connect.executable import find_chrome, flags
from tabwarden.protocol import faults
from tabwarden.runtime.settings import load_settings

from ...harness.hangs import HANGS, form_page, survive
from ...harness.kinds import Cable
from ...harness.processes import eventually


@pytest.fixture
def asking(display, tmp_path):
    """Its endpoint, behind a cable that counts the handshakes."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # Chrome takes the port that it had last, and else a fixed one.
    marker = tmp_path / "DevToolsActivePort"
    marker.write_text(f"{port}\n/")
    (tmp_path / "Local State").write_text(json.dumps({"devtools": {"remote_debugging": {"user-enabled": True}}}))
    command = [find_chrome(load_settings({}).chrome), *flags(tmp_path, headless=False)]
    with subprocess.Popen(command, env=display, stderr=subprocess.DEVNULL) as chrome:
        try:
            eventually(lambda: "devtools" in marker.read_text(), 60)
            port, path = marker.read_text().split()
            with contextlib.closing(Cable(int(port))) as cable:
                yield f"ws://127.0.0.1:{cable.port}{path}", cable
        finally:
            chrome.terminate()


def test_one_approval_serves_every_command_and_a_refusal_is_not_pestered(
    asking, display, own_runtime, site, background
):
    url, cable = asking

    def answer(nth, *keys):
        eventually(lambda: cable.handshakes == nth)
        # Nothing tells when the prompt is up, and Chrome ignores input to a new one.
        time.sleep(2.5)
        subprocess.run(["xdotool", "mousemove", "600", "200", "key", *keys], env=display, check=True)

    starting = background(own_runtime, browsers={"mine": url})
    answer(1, "Escape")
    runtime = starting.result()
    eventually(lambda: runtime.status()["browsers"][0]["problem"])
    time.sleep(0.5)
    assert cable.handshakes == 1
    with pytest.raises(faults.BrowserOffline, match="403"):
        runtime.session("a").navigate("about:blank")
    answer(2, "Tab", "space")
    eventually(lambda: runtime.status()["browsers"][0]["connected"])
    survive(runtime.session("a"), form_page(site), HANGS["loop"])
    assert cable.handshakes == 2
