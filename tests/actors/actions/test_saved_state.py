"""Cookies and saved states are read back, and a saved state has all that its cookie jar holds."""

import json
from pathlib import Path

import pytest
from tabwarden.protocol import faults
from tabwarden.runtime import Runtime

PARTITIONED = "Secure; SameSite=None; Partitioned; Path=/"


def cookies_sent(session, site, host="127.0.0.1"):
    url = site.page("", host=host)
    session.navigate(url)
    path = url.removeprefix(site.url("", host))
    return next(each for each in site.requests if each["path"] == path)["headers"]["Cookie"]


def stored(session):
    return {
        each["origin"]: {item["name"]: item["value"] for item in each["localStorage"]}
        for each in session.state("save")["state"]["origins"]
    }


def test_a_load_names_the_cookies_that_did_not_stick_and_counts_only_those_that_did(rt, site, name):
    session = rt.session(name, isolated=True)
    good = {"name": "good", "value": "1", "domain": "127.0.0.1"}
    bad = [{"name": "insecure", "sameSite": "None"}, {"name": "huge", "value": "x" * 5000}, {"name": "__Host-a"}]
    with pytest.raises(faults.InvalidArgs, match=r"insecure for 127\.0\.0\.1") as caught:
        session.state("load", state={"cookies": [good | each for each in bad] + [good]})
    assert [each["name"] for each in caught.value.details["lost"]] == ["insecure", "huge", "__Host-a"]
    assert cookies_sent(session, site) == "good=1"
    again = [good | {"value": "old"}, good, good | {"name": "expired", "expires": 1}]
    assert session.state("load", state={"cookies": again})["cookies"] == 1


def test_a_cookie_is_not_taken_for_its_twin_on_another_host(rt, site, name):
    session = rt.session(name, isolated=True)
    session.navigate(site.page(""))
    twin = {"name": "a", "value": "1"}
    with pytest.raises(faults.InvalidArgs, match="a for localhost"):
        session.cookies("set", [twin, twin | {"domain": "localhost", "sameSite": "None"}])


def test_partitioned_cookies_of_both_kinds_are_saved_loaded_and_cleared(rt, site):
    first, second = rt.session("first", isolated=True), rt.session("second", isolated=True)

    def nest(headers, mark):
        """Our site, inside a foreign frame, inside our site."""
        inner = site.page("", headers=headers, host="localhost", suffix=mark)
        return f"<iframe src={site.page(f'<iframe src={inner}></iframe>')}></iframe>"

    def sent(session, mark):
        session.navigate(
            site.page(nest({}, f"{mark}-inner"), host="localhost", suffix=f"{mark}-top"), wait_until="load"
        )
        return [site.asked_for(f"{mark}-{place}")[0]["headers"]["Cookie"] for place in ("top", "inner")]

    body = nest({"Set-Cookie": f"id=inner; {PARTITIONED}"}, "")
    first.navigate(
        site.page(body, headers={"Set-Cookie": f"id=top; {PARTITIONED}"}, host="localhost"), wait_until="load"
    )
    state = first.state("save")["state"]
    assert {each["value"]: each["_crHasCrossSiteAncestor"] for each in state["cookies"]} == {
        "top": False,
        "inner": True,
    }
    assert second.state("load", state=state)["cookies"] == 2
    assert sent(second, "-loaded") == ["id=top", "id=inner"]
    top = [each for each in second.cookies()["cookies"] if each["value"] == "top"]
    assert len(second.cookies("clear")["cookies"]) == 2
    assert sent(second, "-cleared") == [None, None]
    second.cookies("set", top)
    assert sent(second, "-set") == ["id=top", None]


def test_a_clear_that_leaves_a_cookie_is_a_fault(rt, site, name, monkeypatch):
    session = rt.session(name, isolated=True)
    session.navigate(site.page("<script>document.cookie = 'stays=1'</script>"))
    monkeypatch.setattr(
        "tabwarden.actors.drivers.chrome.capabilities.ChromeCapabilities.delete_cookies", lambda *_: None
    )
    with pytest.raises(faults.StateMismatch, match="stays"):
        session.cookies("clear")


def test_a_save_has_the_storage_of_its_whole_jar_and_of_no_other(site, tmp_path):
    def page(host, body=""):
        return site.page(f"<script>localStorage.who = '{host}'</script>{body}", host=f"{host}.localhost")

    shared = {site.url("", f"{host}.localhost"): {"who": host} for host in ("www.shop", "login.shop")}
    with Runtime(profile=tmp_path) as runtime:
        visitor, apart = runtime.session("visitor"), runtime.session("apart", isolated=True)
        visitor.navigate(page("www.shop", f"<iframe src={page('login.shop')}></iframe>"), wait_until="load")
        with pytest.raises(faults.NavigationFailed):
            visitor.navigate("http://127.0.0.1:1/")
        visitor.close()
        apart.navigate(page("apart"))
        assert stored(runtime.session("saver")) == shared
        assert stored(apart) == {site.url("", "apart.localhost"): {"who": "apart"}}
    assert "apart" not in (tmp_path / "tabwarden-origins.txt").read_text()
    with Runtime(profile=tmp_path) as runtime:
        assert stored(runtime.session()) == shared


def test_an_open_page_that_stores_only_after_one_save_is_in_the_next(rt, site, name):
    session = rt.session(name, isolated=True)
    session.navigate(site.page(""))
    assert stored(session) == {}
    session.evaluate("localStorage.late = 1")
    assert stored(session) == {site.url(""): {"late": "1"}}


def test_a_save_replaces_a_saved_state_and_no_other_file(session, show, tmp_path, name):
    show("")
    path = tmp_path / "state.json"
    session.state("save", str(path))
    with path.open() as reader:
        session.cookies("set", [{"name": name, "value": "second"}])
        assert session.state("save", str(path))["path"] == str(path)
        assert name not in [each["name"] for each in json.load(reader)["cookies"]]
    session.cookies("clear", name=name)
    session.state("load", str(path))
    assert f"{name}=second" in session.evaluate("document.cookie")
    session.cookies("clear", name=name)
    assert list(tmp_path.iterdir()) == [path]
    for text in ("notes", "{}", '{"cookies": [], "origins": [], "mine": 1}'):
        path.write_text(text)
        saved = Path(session.state("save", str(path))["path"])
        assert (path.read_text(), "cookies" in json.loads(saved.read_text())) == (text, True)
