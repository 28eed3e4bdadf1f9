"""A managed browser's profile and process. One runtime holds a profile, by a lock that dies with its holder."""

from __future__ import annotations

import contextlib
import fcntl
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import gevent

from ...protocol.budget import Budget
from ...protocol.faults import BrowserOffline, disk_fault
from ..core.future import in_thread, sleep

_TEMPORARY = "tabwarden-profile-"
LOCK = "tabwarden.lock"


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _holder(descriptor: int) -> int | None:
    """The process that took the lock, if it is alive."""
    try:
        pid = int(os.pread(descriptor, 20, 0).split()[0])
        os.kill(pid, 0)
    except (ValueError, IndexError, ProcessLookupError):
        return None
    except PermissionError:
        pass
    return pid


def _wait_for_lock(lock: int, folder: Path, budget: Budget) -> None:
    # The browser of a holder that was killed takes a moment to follow it.
    patience = budget.within(10_000)
    while not _try_lock(lock):
        if (pid := _holder(lock)) or patience.reason:
            holder = f"process {pid}" if pid else "a browser whose runtime has ended"
            raise BrowserOffline(f"The profile {folder} is in use by {holder}. Stop it, or use another.", pid=pid)
        sleep(20, budget)


def _sweep() -> None:
    """Remove the temporary profiles of runtimes that were killed."""
    for folder in Path(tempfile.gettempdir()).glob(_TEMPORARY + "*"):
        with contextlib.suppress(OSError), open(folder / LOCK, "rb") as lock:
            # An empty lock is one that its maker is about to take.
            if folder.lstat().st_uid == os.geteuid() and lock.read() and _try_lock(lock.fileno()):
                shutil.rmtree(folder, ignore_errors=True)


def _exits_within(process: subprocess.Popen[bytes], budget: Budget) -> None:
    while process.poll() is None and not budget.reason:
        gevent.sleep(0.005)


def end_process(process: subprocess.Popen[bytes], budget: Budget) -> None:
    """Kill a browser's whole process group, after giving one that was asked to exit time to write its profile."""
    _exits_within(process, budget.less(1000))
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    _exits_within(process, Budget(1000))
    if process.stdin:
        process.stdin.close()


@contextlib.contextmanager
def using_profile(folder: object) -> Iterator[None]:
    """Turn a failure of file work in a profile into a fault that names the cause."""
    try:
        yield
    except OSError as error:
        unusable = BrowserOffline(f"The profile folder cannot be used: {error}")
        raise disk_fault(error, f"The profile in {folder}") or unusable from None


def profile_folder(base: str, name: str) -> Path:
    """The folder of the browser `name`, given the setting `profile`."""
    return Path(base).expanduser().absolute() / ("" if name == "chrome" else f"browsers/{name}")


def kept_folder(base: str, name: str, kind: str) -> Path:
    """The folder in a managed browser's profile that has what is kept for a restart."""
    return profile_folder(base, f"{name}.firefox" if kind == "firefox" else name) / "tabwarden-kept"


class Profile:
    """A profile folder that this runtime has locked. Two browsers on one folder would corrupt it."""

    def __init__(self, folder: Path, lock: int, *, temporary: bool) -> None:
        self.folder = folder
        self.lock = lock
        self._temporary = temporary

    @classmethod
    def take(cls, base: str | None, name: str, budget: Budget) -> Profile:
        with using_profile(base or "the temporary folder"):
            if base is None:
                gevent.get_hub().threadpool.spawn(_sweep)
                folder = Path(tempfile.mkdtemp(prefix=_TEMPORARY))
            else:
                folder = profile_folder(base, name)
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = os.open(folder / LOCK, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            _wait_for_lock(lock, folder, budget)
        except BaseException:
            os.close(lock)
            raise
        profile = cls(folder, lock, temporary=base is None)
        with using_profile(folder), contextlib.ExitStack() as on_failure:
            on_failure.callback(profile.give_back, budget)
            os.ftruncate(lock, 0)
            os.write(lock, f"{os.getpid()}\n".encode())
            on_failure.pop_all()
        return profile

    def check_room(self, budget: Budget) -> None:
        """Raise `DiskFailed` if the folder takes no more data. A browser that dies of that does not say so."""

        def write() -> None:
            with tempfile.TemporaryFile(dir=self.folder) as probe:
                probe.write(bytes(1 << 20))

        with using_profile(self.folder):
            in_thread(write, budget)

    def give_back(self, budget: Budget) -> None:
        try:
            if self._temporary:
                in_thread(lambda: shutil.rmtree(self.folder, ignore_errors=True), budget)
        finally:
            fcntl.flock(self.lock, fcntl.LOCK_UN)
            os.close(self.lock)
