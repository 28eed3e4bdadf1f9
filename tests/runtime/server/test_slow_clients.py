"""Clients that dawdle, fall silent or come in crowds. The daemon runs in this process, with short limits."""

import contextlib
import json
import socket
import types

import pytest
from tabwarden.runtime.server import http
from tabwarden.runtime.server.daemon import serving
from tabwarden.runtime.settings import load_settings

from ...harness.processes import eventually
from ...harness.transports import fetch, raw_websocket


@pytest.fixture(scope="module")
def hasty():
    with pytest.MonkeyPatch.context() as patch, serving(load_settings({}), lambda: None) as (url, token):
        patch.setattr(http, "_TRANSFER_S", 1)
        patch.setattr(http, "_SOCKET_S", 1)
        port = int(url.rpartition(":")[2])
        yield types.SimpleNamespace(port=port, token=token, headers={"Authorization": f"Bearer {token}"})


def frame(text, first=0x81):
    return bytes([first, 0xFE]) + len(text).to_bytes(2) + bytes(4) + text.encode()


def read_to_end(link):
    link.settimeout(20)
    size = 0
    with contextlib.suppress(ConnectionResetError):
        while chunk := link.recv(1 << 20):
            size += len(chunk)
    return size


def test_what_is_left_unfinished_is_hung_up_on_but_an_idle_websocket_is_not(hasty):
    post = f"POST /command HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {hasty.token}\r\n"
    with contextlib.ExitStack() as stack:
        idle, links = stack.enter_context(raw_websocket(hasty)), []
        for data in ("", "POST /comm", post, post + "Content-Length: 9\r\n\r\n{"):
            links.append(stack.enter_context(socket.create_connection(("127.0.0.1", hasty.port))))
            links[-1].sendall(data.encode())
        for data in (frame("{" * 200)[:50], frame("{" * 200, first=0x01)):
            links.append(stack.enter_context(raw_websocket(hasty)))
            links[-1].sendall(data)
        assert all(read_to_end(link) < 1000 for link in links)
        idle.sendall(frame('{"action": "status"}'.ljust(200)))
        assert b"browsers" in idle.recv(4096)


def test_a_client_that_takes_no_replies_is_cut_off_and_its_commands_are_aborted(hasty):
    def command(session, code):
        return frame(json.dumps({"session": session, "action": "evaluate", "args": {"code": code}}).ljust(200))

    def running():
        return [each["session"] for each in fetch(hasty, "GET", "/sessions")[1]["sessions"] if each["running"]]

    for session in "ab":
        fetch(hasty, "POST", "/command", {"session": session, "action": "navigate", "args": {"url": "about:blank"}})
    with raw_websocket(hasty) as link:
        link.sendall(command("a", "new Promise(() => {})"))
        eventually(lambda: running() == ["a"])
        link.sendall(command("b", "'x'.repeat(2e7)"))
        eventually(lambda: not running())
        assert read_to_end(link) < 2e7


def test_connections_past_the_limit_are_refused_at_once(hasty, monkeypatch):
    monkeypatch.setattr(http, "_CONNECTIONS", 20)
    with contextlib.ExitStack() as stack:
        for _ in range(20):
            stack.enter_context(raw_websocket(hasty))
        with socket.create_connection(("127.0.0.1", hasty.port), 5) as link:
            assert b'"busy"' in link.recv(4096)
    eventually(lambda: fetch(hasty, "GET", "/status")[0] == 200)
