"""A loopback web server for test pages. `127.0.0.1` framing `localhost` is cross-site."""

import contextlib
import functools
import http.server
import itertools
import os
import threading
import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

DOCS = Path(os.environ.get("PYTHON_DOCS", "/usr/share/doc/python3.11/html"))
PACKAGES = Path(__file__).parent.parent / "packages"

# Each page records what it received, so that tests need not trust the runtime's own replies.
RECORDER = """<script>
window.got = [];
for (const type of ["click", "dblclick", "auxclick", "input", "change"])
  addEventListener(type, (e) => {
    const target = e.composedPath().find((node) => node.id) ?? e.target;
    got.push({type, id: target.id, trusted: e.isTrusted});
  }, true);
</script>"""


class _Handler(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, site, *args):
        self.site = site
        super().__init__(*args)

    def translate_path(self, path):
        _, mount, rest = (path + "/" * (path.count("/") < 2)).split("/", 2)
        self.directory = str(self.site.folders.get(mount, os.devnull))
        return super().translate_path("/" + rest)

    def do_GET(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.site.requests.append({"path": self.path, "method": self.command, "headers": self.headers, "body": body})
        if refusal := self.site.guard(self.headers):
            return self._answer(*refusal)
        if url.path == "/never":
            self.site.closing.wait()
            self.close_connection = True
            return
        if gate := self.site.gates.get(url.path):
            gate.wait()
        time.sleep(int(parse_qs(url.query).get("delay", ["0"])[0]) / 1000)
        if url.path.split("/")[1] in self.site.folders:
            super().do_GET()
            return
        self._answer(*self.site.responses.get(url.path, (404, {}, b"nothing here")))

    def _answer(self, status, headers, content):
        self.send_response(status)
        for name, value in {
            "Content-Type": "text/html; charset=utf-8",
            "Content-Length": len(content),
            **headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_OPTIONS = do_GET

    def log_message(self, *_args):
        pass


class _Server(http.server.ThreadingHTTPServer):
    request_queue_size = 512

    def finish_request(self, request, client_address):
        with self.site.secure(request) as connection:
            super().finish_request(connection, client_address)

    def handle_error(self, *_args):
        """Browsers hang up as they please."""


class Site:
    scheme = "http"

    def __init__(self, **folders):
        self.folders = {"docs": DOCS, "packages": PACKAGES, "npm": PACKAGES.with_name("node_modules"), **folders}
        self.responses = {"/ok": (200, {}, b"ok"), "/favicon.ico": (204, {}, b"")}
        self.requests = []
        self.gates = {}
        self.closing = threading.Event()
        self._serials = itertools.count()
        self._server = _Server(("127.0.0.1", 0), functools.partial(_Handler, self))
        self._server.site = self
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def secure(self, connection):
        """A context manager for the connection that a request is read from."""
        return contextlib.nullcontext(connection)

    def guard(self, headers):
        """The answer that turns a request away, if any."""

    def url(self, path, host="127.0.0.1"):
        return f"{self.scheme}://{host}:{self.port}{path}"

    def raw(self, content, headers=None, status=200, host="127.0.0.1", suffix=""):
        path = f"/p{next(self._serials)}{suffix}"
        self.responses[path] = (status, headers or {}, content.encode() if isinstance(content, str) else content)
        return self.url(path, host)

    def page(self, body, **options):
        return self.raw(f"<!doctype html><meta charset=utf-8>{RECORDER}{body}", **options)

    def gate(self):
        """A URL that is answered only once the function beside it is called."""
        url, event = self.raw(""), threading.Event()
        self.gates[urlsplit(url).path] = event
        return url, event.set

    def app(self, name):
        """One of tests/apps, as prepare.sh has bundled it."""
        return self.page(f"<div id=root></div><script src=/packages/apps/{name}.js></script>")

    def cross_site(self, body):
        return self.page(body, host="localhost")

    def asked_for(self, part):
        return [request for request in self.requests if part in request["path"]]

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self.close()
