"""The checks on the options for a company's network, and who may set them."""

import ipaddress
from fnmatch import fnmatchcase
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tabwarden.actors.drivers.routes import Route
from tabwarden.protocol.catalogue import parse_action
from tabwarden.protocol.catalogue.network import Proxy, origin_of
from tabwarden.protocol.faults import Forbidden, InvalidArgs
from tabwarden.runtime.integrations.model_policy import Policy

ORIGIN = "https://shop.test"
LOGIN = {"origin": ORIGIN, "username": "ada", "password": "hunter22"}
OPTIONS = {
    "proxy": "proxy.test:3128",
    "proxyBypass": ["shop.test"],
    "httpCredentials": [LOGIN],
    "headers": {ORIGIN: {"X-Token": "hunter22"}},
    "trustedCertificates": ["ca.pem"],
    "ignoreCertificateErrors": True,
    "permissions": ["camera"],
    "passkeys": "virtual",
}


@given(st.text(min_size=1), st.text())
def test_any_encoded_login_is_read_back_from_a_proxys_url(user, password):
    url = f"http://{quote(user, safe='')}:{quote(password, safe='')}@Proxy.Test:3128/"
    assert Proxy.parse(url) == Proxy("http", "proxy.test", 3128, user, password)


def test_a_password_may_be_written_as_it_is():
    assert Proxy.parse("corp\\ada:p@ss/w:rd#1@[::1]:8080") == Proxy("http", "::1", 8080, "corp\\ada", "p@ss/w:rd#1")


def test_an_origin_has_one_spelling():
    same = ["HTTPS://Bücher.test:443/", "https://ada:x@xn--bcher-kva.test/a?b"]
    others = ["http://bücher.test", "https://bücher.test:444", "https://bücher.test.", "https://a.bücher.test"]
    assert len(set(map(origin_of, same))) == 1
    assert len(set(map(origin_of, same + others))) == 1 + len(others)


@given(st.ip_addresses(v=4), st.integers(0, 32), st.integers(0, 31))
def test_a_range_and_its_wildcards_have_the_same_addresses(address, bits, flipped):
    network = ipaddress.ip_network(f"{address}/{bits}", strict=False)
    patterns = Route(bypass=(network,)).bypass_texts("http")
    for each in (address, ipaddress.ip_address(int(address) ^ 1 << flipped)):
        assert any(fnmatchcase(f"http://{each}", pattern) for pattern in patterns) == (each in network)
    assert not any(fnmatchcase(f"http://{address}.example.com", pattern) for pattern in patterns)


@pytest.mark.parametrize(
    "args",
    [
        {"proxy": "ftp://ada:hunter22@proxy.test"},
        {"proxy": "http://ada:hunter22"},
        {"proxy": "socks5://ada:hunter22@proxy.test"},
        {"proxy": "http://a.test;https=b.test"},
        {"proxyBypass": ["a.test;b.test"]},
        {"httpCredentials": [LOGIN | {"origin": "shop.test"}]},
        {"httpCredentials": [LOGIN | {"origin": "https://*.shop.test"}]},
        {"httpCredentials": [LOGIN, LOGIN]},
        {"headers": {"X-Token": "hunter22"}},
        {"headers": {f"{ORIGIN}/api": {"X-Token": "hunter22"}}},
        {"headers": {ORIGIN: {"X-Token": "hunter22\r\nHost: b"}}},
        {"headers": {ORIGIN: {"X-Token: hunter22": ""}}},
        {"headers": {ORIGIN: {"Cookie": "hunter22"}}},
        {"permissions": ["everything"]},
    ],
)
def test_a_bad_option_is_named_without_its_value(args):
    with pytest.raises(InvalidArgs, match=f"`args.{next(iter(args))}") as caught:
        parse_action("configure", args)
    assert "hunter22" not in repr(caught.value.to_wire())


@pytest.mark.parametrize("name", OPTIONS)
def test_a_model_can_neither_see_nor_set_them(name):
    args = {name: OPTIONS[name]}
    for policy in (Policy.for_mcp(["cookies", "cdp"], [], []), Policy.for_tools(["configure", "batch"], [], [])):
        assert name not in policy.input_schema("configure")["properties"]
        for call in (("configure", args), ("batch", {"steps": [{"action": "configure", "args": args}]})):
            with pytest.raises(Forbidden, match=name):
                policy.admit(*call, None)
