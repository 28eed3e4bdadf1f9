"""The session options for a company's network: proxies, HTTP logins, headers and certificates."""

import contextlib
import datetime
import json
import logging
import socket
import subprocess
import threading

import psutil
import pytest
import trustme
from tabwarden.protocol.faults import (
    DownloadFailed,
    InvalidArgs,
    NavigationFailed,
    StateMismatch,
    Unsupported,
)
from websockets.sync.server import serve

from ...harness.company import CompanyProxy, LoginSite, PrivateCa, SecureSite
from ...harness.processes import eventually
from ...harness.site import Site

LOGIN = ("ada", "site-pass: 4417ü")
TOKEN = "token-90125-abcdefgh"
SCRIPT = {"Content-Type": "text/javascript"}
ANYONE = {"Access-Control-Allow-Origin": "*"}


@pytest.fixture(scope="module")
def ca(tmp_path_factory):
    return PrivateCa(tmp_path_factory.mktemp("ca"))


@pytest.fixture
def proxy(tmp_path):
    with CompanyProxy(tmp_path) as proxy:
        yield proxy


@pytest.fixture
def start():
    with contextlib.ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def secure(ca, start):
    return start(SecureSite(ca))


def credentials(site, password=LOGIN[1], hosts=("127.0.0.1",)):
    return [{"origin": site.url("", host), "username": LOGIN[0], "password": password} for host in hosts]


def ask_from_everywhere(session, site, let_in=lambda request: True):
    """Have every kind of requester ask the site for `/ok?KIND`. Returns each kind's requests."""

    def asks(kind):
        return f"fetch('/ok?{kind}')"

    def page(kind, **options):
        return site.page(f"<script>{asks(kind)}</script>", suffix=f"-{kind}-page", **options)

    def script(kind, more=""):
        return site.raw(more + asks(kind), SCRIPT, suffix=f"-{kind}-script")

    imported = script("imported")
    session.navigate(
        site.page(f"""<a id=middle href={page("middle")}>A</a><iframe src={page("frame")}></iframe>
        <iframe src={page("far", host="localhost")}></iframe><img src=/ok?image>
        <button onclick="window.open('{page("popup")}')">B</button><script>{asks("top")};
        new Worker('{script("dedicated")}'); new SharedWorker('{script("shared")}');
        navigator.serviceWorker.register('{script("service", f"importScripts('{imported}');")}')</script>""")
    )
    session.click("#middle", button="middle")
    session.click("button")
    kinds = {"top", "image", "frame", "far", "popup", "middle", "dedicated", "shared", "service", "imported"}
    with contextlib.suppress(AssertionError):
        eventually(lambda: all(any(map(let_in, site.asked_for(f"?{kind}"))) for kind in kinds))
    assert {kind for kind in kinds if not any(map(let_in, site.asked_for(f"?{kind}")))} == set()
    return site.requests


# Proxies


def test_every_request_goes_through_the_sessions_proxy_with_its_password(session, proxy, start):
    site = start(Site())
    assert session.configure(proxy=proxy.url)["isolated"]
    requests = ask_from_everywhere(session, site)
    assert [each["path"] for each in requests if "tinyproxy" not in each["headers"].get("Via", "")] == []
    assert not any(each["headers"]["Proxy-Authorization"] for each in requests)


def test_hosts_in_proxy_bypass_go_past_the_proxy(session, tmp_path, site, start):
    proxy = start(CompanyProxy(tmp_path, username=None))
    session.configure(proxy=proxy.url, proxy_bypass=["127.0.0.1"])
    for host, via in (("127.0.0.1", 0), ("localhost", 1)):
        url = site.page("Hello", host=host)
        assert session.navigate(url)["status"] == 200
        assert len(proxy.asked_for(url)) == via


@pytest.mark.parametrize("trusts", [False, True])
def test_a_websocket_gets_through_when_no_page_has_used_the_proxy(session, proxy, site, ca, start, trusts):
    server = start(serve(lambda link: link.send("hello"), "127.0.0.1", 0))
    threading.Thread(target=server.serve_forever).start()
    address = f"localhost:{server.socket.getsockname()[1]}"
    session.configure(proxy=proxy.url, proxy_bypass=["127.0.0.1"], trusted_certificates=[ca.file] * trusts)
    session.navigate(site.page("Hello"))
    code = f"new Promise((done) => Object.assign(new WebSocket('ws://{address}'), {{onmessage: done, onerror: done}}))"
    assert session.evaluate(f"(await {code}).data") == "hello"
    assert proxy.asked_for(f"CONNECT {address}")


