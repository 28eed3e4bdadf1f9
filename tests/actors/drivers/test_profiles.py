"""A `profile` that another Chrome has used, or is using."""

import contextlib
import sqlite3

import pytest
from tabwarden.protocol import faults
from tabwarden.runtime import Runtime

from ...harness.processes import OutsideChrome, eventually


@pytest.fixture
def profile(tmp_path, site):
    """One that has a login."""
    with Runtime(profile=tmp_path) as runtime:
        runtime.session().navigate(site.page("<script>document.cookie = 'login=1; max-age=999'</script>"))
    return tmp_path


def test_a_profile_whose_cookies_need_the_keyring_is_refused_untouched(profile):
    (database,) = profile.glob("Default/**/Cookies")
    with contextlib.closing(sqlite3.connect(database)) as cookies, cookies:
        # As Chrome marks a value that it has encrypted with the keyring's key.
        assert cookies.execute("UPDATE cookies SET encrypted_value = ?", [b"v11" + bytes(range(48))]).rowcount == 1
    (profile / "tabwarden.lock").unlink()

    def contents():
        return {path: path.read_bytes() for path in profile.rglob("*") if path.is_file()}

    before = contents()
    with pytest.raises(faults.BrowserOffline, match="keyring"):
        Runtime(profile=profile)
    assert contents() == before


def test_a_profile_whose_holder_was_killed_under_another_host_name_opens_whole(profile, site):
    (profile / "SingletonLock").symlink_to("another-container-1")
    (profile / "SingletonSocket").symlink_to(profile / "gone")
    with Runtime(profile=profile) as runtime:
        runtime.session().navigate(site.page(""))
        assert runtime.session().evaluate("document.cookie") == "login=1"


def test_a_profile_that_a_live_chrome_holds_is_refused_naming_it():
    with OutsideChrome() as chrome:
        with pytest.raises(faults.BrowserOffline, match=f"in use by a Chrome .process {chrome.process.pid} "):
            Runtime(profile=chrome.folder)
        # From another container, neither its process nor its socket can be seen.
        eventually(lambda: list(chrome.folder.glob("*/LOCK")))
        for name, target in (("SingletonLock", "elsewhere-7"), ("SingletonSocket", chrome.folder / "gone")):
            (chrome.folder / name).unlink()
            (chrome.folder / name).symlink_to(target)
        with pytest.raises(faults.BrowserOffline, match="process 7 on elsewhere"):
            Runtime(profile=chrome.folder)
        assert chrome.pages()
