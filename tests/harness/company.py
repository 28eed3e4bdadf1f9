"""A company's network on loopback: a proxy that needs a login, and sites with HTTP logins and a private CA.

with CompanyProxy(folder) as proxy, SecureSite(ca := PrivateCa(folder)) as site:
    runtime.session("a", proxy=proxy.url, trusted_certificates=[ca.file]).navigate(site.page("Hello"))
"""

import base64
import itertools
import re
import socket
import ssl
import subprocess
import tempfile
import threading
from pathlib import Path

import trustme

from .processes import eventually
from .site import Site

HOSTS = ("127.0.0.1", "localhost")


class CompanyProxy:
    """Debian's tinyproxy. It reaches only loopback, whatever a browser asks of it."""

    def __init__(self, folder, username="agent", password="proxy-pass_7391"):
        folder = Path(tempfile.mkdtemp(dir=folder))
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.username, self.password = username, password
        self.server = f"http://127.0.0.1:{self.port}"
        self.url = self.with_password(password) if username else self.server
        self._log = folder / "log"
        (folder / "hosts").write_text("".join(f"^{re.escape(host)}$\n" for host in HOSTS))
        (folder / "conf").write_text(
            f'Port {self.port}\nListen 127.0.0.1\nMaxClients 200\nTimeout 60\nLogLevel Info\nLogFile "{self._log}"\n'
            f'Filter "{folder}/hosts"\nFilterDefaultDeny Yes\n'
            + (f"BasicAuth {username} {password}\n" if username else "")
        )
        self._process = subprocess.Popen(
            ["tinyproxy", "-d", "-c", folder / "conf"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        eventually(lambda: self._log.exists() and "Accepting connections" in self._log.read_text())

    def with_password(self, password):
        return self.server.replace("//", f"//{self.username}:{password}@")

    def asked_for(self, part):
        """The request lines that it got, such as `CONNECT localhost:443 HTTP/1.1`, also those that it refused."""
        return [
            line for line in re.findall(r"Request \(file descriptor \d+\): (.*)", self._log.read_text()) if part in line
        ]

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self._process.kill()
        self._process.wait()


class PrivateCa:
    """A new certificate authority, whose certificate is in the PEM file `file`."""

    def __init__(self, folder):
        self.authority = trustme.CA()
        self.file = Path(tempfile.mkdtemp(dir=folder), "ca.pem")
        self.authority.cert_pem.write_to_path(self.file)

    def issue(self, *hosts, **more):
        return self.authority.issue_cert(*hosts or HOSTS, **more)


class LoginSite(Site):
    """A site that needs an HTTP login for every request, if it is given one as (user, password)."""

    def __init__(self, login=None):
        self._login = login and "Basic " + base64.b64encode(":".join(login).encode()).decode()
        super().__init__()

    def guard(self, headers):
        if self._login and headers["Authorization"] != self._login:
            return 401, {"WWW-Authenticate": 'Basic realm="staff"'}, b"Who are you?"
        return None


class SecureSite(LoginSite):
    """An HTTPS site. `served` has the certificate under which each request came."""

    scheme = "https"

    def __init__(self, ca, login=None):
        self.show(ca.issue())
        self.served = []
        self._connection = threading.local()
        super().__init__(login)

    def show(self, *certificates):
        """Show these certificates from now on, in turn."""
        self._turns = itertools.cycle(certificates)

    def secure(self, connection):
        context, certificate = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), next(self._turns)
        certificate.configure_cert(context)
        self._connection.certificate = certificate
        return context.wrap_socket(connection, server_side=True)

    def guard(self, headers):
        self.served.append(self._connection.certificate)
        return super().guard(headers)
