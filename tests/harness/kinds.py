"""One daemon with a browser of each kind that is not launched by default."""

import contextlib
import json
import socket
import ssl
import subprocess
import threading
from importlib.resources import files

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from .processes import Daemon, OutsideChrome, connect, eventually
from .transports import fetch


class Popup:
    """The extension's popup, in a Chrome that has loaded the extension as its user would."""

    def __init__(self, chrome):
        self.chrome = chrome
        folder = str(files("tabwarden.runtime").joinpath("extension"))
        self.origin = "chrome-extension://" + chrome.call("Extensions.loadUnpacked", path=folder)["id"]
        self.target = chrome.call("Target.createTarget", url=f"{self.origin}/popup.html", background=True)["targetId"]
        self._session = chrome.attach(self.target)
        eventually(lambda: self.run("document.getElementById('summary')?.textContent"))

    def run(self, code):
        return self.chrome.evaluate(self._session, code)

    def enter(self, code):
        self.run(f"document.querySelector('input').value = {json.dumps(code)}; pairing.requestSubmit()")

    def text(self):
        return self.run("showState().then(() => document.body.innerText)")

    def pair(self, daemon):
        self.enter(fetch(daemon, "POST", "/pair")[1]["code"])
        eventually(lambda: connected(daemon, "extension"))


def connected(daemon, kind):
    return any(each["kind"] == kind and each["connected"] for each in fetch(daemon, "GET", "/status")[1]["browsers"])


def users_chrome(**options):
    return OutsideChrome("--enable-unsafe-extension-debugging", **options)


@contextlib.contextmanager
def every_kind(folder, *, shell=False):
    with users_chrome() as chrome, Daemon(folder / "node", "--browser", "far=managed") as node:
        specs = ["extension=extension", "firefox=firefox", f"node=node:http://{node.token}@127.0.0.1:{node.port}"]
        specs += ["shell=shell"] * shell
        with Daemon(folder / "front", *(f"--browser={spec}" for spec in specs)) as daemon:
            daemon.chrome, daemon.node, daemon.popup = chrome, node, Popup(chrome)
            daemon.popup.pair(daemon)
            yield daemon


def certify(folder):
    """Writes tabwarden.key and tabwarden.crt, for 127.0.0.1."""
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout tabwarden.key -out tabwarden.crt"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)


@contextlib.contextmanager
def hosted(chrome, folder):
    """A provider's endpoint: TLS, a key in the query, and a count of the browsers that it would have started."""
    certify(folder)
    context, paths = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    context.load_cert_chain(folder / "tabwarden.crt", folder / "tabwarden.key")

    def pump(source, sink):
        with contextlib.suppress(ConnectionClosed):
            for message in source:
                sink.send(message)

    def relay(client):
        paths.append(client.request.path)
        with connect(chrome.url, max_size=None) as browser:
            threading.Thread(target=pump, args=(browser, client), daemon=True).start()
            pump(client, browser)

    with serve(relay, "127.0.0.1", 0, ssl=context, max_size=None) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"wss://127.0.0.1:{server.socket.getsockname()[1]}/?key=secret", paths


class Cable:
    """A TCP relay that a test can pull out and plug in again."""

    def __init__(self, port):
        self._target, self._open, self.plugged = port, [], True
        self.handshakes, self.stalled = 0, False
        self._server = socket.create_server(("127.0.0.1", 0))
        self.port = self._server.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while near := self._server.accept()[0]:
                if not self.plugged:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self._target))
                self._open += [near, far]
                for pair in ((near, far), (far, near)):
                    threading.Thread(target=self._pump, args=pair, daemon=True).start()

    def _pump(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                self.handshakes += b"Sec-WebSocket-Key" in data
                if not self.stalled:
                    sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def pull(self):
        self.plugged = False
        while self._open:
            with contextlib.suppress(OSError), self._open.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.pull()
        self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()