@pytest.mark.parametrize("way_out", ["http", "https", "https with trust"])
@pytest.mark.parametrize("password", ["wrong-pass-1234", None])
def test_a_proxy_that_refuses_the_login_gives_a_clear_fault(session, proxy, secure, site, ca, way_out, password):
    url = (site if way_out == "http" else secure).page("Hello")
    trusted = [ca.file] if "trust" in way_out else None
    session.configure(proxy=proxy.with_password(password) if password else proxy.server, trusted_certificates=trusted)
    with pytest.raises(NavigationFailed, match=r"login.*`proxy`") as caught:
        session.navigate(url, timeout_ms=10_000)
    assert "wrong-pass" not in repr(caught.value.to_wire())
    assert 1 <= len(proxy.asked_for(url if way_out == "http" else f":{secure.port}")) <= 4


@pytest.mark.parametrize(("bypass", "via"), [("127.0.0.0/9", 0), ("127.0.0.0/30", 0), ("127.128.0.0/9", 1)])
def test_a_host_that_goes_past_the_proxy_keeps_the_sessions_trust(session, proxy, site, secure, ca, bypass, via):
    session.configure(proxy=proxy.url, proxy_bypass=[bypass], trusted_certificates=[ca.file])
    for each in (site, secure):
        assert session.navigate(each.url("/ok"))["status"] == 200
        assert bool(proxy.asked_for(f"127.0.0.1:{each.port}")) == via


def test_a_proxy_that_is_down_is_a_fault_and_nothing_goes_past_it(session, tmp_path, start):
    site = start(Site())
    with CompanyProxy(tmp_path, username=None) as proxy:
        session.configure(proxy=proxy.url)
    with pytest.raises(NavigationFailed, match=r"The proxy cannot be reached|PROXY_CONNECTION_REFUSED"):
        session.navigate(site.page("Hello"))
    assert site.requests == []


def test_proxy_variables_with_a_password_work_without_isolating(own_runtime, monkeypatch, proxy, site, secure, ca):
    for name, value in {"http_proxy": proxy.url, "https_proxy": proxy.url, "no_proxy": "<-loopback>"}.items():
        monkeypatch.setenv(name, value)
    runtime, url = own_runtime(browsers={"chrome": "managed"}), site.page("Hello")
    assert not runtime.session("a").configure()["isolated"]
    assert runtime.session("a").navigate(url)["status"] == 200
    assert proxy.asked_for(url)
    assert runtime.session("b", trusted_certificates=[ca.file]).navigate(secure.page("Hello"))["status"] == 200
    assert proxy.asked_for(f"CONNECT 127.0.0.1:{secure.port}")


# Logins and headers


def test_an_http_login_is_answered_for_every_requester(session, start):
    site = start(LoginSite(LOGIN))
    session.configure(http_credentials=credentials(site, hosts=("127.0.0.1", "localhost")))
    ask_from_everywhere(session, site, lambda request: not site.guard(request["headers"]))


def test_a_worker_that_is_the_first_to_meet_a_login_gets_it(session, start):
    site, guarded = start(Site()), start(LoginSite(LOGIN))
    session.configure(http_credentials=credentials(guarded))
    worker = site.raw(f"fetch('{guarded.url('/ok')}', {{mode: 'no-cors', credentials: 'include'}})", SCRIPT)
    session.navigate(site.page(f"<script>navigator.serviceWorker.register('{worker}')</script>"))
    eventually(lambda: any(not guarded.guard(each["headers"]) for each in guarded.requests))


def test_headers_are_on_every_request_from_the_first(session, start):
    site = start(Site())
    session.configure(headers={site.url("", host): {"X-Token": TOKEN} for host in ("127.0.0.1", "localhost")})
    requests = ask_from_everywhere(session, site)
    assert [each["path"] for each in requests if each["headers"].get_all("X-Token") != [TOKEN]] == []


