"""Cookies and saved states are read back, and a saved state has all that its cookie jar holds."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from tabwarden.actors.drivers.chrome.connect.executable import find_chrome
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


MAKE = """async () => {
  const opening = indexedDB.open("app", 3);
  opening.onupgradeneeded = () => {
    const users = opening.result.createObjectStore("users", {keyPath: ["org", "id"]});
    users.createIndex("tags", "tags", {multiEntry: true});
    users.createIndex("pair", ["id", "org"], {unique: true});
    users.add({org: "a", id: 1, tags: ["x", "y"], none: null});
    const loose = opening.result.createObjectStore("loose", {autoIncrement: true}), loop = {name: "loop"};
    loop.self = loop;
    loose.add(null);
    loose.add({at: new Date(5), bytes: new Uint16Array([1, 2, 65535]).subarray(1), raw: new Uint8Array([7]).buffer,
      map: new Map([[1, new Set([2n])]]), odd: [NaN, -0, undefined, null, /a/g], loop}, new Date(9));
    loose.add("binary key", new Uint8Array([1, 255]));
  };
  await new Promise((done) => opening.onsuccess = done);
  localStorage.token = "é";
}"""
CHECK = """async () => {
  const got = (request) => new Promise((done) => request.onsuccess = () => done(request.result));
  const db = await got(indexedDB.open("app")), store = (name) => db.transaction(name, "readwrite").objectStore(name);
  const rich = await got(store("loose").get(new Date(9)));
  return JSON.stringify([localStorage.token, db.version, store("users").keyPath, store("users").index("pair").unique,
    await got(store("users").index("tags").get("y")), await got(store("loose").get(1)) === null,
    await got(store("loose").get(new Uint8Array([1, 255]))), rich.at.getTime(), [...rich.bytes], rich.raw.byteLength,
    rich.map.get(1).has(2n), rich.odd.map(String), Object.is(rich.odd[1], -0), rich.loop.self === rich.loop,
    await got(store("loose").add("next"))]);
}"""
CHECKED = ["é", 3, ["org", "id"], True, {"org": "a", "id": 1, "tags": ["x", "y"], "none": None}, True, "binary key", 5]
CHECKED += [[2, 65535], 1, True, ["NaN", "0", "undefined", "null", "/a/g"], True, True, 2]
PLAYWRIGHT = """
import sys
from playwright.sync_api import sync_playwright
chrome, url, ours, theirs, make, check = sys.argv[1:]
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=chrome)
    page = browser.new_context(storage_state=ours).new_page()
    page.goto(url)
    print(page.evaluate(check))
    page = browser.new_context().new_page()
    page.goto(url)
    page.evaluate(make)
    page.context.storage_state(path=theirs, indexed_db=True)
