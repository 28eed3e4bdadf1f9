"""The manual's examples run, with a small page in place of https://shop.example/."""

import ast
import os
import re
import subprocess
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
    run_examples(page, site, tmp_path, Path(TABWARDEN).parent)


def run_examples(page, site, tmp_path, programs):
    """Run a page's examples with the Python and the tabwarden in the folder `programs`."""
    env = os.environ | {"TABWARDEN_HOME": str(tmp_path), "PATH": f"{programs}:{os.environ['PATH']}"}
    try:
        for language, code in examples(page):
            command = [programs / "python", "-c"] if language == "python" else ["bash", "-euo", "pipefail", "-c"]
            script = code.replace("https://shop.example/", site.raw(SHOP))
            done = subprocess.run(
                [*command, script], env=env, cwd=tmp_path, capture_output=True, text=True, check=False
            )
            assert done.returncode == 0, code + done.stderr
            for promised in re.findall(r"# → (.*)", code):
                assert promised in done.stdout
    finally:
        subprocess.run([programs / "tabwarden", "stop"], env=env, capture_output=True, check=True)


@pytest.mark.parametrize("name", reference.GENERATED)
def test_the_generated_files_are_up_to_date(name):
    assert (ROOT / name).read_text() == reference.GENERATED[name](), "Run `make generate`."


def test_every_module_and_public_class_has_a_docstring():
    missing = []
    for path in (path for package in ("protocol", "actors", "runtime") for path in (ROOT / package).rglob("*.py")):
        module = ast.parse(path.read_text())
        classes = [node for node in ast.walk(module) if isinstance(node, ast.ClassDef) and node.name[0] != "_"]
        missing += [
            f"{path.relative_to(ROOT)} {getattr(node, 'name', '')}"
            for node in (module, *classes)
            if not ast.get_docstring(node)
        ]
    assert not missing, "\n".join(missing)


def test_links_lead_somewhere():
    prose = {page: re.sub(r"(?ms)^```.*?^```", "", page.read_text()) for page in PAGES}
    links = [page.parent / link for page in PAGES for link in re.findall(r"\]\(([^):#]+)[)#]", prose[page])]
    assert links
    assert [link for link in links if not link.exists()] == []
