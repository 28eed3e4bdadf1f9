import json
import os
import re
from unittest import mock

import attrs
import platformdirs
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tabwarden.protocol.faults import BrowserOffline, InvalidArgs, UrlBlocked
from tabwarden.protocol.settings import Settings
from tabwarden.protocol.urls import check_url, host_allowed
from tabwarden.runtime.home import home
from tabwarden.runtime.settings import SettingsArguments, load_settings


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("TABWARDEN_HOME", str(tmp_path))
    return tmp_path / "settings.toml"


def test_arguments_win_over_variables_and_those_over_the_file(file, monkeypatch):
    file.write_bytes(
        '\ufeffengine = "cdp"\r\nheadless = false\r\nport = 1\r\n[browsers]\r\nwork = "managed"\r\n'.encode()
    )
    monkeypatch.setenv("TABWARDEN_HEADLESS", "true")
    monkeypatch.setenv("TABWARDEN_PORT", "2")
    monkeypatch.setenv("TABWARDEN_IDLE_LIMIT_S", "0.5")
    settings = load_settings({"port": 3})
    assert (settings.engine, settings.headless, settings.port, settings.idle_limit_s) == ("cdp", True, 3, 0.5)
    assert settings.browsers == {"work": "managed"}


def test_a_bad_setting_is_named(file, monkeypatch):
    with pytest.raises(InvalidArgs, match="did you mean `headless`"):
        load_settings({"headles": True})
    monkeypatch.setenv("TABWARDEN_EVALUATE_ENABLED", "flase")
    with pytest.raises(InvalidArgs, match="`evaluate_enabled` must be true or false"):
        load_settings({})
    for text, message in (("engine = 'v8'", "settings.toml: `engine`"), ("engine =", "settings.toml cannot be read")):
        file.write_text(text)
        with pytest.raises(InvalidArgs, match=message):
            load_settings({})


def test_the_typed_arguments_are_the_settings_that_a_runtime_uses():
    daemons = {"allowed_origins", "port", "server_names"}
    assert set(SettingsArguments.__annotations__) == {field.name for field in attrs.fields(Settings)} - daemons


def test_the_home_folder_is_the_platforms_state_folder(monkeypatch):
    monkeypatch.delenv("TABWARDEN_HOME")
    assert home() == platformdirs.user_state_dir("tabwarden")


def from_variables(**variables):
    with mock.patch.dict(os.environ, {f"TABWARDEN_{name.upper()}": text for name, text in variables.items()}):
        return load_settings({})