"""


def test_indexeddb_goes_to_playwright_and_comes_from_it(rt, site, tmp_path):
    url, ours, theirs = site.page(""), tmp_path / "ours.json", tmp_path / "theirs.json"
    first = rt.session("first", isolated=True)
    first.navigate(site.page(f"<iframe src={site.cross_site('<script>localStorage.a = 1</script>')}></iframe>"))
    first.evaluate(MAKE)
    first.evaluate("sessionStorage.mine = 1")
    for _ in range(2):
        assert first.state("save", str(ours))["path"] == str(ours)
    chrome = find_chrome(os.environ.get("TABWARDEN_CHROME"))
    command = [sys.executable, "-c", PLAYWRIGHT, chrome, url, ours, theirs, MAKE, CHECK]
    assert json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=90).stdout) == CHECKED
    for file in (theirs, ours):
        session = rt.session(state=file)
        session.navigate(url)
        assert json.loads(session.evaluate(CHECK)) == CHECKED
    # The page has the database open now, and has added to it.
    session.state("load", str(theirs))
    assert json.loads(session.evaluate(CHECK))[:-1] == CHECKED[:-1]
    assert "indexedDB" not in session.state("save", indexed_db=False)["state"]["origins"][0]


def test_a_file_in_indexeddb_is_saved_and_a_key_that_cannot_be_is_named(session, site):
    session.configure(isolated=True)
    session.navigate(site.page(""))
    session.evaluate("""const key = await crypto.subtle.generateKey({name: "AES-GCM", length: 128}, false, ["encrypt"]);
      const opening = indexedDB.open("app");
      opening.onupgradeneeded = () => { const store = opening.result.createObjectStore("s");
        store.add(key, "key"); store.add(new File(["text"], "a.txt"), "file") };
      await new Promise((done) => opening.onsuccess = done); 0""")
    saved = session.state("save")
    assert saved["skipped"] == [f"{site.url('')}: A record of app/s: it holds a CryptoKey"]
    session.close_tab()
    session.configure(state=saved["state"])
    session.navigate(site.page(""))
    assert session.evaluate("""const got = (r) => new Promise((done) => r.onsuccess = () => done(r.result));
      const all = await got((await got(indexedDB.open("app"))).transaction("s").objectStore("s").getAll());
      [all.length, all[0].name, await all[0].text()]""") == [1, "a.txt", "text"]


def test_session_storage_and_a_foreign_frames_storage_are_there_before_the_pages_scripts(session, site, tmp_path):
    def page(inner, outer):
        frame = site.cross_site(f"<script>{inner}</script>")
        return site.page(f"<script>{outer}</script><iframe src={frame}></iframe>")

    session.configure(isolated=True)
    session.navigate(page("localStorage.inner = 'framed'", "sessionStorage.token = '`</'"), wait_until="load")
    session.state("save", str(tmp_path / "state.json"))
    session.close()
    session.configure(state=str(tmp_path / "state.json"))
    reader = "seen = [sessionStorage.token ?? null]; onmessage = (event) => seen.push(event.data)"
    session.navigate(page("top.postMessage(localStorage.inner, '*')", reader))
    session.wait(expression="seen.length > 1")
    assert session.evaluate("seen") == ["`</", "framed"]
    session.evaluate("sessionStorage.clear()")
    session.navigate(site.page(""))
    assert session.evaluate("sessionStorage.length") == 0
    session.state("load", str(tmp_path / "state.json"))
    assert session.evaluate("sessionStorage.token") == "`</"
    session.navigate(site.cross_site(""))
    assert session.evaluate("localStorage.length + sessionStorage.length") == 0


def test_the_option_state_gives_a_jar_of_its_own_and_a_bad_one_changes_nothing(rt, site, tmp_path):
    def state(name):
        """As 0.2.0 saved it."""
        cookie = {"name": name, "value": "1", "domain": "127.0.0.1", "path": "/", "expires": -1, "sameSite": "Lax"}
        origin = {"origin": site.url(""), "localStorage": [{"name": name, "value": "1"}]}
        return {"cookies": [cookie | {"httpOnly": False, "secure": False}], "origins": [origin]}

    rt.request({"session": "a", "action": "list_tabs", "options": {"state": state("first")}})
    session = rt.session("a")
    assert cookies_sent(session, site) == "first=1"
    assert "first" not in (cookies_sent(rt.session("shared"), site) or "")
    with pytest.raises(faults.StateMismatch, match="`state` cannot change"):
        session.configure(state=state("second"))
    session.close_tab()
    for bad, named in (
        (str(tmp_path / "none.json"), "args.state"),
        ({"origins": [{"origin": 1}]}, "origins.0..origin"),
    ):
        with pytest.raises(faults.InvalidArgs, match=named):
            session.configure(state=bad)
    assert cookies_sent(session, site) == "first=1"
    session.close_tab()
    session.configure(state=state("second"))
    assert (cookies_sent(session, site), stored(session)) == ("second=1", {site.url(""): {"second": "1"}})


def test_a_model_gives_a_state_only_if_it_may_reach_logins_and_only_from_its_folders(session, tmp_path):
    (tmp_path / "state.json").write_text('{"cookies": [], "origins": []}')
    for actions, refusal in ((["configure"], "not available"), (["configure", "cookies"], "forbidden")):
        assert refusal in session.tools(actions).execute("configure", {"state": str(tmp_path / "state.json")}).text
    assert session.configure() == {"isolated": False}
