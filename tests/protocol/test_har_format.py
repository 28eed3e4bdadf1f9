import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tabwarden.actors.services import har_files
from tabwarden.protocol.faults import InvalidArgs
from tabwarden.protocol.har import Exchange, Replay, entry_of, read_har

URL = "https://example.com/a?b=1"
TYPES = st.sampled_from(["text/html", "text/html; charset=utf-8", "text/css; charset=latin-1", "image/png"])
BODIES = st.binary(max_size=40) | st.text(max_size=40).map(str.encode)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-5, 2000) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "value", "text"]), inner),
    max_leaves=4,
)


def har(*entries):
    return json.dumps({"log": {"entries": entries}}, indent=1, ensure_ascii=False).encode()


def exchange(sent=None, body=b"", mime="text/html"):
    return Exchange("POST", URL, sent or None, 200, [("Content-Type", mime)], body, [])


@given(st.lists(st.builds(exchange, BODIES, BODIES, TYPES), max_size=3), st.booleans())
def test_what_is_written_reads_back_also_with_a_bom_and_crlf(exchanges, from_windows):
    raw = har(*map(entry_of, exchanges))
    assert read_har(b"\xef\xbb\xbf" + raw.replace(b"\n", b"\r\n") if from_windows else raw, None) == exchanges


@given(st.data(), JSON)
def test_a_damaged_har_is_read_or_refused_and_nothing_else(data, value):
    owner = entry = entry_of(exchange(b"\xff", b"\xff"))
    while isinstance(owner[key := data.draw(st.sampled_from(sorted(owner)))], dict) and owner[key]:
        if data.draw(st.integers(0, 3)) == 0:
            break
        owner = owner[key]
    owner[key] = value
    raw = har(entry)
    try:
        Replay(read_har(raw, None))
    except ValueError as error:
        assert str(error).startswith("in entry 1, ")
    with pytest.raises(ValueError, match="cut short"):
        read_har(raw[: data.draw(st.integers(0, len(raw) - 1))], None)


def test_a_request_is_matched_by_its_body_whatever_its_boundary_or_masked_parts():
    form = b"--%b\r\nvalue\r\n--%b--"
    sent = {b"a": b"plain", form % (b"x1", b"x1"): b"form", "u=me&p=••••&n=1".encode(): b"login"}
    replay = Replay(exchange(*each) for each in sent.items())
    answers = [replay.take("POST", URL, body) for body in (b"a", form % (b"y2", b"y2"), b"u=me&p=any&n=1")]
    assert [base64.b64decode(each.body) for each in answers] == list(sent.values())
    assert [replay.take("POST", URL, body) for body in (b"b", None, b"u=you&p=any&n=1")] == [None] * 3


def test_an_entry_in_the_form_of_devtools_loses_what_described_its_transfer():
    headers = [{"name": name, "value": "1"} for name in (":status", "content-encoding", "content-length", "etag")]
    cached = {"status": 304, "headers": headers, "content": {"mimeType": "text/css", "text": "p{}", "size": 3}}
    unsaved = {"status": 200, "headers": [], "content": {"size": 9}}
    entries = [
        {"request": {"method": "GET", "url": URL + end}, "response": each}
        for end, each in (("#x", cached), ("2", unsaved))
    ]
    replay = Replay(read_har(har(*entries), None))
    answer = replay.take("GET", URL, None)
    assert (answer.status, answer.headers) == (200, [("etag", "1"), ("Content-Type", "text/css")])
    assert replay.take("GET", URL + "2", None) is None


def test_an_attached_file_must_be_in_the_har_s_folder(tmp_path):
    def read(name):
        entry = entry_of(exchange())
        entry["response"]["content"] = {"_file": name}
        (folder / "a.har").write_bytes(har(entry))
        return har_files.read(folder / "a.har")[0].body

    (folder := tmp_path / "inner").mkdir()
    (folder / "body.bin").write_bytes(b"attached")
    (tmp_path / "private").write_bytes(b"private")
    assert read("body.bin") == b"attached"
    with pytest.raises(InvalidArgs, match="no file in the HAR's folder"):
        read("../private")
