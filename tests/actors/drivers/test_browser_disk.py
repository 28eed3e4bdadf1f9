"""A Chrome on loopback that has another file system, as one in a container has."""

import os
import time
from pathlib import Path

import pytest
from tabwarden.protocol import faults
from tabwarden.runtime import Runtime

from ...harness.processes import OutsideChrome, with_own_disk


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A folder in which the browser sees other files than we do."""
    return tmp_path_factory.mktemp("unshared")


@pytest.fixture(scope="module")
def boxed(folder):
    with (
        OutsideChrome("--no-sandbox", prefix=with_own_disk(folder), downloads=folder) as chrome,
        Runtime(browsers={"chrome": chrome.url}) as runtime,
    ):
        yield runtime.session()


def test_an_upload_sends_the_bytes_or_is_unsupported_before_the_page_sees_it(boxed, folder, site):
    (folder / "a.txt").write_text("from outside")
    boxed.navigate(site.page("<input id=field type=file><button id=pick onclick=field.click()>Pick</button>"))
    with (folder / "big.bin").open("wb") as big:
        big.truncate(60 << 20)
    with pytest.raises(faults.Unsupported, match="own disk"):
        boxed.upload("#pick", [folder / "big.bin"])
    assert boxed.evaluate("got") == []
    for selector in ("#field", "#pick"):
        boxed.evaluate("field.value = null")
        boxed.upload(selector, [folder / "a.txt"])
        assert boxed.evaluate("[await field.files[0].text(), field.files[0].type]") == ["from outside", "text/plain"]


def test_a_download_brings_the_bytes_even_if_we_have_an_older_file_of_its_name(boxed, folder, site, tmp_path):
    content = os.urandom(700_000)
    (folder / "data.txt").write_bytes(bytes(len(content)))
    time.sleep(2.1)
    url = site.raw(content, {"Content-Type": "text/plain", "Content-Disposition": "attachment; filename=data.txt"})
    boxed.navigate(site.page(f"<a id=get href={url}>Get</a>"))
    results = [boxed.navigate(url)["download"], boxed.download(selector="#get")]
    results.append(boxed.download(url=url, path=str(tmp_path)))
    assert [Path(each["path"]).read_bytes() == content for each in results] == [True] * 3
    assert (folder / "data.txt").read_bytes() == bytes(len(content))