@pytest.mark.parametrize("text", ["/a,/b,", " /a , ,/b", "/a:/b:", '["/a", "/b", ""]', '"/a,/b"', "file:///a,/b"])
def test_a_list_of_folders_never_opens_the_working_folder(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = from_variables(file_roots=text)
    assert settings.file_roots == ["/a", "/b"]
    with pytest.raises(UrlBlocked):
        check_url((tmp_path / "secret").as_uri(), settings)


def test_a_blank_path_is_not_the_working_folder(file):
    file.write_text('profile = ""\nartifacts = " "\nfile_roots = [""]')
    settings = load_settings({})
    assert (settings.profile, settings.artifacts, settings.file_roots) == (None, str(file.parent / "artifacts"), [])


@pytest.mark.parametrize(
    ("entry", "allowed", "barred"),
    [
        (" Example.com. ", "http://example.com:81/", "http://a.example.com/"),
        ("a.com, b.com", "http://b.com/", "http://c.com/"),
        ("https://example.com/", "https://example.com/a", "http://example.com/"),
        ("localhost:3000", "http://localhost:3000/", "http://localhost:3001/"),
        ("example.com:443", "https://example.com/", "http://example.com/"),
        (".example.com", "http://example.com/", "http://badexample.com/"),
        ("*.Bücher.example", "http://a.xn--bcher-kva.example/", "http://a.bucher.example/"),
        ("xn--fa-hia.de", "http://faß.de/", "http://fass.de/"),
        ("[::1]:80", "http://[::1]/", "http://[::2]/"),
        ("::1", "http://[::1]:8/", "http://[::2]/"),
        ("127.0.0.[12]", "http://127.0.0.2/", "http://127.0.0.3/"),
    ],
)
def test_an_allowed_host_matches_what_it_says_and_no_more(entry, allowed, barred):
    settings = load_settings({"allowed_hosts": [entry]})
    assert (host_allowed(allowed, settings), host_allowed(barred, settings)) == (True, False)


@pytest.mark.parametrize("text", [",", "example.com/shop", "10.0.0.0/8", "ftp://a.com", "a.com:x", "me@a.com", "a;b"])
def test_an_allowed_host_that_could_never_match_is_refused(text):
    with pytest.raises(InvalidArgs, match="`allowed_hosts` has"):
        from_variables(allowed_hosts=text)


def test_a_misspelt_variable_is_refused_and_a_server_name_is_a_bare_host():
    with pytest.raises(InvalidArgs, match="did you mean TABWARDEN_ALLOWED_HOSTS"):
        from_variables(allowed_host="example.com")
    assert from_variables(server_names="https://Tabs.example:8443/, b,").server_names == ["tabs.example", "b"]


_pads = st.sampled_from(["", " ", "\t"])
_commas = st.sampled_from([",", ", ", " ,", ",,"])
_specs = st.sampled_from(["managed", "node:http://h:1", "ws://h/a,b", "wss://h?flags=a,b", "wss://h?size=1,depth=2"])


@given(st.dictionaries(st.from_regex(r"[a-z]{1,5}", fullmatch=True), _specs, min_size=1), _pads, _commas, st.booleans())
def test_browsers_read_the_same_however_they_are_spaced(browsers, pad, comma, trailing):
    text = comma.join(f"{name}{pad}={pad}{spec}" for name, spec in browsers.items()) + comma * trailing
    assert from_variables(browsers=text).browsers == browsers


@given(st.lists(st.from_regex(r"[a-zäé]{1,6}\.example", fullmatch=True), min_size=1), _commas, st.booleans())
def test_each_listed_host_is_allowed_as_a_browser_spells_it(hosts, comma, upper):
    text = comma.join(hosts) + comma
    settings = from_variables(allowed_hosts=text.upper() if upper else text)
    assert all(host_allowed(f"https://{host.encode('idna').decode()}/", settings) for host in hosts)
    assert not host_allowed("https://other.test/", settings)


@given(st.sampled_from([field.name for field in attrs.fields(Settings)]), st.text("ab1 ,.:=/*[]\"'~?é-", max_size=12))
def test_any_variable_is_read_or_refused_by_name(name, text):
    try:
        settings = from_variables(**{name: text})
    except InvalidArgs as fault:
        named = fault.details["field"]
    else:
        named = name
        assert all(entry.strip() for entry in settings.file_roots + settings.allowed_hosts + settings.filter_lists)
    assert named.startswith(name)


def test_a_filter_list_that_is_not_one_is_refused_and_a_hosts_file_blocks(own_runtime, site, tmp_path, name):
    rules = tmp_path / "list.txt"
    session = own_runtime(filter_lists=[rules, ""]).session()
    for text in ("\n<!DOCTYPE html><title>403</title>", '{"error": 1}', "404: Not Found", "! Title: none\n"):
        rules.write_text(text)
        with pytest.raises(InvalidArgs, match=r"list\.txt"):
            session.preset("anti-ad")
    rules.write_text("# Hosts\n0.0.0.0 ads.localhost\n127.0.0.1 localhost a.localhost b.localhost # news.localhost\n")
    session.preset("anti-ad")
    images = (f"<img src={site.url(f'/ok?{name}-{host}', f'{host}.localhost')}>" for host in ("ads", "a", "b", "news"))
    session.navigate(site.page("".join(images)), wait_until="load")
    assert [request["path"] for request in site.asked_for(f"?{name}-")] == [f"/ok?{name}-news"]


def test_variables_give_the_defaults_of_session_options():
    options = from_variables(
        proxy="http://ada:a,b@proxy.test:3128",
        proxy_bypass="a.test, 10.0.0.0/8",
        headers='{"https://a.test": {"X-Token": "1,2"}}',
        permissions="camera,microphone",
        ignore_certificate_errors="yes",
    ).session_defaults
    assert (options.isolated, options.proxy) == (True, "http://ada:a,b@proxy.test:3128")
    assert (options.proxy_bypass, options.permissions) == (["a.test", "10.0.0.0/8"], ["camera", "microphone"])
    assert (options.headers, options.ignore_certificate_errors) == ({"https://a.test": {"X-Token": "1,2"}}, True)
    assert from_variables(chrome_args="--lang=de,en --user-agent='A B'").chrome_args == [
        "--lang=de,en",
        "--user-agent=A B",
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("headers", "X-Token: hunter22"),
        ("proxy", "ftp://ada:hunter22@proxy.test"),
        ("trusted_certificates", "/nowhere/ca.pem"),
        ("chrome_args", "--proxy-server=http://ada:hunter22@proxy.test"),
        ("chrome_args", "--user-data-dir=/tmp"),
        ("chrome_args", "--lang de"),
    ],
)
def test_a_bad_network_setting_or_flag_is_named_without_its_password(name, text):
    with pytest.raises(InvalidArgs, match=f"(?i){name}") as caught:
        from_variables(**{name: text})
    assert "hunter22" not in caught.value.message


def test_a_managed_chrome_takes_flags_and_extensions(own_runtime, site, tmp_path):
    scripts = [{"matches": ["http://127.0.0.1/*"], "js": ["mark.js"], "run_at": "document_end"}]
    manifest = {"manifest_version": 3, "name": "Mark", "version": "1", "content_scripts": scripts}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    (tmp_path / "mark.js").write_text("document.title = 'marked'")
    flags = ["--user-agent=Agent 7", "--disable-features=Ours"]
    runtime = own_runtime(browsers={"chrome": "managed"}, chrome_args=flags, extensions=[tmp_path], sandbox=False)
    for session in (runtime.session("a"), runtime.session("b", isolated=True)):
        session.navigate(site.page("Hello"))
        assert session.evaluate("[navigator.userAgent, document.title]") == ["Agent 7", "marked"]
    command = " ".join(psutil.Process(runtime.status()["browsers"][0]["pid"]).cmdline())
    assert "--no-sandbox" in command
    assert re.search(r"HttpsUpgrades\S*,Ours", command)


def test_an_extension_that_does_not_load_and_a_sandbox_that_cannot_be_had_are_named(own_runtime, tmp_path, monkeypatch):
    with pytest.raises(BrowserOffline, match="`extensions`"):
        own_runtime(browsers={"chrome": "managed"}, extensions=[tmp_path])
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    with pytest.raises(BrowserOffline, match="`sandbox`"):
        own_runtime(browsers={"chrome": "managed"}, sandbox=True)