def test_headers_and_logins_stay_with_their_origin_through_redirects(session, start):
    ours, other = start(LoginSite(LOGIN)), start(LoginSite(LOGIN))
    plain = start(Site())
    session.configure(http_credentials=credentials(ours), headers={ours.url("/"): {"X-Token": TOKEN}})

    def redirect(site, to):
        return site.raw("", {"Location": to} | ANYONE, 302)

    assert session.navigate(redirect(plain, ours.page("In")))["status"] == 200
    assert session.evaluate(f"(await fetch('{redirect(ours, plain.raw('far', ANYONE))}')).text()") == "far"
    assert session.navigate(redirect(ours, other.page("Out")))["status"] == 401
    assert session.navigate(redirect(ours, ours.page("Out", host="localhost")))["status"] == 401
    at_home = [each for each in ours.requests if "localhost" not in each["headers"]["Host"]]
    away = [each for each in ours.requests + other.requests + plain.requests if each not in at_home]
    assert {each["headers"]["X-Token"] for each in at_home} == {TOKEN}
    assert {(each["headers"]["X-Token"], each["headers"]["Authorization"]) for each in away} == {(None, None)}


def test_a_download_by_url_has_its_origins_headers_and_login(session, start):
    ours, plain = start(LoginSite(LOGIN)), start(Site())
    session.configure(http_credentials=credentials(ours), headers={ours.url(""): {"X-Token": TOKEN}})
    for first, second in ((plain, ours), (ours, plain)):
        with open(session.download(url=first.raw("", {"Location": second.raw("report")}, 302))["path"]) as file:
            assert file.read() == "report"
    assert {each["headers"]["X-Token"] for each in ours.requests} == {TOKEN}
    assert {(each["headers"]["X-Token"], each["headers"]["Authorization"]) for each in plain.requests} == {(None, None)}


def test_a_header_does_not_break_a_request_from_another_origin(session, show, start):
    api = start(Site())
    session.configure(headers={api.url(""): {"X-Token": TOKEN}})
    show("Hello")
    assert session.evaluate(f"(await fetch('{api.raw('data', ANYONE)}')).text()") == "data"
    assert [(each["method"], each["headers"]["X-Token"]) for each in api.requests] == [("GET", TOKEN)]


def test_a_header_can_be_renewed_while_the_page_is_open(session, start):
    site, later = start(Site()), start(Site())
    session.configure(headers={site.url(""): {"X-Token": "old"}})
    session.navigate(site.page("Hello"))
    session.configure(headers={later.url(""): {"X-Token": "new"}})
    session.evaluate(f"await fetch('/ok'); await fetch('{later.raw('', ANYONE)}')")
    assert [site.asked_for("/ok")[0]["headers"]["X-Token"], later.requests[0]["headers"]["X-Token"]] == [None, "new"]


def test_a_wrong_http_password_is_tried_once_and_gives_a_clear_fault(session, start):
    site = start(LoginSite(LOGIN))
    session.configure(http_credentials=credentials(site, "wrong-pass-1234"))
    url = site.page("Hello", suffix="-page")
    with pytest.raises(NavigationFailed, match="refused the user and password in `httpCredentials`"):
        session.navigate(url)
    assert [bool(each["headers"]["Authorization"]) for each in site.asked_for("-page")] == [False, True]
    with pytest.raises(NavigationFailed, match="`httpCredentials`"):
        session.history("reload")
    with pytest.raises(DownloadFailed, match="`httpCredentials`"):
        session.download(url=url)


def test_a_wrong_password_in_a_cross_site_frame_is_tried_once(session, show, start):
    site = start(LoginSite(LOGIN))
    session.configure(http_credentials=credentials(site, "wrong-pass-1234", ["localhost"]))
    show(f"<iframe src={site.cross_site('Hello')}></iframe>")
    session.wait(load="load")
    assert [bool(each["headers"]["Authorization"]) for each in site.requests] == [False, True]


# Certificates


def test_a_private_ca_is_trusted_by_every_requester_through_the_proxy(session, proxy, secure, ca):
    session.configure(proxy=proxy.url, trusted_certificates=[ca.file])
    ask_from_everywhere(session, secure)
    assert all(proxy.asked_for(f"CONNECT {host}:{secure.port}") for host in ("127.0.0.1", "localhost"))
    content = bytes(range(256)) * 40_000
    with open(session.download(url=secure.raw(content))["path"], "rb") as file:
        assert file.read() == content


def test_an_untrusted_certificate_is_a_fault_that_names_the_option(session, secure):
    with pytest.raises(NavigationFailed, match="`trustedCertificates`"):
        session.navigate(secure.page("Hello"))
    assert secure.requests == []


def test_ignore_certificate_errors_accepts_any(session, secure, ca, tmp_path, start):
    proxy = start(CompanyProxy(tmp_path, username=None))
    secure.show(ca.issue("another.example"))
    session.configure(ignore_certificate_errors=True, proxy=proxy.url)
    assert session.navigate(secure.page("Hello"))["status"] == 200
    assert proxy.asked_for(f"CONNECT 127.0.0.1:{secure.port}")


