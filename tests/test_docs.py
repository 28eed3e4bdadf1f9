"""The manual's examples run, with a small page in place of https://shop.example/."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from .harness import reference
from .harness.processes import TABWARDEN

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SHOP = """<title>Shop</title><h1>Shop</h1><label>Search <input></label>
<button onclick="out.textContent = '3 results for ' + document.querySelector('input').value">Go</button><p id=out>"""


def examples(page):
    return re.findall(r"^```(python|bash)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run(page, site, tmp_path):
    env = os.environ | {"TABWARDEN_HOME": str(tmp_path), "PATH": f"{Path(TABWARDEN).parent}:{os.environ['PATH']}"}
    try:
        for language, code in examples(page):
            command = [sys.executable, "-c"] if language == "python" else ["bash", "-euo", "pipefail", "-c"]
            script = code.replace("https://shop.example/", site.raw(SHOP))
            done = subprocess.run(
                [*command, script], env=env, cwd=tmp_path, capture_output=True, text=True, check=False
            )
            assert done.returncode == 0, code + done.stderr
            for promised in re.findall(r"# → (.*)", code):
                assert promised in done.stdout
    finally:
        subprocess.run([TABWARDEN, "stop"], env=env, capture_output=True, check=True)


def test_the_reference_is_up_to_date():
    assert reference.FILE.read_text() == reference.reference()


def test_links_lead_somewhere():
    links = [page.parent / link for page in PAGES for link in re.findall(r"\]\(([^):#]+)[)#]", page.read_text())]
    assert links
    assert [link for link in links if not link.exists()] == []
