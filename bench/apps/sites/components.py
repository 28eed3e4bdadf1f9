"""Serves the pages that are built from `tests/apps`, and keeps their data in the working folder. Takes a port."""

import sys
import time
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

TESTS = Path(__file__).parents[3] / "tests"
# A real server takes a moment, so a page is loaded before its data is.
LATENCY_S = 0.15


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        name = Path(self.path).name
        if self.path.startswith("/packages/"):
            super().do_GET()
        elif self.path.startswith("/data/"):
            time.sleep(LATENCY_S)
            self.reply("application/json", Path(f"{name}.json").read_text())
        else:
            bundle = f"packages/apps/app-{name}"
            style = f"<link rel=stylesheet href=/{bundle}.css>" * (TESTS / f"{bundle}.css").exists()
            head = f"<!doctype html><title>Northwind</title><link rel=icon href=data:,>{style}"
            self.reply("text/html", f"{head}<div id=root></div><script src=/{bundle}.js></script>")

    def do_PUT(self):
        Path(f"{Path(self.path).name}.json").write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
        time.sleep(LATENCY_S)
        self.reply("application/json", "{}")

    def reply(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), lambda *given: Handler(*given, directory=TESTS)).serve_forever()
