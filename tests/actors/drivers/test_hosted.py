"""A hosted browser is billed for each connection, so it is reached only for a command, and then kept."""

import contextlib
import threading
import time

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

    def admit(self, connection, _request):
        self.attempts += 1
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
    provider = Provider(outside)
    with serve(
        provider.relay, "127.0.0.1", 0, process_request=provider.admit, max_size=None, ping_interval=None
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        provider.url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}/?key=k"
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
