"""The daemon's guards and framing."""

import json
import socket
import stat

import pytest
from tabwarden.protocol.faults import InvalidArgs
from tabwarden.runtime.settings import load_settings
from websockets.exceptions import ConnectionClosed, InvalidStatus

from ...harness.processes import Daemon
from ...harness.transports import fetch, raw_websocket

LIST = {"session": "guarded", "action": "list_tabs"}
ROUTES = [
    ("POST", "/files"),
    ("GET", "/files"),
    ("POST", "/pair"),
    ("POST", "/command"),
    ("GET", "/sessions"),
    ("GET", "/status"),
    ("GET", "/metrics"),
    ("POST", "/stop"),
    ("GET", "/ws"),
    ("GET", "/none"),
]


def raw(daemon, data):
    with socket.create_connection(("127.0.0.1", daemon.port), 10) as sock, sock.makefile("rb") as stream:
        sock.sendall(data)
        status = int(stream.readline().split()[1])
        headers = dict(line.decode().lower().split(": ", 1) for line in iter(stream.readline, b"\r\n"))
        return status, json.loads(stream.read(int(headers["content-length"])))


def test_daemon_json_is_private_and_goes_when_the_daemon_does(tmp_path):
    with Daemon(tmp_path) as daemon:
        file = tmp_path / "daemon.json"
        assert json.loads(file.read_text()) == {"url": daemon.url, "token": daemon.token, "pid": daemon.process.pid}
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert daemon.url.startswith("http://127.0.0.1:")
    assert (daemon.process.returncode, file.exists(), daemon.log.read_text()) == (0, False, "")


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_every_route_needs_the_token_and_refuses_a_foreign_host_or_origin(daemon, http, method, path):
    for headers, status, code in [
        ({}, 401, "unauthorized"),
        ({"Authorization": "Bearer wrong-é"}, 401, "unauthorized"),
        ({"Authorization": daemon.token}, 401, "unauthorized"),
        (daemon.headers | {"Host": "rebound.test"}, 403, "forbidden"),
        (daemon.headers | {"Host": "127.0.0.1.rebound.test"}, 403, "forbidden"),
        (daemon.headers | {"Origin": "http://127.0.0.1:1"}, 403, "forbidden"),
        (daemon.headers | {"Origin": "null"}, 403, "forbidden"),
    ]:
        got, reply = fetch(daemon, method, path, LIST, headers)
        assert (got, reply["error"]["code"]) == (status, code)
    assert http.sessions() == []


def test_the_websocket_upgrade_is_guarded_too(daemon):
    for options, status in [
        ({"additional_headers": {}}, 401),
        ({"additional_headers": {}, "subprotocols": ["wrong"]}, 401),
        ({"origin": "http://page.test"}, 403),
    ]:
        with pytest.raises(InvalidStatus) as caught, daemon.socket(**options):
            pass
        assert caught.value.response.status_code == status
        assert json.loads(caught.value.response.body)["error"]["message"]


def test_a_websocket_may_send_the_token_as_a_subprotocol(daemon):
    with daemon.socket(additional_headers={}, subprotocols=[daemon.token]) as ws:
        assert ws.subprotocol == daemon.token
        ws.send(json.dumps(LIST | {"id": "x"}))
        reply = json.loads(ws.recv(5))
    assert reply == {"id": "x", "result": {"tabs": []}, "elapsedMs": reply["elapsedMs"]}


def test_websocket_replies_come_as_they_finish(daemon, http):
    http.session("slow").navigate("about:blank")
    hold = {"id": 1, "session": "slow", "action": "evaluate", "args": {"code": "new Promise(() => {})"}}
    with daemon.socket() as ws:
        for message in (hold, hold, "{", {"id": 2, "action": 3}, LIST | {"id": 3}):
            ws.send(message if isinstance(message, str) else json.dumps(message))
        replies = [json.loads(ws.recv(5)) for _ in range(4)]
        ws.send(['{"canc', 'el": 1}'])
        replies.append(json.loads(ws.recv(5)))
    assert [(reply["id"], reply.get("error", {}).get("code")) for reply in replies] == [
        (1, "invalid_request"),
        (None, "invalid_request"),
        (2, "invalid_request"),
        (3, None),
        (1, "outcome_unknown"),
    ]


def test_faults_have_their_http_status(daemon):
    for request, status in [
        ({"action": "snapshot"}, 422),
        ({"action": "fill"}, 400),
        ({"action": "navigate", "args": {"url": "file:///etc/hostname"}}, 403),
    ]:
        assert fetch(daemon, "POST", "/command", LIST | request)[0] == status
    assert fetch(daemon, "GET", "/command")[0] == 404


