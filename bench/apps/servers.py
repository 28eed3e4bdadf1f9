"""Starts each application on loopback, in an empty folder, with its telemetry and update checks off."""

import contextlib
import os
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

SITES = Path(__file__).with_name("sites")
COMMANDS = {
    "jupyter": "jupyter lab --allow-root --no-browser --ip 127.0.0.1 --port {port} --IdentityProvider.token=bench "
    "--LabApp.news_url=None --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate "
    "--LabApp.extension_manager=readonly",
    "streamlit": "streamlit run {sites}/dashboard.py --server.address 127.0.0.1 --server.port {port} "
    "--server.headless true --browser.gatherUsageStats false --server.fileWatcherType none",
    "django": "python {sites}/admin.py {port}",
    "components": "python {sites}/components.py {port}",
}


@dataclass
class App:
    """A running application: its address, the folder that has its data, and its server."""

    url: str
    folder: Path
    server: psutil.Process

    def worked_s(self):
        """The processor time that the server and its children, such as kernels, have used so far."""
        total = 0
        for process in (self.server, *self.server.children(recursive=True)):
            with contextlib.suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
        return total


@contextlib.contextmanager
def running(name, programs):
    with tempfile.TemporaryDirectory() as folder, socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
        free.close()
        words = [word.format(port=port, sites=SITES) for word in COMMANDS[name].split()]
        env = os.environ | {"HOME": folder, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        log = Path(folder, ".log")
        with log.open("w") as out, subprocess.Popen(words, cwd=folder, env=env, stdout=out, stderr=out) as server:
            try:
                if not eventually(lambda: socket.create_connection(("127.0.0.1", port)).close() or True, 60):
                    raise RuntimeError(f"{name} did not start:\n{log.read_text()}")
                yield App(f"http://127.0.0.1:{port}", Path(folder), psutil.Process(server.pid))
            finally:
                server.terminate()


def eventually(holds, seconds=5):
    """Whether a condition comes to hold. A server may write its data a moment after it has answered."""
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        with contextlib.suppress(OSError, ValueError):
            if holds():
                return True
        time.sleep(0.05)
    return False
