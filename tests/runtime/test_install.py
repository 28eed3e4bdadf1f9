"""The project as users get it: installed, outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from ..test_docs import PAGES, examples, run_examples

ROOT = Path(__file__).parents[2]


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.timeout(400)
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_and_the_manual_run_from_an_installed_copy(tmp_path, site, source):
    copy, python = tmp_path / "source", tmp_path / "env/bin/python"
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, cwd=copy)
        (package,) = tmp_path.glob("*.whl")
    else:
        for step in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "copy"],
        ):
            run("git", *step, cwd=copy)
        package = f"git+{copy.as_uri()}"
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=tmp_path)
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", package, cwd=tmp_path)
    shutil.rmtree(copy)
    # The dependencies are this environment's; the installed copy comes first.
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert str(packages) in run(python, "-c", "import tabwarden.runtime as r; print(r.__file__)", cwd=tmp_path)
    assert "The tab and its text survived" in run(tmp_path / "env/bin/tabwarden", "demo", cwd=tmp_path)
    # tox installs a wheel, so there the manual's own test runs its examples from one.
    for page in filter(examples, PAGES) if source == "git" else ():
        (folder := tmp_path / page.stem).mkdir()
        run_examples(page, site, folder, python.parent)