def test_what_is_not_a_request_gets_a_json_fault(daemon):
    assert raw(daemon, b"nonsense\r\n\r\n")[1]["error"]["code"] == "invalid_request"
    for body in (b"", b"{", b"[]", b"\xff", b"[" * 100_000, b'{"session": "\\ud83d"}'):
        status, reply = fetch(daemon, "POST", "/command", body)
        assert (status, reply["error"]["code"]) == (400, "invalid_request")
    assert fetch(daemon, "POST", "/command", b"\xef\xbb\xbf" + json.dumps(LIST).encode() + b"\r\n")[0] == 200


def test_a_request_over_2_mib_is_refused_before_it_is_read(daemon):
    head = f"POST /command HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {daemon.token}\r\n"
    assert raw(daemon, f"{head}Content-Length: {10**10}\r\n\r\n".encode())[0] == 413
    assert fetch(daemon, "POST", "/command", b" " * (3 << 20))[1]["error"]["code"] == "too_large"
    assert fetch(daemon, "POST", "/command", iter([b" " * (1 << 20)] * 3))[0] == 413
    for message in (" " * (3 << 20), [" " * (1 << 20)] * 3):
        with daemon.socket() as ws:
            ws.send(json.dumps(LIST).ljust(2 << 20))
            assert "result" in json.loads(ws.recv(5))
            try:
                ws.send(message)
            except ConnectionClosed as closed:
                assert closed.rcvd.code == 1009
            assert json.loads(ws.recv(5))["error"]["code"] == "too_large"


def test_a_websocket_is_closed_with_the_codes_of_rfc_6455(daemon):
    text, close = 0x81, 0x88
    for first, payload, answer in [
        (text, b'"\xff"', 1007),
        (text, b'"\xc3', 1007),
        (close, b"\x03\xe8\xc3", 1007),
        (close, b"", 1000),
        (close, b"\x03", 1002),
        (0x83, b"", 1002),
        *((close, code.to_bytes(2), code) for code in (1000, 1001, 1011, 1012, 1013, 1014, 3000, 4999)),
        *((close, code.to_bytes(2), 1002) for code in (999, 1004, 1005, 1006, 1015, 1017, 2999, 5000)),
    ]:
        with raw_websocket(daemon) as link:
            link.sendall(bytes([first, 0x80 | len(payload), 0, 0, 0, 0]) + payload)
            assert link.recv(4) == bytes([close, 2]) + answer.to_bytes(2), payload
    with daemon.socket() as ws:
        ws.send(json.dumps(LIST | {"id": "é" * 200_000}, ensure_ascii=False).replace("{", "{ "))
        assert len(json.loads(ws.recv(5))["id"]) == 200_000


CLIENT_PAGE = """async ([url, token, body]) => {
  const post = (token) => fetch(`${url}/command`, {method: "POST", body,
    headers: {Authorization: `Bearer ${token}`, "Content-Type": "application/json"}}).then((r) => r.status, () => "refused");
  const socket = (token) => new Promise((done) => {
    const ws = new WebSocket(`${url.replace("http", "ws")}/ws`, token);
    Object.assign(ws, {onopen: () => ws.send(body), onmessage: (m) => done(JSON.parse(m.data).result), onerror: () => done("refused")});
  });
  return [await post(token), await socket(token), await post("wrong"), await socket("wrong")];
}"""


def test_only_a_page_of_an_allowed_origin_can_be_a_client_and_it_needs_the_token(http, site, tmp_path):
    page, session = site.page(""), http.session("page")
    with Daemon(tmp_path, TABWARDEN_ALLOWED_ORIGINS=page[: page.index("/", 8) + 1].upper()) as daemon:
        code = f"({CLIENT_PAGE})({json.dumps([daemon.url, daemon.token, json.dumps(LIST)])})"
        session.navigate(page)
        assert session.evaluate(code) == [200, {"tabs": []}, 401, "refused"]
        session.navigate(page.replace("127.0.0.1", "localhost"))
        assert session.evaluate(code) == ["refused"] * 4


@pytest.mark.parametrize("entry", ["*", "null", "localhost:5173", "https://*.example.com", "https://example.com/app"])
def test_an_allowed_origin_is_one_whole_origin(entry):
    with pytest.raises(InvalidArgs, match="one whole origin"):
        load_settings({"allowed_origins": [entry]})
