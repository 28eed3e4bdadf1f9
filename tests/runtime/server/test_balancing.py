"""The documented nginx configuration, with TLS, in front of two daemons."""

import contextlib
import socket
import subprocess
from pathlib import Path

from tabwarden.runtime import Client

from ...harness.kinds import certify
from ...harness.processes import Daemon, eventually
from ...harness.transports import fetch

EXAMPLE = Path(__file__).parents[3] / "docs/nginx.conf"


def test_nginx_spreads_sessions_and_keeps_each_on_its_daemon(tmp_path, site, monkeypatch):
    with contextlib.ExitStack() as stack:
        daemons = [stack.enter_context(Daemon(tmp_path / name, TABWARDEN_TOKEN="shared-" + "x" * 32)) for name in "ab"]
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        server = EXAMPLE.read_text().replace("8443", f"127.0.0.1:{port}")
        server = server.replace(":7001", f":{daemons[0].port}").replace(":7002", f":{daemons[1].port}")
        temporary = "".join(
            f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; pid pid; events {{}} http {{ access_log off; {temporary}\n{server} }}"
        )
        certify(tmp_path)
        nginx = stack.enter_context(
            subprocess.Popen(["/usr/sbin/nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"])
        )
        stack.callback(nginx.terminate)
        eventually((tmp_path / "pid").exists)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "tabwarden.crt"))
        names = [f"agent{number}" for number in range(24)]
        with Client(f"https://127.0.0.1:{port}", daemons[0].token, by_session=True) as client:
            for name in names:
                client.session(name).list_tabs()
            client.session(names[0]).navigate(site.page("<title>Kept</title>"))
        with Client(f"https://127.0.0.1:{port}", daemons[0].token, by_session=True) as client:
            for name in names:
                client.session(name).list_tabs()
            assert client.session(names[0]).evaluate("document.title") == "Kept"
        spread = [[each["session"] for each in fetch(daemon, "GET", "/sessions")[1]["sessions"]] for daemon in daemons]
        assert all(spread)
        assert sorted(spread[0] + spread[1]) == sorted(names)
