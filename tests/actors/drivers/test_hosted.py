"""A hosted browser is billed for each connection, so it is reached only for a command, and then kept."""

import base64
import contextlib
import json
import logging
import threading
import time
from pathlib import Path

import pytest
from tabwarden.protocol import faults
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from ...harness.processes import connect, eventually

IDLE_S = 2


class Provider:
    """Closes a link on which the client has sent nothing for a while, and can turn clients away."""

    def __init__(self, chrome):
        self._chrome, self.attempts, self.open, self.retry_after = chrome, 0, 0, None
        self.lets_in, self.socket_url = lambda _request: True, None

    def admit(self, connection, request):
        self.attempts += 1
        if not self.lets_in(request):
            response = connection.respond(401, "No")
            response.reason_phrase = f"Not with {request.path} {list(request.headers.raw_items())}"
            return response
        if request.path.startswith("/json/version"):
            return connection.respond(200, json.dumps({"webSocketDebuggerUrl": self.socket_url}))
        if self.retry_after:
            response = connection.respond(429, "Too many browsers")
            response.headers["Retry-After"] = self.retry_after
            return response

    def relay(self, client):
        def to_client():
            with contextlib.suppress(ConnectionClosed):
                for message in browser:
                    client.send(message)

        self.open += 1
        with connect(self._chrome.url, max_size=None) as browser, contextlib.suppress(TimeoutError, ConnectionClosed):
            threading.Thread(target=to_client, daemon=True).start()
            while True:
                browser.send(client.recv(IDLE_S))
        self.open -= 1


@pytest.fixture
def provider(outside):
    provider, quiet = Provider(outside), logging.getLogger("provider")
    quiet.setLevel(logging.CRITICAL)
    with serve(
        provider.relay, "127.0.0.1", 0, process_request=provider.admit, max_size=None, ping_interval=None, logger=quiet
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        provider.host = f"127.0.0.1:{server.socket.getsockname()[1]}"
        provider.url = f"ws://{provider.host}/?key=k"
        provider.socket_url = "ws://0.0.0.0:3000/devtools/browser/b"
        yield provider


def test_it_is_reached_for_a_command_and_kept_while_it_has_a_tab(provider, own_runtime, site):
    session = own_runtime(browsers={"far": provider.url}).session("a")
    time.sleep(0.3)
    assert provider.attempts == 0
    session.navigate(site.page("<title>Kept</title>"))
    time.sleep(IDLE_S + 0.5)
    assert (session.evaluate("document.title"), provider.attempts) == ("Kept", 1)
    session.close()
    eventually(lambda: not provider.open)
    time.sleep(0.5)
    assert provider.attempts == 1
    assert (session.navigate(site.page(""))["status"], provider.attempts) == (200, 2)
    session.close()


def test_retry_after_is_obeyed(provider, own_runtime):
    provider.retry_after = "2"
    session = own_runtime(browsers={"far": provider.url}).session("a")
    for _ in range(3):
        with pytest.raises(faults.BrowserOffline, match="429") as caught:
            session.navigate("about:blank")
        time.sleep(0.3)
    assert (caught.value.details["retryAfterMs"], provider.attempts) == (2000, 1)
    provider.retry_after = None
    time.sleep(1.5)
    assert provider.attempts == 1
    assert session.navigate("about:blank")["url"] == "about:blank"
    session.close()


SECRET = "open%2Fsesame"
BASIC = base64.b64encode(b"ada:open/sesame").decode()
WAYS_IN = {
    "query": ("{}?token=" + SECRET, {}, lambda request: request.path.endswith(f"?token={SECRET}")),
    "login": (f"ada:{SECRET}@{{}}", {}, lambda request: request.headers.get("Authorization") == f"Basic {BASIC}"),
    "header": ("{}", {"X-Api-Key": SECRET}, lambda request: request.headers.get("X-Api-Key") == SECRET),
}


@pytest.mark.parametrize("scheme", ["http", "ws"])
@pytest.mark.parametrize("way_in", WAYS_IN)
def test_a_token_a_login_or_a_header_lets_us_in_and_is_never_shown(provider, own_runtime, caplog, scheme, way_in):
    caplog.set_level(logging.DEBUG)
    rest, headers, provider.lets_in = WAYS_IN[way_in]
    settings = {"browsers": {"far": f"{scheme}://{rest.format(provider.host)}"}, "endpoint_headers": {"far": headers}}
    admitted = own_runtime(**settings)
    assert admitted.session("a").navigate("about:blank")["url"] == "about:blank"
    admitted.session("a").close()
    provider.lets_in = lambda _request: False
    refused = own_runtime(**settings)
    with pytest.raises(faults.BrowserOffline, match="401") as caught:
        refused.session("a").navigate("about:blank")
    shown = f"{caught.value.to_wire()} {admitted.status()} {refused.status()} {caplog.text}"
    assert [word for word in ("sesame", BASIC) if word in shown] == []


@pytest.mark.parametrize(
    "settings",
    [
        {"browsers": {"far": "ws://ada:sesame/1@127.0.0.1:1"}},
        {"browsers": {"far": "ws://127.0.0.1:1"}, "endpoint_headers": {"far": {"Key": "sesame\r\nMore: 1"}}},
        {"browsers": {"far": "ws://127.0.0.1:1"}, "endpoint_headers": {"near": {"Key": "sesame"}}},
    ],
)
def test_a_malformed_way_in_is_refused_without_being_shown(own_runtime, settings):
    with pytest.raises(faults.InvalidArgs) as caught:
        own_runtime(**settings)
    assert "sesame" not in str(caught.value.to_wire())


def test_an_isolated_session_on_an_endpoint_gets_its_downloads(rt, site, name):
    session = rt.session(name, browser="endpoint", isolated=True)
    files = [site.raw(text, {"Content-Disposition": "attachment; filename=report.txt"}) for text in ("one", "two")]
    session.navigate(site.page(f"<a href={files[0]}>Get</a>"))
    paths = [Path(session.download(selector="a")["path"]), Path(session.download(url=files[1])["path"])]
    assert [(path.name[:6], path.read_text()) for path in paths] == [("report", "one"), ("report", "two")]
