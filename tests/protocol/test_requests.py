"""A malformed request gets a fault that names the field, and changes nothing."""

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tabwarden.protocol import faults
from tabwarden.protocol.catalogue import CATALOGUE, Lane
from tabwarden.protocol.request import parse_request
from tabwarden.protocol.settings import Settings
from tabwarden.protocol.urls import check_url
from tabwarden.protocol.wire import wire_name
from tabwarden.runtime import Session

GOOD = {"session": "malformed", "action": "navigate", "args": {"url": "about:blank"}}
MALFORMED = [
    ({"session": None}, "invalid_request", "session"),
    ({"session": ""}, "invalid_request", "session"),
    ({"session": "a/b"}, "invalid_request", "session"),
    ({"session": "a" * 97}, "invalid_request", "session"),
    ({"session": 7}, "invalid_request", "session"),
    ({"action": "navigat"}, "invalid_request", "action"),
    ({"timeout": 5}, "invalid_request", "timeout"),
    ({"timeoutMs": "500"}, "invalid_request", "timeoutMs"),
    ({"timeoutMs": True}, "invalid_request", "timeoutMs"),
    ({"timeoutMs": 1.5}, "invalid_request", "timeoutMs"),
    ({"timeoutMs": 0}, "invalid_request", "timeoutMs"),
    ({"timeoutMs": 120_001}, "invalid_request", "timeoutMs"),
    ({"browser": "safari"}, "invalid_request", "browser"),
    ({"args": []}, "invalid_args", "args"),
    ({"args": {}}, "invalid_args", "args.url"),
    ({"args": {"url": 5}}, "invalid_args", "args.url"),
    ({"args": {"url": "example.com"}}, "invalid_args", "args.url"),
    ({"args": {"url": "about:blank", "newtab": True}}, "invalid_args", "args.newtab"),
    ({"args": {"url": "about:blank", "newTab": 1}}, "invalid_args", "args.newTab"),
    ({"args": {"url": "about:blank", "waitUntil": "soon"}}, "invalid_args", "args.waitUntil"),
    ({"action": "click", "args": {}}, "invalid_args", "args.selector"),
    ({"action": "click", "args": {"x": 1}}, "invalid_args", "args.y"),
    ({"action": "click", "args": {"selector": "a", "modifiers": "Alt"}}, "invalid_args", "args.modifiers"),
    ({"action": "click", "args": {"selector": "a", "modifiers": ["Alt", 3]}}, "invalid_args", "args.modifiers[1]"),
    ({"action": "configure", "args": {"viewport": {"width": 0, "height": 9}}}, "invalid_args", "args.viewport.width"),
]


def test_a_malformed_request_is_refused_by_name_and_changes_nothing(way):
    for change, code, field in MALFORMED:
        with pytest.raises(faults.Fault) as caught:
            way.request(GOOD | change)
        assert (caught.value.code, caught.value.details["field"]) == (code, field)
        assert f"`{field}`" in caught.value.message
    assert way.sessions() == []


def test_a_near_miss_gets_a_suggestion():
    with pytest.raises(faults.InvalidArgs, match="did you mean `newTab`"):
        parse_request(GOOD | {"args": {"url": "about:blank", "new_tab": True}})


def test_session_names_may_be_in_any_script():
    for name in ("研究-1", "조사_2", "खोज.3", "a" * 96):
        assert parse_request(GOOD | {"session": name}).session == name


def test_python_values_that_json_cannot_hold_are_refused_by_name(session):
    for value in (b"bytes", "\ud83d", object()):
        with pytest.raises(faults.InvalidArgs, match=r"`args\.value`"):
            session.fill("input", value)
    with pytest.raises(faults.TooLarge):
        session.fill("input", "x" * (2 << 20))


def test_only_web_urls_and_allowed_folders_can_be_opened(own_runtime, tmp_path):
    (tmp_path / "open").mkdir()
    (tmp_path / "open/page.html").write_text("<title>Allowed</title>")
    (tmp_path / "secret.html").write_text("secret")
    (tmp_path / "open/link.html").symlink_to(tmp_path / "secret.html")
    session = own_runtime(file_roots=[tmp_path / "open"]).session()
    folder = (tmp_path / "open").as_uri()
    assert session.navigate(folder + "/page.html")["title"] == "Allowed"
    outside = [
        folder + rest for rest in ("/../secret.html", "/%2e%2e/secret.html", "/..\\secret.html", "/link.html", "2/x")
    ]
    for url in (*outside, "chrome://version", "view-source:http://127.0.0.1/", "data:text/html,x", "about:settings"):
        with pytest.raises(faults.UrlBlocked):
            session.navigate(url)


def test_every_action_of_a_session_has_a_typed_method():
    assert [
        name
        for name, cls in CATALOGUE.items()
        if cls.lane is not Lane.RUNTIME and not {name, name + "_"} & set(dir(Session))
    ] == []


FIELDS = sorted({wire_name(field) for cls in CATALOGUE.values() for field in attrs.fields(cls)})
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*FIELDS, "width", "action"]), inner, max_size=3)
    ),
    max_leaves=6,
)


@settings(max_examples=600)
@given(st.data())
def test_any_json_is_a_request_or_a_fault_that_names_a_field(data):
    name = data.draw(st.sampled_from(sorted(CATALOGUE)))
    own = [wire_name(field) for field in attrs.fields(CATALOGUE[name])] or ["x"]
    args = data.draw(st.dictionaries(st.sampled_from(own), VALUES, max_size=4) | VALUES)
    try:
        assert parse_request({"session": "a", "action": name, "args": args}).action.action == name
    except (faults.InvalidArgs, faults.InvalidRequest) as fault:
        assert f"`{fault.details['field']}`" in fault.message


def test_a_blocked_address_is_not_cut_within_its_query():
    with pytest.raises(faults.UrlBlocked) as caught:
        check_url("ftp://a.example/b?" + "x" * 178 + "hunter2", Settings())
    assert caught.value.details["url"] == "ftp://a.example/b"
