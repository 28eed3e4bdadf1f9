"""A disk that is full or read-only: the fault names the cause, no partial file stays, and the daemon lives."""

import contextlib
import os
import subprocess
from pathlib import Path

import pytest
from tabwarden.protocol import faults
from tabwarden.runtime import Client

from ...harness.processes import TABWARDEN, Daemon, with_own_disk

FILE = {"Content-Disposition": "attachment; filename=big.bin"}


def fill(folder):
    with contextlib.suppress(OSError), open(folder / "filler", "wb", buffering=0) as filler:
        while True:
            filler.write(bytes(1 << 16))


@contextlib.contextmanager
def on_small_disk(home, disk, size, **variables):
    """A daemon that alone has a small disk at `disk`: a caller, and the path under which we see that disk."""
    with (
        Daemon(home, "--browser", "chrome=managed", prefix=with_own_disk(disk, f"size={size}"), **variables) as daemon,
        Client(daemon.url, daemon.token) as client,
    ):
        yield client, Path(f"/proc/{daemon.process.pid}/root{disk}")
    assert "Traceback" not in daemon.log.read_text()


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


def test_writes_to_a_full_disk_are_faults_that_leave_nothing(tmp_path, site):
    (disk := tmp_path / "disk").mkdir()
    with on_small_disk(tmp_path / "home", disk, "1m", TABWARDEN_ARTIFACTS=str(disk)) as (client, seen):
        session, state = client.session("a"), str(disk / "state.json")
        session.navigate(site.page("<script>localStorage.a = 1</script>Text"))
        session.state("save", state)
        first = (seen / "state.json").read_bytes()
        fill(seen)
        for write in (
            lambda: session.screenshot(path=str(disk / "a.png")),
            session.save_as_pdf,
            lambda: session.state("save", state),
            lambda: session.download(url=site.raw("data", FILE)),
        ):
            with pytest.raises(faults.DiskFailed, match="No space left"):
                write()
        assert (files_in(seen), (seen / "state.json").read_bytes()) == (["filler", "state.json"], first)
        (seen / "filler").unlink()
        assert session.download(url=site.raw("data", FILE))["size"] == 4


def test_a_download_that_fills_the_profiles_disk_names_that_and_leaves_nothing(tmp_path, site):
    (disk := tmp_path / "disk").mkdir()
    with on_small_disk(tmp_path / "home", disk, "40m", TABWARDEN_PROFILE=str(disk)) as (client, seen):
        session = client.session("a")
        with pytest.raises(faults.DiskFailed, match="no space"):
            session.download(url=site.raw(bytes(50 << 20), FILE))
        assert files_in(seen / "Incoming") == []
        assert session.download(url=site.raw("data", FILE))["size"] == 4


@pytest.mark.parametrize("command", ["serve", "list_tabs", "doctor"])
@pytest.mark.parametrize(("options", "cause"), [("ro", "Read-only file system"), ("size=4k", "No space left")])
def test_the_cli_names_a_home_that_cannot_be_written(tmp_path, command, options, cause):
    fill_and_run = [
        "sh",
        "-c",
        '(echo full >"$TABWARDEN_HOME/filler") 2>/dev/null; exec "$@"',
        "sh",
        TABWARDEN,
        command,
    ]
    done = subprocess.run(
        [*with_own_disk(tmp_path, options), *fill_and_run],
        env=os.environ | {"TABWARDEN_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    (line,) = done.stderr.splitlines()
    assert (done.returncode, line.startswith(f"disk_failed: {tmp_path}"), cause in line) == (1, True, True)
