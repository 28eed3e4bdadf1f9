"""`observe` waits for answers on streams and for busy indicators, and a result says what is still pending."""

import contextlib
import http.server
import itertools
import queue
import threading
import time

import pytest
from tabwarden.protocol.render import render
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

OUT = "<p id=out>Idle</p>"


@pytest.fixture(scope="module")
def socket_url():
    """A WebSocket that answers `go` after 400 ms and `ping` at once. `/ticks` also sends a ticker."""

    def talk(socket):
        def send(text):
            with contextlib.suppress(ConnectionClosed):
                socket.send(text)

        with contextlib.suppress(ConnectionClosed):
            for count in itertools.count():
                try:
                    message = socket.recv(0.05)
                except TimeoutError:
                    if socket.request.path == "/ticks":
                        socket.send(f"tick {count}")
                    continue
                if message == "go":
                    threading.Timer(0.4, send, ["Total 42"]).start()
                elif message == "ping":
                    socket.send("pong")

    with serve(talk, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}"


@pytest.fixture
def stream_url():
    """An event stream that has an answer 400 ms after a POST, and under `/now` 400 ms after it is opened."""
    events = queue.Queue()

    class Handler(http.server.BaseHTTPRequestHandler):
        def begin(self, status, kind):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Access-Control-Allow-Origin", "*")
            self.end_headers()

        def do_GET(self):
            self.begin(200, "text/event-stream")
            self.wfile.write(b": open\n\n")
            if self.path == "/now":
                events.put("Total 42")
            while event := events.get():
                time.sleep(0.4)
                self.wfile.write(f"data: {event}\n\n".encode())

        def do_POST(self):
            self.begin(int(self.path[1:]), "text/plain")
            events.put("Total 42")

        def log_message(self, *_args):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        events.put(None)
        server.shutdown()


def socket_page(url, script=""):
    return f"""{OUT}<button id=go onclick="ws.send('go')">Go</button><button id=lost onclick="ws.send('lost')">Lost</button>
        <button id=calm onclick="setTimeout(() => out.textContent = 'Done', 200)">Calm</button>
        <script>var ws = new WebSocket('{url}'), heard = 0; {script}
        ws.onmessage = (e) => e.data.startsWith('Total') ? out.textContent = e.data : heard++</script>"""


def test_observe_waits_for_an_answer_on_a_websocket_each_time(session, show, socket_url):
    show(socket_page(socket_url))
    session.wait(expression="ws.readyState === 1")
    for _ in range(4):
        result = session.click("#go", observe=True)
        assert (session.evaluate("out.textContent"), result["settled"]) == ("Total 42", True)
        assert "pending" not in result
        session.evaluate("out.textContent = 'Idle'")


@pytest.mark.parametrize("beat", ["ping", "unanswered"])
def test_heartbeats_and_tickers_are_neither_waited_for_nor_an_answer_on_a_websocket(session, show, socket_url, beat):
    show(
        socket_page(
            f"{socket_url}/ticks",
            f"var beats = 0; ws.onopen = () => setInterval(() => (ws.send('{beat}'), beats++), 120)",
        )
    )
    session.wait(expression="beats > 4")
    assert session.click("#calm", observe=True)["settled"]
    result = session.click("#go", observe=True)
    assert ("+ Total 42" in result["diff"], result["settled"]) == (True, True)


@pytest.mark.parametrize("beat", ["ping", "unanswered"])
def test_a_heartbeat_on_a_websocket_that_begins_during_the_wait_does_not_hold_it_up(session, show, socket_url, beat):
    show(socket_page(socket_url, f"onclick = () => window.beats ??= setInterval(() => ws.send('{beat}'), 150)"))
    session.wait(expression="ws.readyState === 1")
    assert session.click("#calm", observe=True)["settled"]
    assert "+ Total 42" in session.click("#go", observe=True)["diff"]


def test_a_standing_websocket_does_not_hold_up_a_navigation(session, site, socket_url):
    for path in ("", "/ticks"):
        assert session.navigate(site.page(socket_page(socket_url + path)), observe=True)["settled"]


def test_a_missing_answer_on_a_websocket_is_named_without_its_query(session, show, socket_url):
    show(socket_page(f"{socket_url}/chat?token=hidden"))
    session.wait(expression="ws.readyState === 1")
    result = session.click("#lost", observe=True, timeout_ms=2000)
    assert (result["settled"], result["pending"]) == (False, [f"an answer on the WebSocket {socket_url}/chat"])
    assert result["pending"][0] in render(result)
    assert session.click("#calm", observe=True)["settled"]


@pytest.mark.parametrize("path", ["now", "202", "204"])
def test_observe_waits_for_an_answer_on_an_event_stream(session, show, stream_url, path):
    listen = f"(window.es = new EventSource('{stream_url}/{path}')).onmessage = (e) => out.textContent = e.data"
    if path == "now":
        show(f'{OUT}<button onclick="{listen}">Go</button>')
    else:
        show(
            f"""{OUT}<button onclick="fetch('{stream_url}/{path}', {{method: 'POST'}})">Go</button><script>{listen}</script>"""
        )
        session.wait(expression="es.readyState === 1")
    result = session.click("button", observe=True)
    assert ("+ Total 42" in result["diff"], result["settled"]) == (True, True)


@pytest.mark.parametrize("busy", ["<div aria-busy=true></div>", "<progress></progress>", "<p role=progressbar>.</p>"])
def test_observe_waits_for_a_busy_indicator_that_the_action_brought_up(session, show, busy):
    work = f"out.innerHTML = '{busy}'; setTimeout(() => out.textContent = 'Saved', 1300)"
    show(f'<progress></progress><div id=out></div><button onclick="{work}">Go</button>')
    result = session.click("button", observe=True)
    assert ("+ Saved" in result["diff"], result["settled"]) == (True, True)


@pytest.mark.parametrize(
    ("reaction", "pending"),
    [
        ("out.innerHTML = '<progress aria-label=Saving></progress>'", 'a busy indicator "Saving"'),
        ("fetch('/never?key=hidden')", "/never"),
        ("alert(1)", "an answer to the dialog"),
    ],
)
def test_observe_says_what_is_pending_when_it_gives_up(session, show, reaction, pending):
    show(f'{OUT}<button onclick="{reaction}">Go</button>')
    result = session.click("button", observe=True, timeout_ms=2000)
    assert result["settled"] is False
    assert result["pending"][0].endswith(pending)


def test_a_snapshot_of_an_empty_shell_says_so_and_what_is_pending(session, show, site):
    url, answer = site.gate()
    show(f"<div id=root></div><script>fetch('{url}').then(() => root.innerHTML = '<p>Here</p>')</script>")
    result = session.snapshot()
    assert ("is empty" in result["tree"], result["pending"]) == (True, [f"request {url}"])
    answer()
    session.wait(text="Here")
    assert (session.snapshot()["tree"], session.snapshot(interactive=True)["tree"]) == ("Here", "")
    show("<div id=root></div>")
    assert "is empty" in session.snapshot()["tree"]
