"""The Python API as `inspect`, mypy and pyright see it."""

import importlib.util
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import attrs
import pytest
from tabwarden.protocol import faults
from tabwarden.protocol.catalogue import CATALOGUE, Lane
from tabwarden.protocol.catalogue.options import SessionOptions
from tabwarden.runtime import AsyncSession, Session
from tabwarden.runtime.api.methods import SessionKeywords

from ...test_docs import PAGES, examples

# Each line that ends in "# wrong" must be rejected, and no other.
USES = """
from pathlib import Path
from typing import assert_type

from tabwarden.protocol.catalogue.options import Viewport
from tabwarden.runtime import AsyncSession, Runtime

size, paths = {"width": 800, "height": 600}, [Path("a")]
steps = [{"action": "click", "args": {"selector": "a"}}]
session = Runtime().session(viewport=size, locale="de")
session.emulate(viewport=Viewport(800, 600), geolocation={"latitude": 1, "longitude": 2})
session.click("a", offset={"x": 1, "y": 2}, modifiers=["Alt"], timeout_ms=5)
session.batch(steps)
session.upload("input", paths)
session.upload("input", ["a", Path("b")])
assert_type(session.screenshot(path=Path("a.png"))["width"], int)
session.navigate(7)  # wrong
session.navigate("a", newtab=True)  # wrong
session.click("a", button="top")  # wrong
session.click("a", timeout_ms="5")  # wrong
session.snapshot()["three"]  # wrong
Runtime().session(isolated="yes")  # wrong


async def use(session: AsyncSession) -> None:
    assert_type((await session.snapshot())["tree"], str)
    await session.fill()  # wrong
"""


def location(package):
    return Path(importlib.util.find_spec(package).origin).parent


@pytest.mark.parametrize("checker", ["mypy", "pyright"])
def test_a_checker_passes_the_manual_and_rejects_wrong_arguments(checker, tmp_path):
    # Neither checker can follow an editable install, so the packages are laid out as a wheel has them.
    (tmp_path / "site/tabwarden").mkdir(parents=True)
    for name in ("protocol", "actors", "runtime"):
        (tmp_path / "site/tabwarden" / name).symlink_to(location(f"tabwarden.{name}"))
    manual = [code for page in PAGES for language, code in examples(page) if language == "python"]
    assert manual
    sources = {f"example{index}.py": code for index, code in enumerate(manual)} | {"uses.py": USES}
    for name, code in sources.items():
        (tmp_path / name).write_text(code)
    command = {
        "mypy": [sys.executable, "-m", "mypy", "--strict"],
        # The copy that comes in the package. Its Python wrapper would ask PyPI for a newer one.
        "pyright": ["node", location("pyright") / "dist/index.js", "--pythonpath", sys.executable],
    }[checker]
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run([*command, *sources], cwd=tmp_path, env=env, capture_output=True, text=True, check=False)
    rejected = set(re.findall(r"(\w+\.py):(\d+):(?:\d+ -)? error", done.stdout))
    wrong = {("uses.py", str(number)) for number, line in enumerate(USES.split("\n"), 1) if line.endswith("# wrong")}
    assert rejected == wrong, done.stdout + done.stderr


@pytest.mark.parametrize("handle", [Session, AsyncSession])
def test_each_action_is_a_method_with_its_own_signature(handle):
    for name, action in CATALOGUE.items():
        if action.lane is Lane.RUNTIME:
            continue
        method = getattr(handle, "is_" if name == "is" else name)
        parameters = inspect.signature(method).parameters
        assert set(parameters) == {"self", "timeout_ms", "cancel", *attrs.fields_dict(action)}
        assert inspect.iscoroutinefunction(method) == (handle is AsyncSession)
        assert method.__doc__
    assert list(inspect.signature(handle.fill).parameters)[:3] == ["self", "selector", "value"]
    assert SessionKeywords.__optional_keys__ == set(attrs.fields_dict(SessionOptions))


def test_wrong_arguments_are_faults_and_not_type_errors(session):
    for call in (
        lambda: session.fill("a"),
        lambda: session.fill("a", "b", "c"),
        lambda: session.fill("a", selector="b"),
        lambda: session.fill("a", "b", speed=1),
    ):
        with pytest.raises(faults.InvalidArgs):
            call()


def test_each_fault_is_in_one_family_and_no_family_has_a_code():
    families = faults.Fault.__subclasses__()
    assert [family for family in families if hasattr(family, "code")] == []
    assert all(sum(issubclass(kind, family) for family in families) == 1 for kind in faults.BY_CODE.values())
    with pytest.raises(faults.ElementFault):
        raise faults.Fault.from_wire({"code": "stale_ref", "message": "Gone."})
