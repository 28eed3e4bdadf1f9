"""The daemon's ways in, behind the embedded session API, through clients that are not the project's."""

import contextlib
import http.client
import itertools
import json

from tabwarden.protocol.faults import Fault
from tabwarden.runtime.session import Caller


def unwrap(reply):
    if "error" in reply:
        raise Fault.from_wire(reply["error"])
    return reply["result"]


def fetch(daemon, method, path, body=None, headers=None):
    """Status and body of one request."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", daemon.port)) as connection:
        data = json.dumps(body) if isinstance(body, dict | list) else body
        connection.request(method, path, data, daemon.headers if headers is None else headers)
        response = connection.getresponse()
        raw = response.read()
        return response.status, json.loads(raw) if "json" in response.getheader("Content-Type") else raw.decode()


class OverHttp(Caller):
    def __init__(self, daemon):
        self._headers = daemon.headers
        self._connection = http.client.HTTPConnection("127.0.0.1", daemon.port)

    def request(self, request, cancel=None):
        self._connection.request("POST", "/command", json.dumps(request).encode(), self._headers)
        return unwrap(json.loads(self._connection.getresponse().read()))

    def close(self):
        self._connection.close()


class OverWebSocket(Caller):
    def __init__(self, daemon):
        self._stack = contextlib.ExitStack()
        self._ws = self._stack.enter_context(daemon.socket())
        self._ids = itertools.count()

    def request(self, request, cancel=None):
        self._ws.send(json.dumps(request | {"id": next(self._ids)}))
        return unwrap(json.loads(self._ws.recv()))

    def close(self):
        self._stack.close()
