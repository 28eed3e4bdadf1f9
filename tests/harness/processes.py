"""A Chrome with an endpoint, and a daemon, each in a process of its own."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from tabwarden.actors.drivers.chrome.connect.executable import find_chrome, flags
from websockets.sync import client

TABWARDEN = str(Path(sys.executable).with_name("tabwarden"))


def connect(url, **options):
    """A WebSocket without pings: they draw from the global `random`, which fails a hypothesis test in another thread."""
    return client.connect(url, ping_interval=None, proxy=None, **options)


def with_own_disk(folder, options="size=200m"):
    """The start of a command whose process alone sees an empty file system at `folder`."""
    unshare = ["unshare", "--mount", *["--map-root-user"] * (os.geteuid() != 0)]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"], check=False).returncode:
        pytest.skip("this system gives no mount namespaces")
    return [*unshare, "sh", "-c", f'mount -t tmpfs -o {options} tmpfs "$0" && exec "$@"', str(folder)]


def eventually(condition, seconds=15):
    """The condition's first truthy value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"not true within {seconds} s"
        time.sleep(0.01)
    return value


class OutsideChrome:
    """A browser that is not the runtime's, and a CDP client for doing what its user would."""

    def __init__(self, *extra, headless=True, env=None, prefix=(), downloads=None):
        self.folder = Path(tempfile.mkdtemp(prefix="tabwarden-outside-"))
        (self.folder / "Default").mkdir()
        preferences = {"download": {"default_directory": str(downloads or self.folder / "Downloads")}}
        (self.folder / "Default/Preferences").write_text(json.dumps(preferences))
        command = [find_chrome(os.environ.get("TABWARDEN_CHROME")), *flags(self.folder, headless=headless), *extra]
        self.process = subprocess.Popen(
            [*prefix, *command, "--remote-debugging-port=0"], stderr=subprocess.DEVNULL, start_new_session=True, env=env
        )
        marker = self.folder / "DevToolsActivePort"
        lines = eventually(lambda: marker.exists() and (lines := marker.read_text().split())[1:] and lines, 60)
        self.port = int(lines[0])
        self.url = f"ws://127.0.0.1:{self.port}{lines[1]}"
        self._stack = contextlib.ExitStack()
        self._ws = self._stack.enter_context(connect(self.url, max_size=None, max_queue=None))
        self._serial = 0

    def send(self, method, session=None, **params):
        self._serial += 1
        message = {"id": self._serial, "method": method, "params": params}
        self._ws.send(json.dumps(message | ({"sessionId": session} if session else {})))

    def call(self, method, session=None, **params):
        self.send(method, session, **params)
        while (reply := json.loads(self._ws.recv(20))).get("id") != self._serial:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def wait_for(self, event):
        while json.loads(self._ws.recv(20)).get("method") != event:
            pass

    def attach(self, target):
        return self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]

    def evaluate(self, session, expression):
        reply = self.call("Runtime.evaluate", session, expression=expression, returnByValue=True, awaitPromise=True)
        return reply["result"].get("value")

    def pages(self):
        return {
            info["targetId"]: info for info in self.call("Target.getTargets")["targetInfos"] if info["type"] == "page"
        }

    def close(self):
        self._stack.close()
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self.close()


class Daemon:
    def __init__(self, home, *arguments, prefix=(), **variables):
        self.home = Path(home)
        self.home.mkdir(exist_ok=True)
        self.env = os.environ | {"TABWARDEN_HOME": str(home), **variables}
        self.log = self.home / "stderr.txt"
        with self.log.open("w") as log:
            command = [*prefix, TABWARDEN, "serve", "--port", "0", *arguments]
            self.process = subprocess.Popen(command, env=self.env, stdout=subprocess.DEVNULL, stderr=log)
        file = self.home / "daemon.json"
        eventually(lambda: self.process.poll() is not None or self._written(file), 60)
        assert self.process.poll() is None, self.log.read_text()
        info = json.loads(file.read_text())
        self.url, self.token = info["url"], info["token"]
        self.port = int(self.url.rpartition(":")[2])
        self.headers = {"Authorization": f"Bearer {self.token}"}

    def _written(self, file):
        with contextlib.suppress(FileNotFoundError):
            return json.loads(file.read_text())["pid"] == self.process.pid

    def socket(self, **options):
        options = {"additional_headers": self.headers, "max_size": None, "max_queue": None} | options
        return connect(f"ws://127.0.0.1:{self.port}/ws", **options)

    def freeze(self):
        """Returns when every thread has stopped, which is some time after the signal."""
        self.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.process.pid, os.WUNTRACED)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def close(self):
        self.thaw()
        self.process.terminate()
        self.process.wait(30)

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self.close()