def test_trusting_a_ca_trusts_no_other_ca_name_or_date(session, ca, tmp_path, start):
    session.configure(trusted_certificates=[ca.file])
    past = {"not_before": datetime.datetime(2020, 1, 1), "not_after": datetime.datetime(2021, 1, 1)}
    bad = {"issuer": PrivateCa(tmp_path).issue(), "mismatch": ca.issue("another.example"), "expired": ca.issue(**past)}
    for reason, certificate in bad.items():
        site = start(SecureSite(ca))
        site.show(certificate)
        with pytest.raises(NavigationFailed, match=f"`trustedCertificates` does not cover it: .*{reason}"):
            session.navigate(site.page("Hello"))
        assert site.requests == []


def self_signed(folder, name):
    key, certificate = folder / f"{name}.key", folder / f"{name}.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=box -addext"
    arguments = ["subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *arguments], check=True, capture_output=True)
    return trustme.LeafCert(key.read_bytes(), certificate.read_bytes(), [])


@pytest.mark.parametrize("kind", ["self-signed", "issued"])
def test_a_server_that_switches_certificates_gets_requests_only_under_the_trusted_one(
    session, secure, ca, tmp_path, kind
):
    good, bad = (self_signed(tmp_path, name) if kind == "self-signed" else ca.issue() for name in "ab")
    session.configure(trusted_certificates=[good.cert_chain_pems[0].bytes().decode()])
    secure.show(good)
    session.navigate(secure.page("Hello", headers={"Connection": "close"}))
    secure.show(good, bad, bad)
    url = secure.raw("", {"Connection": "close"})
    code = f"Promise.allSettled([...Array(12).keys()].map((n) => fetch('{url}?' + n)))"
    assert set(session.evaluate(f"(await {code}).map((each) => each.status)")) == {"fulfilled", "rejected"}
    assert set(secure.served) == {good}


def test_what_the_browser_trusts_is_still_trusted_beside_a_private_ca(own_runtime, secure, ca, tmp_path):
    # This flag stands in for a public CA.
    known = self_signed(tmp_path, "known")
    digest = "openssl pkey -in known.key -pubout -outform der | openssl dgst -sha256 -binary | base64"
    spki = subprocess.check_output(digest, shell=True, cwd=tmp_path, text=True).strip()
    runtime = own_runtime(browsers={"chrome": "managed"}, chrome_args=[f"--ignore-certificate-errors-spki-list={spki}"])
    session = runtime.session("a", trusted_certificates=[ca.file])
    for certificate in (known, ca.issue()):
        secure.show(certificate)
        assert session.navigate(secure.page("Hello", headers={"Connection": "close"}))["status"] == 200


def test_a_certificate_file_is_read_as_users_save_it_and_only_once(session, secure, ca, tmp_path):
    file = tmp_path / "ca.crt"
    file.write_bytes(b"\xef\xbb\xbf" + ca.file.read_bytes().replace(b"\n", b"\r\n"))
    session.call("configure", {"trustedCertificates": [str(file)]})
    file.unlink()
    assert session.navigate(secure.page("Hello"))["status"] == 200


@pytest.mark.parametrize("content", [None, "hello", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----"])
def test_a_file_without_a_certificate_is_refused_by_name(session, tmp_path, content):
    if content:
        (tmp_path / "ca.pem").write_text(content)
    with pytest.raises(InvalidArgs, match=r"`trustedCertificates` has .*ca\.pem"):
        session.configure(trusted_certificates=[tmp_path / "ca.pem"])
    assert not session.configure()["isolated"]


def test_a_session_that_begins_again_has_its_certificates_also_through_a_node(anywhere, secure, ca, monkeypatch):
    monkeypatch.chdir(ca.file.parent)
    session = anywhere.session("far", browser="node", trusted_certificates=["ca.pem"])
    for _ in range(2):
        assert session.navigate(secure.page("Hello"))["status"] == 200
        session.close()
    with pytest.raises(Unsupported, match="`trustedCertificates`"):
        anywhere.session("other", browser="firefox", trusted_certificates=["ca.pem"])


def test_the_gateway_needs_its_password_and_ends_with_its_session(rt, secure, ca):
    def ports():
        return {each.laddr.port for each in psutil.Process().net_connections() if each.status == psutil.CONN_LISTEN}

    before, session = ports(), rt.session("a", trusted_certificates=[ca.file])
    session.navigate(secure.page("Hello"))
    (port,) = ports() - before
    with socket.create_connection(("127.0.0.1", port)) as stranger:
        stranger.sendall(f"CONNECT 127.0.0.1:{secure.port} HTTP/1.1\r\n\r\n".encode())
        assert stranger.recv(100).startswith(b"HTTP/1.1 407")
    session.close()
    eventually(lambda: ports() == before and "tabwarden-gateway" not in {each.name for each in threading.enumerate()})


# All of them


def test_options_hold_for_their_session_alone(rt, proxy, ca, start):
    secure, guarded, site = start(SecureSite(ca)), start(LoginSite(LOGIN)), start(Site())
    options = {"http_credentials": credentials(guarded), "headers": {site.url(""): {"X-Token": TOKEN}}}
    first = rt.session("a", proxy=proxy.url, trusted_certificates=[ca.file], **options)
    for each in (secure, guarded, site):
        assert first.navigate(each.url("/ok"))["status"] == 200
    rt.session("careless", ignore_certificate_errors=True).navigate(secure.url("/ok"))
    for other in (rt.session("b"), rt.session("c", isolated=True)):
        with pytest.raises(NavigationFailed, match="ERR_CERT"):
            other.navigate(secure.url("/ok"))
        assert other.navigate(guarded.url("/ok"))["status"] == 401
        site.requests.clear()
        requests = [each for each in ask_from_everywhere(other, site) if "favicon" not in each["path"]]
        assert {(each["headers"]["X-Token"], each["headers"]["Via"]) for each in requests} == {(None, None)}


def test_a_session_without_a_name_is_a_new_one_if_an_option_isolates_it(rt):
    assert len({rt.session(ignore_certificate_errors=True).name for _ in range(2)} | {"default"}) == 3


def test_a_session_that_began_with_a_bad_file_says_so_and_can_be_closed(rt, site):
    request = {"session": "a", "action": "navigate", "args": {"url": site.url("/ok")}}
    with pytest.raises(InvalidArgs, match="no such file"):
        rt.request(request | {"options": {"trustedCertificates": ["nowhere.pem"]}})
    rt.session("a").close()
    assert rt.request(request)["status"] == 200


def test_an_option_of_the_jar_is_refused_once_it_would_lose_cookies(session, show):
    show("Hello")
    with pytest.raises(StateMismatch, match="`ignoreCertificateErrors` cannot change while the session has tabs"):
        session.configure(ignore_certificate_errors=True)
    session.close_tab()
    session.configure(isolated=True)
    show("Hello")
    session.close_tab()
    with pytest.raises(StateMismatch, match="Close the session first"):
        session.configure(ignore_certificate_errors=True)


def test_the_settings_give_defaults_and_no_password_shows_anywhere(own_runtime, proxy, ca, start, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    site = start(SecureSite(ca, LOGIN))
    options = {"proxy": proxy.url, "http_credentials": credentials(site), "trusted_certificates": [ca.file]}
    options["headers"] = {site.url(""): {"X-Token": f"Bearer {TOKEN}", "X-Short": "brief-1"}}
    runtime = own_runtime(browsers={"chrome": "managed"}, trace=tmp_path / "trace", **options)
    session = runtime.session("a")
    told = [session.navigate(site.page("Hello")), session.configure(**options), session.network("start")]
    assert (told[0]["status"], site.requests[-1]["headers"]["X-Short"]) == (200, "brief-1")
    repeated = site.raw(f"You sent {TOKEN}")
    session.evaluate(f"console.log(await (await fetch('{site.raw('', {'Location': repeated}, 302)}')).text())")
    session.navigate(site.raw("", {"Location": site.page("Hello")}, 302))
    listed = session.network("list")["requests"]
    assert len(listed) >= 4
    told += [session.network("detail", request_id=each["requestId"]) for each in listed]
    told += [session.console(), runtime.status(), runtime.sessions(), caplog.text]
    told += [each.cmdline() for each in psutil.Process(runtime.status()["browsers"][0]["pid"]).children(recursive=True)]
    told.append(psutil.Process(runtime.status()["browsers"][0]["pid"]).cmdline())
    assert runtime.session("direct", proxy="").navigate(site.url("/ok"))["status"] == 200
    runtime.close()
    everything = json.dumps(told, ensure_ascii=False) + (tmp_path / "trace").read_text()
    assert '"configure"' in everything
    basic = site.requests[-1]["headers"]["Authorization"].split()[1]
    assert [each for each in (proxy.password, LOGIN[1], basic, TOKEN, "brief-1") if each in everything] == []
